"""All that can happen next: the engine's rules as a graph of points and moves, built as far as it is looked at.

The graph leaves visit counts out. A move says which count it tests and which it raises, and a search follows as many
counts as it needs. A property test holds the graph to the real step function.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from smllm_core.engine.actions import entry_lists, exit_lists
from smllm_core.engine.moments import (
    DRY_FAILURE,
    Completed,
    Course,
    Ended,
    Entered,
    Fired,
    FiredWith,
    Jumped,
    Refused,
    Started,
    Stopped,
    Took,
    TookOver,
)
from smllm_core.engine.offers import fallback_from
from smllm_core.engine.session import Instance
from smllm_core.engine.world import machine_id
from smllm_core.explore.budget import WORK_LIMIT
from smllm_core.explore.param_values import ParamValue, ParamValues
from smllm_core.model.graph import gathered, longest_paths
from smllm_core.model.machine import Machine
from smllm_core.model.names import MOST_ALWAYS
from smllm_core.model.parts import Choices, Command, State, Transition, Visits

_CommandLists = Sequence[Sequence[Command]]


class CountTest(NamedTuple):
    state: str
    at_least: int
    passes: bool


class NotStarted(NamedTuple):
    """The next comparison fails though it is true. One oversized param keeps any command from starting."""

    tag: Literal["not started"] = "not started"


Happening = Course | ParamValue | NotStarted

ANY_JUMP = Jumped("")
"""It comes with a jump to a state that is no entry point, which only an instance whose state is gone can make."""


class Move(NamedTuple):
    moments: tuple[Happening, ...]
    to: "Point"
    enters: str | None = None
    test: CountTest | None = None
    """What must be true of the counts before the move."""

    def after(self, *moments: Happening) -> "Move":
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
    fixed: tuple[ParamValue, ...] = ()
    """The params that got their values when the event was fired."""
    refused: bool = False
    """Whether `setRef` is going to refuse the event."""


_ENTER, _RESUME, _UNMATCHED, _PAUSE, _YIELD = map(Fired, ("enter", "resume", "unmatched", "pause", "yield"))
_TOOK_OVER = TookOver()
_DEAD_END = Move((), Point(tuple, None, None))


class View(NamedTuple):
    """How closely a graph follows the runs."""

    watched: frozenset[tuple[str, str, str]] = frozenset()
    """Each event, param and value that a gate's `with` names."""
    undecided: frozenset[str] = frozenset()
    """The variables whose comparisons count as ordinary commands."""
    waits: bool = True
    """False leaves out `yield`, and each pause or interruption that runs no command: a takeover leads as far."""


_PLAIN_VIEW = View()


def explorer_for(machine: Machine, view: View = _PLAIN_VIEW) -> "Explorer":
    """Of the graphs that follow the params in a way of their own, only the latest is kept, since each can be large."""
    kept = machine.derived(_explorers)
    if view not in kept:
        if view.watched or view.undecided:
            for other in [other for other in kept if other.watched or other.undecided]:
                del kept[other]
        kept[view] = Explorer(machine, view)
    return kept[view]


def _explorers(machine: Machine) -> dict[View, "Explorer"]:
    return {}


class Explorer:
    """The machine may be partial. Get one from `explorer_for`, so that searches share a graph."""

    def __init__(self, machine: Machine, view: View) -> None:
        self._machine, self._states, self._view = machine, machine.states, view
        self._values = ParamValues(machine, view.watched)
        self._points: dict[Hashable, Point] = {}
        self._entrances: dict[Hashable, Move] = {}
        self._commands: dict[tuple[str, str], _CommandLists] = {}
        owners = (command.owner for command in machine.commands)
        self._may_run = {owner.name for owner in owners if isinstance(owner, State)} | machine.shared_by_state.keys()
        """The states that may have a command on entry or exit."""
        self._id, self._size = machine_id(machine), 0
        self._longest_chain = longest_paths(machine.always_graph, endless=MOST_ALWAYS)
        comparing = (one for one in machine.transitions if isinstance(one.guard, Command) and one.guard.comparison)
        self._compares_ahead = gathered(machine.always_graph, {one.source: 1 for one in comparing if not one.event})

    def start(self) -> Point:
        """Before the first `enter`."""
        if self._size > WORK_LIMIT // 2:  # Or many searches could each leave another part of a huge graph in memory.
            self._points, self._entrances, self._size = {}, {}, 0
        return self._shared("start", self._first_steps, None, None, between_steps=True)

    def saved(self, instance: Instance) -> Point:
        """Where a saved instance stands."""
        way_back = instance.way_back if instance.way_back in self._states else None
        if not (state := self._states.get(instance.state)):
            jumps = (self._jump(name, None, returning=True).after(_ENTER, ANY_JUMP) for name in self._states)
            return Point(lambda: jumps, None, None, between_steps=True)
        if instance.status == "completed":
            return self._completed(state)
        if instance.status == "active":
            return self._resting(state, way_back)
        return self._put_aside(state.name, way_back, instance.status).to

    # Between steps

    def _first_steps(self) -> Iterator[Move]:
        if initial := self._machine.initial:
            yield self._enter(initial.value, self._entering(None)).after(_ENTER)
        yield from (move.after(_ENTER) for move in self._jumps(None, returning=False))

    def _resting(self, state: State, way_back: str | None) -> Point:
        return self._shared(
            ("resting", state, way_back), lambda: self._steps_from(state, way_back), state.name, way_back, True
        )

    def _steps_from(self, state: State, way_back: str | None) -> Iterator[Move]:
        name, exits = state.name, self._lists(state, "exit")
        for event, choices in state.on.items():
            for fixed in self._values.when_fired(event):
                fired = FiredWith.of(event, {one.param: one.value for one in fixed}) if fixed else Fired(event)
                yield from self._choose(choices, 0, _Step(way_back, event, fixed=fixed), fired, *fixed)
        if way_back:
            yield self._run(exits, self._enter(way_back, _Step(None, "resume")), name, way_back).after(_RESUME)
        waits = self._view.waits or exits or state.always  # An `always` can tell `resume` from `enter`.
        if fallback := fallback_from(self._machine, name):
            unmatched = self._enter(fallback.name, _Step(name, "unmatched"))
            yield self._run(exits, unmatched, name, way_back).after(_UNMATCHED)
        elif waits:
            yield self._run(exits, self._put_aside(name, way_back, "interrupted"), name, way_back).after(_UNMATCHED)
        if waits:
            yield self._run(exits, self._put_aside(name, way_back, "paused"), name, way_back).after(_PAUSE)
            yield Move((_YIELD,), self._resting(state, way_back))
        yield from self._returns(name, way_back, _ENTER, _TOOK_OVER)
        for event, choices in state.on.items():
            if event in self._machine.ref_events and _runs_guards_before_set_ref(choices):
                yield from self._choose(choices, 0, _Step(way_back, event, refused=True), Refused(event))

    def _put_aside(self, state: str, way_back: str | None, status: str) -> Move:
        def returns() -> Iterator[Move]:
            if status == "interrupted":
                yield self._enter(state, _Step(way_back, "resume")).after(_RESUME)
            yield from self._returns(state, way_back, _ENTER)

        return Move((), self._shared((status, state, way_back), returns, state, way_back, between_steps=True))

    def _completed(self, state: State) -> Point:
        return self._shared(("completed", state), lambda: self._jumps_back(None, _ENTER), state.name, None, True)

    def _returns(self, state: str, way_back: str | None, *start: Course) -> Iterator[Move]:
        yield self._enter(state, self._entering(None, way_back, returning=True)).after(*start)
        yield from self._jumps_back(way_back, *start)

    def _jumps_back(self, way_back: str | None, *start: Course) -> Iterator[Move]:
        """All states share the jumps, which would else be states times entry points."""
        fallback = self._machine.fallback
        if way_back and fallback and fallback.entry_point:
            yield self._jump(fallback.name, way_back, returning=True).after(*start)
        if self._machine.entry_points:
            keeps = fallback.name if way_back and fallback else None
            jumps = self._shared(("jumps", keeps), lambda: self._jumps(keeps, returning=True), None, None)
            yield Move(start, jumps)

    def _jumps(self, but: str | None, returning: bool) -> Iterator[Move]:
        return (self._jump(name, None, returning) for name in self._machine.entry_points if name != but)

    def _jump(self, state: str, way_back: str | None, returning: bool) -> Move:
        return self._enter(state, self._entering(state, way_back, returning)).after(Jumped(state))

    def _entering(self, named: str | None, way_back: str | None = None, returning: bool = False) -> _Step:
        variables = (("SMLLM_PARAM_STATE", named), ("SMLLM_PARAM_STATE_MACHINE", self._id))
        return _Step(way_back, "enter", variables, returning)

    # Inside a step

    def _choose(self, choices: Choices, index: int, step: _Step, *before: Happening) -> Iterator[Move]:
        """The results of the guard at this index. Each starts with the moments `before`."""
        if index == len(choices.transitions):
            if choices.event is None:
                yield self._end(self._states[choices.source], step).after(*before)
            return
        transition = choices.transitions[index]
        match guard := transition.guard:
            case None:
                yield self._take(transition, step, *before)
            case Command() if guard.comparison and guard.comparison.variable not in self._view.undecided:
                started, failed, unstarted = Started(guard), Ended(guard, DRY_FAILURE), []
                for given, known, value in self._readings(guard.comparison.variable, step):
                    if guard.comparison.passes(value):
                        yield self._take(transition, known, *before, *given, started, Ended(guard))
                        unstarted.append(
                            self._skip(choices, index, known, *before, *given, NotStarted(), started, failed)
                        )
                    else:
                        yield self._skip(choices, index, known, *before, *given, started, failed)
                yield from unstarted
            case Command():
                started = Started(guard)
                yield self._take(transition, step, *before, started, Ended(guard))
                yield self._skip(choices, index, step, *before, started, Ended(guard, DRY_FAILURE))
            case Visits(state=state, at_least=at_least) if state and at_least:
                reached, too_low = (CountTest(state.value, at_least.value, passes) for passes in (True, False))
                yield self._take(transition, step, *before)._replace(test=reached)
                yield self._skip(choices, index, step, *before)._replace(test=too_low)
            case _:
                yield self._skip(choices, index, step, *before)

    def _readings(self, variable: str, step: _Step) -> Iterator[tuple[tuple[ParamValue, ...], _Step, str | None]]:
        """What the variable can hold. A param gets its value when the first guard looks at it."""
        known = {"SMLLM_EVENT": step.event, **dict(step.variables)}
        if variable in known:
            yield (), step, known[variable]
            return
        for given in self._values.of(step.event, variable, step.returning, step.fixed):
            yield (given,), step._replace(variables=(*step.variables, (variable, given.value))), given.value

    def _skip(self, choices: Choices, index: int, step: _Step, *before: Happening) -> Move:
        following = choices.transitions[index + 1 : index + 2]
        if following and not following[0].guard:
            return self._take(following[0], step, *before)
        return Move(before, self._point(lambda: self._choose(choices, index + 1, step), choices.source, step.way_back))

    def _take(self, transition: Transition, step: _Step, *before: Happening) -> Move:
        if transition.target_unsure:
            return _DEAD_END.after(*before)
        source = self._states[transition.source]
        if step.refused:
            return Move(before, self._resting(source, step.way_back)) if transition.sets_ref else _DEAD_END
        if step.way_back and transition.destination != source.name:
            step = step._replace(way_back=None)
        if transition.event is None:
            step = step._replace(always_taken=step.always_taken + 1)
        leaves = transition.leaves
        onward = self._enter(transition.destination, step) if leaves else self._settle(source, step)
        if transition.actions and (own := _commands_of(transition.actions)):
            onward = self._run([own], onward, source.name, step.way_back)
        if leaves and (exits := self._lists(source, "exit")):
            onward = self._run(exits, onward, source.name, step.way_back)
        return onward.after(*before, Took(transition))

    def _enter(self, name: str, step: _Step) -> Move:
        if not (state := self._states.get(name)):
            return _DEAD_END
        key = name, step if state.always else step.way_back  # Only an `always` looks at the rest of the step.
        if key not in self._entrances:
            self._entrances[key] = self._entrance(state, step)
        return self._entrances[key]

    def _entrance(self, state: State, step: _Step) -> Move:
        onward = self._settle(state, step)
        if lists := self._lists(state, "entry"):
            running = self._run(lists, onward, state.name, step.way_back)
            onward = Move((), self._points.setdefault(("entry", state, onward), running.to))
        return Move((Entered(state.name), *onward.moments), onward.to, state.name)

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
            return Move((Completed(),), self._completed(state))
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
        if state.name not in self._may_run:
            return ()
        if (key := (state.name, phase)) not in self._commands:
            lists = (entry_lists if phase == "entry" else exit_lists)(self._machine, state)
            self._commands[key] = [commands for each in lists if (commands := _commands_of(each.actions))]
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


def _runs_guards_before_set_ref(choices: Choices) -> bool:
    """Any other refusal comes before the first command, and so is no part of a run."""
    has_run = False
    for transition in choices.transitions:
        has_run = has_run or isinstance(transition.guard, Command)
        if has_run and transition.sets_ref:
            return True
    return False


def _commands_of(actions: Iterable[object]) -> list[Command]:
    return [action for action in actions if isinstance(action, Command)]
