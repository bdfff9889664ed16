"""`validate`: check machines, configs and folders."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from smllm_core.cli.arguments import UsageError, named_config
from smllm_core.cli.output import FORMATS, print_report, progress
from smllm_core.files import MAX_BYTES, Files, absolute
from smllm_core.findings import Finding, Level
from smllm_core.project.check import check_paths, load_project
from smllm_core.project.discovery import NoConfig, configs_in_use
from smllm_core.report.report import Report

EXAMPLES = [
    ("validate", "check your own config and the project's, with their machines"),
    ("validate --warnings --info fix.smllm.yaml", "check one machine, and list every finding"),
    ("validate . --exclude 'tests/'", "check all configs and machines below this folder"),
    ("validate - --stdin-filename .smllm/fix.smllm.yaml < draft.yaml", "check unsaved text"),
]

_STDIN = "-"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] [PATH ...]"
    parser.epilog = f"{parser.epilog}\n\nexit status: 0 without errors, 1 with errors, 2 when the check could not run"
    add("paths", nargs="*", metavar="PATH", help="a machine, a .toml config, a folder, or - for standard input")
    add("--warnings", action="store_true", help="list warnings too")
    add("--info", action="store_true", help="list info too")
    add("--format", choices=FORMATS, help="the report's form (default: full on a terminal, else text)")
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    add("--exclude", action="append", default=[], metavar="GLOB", help="skip this in folders; may be repeated")
    add("--stdin-filename", metavar="FILE", help="the file that standard input stands for")


def run(options: Namespace) -> int:
    report = Report(_findings(options))
    asked: dict[Level, bool] = {"error": True, "warning": options.warnings, "info": options.info}
    print_report(report, [level for level in asked if asked[level]], options.format)
    return 0 if report.ok else 1


def _findings(options: Namespace) -> list[Finding]:
    paths, files = _inputs(options)
    try:
        if options.config is not None or not paths:
            configs = configs_in_use(Path.cwd(), files, named_config(options))
    except NoConfig as error:
        is_from_environment = options.config is None and named_config(options)
        raise UsageError(f"{error}, or unset SMLLM_CONFIG" if is_from_environment else str(error)) from None
    with progress(options.format) as track:
        if paths:
            return check_paths(paths, files, options.exclude, track)
        return load_project(configs, files, track).findings


def _inputs(options: Namespace) -> tuple[list[Path], Files]:
    """The paths to check, and the disk with standard input laid over it."""
    names = options.paths or ([_STDIN] if options.stdin_filename else [])
    if "" in names:
        raise UsageError("a path is empty; name a file or a folder")
    if _STDIN not in names:
        if options.stdin_filename:
            raise UsageError("`--stdin-filename` names standard input, which is not among the paths; add `-`")
        return [Path(name) for name in names], Files()
    unsaved = absolute(Path(options.stdin_filename or "<stdin>"))
    files = Files({unsaved: sys.stdin.buffer.read(MAX_BYTES + 1)})
    if files.is_folder(unsaved):
        raise UsageError("`--stdin-filename` names a folder; name the file that the text stands for")
    return [unsaved if name == _STDIN else Path(name) for name in names], files
