"""Check a project, or any number of files and folders."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from smllm_core.analysis import Analysis, analyse_file
from smllm_core.checks.locations import (
    has_policy,
    lone_policy,
    misnamed_checks,
    misnamed_policies,
    own_checks,
    policies,
    without_machine,
)
from smllm_core.findings.finding import Finding, Location
from smllm_core.findings.runtime_rules import UNREADABLE_MACHINE
from smllm_core.model.names import CHECKS_ENDING, MACHINE_ENDING, POLICY, PROJECT_CONFIG, machine_path
from smllm_core.project import loading
from smllm_core.project.folders import walk
from smllm_core.project.layers import Summary, summarise
from smllm_core.rules.lints.unlisted_machine import RULE as UNLISTED
from smllm_core.rules.runtime import config
from smllm_core.syntax.source import Source
from smllm_core.system.files import Files, absolute, identity
from smllm_core.system.garbage import freeing_each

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
        self._applied: dict[Path, set[tuple[Path, str]] | None] = {}
        """For each machine, the gates that apply to it, with their files. None while its checks wait."""

    def project(self, paths: Sequence[Path]) -> list[Finding]:
        """These configs, each laid over the ones before it, with their machines and saved instances."""
        summaries, checked = {}, []
        for path in freeing_each(self._track(self._listed(paths))):
            summaries[path], of_checks = self._machine(path, paths)
            checked += of_checks
        return [*self._assembled(paths, summaries), *checked, *self._of_policies(paths), *self._left_out(paths)]

    def paths(self, paths: Iterable[Path], exclude: Sequence[str] = ()) -> list[Finding]:
        """Each config by itself, and each machine once, by whatever names it is reached."""
        files, named = self._files, [absolute(path) for path in paths]
        found, findings = find_files(named, files, exclude)
        findings += (lone_policy(path, files) for path in found if path.name == POLICY and not self._config_of(path))
        found = [path for each in found if (path := self._config_of(each) if each.name == POLICY else each)]
        configs = _once(filter(_is_config, found))
        listed, machines = self._listed(configs), [path for path in found if not _is_config(path)]
        findings += self._orphans(machines)
        machines = [machine_path(path) or path for path in machines if not machine_path(path) or self._is_paired(path)]
        # A second name of a machine counts when it has a checks file of its own.
        others = dict.fromkeys([*_once(machines, listed), *filter(self._has_checks, machines)]).keys() - listed
        summaries: dict[Path, Summary] = {}
        for index, path in enumerate(freeing_each(self._track([*listed, *sorted(others)]))):
            summary, of_checks = self._machine(path, configs)
            findings += of_checks
            if index < len(listed):
                summaries[path] = summary
            else:
                findings += summary.findings
        for path in configs:
            if path in named:  # A walk has found the others' machines.
                findings += self._left_out([path])
        findings += self._of_policies(configs)
        return findings + [finding for path in configs for finding in self._assembled([path], summaries)]

    def _machine(self, path: Path, configs: Sequence[Path]) -> tuple[Summary, list[Finding]]:
        """Its summary, and the findings of its checks."""
        analysis = analyse_file(path, self._files)
        return summarise(analysis), self._checks_of(analysis, configs)

    def _listed(self, configs: Sequence[Path]) -> list[Path]:
        return loading.listed_files(configs, self._files) if configs else []

    def _assembled(self, paths: Sequence[Path], summaries: Mapping[Path, Summary]) -> list[Finding]:
        configs = [config.read_config(path, self._files) for path in paths]
        return loading.assemble(configs, summaries, self._files).findings

    def _checks_of(self, analysis: Analysis, configs: Sequence[Path]) -> list[Finding]:
        path, files = analysis.source.path, self._files
        if self._results is None and not (own_checks(path, files) or policies(path, files, configs)):
            return list(misnamed_checks(path, files))
        from smllm_core.checks.proved_fixes import with_fixes  # A machine without checks pays nothing.
        from smllm_core.checks.run import start_checks

        results = with_fixes(start_checks(analysis, files, self._only, configs).finish())
        applied = {(gate.at.document.source.path, gate.name) for gate in results.gates if gate.applies}
        self._applied[path] = applied if results.machine and not self._only else None
        if self._results is not None:
            self._results.append(results)
        return results.findings

    def _of_policies(self, configs: Sequence[Path]) -> Iterator[Finding]:
        """It is asked after the configs' machines have been checked."""
        for path in configs:
            yield from misnamed_policies(path, self._files)
            if has_policy(path, self._files) and config.usable_config(path, self._files):
                from smllm_core.checks.run import policy_findings

                policy, of_machines = path.with_name(POLICY), [self._applied.get(one) for one in self._listed([path])]
                gates = (gate for each in of_machines for gate in each or ())
                applied = {name for file, name in gates if identity(file) == identity(policy)}
                yield from policy_findings(policy, self._files, None if None in of_machines else applied)

    def _config_of(self, policy: Path) -> Path | None:
        path = policy.with_name(PROJECT_CONFIG.name)
        return path if {path.name, POLICY} <= self._files.names(path.parent) else None

    def _has_checks(self, machine: Path) -> bool:
        checks = machine.name.removesuffix(MACHINE_ENDING) + CHECKS_ENDING
        return machine.name.endswith(MACHINE_ENDING) and checks in self._files.names(machine.parent)

    def _is_paired(self, checks: Path) -> bool:
        return (path := machine_path(checks)) is not None and path.name in self._files.names(path.parent)

    def _orphans(self, paths: Iterable[Path]) -> Iterator[Finding]:
        for path in filter(machine_path, paths):
            yield from filter(None, [without_machine(path, self._files)])

    def _left_out(self, configs: Sequence[Path]) -> Iterator[Finding]:
        """The runtime never loads a machine that the configs leave out, so that is all there is to say of it."""
        usable = (path for path in configs if config.usable_config(path, self._files))
        homes = [path.parent for path in usable if path.parts[-2:] == PROJECT_CONFIG.parts]
        below, _ = find_files(homes, self._files, ())
        yield from self._orphans(below)
        for path in _once((path for path in below if path.name.endswith(MACHINE_ENDING)), self._listed(configs)):
            findings = analyse_file(path, self._files).findings
            yield from (found for found in findings if found.rule == UNLISTED.code)


def find_files(named: Iterable[Path], files: Files, exclude: Sequence[str]) -> tuple[list[Path], list[Finding]]:
    """The files, with those below the folders; and an error for each folder that could not be searched."""
    found, errors = [], []
    for path in named:
        if not files.is_folder(path):
            found.append(path)
            continue
        below, closed = walk(path, exclude, files.disk)
        found += below
        for folder, reason in closed.items():
            message = f"this folder cannot be listed ({reason}), so nothing in it is checked; allow that, or exclude it"
            errors.append(Finding.of("error", UNREADABLE_MACHINE, message, Location(Source(folder, ""))))
    return found, errors


def _is_config(path: Path) -> bool:
    return path.suffix == ".toml"


def _once(paths: Iterable[Path], known: Iterable[Path] = ()) -> list[Path]:
    """The paths without those that lead to a known file or an earlier one. A file's own name wins over a link."""
    taken = {identity(path) for path in known}
    unique: dict[str, Path] = {}
    for path in sorted(paths, key=os.path.islink):
        if (real := identity(path)) not in taken:
            unique.setdefault(real, path)
    return list(unique.values())
