"""Facts: what every run has done before it reaches a state or a command."""

from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

from smllm_core.engine.moments import Ended, Entered, Fired, Started
from smllm_core.explore.budget import Budget, OutOfWork
from smllm_core.explore.explorer import Explorer
from smllm_core.explore.gates import Gate, Moments
from smllm_core.model.machine import Machine

_MOST_OF_A_KIND = 3
_BITS_IN_A_MOVE = 2048


class Mark(NamedTuple):
    """Moments as a checks file names them. A command goes by its line, wherever it stands."""

    kind: Literal["event", "state", "runs", "passes"]
    name: str


class Fact(NamedTuple):
    """No run reaches `before`, a command action or a final state, without `needs`, a command guard or an event."""

    before: Mark
    needs: Mark

    def gate(self, machine: Machine, without: Moments = frozenset()) -> Gate:
        moments = machine.derived(moments_by_mark)
        subject, needs = (frozenset(moments.get(mark, ())) for mark in self)
        return Gate("before", subject, lowers=needs, without=without)


def moments_by_mark(machine: Machine) -> dict[Mark, list[object]]:
    """A guard that only compares a param checks nothing, so passing it is no fact."""
    found: dict[Mark, list[object]] = {Mark("event", event): [Fired(event)] for event in machine.handled_events}
    actions = {command.line for command in machine.commands if not command.is_guard}
    guards = {command.line for command in machine.commands if command.is_guard and not command.comparison}
    for command in machine.commands:
        if command.line in actions:
            found.setdefault(Mark("runs", command.line), []).append(Started(command))
        if command.line in guards:
            found.setdefault(Mark("passes", command.line), []).append(Ended(command))
    return found | {Mark("state", name): [Entered(name)] for name in machine.states}


class Facts:
    """It takes every count to be possible, so a fact that rests on visit counts is missed, and none is wrong.

    When the work runs out, `known` is false and there are no facts.
    """

    _goal: str | None = None

    def __init__(self, machine: Machine, budget: Budget | None = None, without: Moments = frozenset()) -> None:
        self._machine = machine
        by_mark = machine.derived(moments_by_mark)
        self._marks = {moment: mark for mark, moments in by_mark.items() for moment in moments}
        self._with_bits = [mark for mark in by_mark if mark.kind != "state"]
        self._bits = {mark: 1 << index for index, mark in enumerate(self._with_bits)}
        self._before: dict[Mark, int] = {}
        self.known = True
        try:
            self._spread(budget or Budget(), without)
        except OutOfWork:
            self._before, self.known = {}, False

    def _spread(self, budget: Budget, without: Moments) -> None:
        """Each point keeps the marks that all ways to it share. They only shrink, so this ends."""
        start, cost = self._machine.derived(Explorer).start(), 1 + len(self._bits) // _BITS_IN_A_MOVE
        shared, pending = {start: 0}, deque([start])
        while pending:
            point = pending.popleft()
            budget.spend(len(moves := point.moves()) * cost)
            for move in moves:
                if without and not without.isdisjoint(move.moments[1:] if point is start else move.moments):
                    continue
                passed = shared[point]
                for mark in filter(None, map(self._marks.get, move.moments)):
                    self._before[mark] = self._before.get(mark, passed) & passed
                    passed |= self._bits.get(mark, 0)
                if move.enters and move.enters == self._goal:
                    continue
                if (old := shared.get(move.to)) is None or old & passed != old:
                    shared[move.to] = passed if old is None else old & passed
                    pending.append(move.to)

    def reaches(self, mark: Mark) -> bool:
        return mark in self._before

    def holds(self, fact: Fact) -> bool:
        return bool(self._before.get(fact.before, 0) & self._bits.get(fact.needs, 0))

    def needs_of(self, mark: Mark) -> list[Mark]:
        """The guards and events that every way to the mark has passed, in the order in which they come."""
        needs = (need for need in self._marks_in(self._before.get(mark, 0)) if need.kind != "runs")
        return sorted(needs, key=lambda need: self._before[need].bit_count())

    def telling(self, mark: Mark) -> list[Mark]:
        """The few of `needs_of` that say most: the last guards, and the last events that are decisions."""
        return self._few(self.needs_of(mark))

    def targets(self) -> list[Mark]:
        """The command actions and final states that a run reaches, the earlier ones first."""
        states = self._machine.states
        found = [
            mark for mark in self._before if mark.kind == "runs" or (mark.kind == "state" and states[mark.name].final)
        ]
        return sorted(found, key=lambda mark: self._before[mark].bit_count())

    def first_needs(self, target: Mark) -> list[Mark]:
        """`needs_of`, without those that an earlier command action has already."""
        earlier = 0
        for mark in self._marks_in(self._before[target]):
            if mark.kind == "runs":
                earlier |= self._before[mark]
        return [need for need in self.needs_of(target) if not earlier & self._bits[need]]

    def few(self) -> Iterator[Fact]:
        """The machine's facts, each at the earliest target that has it."""
        for target in self.targets():
            needs = self.first_needs(target)
            plainest = needs[-1:] if target.kind == "runs" and not self.telling(target) else []
            yield from (Fact(target, need) for need in self._few(needs) or plainest)

    def _few(self, needs: list[Mark]) -> list[Mark]:
        decisions = self._machine.derived(_decisions)
        guards = [need for need in needs if need.kind == "passes"]
        events = [need for need in needs if need.kind == "event" and need.name in decisions]
        kept = {*guards[-_MOST_OF_A_KIND:], *events[-_MOST_OF_A_KIND:]}
        return [need for need in needs if need in kept]

    def _marks_in(self, bits: int) -> Iterator[Mark]:
        return (mark for mark, bit in zip(self._with_bits, reversed(f"{bits:b}"), strict=False) if bit == "1")


class _FactsUpTo(Facts):
    """It follows the runs no further than to one state, so only that state's facts are right."""

    def __init__(self, machine: Machine, goal: str, budget: Budget) -> None:
        self._goal = goal
        super().__init__(machine, budget)


def needs_of_state(machine: Machine, state: str, budget: Budget) -> list[Mark]:
    """As `Facts.telling`, with less work."""
    return _FactsUpTo(machine, state, budget).telling(Mark("state", state))


def _decisions(machine: Machine) -> set[str]:
    """The host's events, and the agent's where it could go elsewhere. With guards, those decide."""
    found = set(machine.host_events)
    for state in machine.states.values():
        own = (choices for event, choices in state.on.items() if not machine.is_host_event(event))
        leaving = [choices for choices in own if any(one.destination != state.name for one in choices.transitions)]
        if len(leaving) > 1:
            found.update(choices.event or "" for choices in leaving if not choices.transitions[0].guard)
    return found
