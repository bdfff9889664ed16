"""All that can happen next: the engine's rules as a graph of points and moves, built as far as it is looked at.

The graph leaves visit counts out. A move says which count it tests and which it raises, and a search follows as many
counts as it needs. A property test holds the graph to the real step function.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from smllm_core.engine.actions import ActionList, entry_lists, exit_lists
from smllm_core.engine.moments import (
    DRY_FAILURE,
    Completed,
    Course,
    Ended,
    Entered,
    Fired,
    Jumped,
    Started,
    Stopped,
    Took,
)
from smllm_core.engine.offers import fallback_from
from smllm_core.engine.world import machine_id
from smllm_core.explore.budget import WORK_LIMIT
from smllm_core.explore.param_values import Gave, ParamValues
from smllm_core.model.graph import gathered, longest_paths
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices, Command, State, Transition, Visits
from smllm_core.model.words import MOST_ALWAYS

_CommandLists = Sequence[Sequence[Command]]


class CountTest(NamedTuple):
    state: str
    at_least: int
    passes: bool


class Move(NamedTuple):
    moments: tuple[Course | Gave, ...]
    to: "Point"
    enters: str | None = None
    test: CountTest | None = None
    """What must be true of the counts before the move."""

    def after(self, *moments: Course | Gave) -> "Move":
        return Move(moments + self.moments, self.to, self.enters, self.test)


class Point:
    """Where a run can be, between two steps or inside one. The instance is in `state`, or was last."""

    __slots__ = ("_find", "_moves", "between_steps", "state", "way_back")

    def __init__(
        self, find: Callable[[], Iterable[Move]], state: str | None, way_back: str | None, between_steps: bool = False
    ) -> None:
        self._find: Callable[[], Iterable[Move]] | None = find
        self._moves: list[Move] = []
        self.state, self.way_back, self.between_steps = state, way_back, between_steps

    def moves(self) -> list[Move]:
        """The machine's own events come before the built-in ones, and a pass before a failure."""
        if self._find:
            self._moves, self._find = list(self._find()), None
        return self._moves


class _Step(NamedTuple):
    """What a step has to remember on its way. It forgets what no longer matters, so that ways meet again."""

    way_back: str | None = None
    event: str = ""
    variables: tuple[tuple[str, str | None], ...] = ()
    returning: bool = False
    always_taken: int = 0


_REFUSED = Move((), Point(tuple, None, None))


class Explorer:
    """The machine may be partial. Get it as `machine.derived(Explorer)`, so that all searches share one graph."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._states = machine, machine.states
        self._values = ParamValues(machine)
        self._points: dict[Hashable, Point] = {}
        self._commands: dict[tuple[str, str], _CommandLists] = {}
        self._size = 0
        self._longest_chain = longest_paths(machine.always_graph, endless=MOST_ALWAYS)
        comparing = (one for one in machine.transitions if isinstance(one.guard, Command) and one.guard.comparison)
        self._compares_ahead = gathered(machine.always_graph, {one.source: 1 for one in comparing if not one.event})

    def start(self) -> Point:
        """Before the first `enter`."""
        if self._size > WORK_LIMIT // 2:  # Or many searches could each leave another part of a huge graph in memory.
            self._points, self._size = {}, 0
        return self._shared("start", self._first_steps, None, None, between_steps=True)

    # Between steps

    def _first_steps(self) -> Iterator[Move]:
        if initial := self._machine.initial:
            yield self._enter(initial.value, self._entering(None)).after(Fired("enter"))
        yield from (move.after(Fired("enter")) for move in self._jumps(None, returning=False))

    def _resting(self, state: State, way_back: str | None) -> Point:
        return self._shared(
            ("resting", state, way_back), lambda: self._steps_from(state, way_back), state.name, way_back, True
        )

    def _steps_from(self, state: State, way_back: str | None) -> Iterator[Move]:
        name, exits = state.name, self._lists(state, "exit")
        for event, choices in state.on.items():
            fired = Fired(event)
            yield from (move.after(fired) for move in self._choose(choices, 0, _Step(way_back, event)))
        if way_back:
            yield self._run(exits, self._enter(way_back, _Step(None, "resume")), name, way_back).after(Fired("resume"))
        if fallback := fallback_from(self._machine, name):
            unmatched = self._enter(fallback.name, _Step(name, "unmatched"))
        else:
            unmatched = self._put_aside(name, way_back, "interrupted")
        yield self._run(exits, unmatched, name, way_back).after(Fired("unmatched"))
        yield self._run(exits, self._put_aside(name, way_back, "paused"), name, way_back).after(Fired("pause"))
        yield Move((Fired("yield"),), self._resting(state, way_back))

    def _put_aside(self, state: str, way_back: str | None, status: str) -> Move:
        def returns() -> Iterator[Move]:
            if status == "interrupted":
                yield self._enter(state, _Step(way_back, "resume")).after(Fired("resume"))
            yield self._enter(state, self._entering(None, way_back, returning=True)).after(Fired("enter"))
            yield from self._reopenings(way_back)

        return Move((), self._shared((status, state, way_back), returns, state, way_back, between_steps=True))

    def _reopenings(self, way_back: str | None) -> Iterator[Move]:
        """All states share the jumps, which would else be states times entry points."""
        fallback = self._machine.fallback
        if way_back and fallback and fallback.entry_point:
            yield self._jump(fallback.name, way_back, returning=True).after(Fired("enter"))
        if self._machine.entry_points:
            keeps = fallback.name if way_back and fallback else None
            jumps = self._shared(("jumps", keeps), lambda: self._jumps(keeps, returning=True), None, None)
            yield Move((Fired("enter"),), jumps)

    def _jumps(self, but: str | None, returning: bool) -> Iterator[Move]:
        return (self._jump(name, None, returning) for name in self._machine.entry_points if name != but)

    def _jump(self, state: str, way_back: str | None, returning: bool) -> Move:
        return self._enter(state, self._entering(state, way_back, returning)).after(Jumped(state))

    def _entering(self, named: str | None, way_back: str | None = None, returning: bool = False) -> _Step:
        variables = (("SMLLM_PARAM_STATE", named), ("SMLLM_PARAM_STATE_MACHINE", machine_id(self._machine)))
        return _Step(way_back, "enter", variables, returning)

    # Inside a step

    def _choose(self, choices: Choices, index: int, step: _Step) -> Iterator[Move]:
        """The results of the guard at this index."""
        if index == len(choices.transitions):
            if choices.event is None:
                yield self._end(self._states[choices.source], step)
            return
        transition = choices.transitions[index]
        match guard := transition.guard:
            case None:
                yield self._take(transition, step)
            case Command(comparison=comparison) if comparison:
                for gave, known, value in self._readings(comparison.variable, step):
                    if comparison.passes(value):
                        yield self._take(transition, known).after(*gave, Started(guard), Ended(guard))
                    else:
                        yield self._skip(choices, index, known).after(*gave, Started(guard), Ended(guard, DRY_FAILURE))
            case Command():
                yield self._take(transition, step).after(Started(guard), Ended(guard))
                yield self._skip(choices, index, step).after(Started(guard), Ended(guard, DRY_FAILURE))
            case Visits(state=state, at_least=at_least) if state and at_least:
                yield self._take(transition, step)._replace(test=CountTest(state.value, at_least.value, True))
                yield self._skip(choices, index, step)._replace(test=CountTest(state.value, at_least.value, False))
            case _:
                yield self._skip(choices, index, step)

    def _readings(self, variable: str, step: _Step) -> Iterator[tuple[tuple[Gave, ...], _Step, str | None]]:
        """What the variable can hold. A param gets its value when the first guard looks at it."""
        known = {"SMLLM_EVENT": step.event, **dict(step.variables)}
        if variable in known:
            yield (), step, known[variable]
            return
        for gave in self._values.of(step.event, variable, step.returning):
            yield (gave,), step._replace(variables=(*step.variables, (variable, gave.value))), gave.value

    def _skip(self, choices: Choices, index: int, step: _Step) -> Move:
        following = choices.transitions[index + 1 : index + 2]
        if following and not following[0].guard:
            return self._take(following[0], step)
        return Move((), self._point(lambda: self._choose(choices, index + 1, step), choices.source, step.way_back))

    def _take(self, transition: Transition, step: _Step) -> Move:
        if transition.target_unsure:
            return _REFUSED
        source = self._states[transition.source]
        if step.way_back and transition.destination != source.name:
            step = step._replace(way_back=None)
        if transition.event is None:
            step = step._replace(always_taken=step.always_taken + 1)
        own = [action for action in transition.actions if isinstance(action, Command)]
        onward = self._enter(transition.destination, step) if transition.leaves else self._settle(source, step)
        if own:
            onward = self._run([own], onward, source.name, step.way_back)
        if transition.leaves:
            onward = self._run(self._lists(source, "exit"), onward, source.name, step.way_back)
        return onward.after(Took(transition))

    def _enter(self, name: str, step: _Step) -> Move:
        if not (state := self._states.get(name)):
            return _REFUSED
        onward = self._settle(state, step)
        if lists := self._lists(state, "entry"):
            running = self._run(lists, onward, name, step.way_back)
            onward = Move((), self._points.setdefault(("entry", state, onward), running.to))
        return Move((Entered(name), *onward.moments), onward.to, name)

    def _settle(self, state: State, step: _Step) -> Move:
        if not (state.transient and (always := state.always)):
            return self._end(state, step)
        if step.always_taken == MOST_ALWAYS:
            return self._end(state, step).after(Stopped())
        if not self._compares_ahead[state.name]:
            step = _Step(step.way_back, always_taken=step.always_taken)
        if step.always_taken + self._longest_chain[state.name] <= MOST_ALWAYS:
            step = step._replace(always_taken=0)
        return Move((), self._shared((always, step), lambda: self._choose(always, 0, step), state.name, step.way_back))

    def _end(self, state: State, step: _Step) -> Move:
        if state.final:
            return Move((Completed(),), self._shared("completed", lambda: self._reopenings(None), None, None, True))
        return Move((), self._resting(state, step.way_back))

    def _run(self, lists: _CommandLists, onward: Move, state: str, way_back: str | None, at: int = 0) -> Move:
        """The lists from `at` on, and then `onward`. A failure skips the rest of its own list."""
        if at == len(lists):
            return onward

        def results(index: int, after_list: Move) -> Iterator[Move]:
            command, passed = lists[at][index], after_list
            if index + 1 < len(lists[at]):
                passed = Move((), self._point(lambda: results(index + 1, after_list), state, way_back))
            yield passed.after(Started(command), Ended(command))
            yield after_list.after(Started(command), Ended(command, DRY_FAILURE))

        first = self._point(lambda: results(0, self._run(lists, onward, state, way_back, at + 1)), state, way_back)
        return Move((), first)

    # What is worked out once

    def _lists(self, state: State, phase: str) -> _CommandLists:
        if (key := (state.name, phase)) not in self._commands:
            lists = (entry_lists if phase == "entry" else exit_lists)(self._machine, state)
            self._commands[key] = [commands for commands in map(_commands_of, lists) if commands]
        return self._commands[key]

    def _shared(
        self,
        key: Hashable,
        find: Callable[[], Iterable[Move]],
        state: str | None,
        way_back: str | None,
        between_steps: bool = False,
    ) -> Point:
        if (point := self._points.get(key)) is None:
            point = self._points[key] = self._point(find, state, way_back, between_steps)
        return point

    def _point(
        self, find: Callable[[], Iterable[Move]], state: str | None, way_back: str | None, between_steps: bool = False
    ) -> Point:
        self._size += 1
        return Point(find, state, way_back, between_steps)


def _commands_of(actions: ActionList) -> list[Command]:
    return [action for action in actions.actions if isinstance(action, Command)]
