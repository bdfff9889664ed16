"""From a machine and the checks file beside it to results and findings."""

from pathlib import Path
from typing import NamedTuple

from smllm_core.analysis import Analysis, silenced
from smllm_core.check_rules import FAULTY_CHECKS
from smllm_core.checks.file import ChecksFile
from smllm_core.checks.gates import GateResult, prove
from smllm_core.checks.scenarios import ScenarioResult, run_scenario
from smllm_core.explore.budget import Budget
from smllm_core.files import Files, Folder, Unreadable
from smllm_core.findings import Finding, Location
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Transition
from smllm_core.model.words import checks_path, machine_path
from smllm_core.syntax.source import Source
from smllm_core.wording import quoted

WORK_OF_A_FILE = 10_000_000
"""For all of its gates, and again for all of its scenarios."""


class Coverage(NamedTuple):
    transitions: int
    missed: list[Transition]

    @property
    def taken(self) -> int:
        return self.transitions - len(self.missed)

    @property
    def percent(self) -> float:
        return 100 * self.taken / self.transitions if self.transitions else 100


class Results(NamedTuple):
    """While the machine has an error, its checks wait: there is no `machine` then, and none has run."""

    path: Path
    """The machine's."""
    machine: Machine | None
    findings: list[Finding]
    """The checks file's."""
    file: ChecksFile | None = None
    gates: tuple[GateResult, ...] = ()
    scenarios: tuple[ScenarioResult, ...] = ()

    @property
    def passed(self) -> bool:
        return all(gate.verdict == "holds" for gate in self.gates) and all(one.ok for one in self.scenarios)

    @property
    def coverage(self) -> Coverage:
        turns = (turn for scenario in self.scenarios if scenario.ok for turn in scenario.turns if turn.reply.ok)
        taken = {transition for turn in turns for transition in turn.reply.trace.taken}
        transitions = self.machine.transitions if self.machine else []
        return Coverage(len(transitions), [transition for transition in transitions if transition not in taken])


def run_checks(analysis: Analysis, files: Files, only: str = "", clock: Budget | None = None) -> Results:
    """Runs those whose name holds `only`. All work is also spent from `clock`, which may interrupt it."""
    path, machine = analysis.source.path, analysis.machine if analysis.ok else None
    beside = checks_path(path)
    source = files.read(beside) if beside else None
    if not beside or not source or (isinstance(source, Unreadable) and beside.name not in files.names(beside.parent)):
        return Results(path, machine, [])
    if isinstance(source, Unreadable):
        return Results(path, machine, [_about_file(beside, f"the checks file {source.reason}")])
    return run_file(ChecksFile(source, machine), path, machine, files, only, clock)


def run_file(
    file: ChecksFile,
    path: Path,
    machine: Machine | None,
    files: Files | None,
    only: str = "",
    clock: Budget | None = None,
) -> Results:
    gates, scenarios = [], []
    if machine:
        for_gates, for_scenarios = Budget(WORK_OF_A_FILE, clock), Budget(WORK_OF_A_FILE, clock)
        for at in (at for at in file.scenarios if only.casefold() in at.name.casefold()):
            scenarios.append(
                run_scenario(machine, at, for_scenarios) if file.is_sound(at) else ScenarioResult(at, False)
            )
        for at in (at for at in file.gates if only.casefold() in at.name.casefold()):
            gates.append(prove(machine, at, for_gates) if file.is_sound(at) else GateResult(at, "faulty"))
    failures = filter(None, [*(gate.finding for gate in gates), *(scenario.finding for scenario in scenarios)])
    ran_all = bool(machine) and not only and not file.errors
    findings, _ = silenced(file.document, [*file.errors, *failures], files, sure=ran_all)
    return Results(path, machine, findings, file, tuple(gates), tuple(scenarios))


def without_machine(path: Path, files: Files) -> Finding | None:
    """The error of a checks file that cannot be read, or whose machine does not exist."""
    machine = machine_path(path)
    assert machine
    if isinstance(source := files.read(path), Unreadable):
        return _about_file(path, f"the checks file {source.reason}")
    if machine.name in files.names(machine.parent):
        return None
    near = Folder(files, path.parent).nearest(machine.name)
    meant = checks_path(Path(near)) if near else None
    remedy = f"should it be named {quoted(meant.name)}?" if meant else "move it beside its machine, or delete it"
    return _about_file(
        path, f"there is no machine {quoted(machine.name)} beside this file, so nothing is checked; {remedy}"
    )


def _about_file(path: Path, message: str) -> Finding:
    return Finding.of("error", FAULTY_CHECKS, message, Location(Source(path, "")))
