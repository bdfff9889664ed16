"""Holds a run to the gates, with the prover's own monitors.

Where the records leave something open, a gate's level is known only between two bounds. More is never safer, so the
run has broken the gate when the lower bound has, and is clean of it only while the upper bound is.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from smllm_core.checks.gates import GateResult
from smllm_core.checks.reading import trusted_moments
from smllm_core.checks.run import WORK_OF_A_FILE
from smllm_core.checks.writing import unique
from smllm_core.engine.moments import Course, Ended, Fired, Jumped, Started
from smllm_core.engine.session import Instance
from smllm_core.explore.budget import WORK_LIMIT, Budget
from smllm_core.explore.counts import count_guards
from smllm_core.explore.explorer import ANY_JUMP
from smllm_core.explore.gates import BROKEN, SAFE, Gate
from smllm_core.explore.prover import Saved, Undecided, way_round
from smllm_core.explore.selectors import COMMAND_KINDS, command_moment
from smllm_core.explore.ways import Way
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command
from smllm_core.runs.effects import Effect
from smllm_core.runs.results import Bounds, Incident, Mark, Risk, Unchecked

_MOST_REMEMBERED = 4_000


Levels = tuple[Bounds, ...]
"""Of each part of each gate."""


@dataclass(frozen=True, slots=True)
class Change:
    """What a step does to the gates."""

    levels: Levels
    broken: list[str]
    owed: list[int]
    """The parts whose duty begins."""
    trusted: list[tuple[str, str]]
    """Each gate whose `without` the step uses, with the word."""
    approval: str | None
    """The step's event, if it is the agent's own and a gate needs it."""
    is_news: bool


def by_name(gates: Sequence[GateResult]) -> dict[str, GateResult]:
    """A project's policy and a machine's own checks may use one name."""
    named: dict[str, GateResult] = {}
    for gate in gates:
        named[unique(f"{gate.name} (policy)" if gate.name in named and gate.of_policy else gate.name, named)] = gate
    return named


class Judge:
    """What the verdicts on one machine's runs share."""

    def __init__(self, machine: Machine, gates: Sequence[GateResult]) -> None:
        self.machine, self.gates = machine, by_name(gates)
        self.parts = [(name, part) for name, one in self.gates.items() if one.gate for part in one.gate.parts]
        self.faulty = [name for name, one in self.gates.items() if not one.gate]
        self.start: Levels = tuple(Bounds(part.start, part.start) for _, part in self.parts)
        self.change = lru_cache(_MOST_REMEMBERED)(self._change)
        self._needs = [
            one for _, part in self.parts for key, one in part.selectors.items() if key in ("needs", "until")
        ]
        self._ways: dict[Hashable, Way | Undecided | None] = {}
        self._budget = Budget(WORK_OF_A_FILE)
        self.hurt_by_refusals = {name for name, part in self.parts if _may_rise(part, _refusable_moments(machine))}
        """The gates that a refused step can bring nearer to breaking. Only an audit has such a step."""

    def _change(self, levels: Levels, effect: Effect, is_first: bool) -> Change:
        after = tuple(_bounds_after(part, one, effect) for (_, part), one in zip(self.parts, levels, strict=True))
        moved = [(index, *self.parts[index]) for index, now in enumerate(after) if now.low > levels[index].low]
        broken = [name for index, name, _ in moved if after[index].low == BROKEN]
        owed = [index for index, _, part in moved if part.has_duty]
        course = effect.courses[0]
        trusted = [*self._trust_used(course[1:] if is_first else course)]
        return Change(after, broken, owed, trusted, self._approval(course), bool(broken or owed or trusted))

    def _trust_used(self, course: Sequence[Course]) -> Iterator[tuple[str, str]]:
        moments = {*course, *(ANY_JUMP for moment in course if isinstance(moment, Jumped))}
        for name, gate in self.gates.items():
            words = gate.without if gate.gate else []
            yield from ((name, word) for word in words if not moments.isdisjoint(trusted_moments(self.machine, word)))

    def _approval(self, course: Sequence[Course]) -> str | None:
        fired = course[0] if course else None
        if not isinstance(fired, Fired) or fired.event not in self.machine.handled_events:
            return None
        is_needed = any(selector.matches(fired) for selector in self._needs)
        return fired.event if is_needed and not self.machine.is_host_event(fired.event) else None

    def way_round(self, index: int, instance: Instance, level: int) -> Way | Undecided | None:
        """Instances that stand alike share one search."""
        if level == SAFE:
            return None
        fallback = self.machine.fallback
        if not (fallback and fallback.name == instance.state):  # The runtime may leave one there that it never uses.
            instance = instance._replace(way_back=None)
        counts = tuple(min(instance.visits.of(state), most) for _, state, most in self.machine.derived(count_guards))
        key = index, level, instance.state, instance.status, instance.way_back, instance.ref is None, counts
        if key not in self._ways:
            budget = Budget(WORK_LIMIT, self._budget)
            self._ways[key] = way_round(self.machine, self.parts[index][1], budget, Saved(instance, level))
        return self._ways[key]


class Verdicts:
    """One run against the gates."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self.levels = judge, judge.start
        self.broke: dict[str, Incident] = {}
        self.trusted: dict[str, Incident] = {}
        self.unchecked: dict[str, Unchecked] = {}
        self._owed_since: dict[int, Mark] = {}

    def note(self, change: Change, step: Mark) -> None:
        for name in change.broken:
            self.broke.setdefault(name, Incident(name, step))
        for name, word in change.trusted:
            self.trusted.setdefault(name, Incident(name, step, word))
        self._owed_since |= dict.fromkeys(change.owed, step)

    def doubt(self, names: Sequence[str], why: str) -> None:
        for name in names:
            if name not in self.broke:
                self.unchecked.setdefault(name, Unchecked(name, why))

    def open_gates(self) -> list[str]:
        """Those that the run may have broken, for all that the records show."""
        return [name for (name, _), one in zip(self._judge.parts, self.levels, strict=True) if one.high == BROKEN]

    def owes(self) -> list[Incident]:
        owing: dict[str, Incident] = {}
        for index, step in self._owed_since.items():
            name, _ = self._judge.parts[index]
            if self.levels[index].low > 0 and name not in self.broke:
                owing.setdefault(name, Incident(name, step))
        return [*owing.values()]

    def risks(self, instance: Instance, follows_machine: bool) -> list[Risk]:
        """A run that follows the machine and keeps to a gate's `without` is one of those that the proof is about."""
        judge, risks = self._judge, dict[str, Risk]()
        for index, ((name, _), (low, high)) in enumerate(zip(judge.parts, self.levels, strict=True)):
            is_covered = follows_machine and name not in self.trusted
            if is_covered or name in self.broke or judge.gates[name].verdict != "holds":
                continue
            if isinstance(found := judge.way_round(index, instance, low), Way):
                risks.setdefault(name, Risk(name, found))
            elif found:
                self.doubt([name], "the search for a way round it was undecided")
            elif low < high < BROKEN and judge.way_round(index, instance, high):
                self.doubt([name], "its records leave open whether it is at risk")
        return [*risks.values()]


def _bounds_after(gate: Gate, bounds: Bounds, effect: Effect) -> Bounds:
    hidden, is_blind = _hidden_moments(gate, effect)
    low = min(_lowest(gate, bounds.low, course, hidden) for course in effect.courses)
    high = max(gate.after_step(bounds.high, course) for course in effect.courses)
    return Bounds(low, BROKEN if is_blind and bounds.high != SAFE else high)


def _hidden_moments(gate: Gate, effect: Effect) -> tuple[list[object], bool]:
    """The gate's moments that may have happened unseen, and whether it needs more than the record shows."""
    if effect.hidden == "anything":
        return [*gate.watched], True
    selectors = gate.selectors.values()
    texts = [term.name for one in selectors for term in one.written if term.kind in COMMAND_KINDS]
    # A guard that has been edited since may still be one that the gate's text means.
    may_be_meant = any(text in " ".join(guard.split()) for text in texts for guard in effect.unknown_guards)
    hides_actions = effect.hidden == "actions"
    of_commands = (moment for moment in gate.watched if isinstance(moment, Started | Ended))
    hidden: list[object] = [one for one in of_commands if may_be_meant or (hides_actions and not one.command.is_guard)]
    return hidden, bool(hidden) or may_be_meant or (hides_actions and any(one.unmatched for one in selectors))


def _lowest(gate: Gate, level: int, course: Sequence[Course], hidden: Sequence[object]) -> int:
    """The level after a step in which hidden moments came whenever that was best for the run."""

    def lowered(level: int) -> int:
        return min([level, *(gate.after(level, [moment]) for moment in hidden)])

    for moment in filter(gate.watched.__contains__, course):
        level = gate.after(lowered(level), [moment])
    return gate.after_step(lowered(level), [])


def _refusable_moments(machine: Machine) -> list[object]:
    """Those of the guards that can run before `setRef` refuses their event."""
    guards = (one.guard for one in machine.transitions if one.event in machine.ref_events)
    return [command_moment(kind, guard) for guard in guards if isinstance(guard, Command) for kind in COMMAND_KINDS]


def _may_rise(gate: Gate, moments: Sequence[object]) -> bool:
    return any(gate.step(level, moment) > level for level in (0, 1) for moment in moments)
