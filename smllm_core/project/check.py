"""Check a project, or any number of files and folders."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from smllm_core.analysis import Analysis, analyse_file
from smllm_core.files import Files, absolute, identity
from smllm_core.findings import Finding, Location
from smllm_core.model.words import MACHINE_ENDING
from smllm_core.project.config import Config, read_config
from smllm_core.project.discovery import PROJECT_CONFIG
from smllm_core.project.layers import Project, add_layer
from smllm_core.project.settings import settings_for
from smllm_core.project.walk import Found, walk
from smllm_core.rules.lints import unlisted_machine
from smllm_core.rules.suppression.silence import Silence
from smllm_core.runtime_rules import UNREADABLE_MACHINE
from smllm_core.syntax.source import Source

Track = Callable[[Sequence[Path]], Iterable[Path]]
"""Hands out the machine files one by one as they are analysed, and so can show progress."""


def load_project(paths: Sequence[Path], files: Files, track: Track = iter) -> Project:
    """These configs, each laid over the ones before it, with their machines and saved instances."""
    configs = [read_config(path, files) for path in paths]
    project = assemble(configs, {path: analyse_file(path, files) for path in track(listed_files(configs))}, files)
    project.findings += _unlisted(configs, files)
    return project


def check_paths(paths: Iterable[Path], files: Files, exclude: Sequence[str] = (), track: Track = iter) -> list[Finding]:
    """Each config by itself, and each machine once, by whatever names it is reached."""
    named = [absolute(path) for path in paths]
    found, findings = find_files(named, files, exclude)
    configs = [read_config(path, files) for path in _once(path for path in found if _is_config(path))]
    listed = listed_files(configs)
    analyses: dict[Path, Analysis] = {}
    for index, path in enumerate(track([*listed, *_once((path for path in found if not _is_config(path)), listed)])):
        analysis = analyse_file(path, files)
        if index < len(listed):
            analyses[path] = analysis
        else:
            findings += analysis.findings
    for config in configs:
        if isinstance(config, Config) and config.source.path in named:  # A walk has found the others' machines.
            findings += _unlisted([config], files)
    return findings + [finding for config in configs for finding in assemble([config], analyses, files).findings]


def find_files(named: Iterable[Path], files: Files, exclude: Sequence[str]) -> tuple[list[Path], list[Finding]]:
    """The files, with those below the folders; and an error for each folder that could not be searched."""
    found, errors = [], []
    for path in named:
        below, closed = walk(path, exclude, files.disk) if files.is_folder(path) else Found([path], {})
        found += below
        for folder, reason in closed.items():
            message = f"this folder cannot be listed ({reason}), so nothing in it is checked; allow that, or exclude it"
            errors.append(Finding.of("error", UNREADABLE_MACHINE, message, Location(Source(folder, ""))))
    return found, errors


def _is_config(path: Path) -> bool:
    return path.suffix == ".toml"


def listed_files(configs: Iterable[Config | Finding]) -> list[Path]:
    return list({entry.path: None for config in configs if isinstance(config, Config) for entry in config.machines})


def _once(paths: Iterable[Path], known: Iterable[Path] = ()) -> list[Path]:
    """The paths without those that lead to a known file or an earlier one. A file's own name wins over a link."""
    taken = {identity(path) for path in known}
    unique: dict[str, Path] = {}
    for path in sorted(paths, key=os.path.islink):
        if (real := identity(path)) not in taken:
            unique.setdefault(real, path)
    return list(unique.values())


def _unlisted(configs: Sequence[Config | Finding], files: Files) -> Iterator[Finding]:
    """The runtime never loads a machine that the configs leave out, so that is all there is to say of it."""
    homes = [config.source.path for config in configs if isinstance(config, Config) and config.usable]
    below, _ = find_files([home.parent for home in homes if home.parts[-2:] == PROJECT_CONFIG.parts], files, ())
    for path in _once((path for path in below if path.name.endswith(MACHINE_ENDING)), listed_files(configs)):
        yield from (found for found in analyse_file(path, files).findings if found.rule == unlisted_machine.RULE.code)


def assemble(configs: Iterable[Config | Finding], analyses: Mapping[Path, Analysis], files: Files) -> Project:
    """The project that these configs make, given the analysis of each machine that they list."""
    from smllm_core.project.instances import check_saved  # It needs `json`, which a lone machine does not.

    project = Project()
    for config in configs:
        if isinstance(config, Config):
            add_layer(project, config, analyses, files)
        else:
            project.findings.append(config)
    for used in project.machines.values():
        project.findings += check_saved(used, files)
    project.findings = [found for found in project.findings if not _silence(found.file, analyses, files).covers(found)]
    return project


def _silence(file: Path, analyses: Mapping[Path, Analysis], files: Files) -> Silence:
    return analyses[file].silence if file in analyses else Silence(settings_for(file.parent, files).ignored)
