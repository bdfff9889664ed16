"""Facts: what every run has done before it reaches a state or a command."""

import re
from collections import deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from smllm_core.engine.moments import Ended, Entered, Fired, Started
from smllm_core.explore.budget import Budget, OutOfWork
from smllm_core.explore.explorer import View, explorer_for
from smllm_core.explore.gates import Before
from smllm_core.explore.selectors import Moments, Selector, Term
from smllm_core.model.machine import Machine
from smllm_core.model.parts import State, Transition

_MOST_OF_A_KIND = 3
_BITS_IN_A_MOVE = 2048


class Fact(NamedTuple):
    """No run reaches `before`, a command action or a final state, without `needs`, a command guard or an event."""

    before: Term
    needs: Term

    def gate(self, machine: Machine, without: Moments = frozenset()) -> Before:
        moments = machine.derived(moments_by_term)
        subject, needs = (Selector(frozenset(moments.get(term, ())), (term,), (term,)) for term in self)
        return Before(subject, without, needs)


def moments_by_term(machine: Machine) -> dict[Term, list[object]]:
    """A guard that only compares a param checks nothing, so passing it is no fact."""
    found: dict[Term, list[object]] = {Term("event", event): [Fired(event)] for event in machine.handled_events}
    actions = {command.line for command in machine.commands if not command.is_guard}
    guards = {command.line for command in machine.commands if command.is_guard and not command.comparison}
    for command in machine.commands:
        if command.line in actions:
            found.setdefault(Term("runs", command.line), []).append(Started(command))
        if command.line in guards:
            found.setdefault(Term("passes", command.line), []).append(Ended(command))
    return found | {Term("state", name): [Entered(name)] for name in machine.states}


def _terms_by_moment(machine: Machine) -> dict[object, Term]:
    return {moment: term for term, moments in machine.derived(moments_by_term).items() for moment in moments}


def _own_bits(machine: Machine) -> dict[Term, int]:
    numbered = (term for term in machine.derived(moments_by_term) if term.kind != "state")
    return {term: 1 << index for index, term in enumerate(numbered)}


class Facts:
    """It takes every count to be possible, so a fact that rests on visit counts is missed, and none is wrong.

    When the work runs out, `known` is false and there are no facts. `bits` has one for each term that may be needed.
    """

    _goal: str | None = None

    def __init__(
        self,
        machine: Machine,
        budget: Budget | None = None,
        without: Moments = frozenset(),
        bits: Mapping[Term, int] | None = None,
    ) -> None:
        self._machine = machine
        self._bits = machine.derived(_own_bits) if bits is None else bits
        self._with_bits = list(self._bits)
        self._before: dict[Term, int] = {}
        self.known = True
        try:
            for term, passed in self._arrivals(budget or Budget(), without):
                self._before[term] = self._before.get(term, passed) & passed
        except OutOfWork:
            self._before, self.known = {}, False

    def _arrivals(self, budget: Budget, without: Moments) -> Iterator[tuple[Term, int]]:
        """Each term that a run gets to, the nearest first, with those passed before. It comes again with fewer.

        Each point keeps the terms that all ways to it share. They only shrink, so this ends.
        """
        terms, cost = self._machine.derived(_terms_by_moment), 1 + len(self._bits) // _BITS_IN_A_MOVE
        start = explorer_for(self._machine, View(waits=False)).start()
        shared, pending = {start: 0}, deque([start])
        while pending:
            point = pending.popleft()
            budget.spend(len(moves := point.moves()) * cost)
            for moments, to, enters, _ in moves:
                if without and not without.isdisjoint(moments[1:] if point is start else moments):
                    continue
                passed = shared[point]
                for term in filter(None, map(terms.get, moments)):
                    yield term, passed
                    passed |= self._bits.get(term, 0)
                if enters and enters == self._goal:
                    continue
                if (old := shared.get(to)) is None or old & passed != old:
                    shared[to] = passed if old is None else old & passed
                    pending.append(to)

    def lost(self, targets: Container[Term], needs: int, without: Moments, budget: Budget) -> Iterator[Fact]:
        """Those of its facts that fail among other runs: the nearest target first, and of its needs the latest."""
        told: dict[Term, int] = {}
        with suppress(OutOfWork):
            for target, passed in self._arrivals(budget, without):
                if target in targets and (missed := self._before[target] & needs & ~passed & ~told.get(target, 0)):
                    told[target] = told.get(target, 0) | missed
                    budget.spend(missed.bit_count())
                    yield from (Fact(target, need) for need in reversed(self._in_order(missed)))

    def bits_of(self, terms: Iterable[Term]) -> int:
        return sum(self._bits.get(term, 0) for term in set(terms))

    def needs_as_bits(self, term: Term) -> int:
        return self._before.get(term, 0)

    def reaches(self, term: Term) -> bool:
        return term in self._before

    def needs_of(self, term: Term) -> list[Term]:
        """The guards and events that every way to the term has passed, in the order in which they come."""
        return [need for need in self._in_order(self.needs_as_bits(term)) if need.kind != "runs"]

    def _in_order(self, bits: int) -> list[Term]:
        return sorted(terms_in(bits, self._with_bits), key=self._depths.__getitem__)

    @cached_property
    def _depths(self) -> dict[Term, int]:
        return {term: bits.bit_count() for term, bits in self._before.items()}

    def telling(self, term: Term) -> list[Term]:
        """The few of `needs_of` that say most: the last guards, and the last events that are decisions."""
        return self._few(self.needs_of(term))

    def targets(self) -> list[Term]:
        """The command actions and final states that a run reaches, the earlier ones first."""
        states = self._machine.states
        found = [
            term for term in self._before if term.kind == "runs" or (term.kind == "state" and states[term.name].final)
        ]
        return sorted(found, key=self._depths.__getitem__)

    def first_needs(self, target: Term) -> list[Term]:
        """`needs_of`, without those that an earlier command action has already."""
        earlier = 0
        for term in terms_in(self._before[target], self._with_bits):
            if term.kind == "runs":
                earlier |= self._before[term]
        return [need for need in self.needs_of(target) if not earlier & self._bits[need]]

    def few(self) -> Iterator[Fact]:
        """The machine's facts, each at the earliest target that has it."""
        for target in self.targets():
            needs = self.first_needs(target)
            plainest = needs[-1:] if target.kind == "runs" and not self.telling(target) else []
            yield from (Fact(target, need) for need in self._few(needs) or plainest)

    def _few(self, needs: list[Term]) -> list[Term]:
        decisions = self._machine.derived(_decisions)
        guards = [need for need in needs if need.kind == "passes"]
        events = [need for need in needs if need.kind == "event" and need.name in decisions]
        kept = {*guards[-_MOST_OF_A_KIND:], *events[-_MOST_OF_A_KIND:]}
        return [need for need in needs if need in kept]


def terms_in(bits: int, numbered: Sequence[Term]) -> list[Term]:
    """Returns the terms whose bits are set. The lowest bit is the first term's."""
    return [numbered[one.start()] for one in re.finditer("1", f"{bits:b}"[::-1])]


class _FactsUpTo(Facts):
    """It follows the runs no further than to one state, so only that state's facts are right."""

    def __init__(self, machine: Machine, goal: str, budget: Budget) -> None:
        self._goal = goal
        super().__init__(machine, budget)


def needs_of_state(machine: Machine, state: str, budget: Budget) -> list[Term]:
    """As `Facts.telling`, with less work."""
    return _FactsUpTo(machine, state, budget).telling(Term("state", state))


def is_plain_to_see(machine: Machine, fact: Fact) -> bool:
    """Whether the needed event is simply what every arrow to the target is called.

    That a command waits for a decision, such as an approval, is worth saying all the same.
    """
    target, need = fact
    if need.kind != "event" or (target.kind == "runs" and need.name in machine.derived(_decisions)):
        return False
    return machine.derived(_arrow_names).get(target) == {need.name}


def _arrow_names(machine: Machine) -> dict[Term, set[str | None]]:
    """The events of the transitions that enter a state, or that run a command themselves or on entry."""
    names: dict[Term, set[str | None]] = {}
    for transition in machine.transitions:
        names.setdefault(Term("state", transition.destination), set()).add(transition.event)
    for command in (command for command in machine.commands if not command.is_guard):
        owner, events = command.owner, names.setdefault(Term("runs", command.line), set())
        if isinstance(owner, Transition):
            events.add(owner.event)
        elif isinstance(owner, State) and command.phase == "entry":
            events |= names.get(Term("state", owner.name), set())
        else:
            events.add(None)
    return names


def _decisions(machine: Machine) -> set[str]:
    """The host's events, and the agent's where it could go elsewhere. With guards, those decide."""
    found = set(machine.host_events)
    for state in machine.states.values():
        own = (choices for event, choices in state.on.items() if not machine.is_host_event(event))
        leaving = [choices for choices in own if any(one.destination != state.name for one in choices.transitions)]
        if len(leaving) > 1:
            found.update(choices.event or "" for choices in leaving if not choices.transitions[0].guard)
    return found
