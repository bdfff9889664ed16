"""Check a project, or any number of files and folders."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from smllm_core.analysis import Analysis, analyse_file
from smllm_core.files import Files, absolute, identity
from smllm_core.findings import Finding, Location
from smllm_core.model.words import MACHINE_ENDING, checks_path, machine_path
from smllm_core.project.config import Config, read_config
from smllm_core.project.discovery import PROJECT_CONFIG
from smllm_core.project.layers import Project, add_layer
from smllm_core.project.settings import settings_for
from smllm_core.rules.lints import unlisted_machine
from smllm_core.rules.suppression.silence import Silence
from smllm_core.runtime_rules import UNREADABLE_MACHINE
from smllm_core.syntax.source import Source

if TYPE_CHECKING:
    from smllm_core.checks.run import Results

Track = Callable[[Sequence[Path]], Iterable[Path]]
"""Hands out the machine files one by one as they are analysed, and so can show progress."""


class Checker:
    """Checks machines with their checks files. Given `results`, it adds each machine's there, with checks or not."""

    def __init__(
        self, files: Files, track: Track = iter, results: "list[Results] | None" = None, only: str = ""
    ) -> None:
        self._files, self._track, self._results, self._only = files, track, results, only

    def project(self, paths: Sequence[Path]) -> list[Finding]:
        """These configs, each laid over the ones before it, with their machines and saved instances."""
        configs = [read_config(path, self._files) for path in paths]
        analyses = {path: analyse_file(path, self._files) for path in self._track(listed_files(configs))}
        checked = [finding for analysis in analyses.values() for finding in self._checks_of(analysis)]
        return [*assemble(configs, analyses, self._files).findings, *checked, *self._left_out(configs)]

    def paths(self, paths: Iterable[Path], exclude: Sequence[str] = ()) -> list[Finding]:
        """Each config by itself, and each machine once, by whatever names it is reached."""
        files, named = self._files, [absolute(path) for path in paths]
        found, findings = find_files(named, files, exclude)
        configs = [read_config(path, files) for path in _once(path for path in found if _is_config(path))]
        listed, machines = listed_files(configs), [path for path in found if not _is_config(path)]
        findings += self._orphans(machines)
        machines = [machine_path(path) or path for path in machines if not machine_path(path) or self._is_paired(path)]
        # A second name of a machine counts when it has a checks file of its own.
        others = dict.fromkeys([*_once(machines, listed), *filter(self._has_checks, machines)]).keys() - listed
        analyses: dict[Path, Analysis] = {}
        for index, path in enumerate(self._track([*listed, *sorted(others)])):
            analysis = analyse_file(path, files)
            findings += self._checks_of(analysis)
            if index < len(listed):
                analyses[path] = analysis
            else:
                findings += analysis.findings
        for config in configs:
            if isinstance(config, Config) and config.source.path in named:  # A walk has found the others' machines.
                findings += self._left_out([config])
        return findings + [finding for config in configs for finding in assemble([config], analyses, files).findings]

    def _checks_of(self, analysis: Analysis) -> list[Finding]:
        if self._results is None and not self._has_checks(analysis.source.path):
            return []
        from smllm_core.checks.run import start_checks  # A machine without checks pays nothing.

        results = start_checks(analysis, self._files, self._only).finish()
        if self._results is not None:
            self._results.append(results)
        return results.findings

    def _has_checks(self, machine: Path) -> bool:
        return (path := checks_path(machine)) is not None and path.name in self._files.names(path.parent)

    def _is_paired(self, checks: Path) -> bool:
        return (path := machine_path(checks)) is not None and path.name in self._files.names(path.parent)

    def _orphans(self, paths: Iterable[Path]) -> Iterator[Finding]:
        for path in filter(machine_path, paths):
            from smllm_core.checks.run import without_machine

            yield from filter(None, [without_machine(path, self._files)])

    def _left_out(self, configs: Sequence[Config | Finding]) -> Iterator[Finding]:
        """The runtime never loads a machine that the configs leave out, so that is all there is to say of it."""
        paths = [config.source.path for config in configs if isinstance(config, Config) and config.usable]
        below, _ = find_files(
            [path.parent for path in paths if path.parts[-2:] == PROJECT_CONFIG.parts], self._files, ()
        )
        yield from self._orphans(below)
        for path in _once((path for path in below if path.name.endswith(MACHINE_ENDING)), listed_files(configs)):
            findings = analyse_file(path, self._files).findings
            yield from (found for found in findings if found.rule == unlisted_machine.RULE.code)


def load_project(paths: Sequence[Path], files: Files) -> Project:
    """What the runtime would load from these configs. Checks files play no part in that."""
    configs = [read_config(path, files) for path in paths]
    return assemble(configs, {path: analyse_file(path, files) for path in listed_files(configs)}, files)


def find_files(named: Iterable[Path], files: Files, exclude: Sequence[str]) -> tuple[list[Path], list[Finding]]:
    """The files, with those below the folders; and an error for each folder that could not be searched."""
    found, errors = [], []
    for path in named:
        if not files.is_folder(path):
            found.append(path)
            continue
        from smllm_core.project.walk import walk

        below, closed = walk(path, exclude, files.disk)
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
