"""Which events' steps can run each command."""

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from operator import or_

from smllm_core.model.graph import components
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Phase, SharedActions, State, Transition

EventSet = int
"""A bit for each event that has a param, so that passing thousands down a long `always` chain stays cheap."""
ALL_EVENTS: EventSet = -1
_NONE: EventSet = 0
_UNSURE: EventSet = 1  # The unsure events share this bit.


class EventFlow:
    """An event whose way a mistake hides counts as leading everywhere, and all events lead to an unreachable state."""

    def __init__(self, machine: Machine, unsure: Iterable[str] = ()) -> None:
        self._machine, self._given_unsure = machine, unsure
        self._around_states: dict[tuple[State | SharedActions, Phase], EventSet] = {}

    def leading_to(self, command: Command) -> EventSet:
        owner = command.owner
        if isinstance(owner, Transition):
            return self._only(owner.event) if owner.event else self._entering[owner.source]
        if (key := (owner, command.phase)) not in self._around_states:
            self._around_states[key] = self._around(*key)
        return self._around_states[key]

    def is_unsure(self, command: Command) -> bool:
        """Whether an unsure event can run the command."""
        return bool(self._unsure and self.leading_to(command) & _UNSURE)

    def set_of(self, events: Iterable[str]) -> EventSet:
        return _union(1 << self._bit_of[event] for event in events if event in self._bit_of)

    def first_of(self, events: EventSet) -> str:
        lowest_bit = (events & -events).bit_length() - 1
        return self._with_params[lowest_bit - 1]

    @cached_property
    def _with_params(self) -> list[str]:
        declaring = (event.name for event in self._machine.events.values() if event.params)
        return [*dict.fromkeys((*declaring, *sorted(self._machine.ref_events), "enter"))]

    @cached_property
    def _bit_of(self) -> dict[str, int]:
        return {event: bit for bit, event in enumerate(self._with_params, 1)}

    @cached_property
    def _unsure(self) -> set[str]:
        return set(self._given_unsure)

    def _only(self, event: str) -> EventSet:
        own = 1 << self._bit_of[event] if event in self._bit_of else _NONE
        return own | (_UNSURE if event in self._unsure else _NONE)

    def _around(self, owner: State | SharedActions, phase: Phase) -> EventSet:
        """The events that run its entry or exit actions."""
        by_state = self._entering if phase == "entry" else self._leaving
        if isinstance(owner, State):
            return ALL_EVENTS if phase == "exit" and owner.ways_out_unsure else by_state[owner.name]
        return _union(by_state.get(state.value, ALL_EVENTS) for state in owner.states) if owner.states else ALL_EVENTS

    @cached_property
    def _leaving(self) -> dict[str, EventSet]:
        return {name: self._out_of(state) for name, state in self._machine.states.items()}

    def _out_of(self, state: State) -> EventSet:
        ways_out = (choices for choices in state.choices() if any(one.may_leave for one in choices.transitions))
        own = _union(self._only(one.event) if one.event else self._entering[state.name] for one in ways_out)
        return own | self.set_of(_built_in_exits(state))

    @cached_property
    def _entering(self) -> dict[str, EventSet]:
        """The events whose steps enter each state."""
        machine, reached = self._machine, self._machine.reachable_states
        is_unsure = not machine.is_well_formed and any(state.ways_out_unsure for state in machine.states.values())
        if reached is None or is_unsure:
            return dict.fromkeys(machine.states, ALL_EVENTS)
        entering = {
            name: self.set_of(_built_in_entries(machine, state)) if name in reached else ALL_EVENTS
            for name, state in machine.states.items()
        }
        by_always: dict[str, list[str]] = {name: [] for name in machine.states}
        to_unknown_states = _NONE
        for source, event, target in _arrows(machine):
            if target not in machine.states:
                to_unknown_states |= self._only(event) if event else ALL_EVENTS
            elif event:
                entering[target] |= self._only(event)
            else:
                by_always[source].append(target)
        return _passed_on({name: events | to_unknown_states for name, events in entering.items()}, by_always)


def _arrows(machine: Machine) -> Iterator[tuple[str, str | None, str]]:
    return ((one.source, one.event, one.target.value) for one in machine.transitions if one.target and one.may_leave)


def _passed_on(entering: dict[str, EventSet], by_always: dict[str, list[str]]) -> dict[str, EventSet]:
    """An event that enters an `always` state also enters the states behind it."""
    for loop in components(by_always):
        events = _union(entering[name] for name in loop)
        for name in loop:
            for entered in (name, *by_always[name]):
                entering[entered] |= events
    return entering


def _built_in_entries(machine: Machine, state: State) -> Iterator[str]:
    initial = machine.initial and machine.initial.value == state.name
    if initial or state.may_be_way_in or state.resting:
        yield "enter"
    if state.resting:
        yield "resume"
    if state.fallback:
        yield "unmatched"


def _built_in_exits(state: State) -> Iterator[str]:
    if state.resting:
        yield from ("pause", "unmatched")
        if state.fallback:
            yield "resume"


def _union(sets: Iterable[EventSet]) -> EventSet:
    return reduce(or_, sets, _NONE)
