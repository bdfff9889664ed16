"""What the records say of one machine's runs, as plain values. A time counts milliseconds since 1970."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from smllm_core.checks.gates import GateResult
from smllm_core.engine.session import Status
from smllm_core.explore.ways import Way
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Transition
from smllm_core.runs.records import Damage


class Mark(NamedTuple):
    """A step of a run."""

    line: int
    """Its line in the history, from 1. A refused step has none, and goes by the line before it."""
    at: int
    event: str
    state: str | None
    """Where the event was fired."""
    refused: bool = False


class Incident(NamedTuple):
    gate: str
    step: Mark
    what: str = ""
    """For broken trust, the word of `without` that the step used."""


class Risk(NamedTuple):
    gate: str
    way: Way
    """It goes round the gate from where the instance stands."""


class Unchecked(NamedTuple):
    """A gate that the run may have broken, or may be able to."""

    gate: str
    why: str


class Bounds(NamedTuple):
    """A gate's level lies between these."""

    low: int
    high: int


class Misfit(NamedTuple):
    step: Mark
    why: str


class Run(NamedTuple):
    """The life of one instance. It names a gate by its key in `MachineRuns.gates`."""

    id: str
    ref: str | None
    status: Status
    state: str
    steps: int
    updated: int
    misfit: Misfit | None = None
    broke: Sequence[Incident] = ()
    trusted: Sequence[Incident] = ()
    owes: Sequence[Incident] = ()
    at_risk: Sequence[Risk] = ()
    unchecked: Sequence[Unchecked] = ()
    levels: Sequence[Bounds] = ()
    """Of each of its judge's `parts`."""

    @property
    def label(self) -> str:
        return self.ref or self.id

    @property
    def ok(self) -> bool:
        return not (self.broke or self.at_risk)


class StateUse(NamedTuple):
    visits: int
    median_seconds: int | None
    """Of the time until the next event, to three digits; None when no event has followed yet."""
    longest_seconds: int | None
    refusals: Mapping[str, int]
    """By kind, the commonest first."""
    blocked_stops: int
    runaway_stops: int
    waiting: int
    """How many unfinished instances are there now."""


class CommandUse(NamedTuple):
    runs: int
    failures: int
    last_words: str | None
    """How its commonest failure ends."""


class Approvals(NamedTuple):
    """Of an agent's event that a gate needs."""

    fired: int
    without_yield: int


@dataclass(frozen=True)
class MachineRuns:
    machine: Machine
    folder: Path | None
    """Where the records were looked for; None when no config lists the machine."""
    gates: Mapping[str, GateResult]
    """By name. That of a policy's gate ends in ` (policy)` when another gate has it too."""
    runs: Sequence[Run] = ()
    """The last updated comes first."""
    states: Mapping[str, StateUse] = field(default_factory=dict)
    """The machine's, and then those that only the records have."""
    transitions: Mapping[Transition, int] = field(default_factory=dict)
    commands: Mapping[Command, CommandUse] = field(default_factory=dict)
    """Those that ran."""
    approvals: Mapping[str, Approvals] = field(default_factory=dict)
    damaged: Sequence[Damage] = ()
    unaudited: int = 0
    """How many runs had a session whose audit is missing. Its refusals and stops are not counted."""
    earlier: int = 0
    """How many runs were left out for their age."""

    @property
    def ok(self) -> bool:
        return all(run.ok for run in self.runs)

    @property
    def is_sure(self) -> bool:
        """Whether every record was read, and every gate decided for every run."""
        return not (self.damaged or any(run.unchecked for run in self.runs))

    @property
    def never_taken(self) -> list[Transition]:
        return [transition for transition, count in self.transitions.items() if not count]
