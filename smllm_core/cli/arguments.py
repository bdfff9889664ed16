"""What several commands take as arguments: configs and paths."""

import os
from argparse import Namespace
from pathlib import Path

from smllm_core.findings.finding import Finding
from smllm_core.project import discovery
from smllm_core.project.check import Checker
from smllm_core.rules.suppression.settings import BadSettings, refuse_bad_settings
from smllm_core.system.files import Files
from smllm_core.system.usage import UsageError

STDIN = "-"
STDIN_NAME = "<stdin>"


def named_config(options: Namespace) -> Path | None:
    """The config that `--config` or `SMLLM_CONFIG` asks for."""
    name = (os.environ.get("SMLLM_CONFIG") or None) if options.config is None else options.config
    return None if name is None else Path(name)


def configs(options: Namespace, files: Files) -> list[Path]:
    """The one that the call names, or else those that the runtime would load here."""
    try:
        return discovery.configs_in_use(Path.cwd(), files, named_config(options))
    except discovery.NoConfig as error:
        is_from_environment = options.config is None and named_config(options)
        raise UsageError(f"{error}, or unset SMLLM_CONFIG" if is_from_environment else str(error)) from None


def findings_for(options: Namespace, paths: list[Path], files: Files, checker: Checker) -> list[Finding]:
    """Of the paths, or else of the configs."""
    in_use = configs(options, files) if options.config is not None or not paths else []
    findings = checker.paths(paths, options.exclude) if paths else checker.project(in_use)
    try:
        refuse_bad_settings(files)
    except BadSettings as error:
        raise UsageError(str(error)) from None
    return findings
