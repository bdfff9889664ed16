"""Check a project, or any number of files and folders."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from smllm_core.files import Files, absolute
from smllm_core.findings import Finding
from smllm_core.project.analysis import Analysis, analyse_file
from smllm_core.project.config import Config, read_config
from smllm_core.project.instances import check_saved
from smllm_core.project.layers import Project, add_layer
from smllm_core.project.walk import walk

Track = Callable[[Sequence[Path]], Iterable[Path]]
"""Hands out the machine files one by one as they are analysed, and so can show progress."""


def load_project(paths: Sequence[Path], files: Files, track: Track = iter) -> Project:
    """These configs, each laid over the ones before it, with their machines and saved instances."""
    configs = [read_config(path, files) for path in paths]
    return _assemble(configs, {path: analyse_file(path, files) for path in track(_listed(configs))}, files)


def check_paths(paths: Iterable[Path], files: Files, exclude: Sequence[str] = (), track: Track = iter) -> list[Finding]:
    """Each config by itself, and each machine once, by whatever names it is reached."""
    named = [absolute(path) for path in paths]
    found = [file for path in named for file in (walk(path, exclude) if files.is_folder(path) else [path])]
    configs = [read_config(path, files) for path in _once(path for path in found if _is_config(path))]
    listed = _listed(configs)
    analyses: dict[Path, Analysis] = {}
    findings: list[Finding] = []
    for index, path in enumerate(track([*listed, *_once((path for path in found if not _is_config(path)), listed)])):
        analysis = analyse_file(path, files)
        if index < len(listed):
            analyses[path] = analysis
        else:
            findings += analysis.findings
    return findings + [finding for config in configs for finding in _assemble([config], analyses, files).findings]


def _is_config(path: Path) -> bool:
    return path.suffix == ".toml"


def _listed(configs: Iterable[Config | Finding]) -> list[Path]:
    return list({entry.path: None for config in configs if isinstance(config, Config) for entry in config.machines})


def _once(paths: Iterable[Path], known: Iterable[Path] = ()) -> list[Path]:
    """The paths without those that lead to a known file or an earlier one. A file's own name wins over a link."""
    taken = {_identity(path) for path in known}
    unique: dict[str, Path] = {}
    for path in sorted(paths, key=os.path.islink):
        if (identity := _identity(path)) not in taken:
            unique.setdefault(identity, path)
    return list(unique.values())


def _identity(path: Path) -> str:
    return str(path) if "\0" in str(path) else os.path.realpath(path)


def _assemble(configs: Iterable[Config | Finding], analyses: Mapping[Path, Analysis], files: Files) -> Project:
    project = Project()
    for config in configs:
        if isinstance(config, Config):
            add_layer(project, config, analyses, files)
        else:
            project.findings.append(config)
    for used in project.machines.values():
        project.findings += check_saved(used, files)
    return project
