"""The `SMLLM_…` variables that each command can get."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from smllm_core.model.graph import components
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Action, Command, Guard, Param, State
from smllm_core.model.words import param_variable
from smllm_core.wording import listed, quoted

ALL_EVENTS = -1
_UNSURE = 1
PARAM_PREFIX = "SMLLM_PARAM_"
FOR_ALL = {
    "SMLLM_SESSION": "The session's key.",
    "SMLLM_MACHINE": "The machine's id.",
    "SMLLM_INSTANCE": "The instance's id.",
    "SMLLM_REF": "The instance's ref; empty until it is set.",
    "SMLLM_EVENT": "The event that was fired, also in the `always` states that follow.",
    "SMLLM_STATE": "The state that owns this command; for a transition, its source.",
}
FOR_ACTIONS = {
    "SMLLM_FROM": "The state that the step leaves, if there is one.",
    "SMLLM_TO": "The state that the step enters, if there is one.",
}


class Origin(NamedTuple):
    """An event's param. It has no declaration when it is one of `enter`, or the ref param that `setRef` implies."""

    event: str
    param: str
    declaration: Param | None = None


class Variable(NamedTuple):
    name: str
    description: str
    origins: tuple[Origin, ...] = ()


class Variables:
    """An event whose way a mistake hides counts as leading everywhere, and all events lead to an unreachable state.

    A set of events is the bits of an int, so passing thousands down a long chain of `always` states stays cheap.
    Only an event with a param has a bit of its own, and the `unsure` ones share one more.
    """

    def __init__(self, machine: Machine, unsure: Iterable[str] = ()) -> None:
        self._machine, self._given_unsure = machine, unsure
        self._linked: dict[tuple[str, int], int] = {}

    def of(self, command: Command) -> dict[str, Variable]:
        fixed = FOR_ALL if command.is_guard else FOR_ALL | FOR_ACTIONS
        variables = {name: Variable(name, description) for name, description in fixed.items()}
        for name in self.all_origins:
            if origins := tuple(self.origins(command, name)):
                variables[name] = Variable(name, _describe(origins), origins)
        return variables

    def origins(self, command: Command, name: str) -> Iterator[Origin]:
        """The params that can set the variable for this command."""
        events = self.leading_to(command) & self._setting.get(name, 0)
        while events:
            yield from self._by_event[name, index := _lowest(events)]
            events ^= 1 << index

    def linking_origins(self, command: Command, name: str) -> Iterator[Origin]:
        """The params that the variable means here, but only one of those that an earlier call gave together.

        In a command that no param reaches, it still means them all, by mistake or with a default.
        """
        setting = self._setting.get(name, 0)
        events = left = self.leading_to(command) & setting or setting
        while left:
            key = name, _lowest(left)
            yield from self._by_event[key]
            linked = self._linked.get(key, 1 << key[1])
            self._linked[key], left = linked | events, left & ~linked

    def is_set(self, command: Command, name: str) -> bool:
        """Whether there is any such param."""
        return bool(self.leading_to(command) & self._setting.get(name, 0))

    def is_unsure(self, command: Command) -> bool:
        """Whether an unsure event can run the command."""
        return bool(self._unsure and self.leading_to(command) & _UNSURE)

    def leading_to(self, command: Command) -> int:
        """The events whose steps can run the command, to compare with a result of `event_set`."""
        return self._leading[command]

    def event_set(self, events: Iterable[str]) -> int:
        return _union(1 << self._indexes[event] for event in events if event in self._indexes)

    @cached_property
    def all_origins(self) -> dict[str, list[Origin]]:
        """Each variable that some param of the machine sets."""
        machine, ref = self._machine, self._machine.ref.param
        declared = [Origin(event.name, param.name, param) for event, param in machine.params()]
        declare_ref = {origin.event for origin in declared if origin.param == ref}
        implied = [Origin(event, ref) for event in sorted(machine.ref_events - declare_ref)]
        origins: dict[str, list[Origin]] = {}
        for origin in (*declared, *implied, *(Origin("enter", param) for param in ("stateMachine", ref, "state"))):
            origins.setdefault(param_variable(origin.param), []).append(origin)
        return origins

    @cached_property
    def _setting(self) -> dict[str, int]:
        return {name: self.event_set(each.event for each in origins) for name, origins in self.all_origins.items()}

    @cached_property
    def _indexes(self) -> dict[str, int]:
        declaring = (event.name for event in self._machine.events.values() if event.params)
        events = dict.fromkeys((*declaring, *sorted(self._machine.ref_events), "enter"))
        return {event: index for index, event in enumerate(events, 1)}

    @cached_property
    def _by_event(self) -> dict[tuple[str, int], list[Origin]]:
        found: dict[tuple[str, int], list[Origin]] = {}
        for name, origins in self.all_origins.items():
            for origin in origins:
                found.setdefault((name, self._indexes[origin.event]), []).append(origin)
        return found

    @cached_property
    def _unsure(self) -> set[str]:
        return set(self._given_unsure)

    def _bits(self, event: str) -> int:
        return (1 << self._indexes[event] if event in self._indexes else 0) | _UNSURE * (event in self._unsure)

    @cached_property
    def _leading(self) -> dict[Action | Guard | None, int]:
        machine, entering = self._machine, self._entering()
        leading: dict[Action | Guard | None, int] = {}
        leaving = {}
        for name, state in machine.states.items():
            leaving[name] = self.event_set(_built_in_exits(state))
            for choices in state.choices():
                events = self._bits(choices.event) if choices.event else entering[name]
                for transition in choices.transitions:
                    steps = (transition.guard, *transition.actions)
                    leading |= {step: events for step in steps if isinstance(step, Command)}
                    leaving[name] |= events if transition.may_leave else 0
            leading |= dict.fromkeys(state.entry, entering[name])
            leading |= dict.fromkeys(state.exit, ALL_EVENTS if state.ways_out_unsure else leaving[name])
        for shared in machine.shared:
            for actions, by_state in ((shared.entry, entering), (shared.exit, leaving)):
                events = _union(by_state.get(state.value, ALL_EVENTS) for state in shared.states)
                leading |= dict.fromkeys(actions, events if shared.states else ALL_EVENTS)
        return leading

    def _entering(self) -> dict[str, int]:
        """The events whose steps enter each state."""
        machine = self._machine
        reached = machine.reachable_states
        if reached is None or any(state.ways_out_unsure for state in machine.states.values()):
            return dict.fromkeys(machine.states, ALL_EVENTS)
        entering = {name: self.event_set(_built_in_entries(machine, state)) for name, state in machine.states.items()}
        entering |= dict.fromkeys(machine.states.keys() - reached, ALL_EVENTS)
        onward: dict[str, list[str]] = {name: [] for name in machine.states}
        astray = 0
        for name, state in machine.states.items():
            for choices in state.choices():
                for transition in choices.transitions:
                    if not (transition.target and transition.may_leave):
                        continue
                    if transition.target.value not in entering:
                        astray |= self._bits(choices.event) if choices.event else ALL_EVENTS
                    elif choices.event:
                        entering[transition.target.value] |= self._bits(choices.event)
                    else:
                        onward[name].append(transition.target.value)
        for group in components(onward):
            events = astray | _union(entering[name] for name in group)
            for name in group:
                for entered in (name, *onward[name]):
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


def _built_in_exits(state: State) -> tuple[str, ...]:
    return () if not state.resting else ("pause", "unmatched", "resume") if state.fallback else ("pause", "unmatched")


def _lowest(events: int) -> int:
    return (events & -events).bit_length() - 1


def _union(sets: Iterable[int]) -> int:
    union = 0
    for events in sets:
        union |= events
    return union


def _describe(origins: tuple[Origin, ...]) -> str:
    source = f"The param {quoted(origins[0].param)} of {listed(dict.fromkeys(each.event for each in origins), 'or')}."
    described = (each.declaration.description for each in origins if each.declaration)
    description = next(filter(None, described), None)
    return " ".join([source, *description.value.split()]) if description else source
