"""The one seam between the lints and the explorer. A lint imports it only once it has something to search for."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from smllm_core.engine.moments import DRY_FAILURE, Completed, Ended, Fired, Refused, Started, Took
from smllm_core.explore.budget import Budget, OutOfWork
from smllm_core.explore.facts import Fact, Facts
from smllm_core.explore.gates import Before, Gate, Never
from smllm_core.explore.narration import narrate, written_at
from smllm_core.explore.param_values import ParamValue
from smllm_core.explore.prover import way_round
from smllm_core.explore.selectors import Kind, Moments, Term, any_of
from smllm_core.explore.shortest_way import BY_PARAMS
from smllm_core.explore.ways import Way
from smllm_core.findings.finding import Related
from smllm_core.model.machine import Machine
from smllm_core.model.names import BUILT_IN_EVENTS, param_variable
from smllm_core.model.parts import Command, Transition
from smllm_core.places.place import Place

_LEAST_WORK, _WORK_FOR_A_PART, _WORK_OF_A_STEP = 40_000, 40, 20


class Ways:
    """One lint's searches. Their work together grows no faster than the machine, and past it they find nothing."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.budget = Budget(_LEAST_WORK + _WORK_FOR_A_PART * (len(machine.transitions) + len(machine.commands)))

    @cached_property
    def _events(self) -> Moments:
        fired = map(Fired, (*self._machine.handled_events, *BUILT_IN_EVENTS))
        return frozenset([*fired, *map(Refused, self._machine.ref_events)])

    def _breaking(self, gate: Gate) -> Way | None:
        try:
            self.budget.spend(len(gate.watched))
            way = way_round(self._machine, gate, self.budget)
            self.budget.spend(len(way.turns) * _WORK_OF_A_STEP if isinstance(way, Way) else 0)
        except OutOfWork:
            return None
        return way if isinstance(way, Way) else None

    def running(self, command: Command, events: Iterable[str], without: Moments = frozenset()) -> Way | None:
        """Finds a way on which one of these events runs the command."""
        fired: Moments = frozenset(map(Fired, events))
        gate = Never(any_of([Started(command)]), without | BY_PARAMS, once=any_of(fired), until=any_of(self._events))
        return self._breaking(gate) if fired and self.budget.left > 0 else None

    def running_without(self, command: Command, events: Iterable[str], variable: str) -> Way | None:
        """Finds such a way with no param for the variable. A guard that compares it may make a way give one."""
        without: Moments = frozenset()
        while way := self.running(command, events, without):
            step = way.steps[-1]
            given = {ParamValue(step.event, *param) for param in step.params if param_variable(param[0]) == variable}
            if not given or given <= without:
                return None if given else way
            without |= given
        return None

    def running_without_ref(self, command: Command, tests: Iterable[Command]) -> Way | None:
        """Finds a way to the command on which nothing gives the instance a ref, and none of the tests runs."""
        if self.budget.left <= 0:
            return None
        settings = any_of([*self._machine.derived(_ref_settings), *map(Started, tests)])
        way = self._breaking(Before(any_of([Started(command)]), frozenset([Fired("enter")]), settings))
        return way if way and self._machine.ref.param not in dict(way.steps[0].params) else None

    def completing_despite(self, command: Command) -> Way | None:
        """Finds a way on which it fails, and the same step completes the instance with no guard looking."""
        if self.budget.left <= 0:
            return None
        guards = (Started(one) for one in self._machine.commands if one.is_guard and not one.comparison)
        failure: Moments = frozenset([Ended(command, DRY_FAILURE)])
        return self._breaking(
            Never(any_of([Completed()]), BY_PARAMS, once=any_of(failure), until=any_of(self._events.union(guards)))
        )

    def checks(self, commands: Iterable[tuple[Kind, str]], decisions: Iterable[str], without: Moments) -> "Checks":
        return Checks(self._machine, commands, decisions, without, self.budget)

    def counterexample(self, fact: Fact, without: Moments) -> list[Related] | None:
        gate = fact.gate(self._machine, without)
        way = self._breaking(gate)
        return narrate(self._machine, way.turns, gate.watched) if way else None

    def place_of(self, transition: Transition) -> Place[Any]:
        return written_at(transition)

    def narrate(self, way: Way, *commands: Command) -> list[Related]:
        return narrate(self._machine, way.turns, set(map(Started, commands)))


class Checks:
    """The guards and decisions that each run without some moments passes before a command `runs` or `passes`."""

    def __init__(
        self,
        machine: Machine,
        commands: Iterable[tuple[Kind, str]],
        decisions: Iterable[str],
        without: Moments,
        budget: Budget,
    ) -> None:
        # A return changes no fact, unless a pause has run an exit command: a run might as well stay, or start anew.
        has_exit_command = any(command.phase == "exit" for command in machine.commands)
        self._idle: Moments = frozenset() if has_exit_command else frozenset([Fired("enter")])
        self._budget, self._facts = budget, Facts(machine, budget, without | self._idle)
        guards = (Term("passes", command.line) for command in machine.commands)
        self._checks = self._facts.bits_of([*guards, *(Term("event", event) for event in decisions)])
        terms = (Term(kind, line) for kind, line in commands)
        self._checked = {term for term in terms if self._facts.needs_as_bits(term) & self._checks}

    def lost(self, without: Moments = frozenset()) -> Iterator[Fact]:
        """Yields the facts that fail among the runs without these moments, the nearest first."""
        if self._checked:
            yield from self._facts.lost(self._checked, self._checks, without | self._idle, self._budget)


def _ref_settings(machine: Machine) -> list[Took]:
    return [Took(transition) for transition in machine.transitions if transition.sets_ref]
