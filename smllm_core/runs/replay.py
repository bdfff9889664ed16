"""Plays a history on the engine, with the outcomes that it records.

Most steps of real runs are alike, so the engine plays each kind once. `StepKind` holds all that its answer depends on.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from smllm_core.base.wording import quoted
from smllm_core.engine.actions import action_name, guard_text
from smllm_core.engine.moments import DRY_FAILURE, Arrived, Counted, Ended, Entered, Took
from smllm_core.engine.offers import OfferedParam, declared_offer, ref_param
from smllm_core.engine.params import Params, Refusal, checked_value
from smllm_core.engine.reply import Response
from smllm_core.engine.session import Instance, Session, Tally
from smllm_core.engine.step import fire
from smllm_core.engine.world import DryRun, Launch, World, alone, machine_id
from smllm_core.model.machine import Machine
from smllm_core.model.parts import text_of
from smllm_core.runs.effects import MOST_COURSES, NOWHERE, Effect, Position, shown_by
from smllm_core.runs.records import HistoryLine
from smllm_core.runs.trace_lines import Outline, TraceReader, earlier_holder, is_reopening, outline_of, refusal_kind

Value = TypeVar("Value")

_MOST_KINDS = 2_000


class StepKind(NamedTuple):
    position: Position
    event: str
    target: str | None
    completes: bool | None
    params: Hashable
    outline: Outline

    @property
    def words(self) -> str:
        return quoted(self.event) + (f" in {self.position.state}" if self.position.state else "")


@dataclass(frozen=True, slots=True)
class _Played:
    effect: Effect
    counts: Mapping[str, int]
    """The visits before the step, of the states that its guards count."""
    sets_ref: bool


class Replayer:
    """What the replays of one machine share."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self.traces = machine, TraceReader(machine)
        self.played: dict[Hashable, _Played] = {}
        self.shown: dict[Hashable, Effect] = {}
        self.ref_events = {"enter", *machine.ref_events}
        self.checked = {event: self._checked_params(event) for event in ("enter", *machine.handled_events)}
        """For each event, the params that do not take any text."""

    def _checked_params(self, event: str) -> list[OfferedParam]:
        params = declared_offer(self.machine, event).params
        if event == "enter":
            choices = {"stateMachine": [machine_id(self.machine)], "state": [*self.machine.states]}
            params = [ref_param(self.machine, None), *(OfferedParam(name, enum=enum) for name, enum in choices.items())]
        return [param for param in params if param.enum or param.pattern or param.json]


class Replay:
    """One instance on its way through its history."""

    def __init__(self, replayer: Replayer, id: str) -> None:
        self._replayer, self._machine, self._id = replayer, replayer.machine, id
        self.position = NOWHERE
        self.visits: dict[str, int] = {}
        self.ref: str | None = None
        self.misfit: str | None = None
        """Why the machine cannot give some line so far. From there on, only the records count."""

    @property
    def instance(self) -> Instance | None:
        state, status, way_back = self.position
        if state is None:
            return None
        return Instance(self._id, machine_id(self._machine), state, Tally(self.visits), status, self.ref, way_back)

    def step(self, line: HistoryLine, outline: Outline, completes: bool | None) -> Effect:
        """`completes` is what other records say of whether the line ends the instance."""
        if line.source != self.position.state:
            self.misfit = self.misfit or "the line before it is missing"
            self.position = Position(line.source, "paused" if line.event == "enter" else "active")
        params = self._params_kind(line) if line.params else ()
        # A plain tuple equals its `StepKind`, and is far cheaper to make.
        kind = self.position, line.event, line.target, completes, params, outline
        played = None if self.misfit else self._replayer.played.get(kind)
        if not self.misfit and (not played or (played.counts and not self._has_visits(played.counts))):
            played = self._play(StepKind(*kind), line)
        if played:
            effect = played.effect
            self.ref = line.params[self._machine.ref.param] if played.sets_ref else self.ref
        else:
            effect = self._replayer.shown.get(kind) or self._show(StepKind(*kind), line)
            if self.ref is None and line.event in self._replayer.ref_events:
                self.ref = ref if (ref := line.params.get(self._machine.ref.param)) != self._id else None
        self.position, visits = effect.position, self.visits
        for state in effect.entered:
            visits[state] = visits.get(state, 0) + 1
        return effect

    def replies(
        self, line: HistoryLine, outline: Outline, params: Params, details: Sequence[str] = ()
    ) -> Iterator[Response]:
        """Plays the line in each way that its failed actions can be placed, as one action may run twice in a step."""
        pending: list[tuple[bool, ...]] = [()]
        while pending:
            world = _AsRecorded(outline, details, spared := pending.pop())
            yield self._fire(line, params, world)
            pending += ((*world.spared[:index], True) for index in range(len(spared), len(world.spared)))

    def fits(self, line: HistoryLine, outline: Outline, reply: Response) -> bool:
        kind = StepKind(self.position, line.event, line.target, None, (), outline)
        return line.source == self.position.state and not self._misfit(kind, reply)

    def _fire(self, line: HistoryLine, params: Params, world: World) -> Response:
        """An instance that is still active is another session's when `enter` comes."""
        if (instance := self.instance) and line.event == "enter":
            holder = earlier_holder(line.trace) or ("unknown" if instance.status == "active" else None)
            instance = instance._replace(held_by=holder)
        setup = alone(self._machine)._replace(new_id=lambda _: self._id)
        return fire(setup, Session(line.session, (instance,) if instance else ()), line.event, params, world)

    def _misfit(self, kind: StepKind, reply: Response) -> str | None:
        return _other_guards(kind, reply) or other_way(kind, reply) or _other_course(kind, reply)

    def _params_kind(self, line: HistoryLine) -> Hashable:
        """What the engine can tell apart of the params."""
        params = line.params
        kind: list[Hashable] = [tuple(params)]
        for param in self._replayer.checked.get(line.event, ()):
            if (value := params.get(param.name)) is not None:
                kind.append(value if param.enum else _is_accepted(param, value))
        if line.event in self._replayer.ref_events and (ref := params.get(self._machine.ref.param)) is not None:
            kind += ref == self.ref, ref == self._id, self.ref is None
        return tuple(kind)

    def _has_visits(self, counts: Mapping[str, int]) -> bool:
        return {state: self.visits.get(state, 0) for state in counts} == counts

    def _play(self, kind: StepKind, line: HistoryLine) -> _Played | None:
        fitting, first_misfit, is_complete = list[Response](), None, True
        for tries, reply in enumerate(self.replies(line, kind.outline, [*line.params.items()])):
            if tries == MOST_COURSES:
                is_complete = False
                break
            misfit = self._misfit(kind, reply)
            fitting += [] if misfit else [reply]
            first_misfit = first_misfit or misfit
        if not fitting:
            self.misfit = first_misfit
            return None
        trace, after = fitting[0].trace, fitting[0].session.instances[0]
        failed = [one.command for one in trace.each(Ended) if not one.passed]
        effect = Effect(
            [reply.trace.course for reply in fitting] if is_complete else [trace.course[:1]],
            Position(after.state, after.status, after.way_back),
            tuple(trace.entered),
            tuple(moment for moment in trace.course if isinstance(moment, Entered | Took | Ended)),
            tuple(sorted(failed, key=lambda command: not command.is_guard)),
            "nothing" if is_complete else "anything",
        )
        counted = filter(None, (text_of(one.guard.state) for one in trace.each(Counted)))
        played = _Played(effect, {state: self.visits.get(state, 0) for state in counted}, after.ref != self.ref)
        return _kept(self._replayer.played, kind, played)

    def _show(self, kind: StepKind, line: HistoryLine) -> Effect:
        state = self._machine.states.get(line.target or "")
        completes = bool(state and state.final) if kind.completes is None else kind.completes
        effect = shown_by(line, kind.outline, self.position, completes, self._replayer.traces)
        return _kept(self._replayer.shown, kind, effect)


def _kept(known: dict[Hashable, Value], kind: StepKind, value: Value) -> Value:
    if len(known) >= _MOST_KINDS:
        known.clear()
    known[kind] = value
    return value


def completes(line: HistoryLine, following: HistoryLine | None, saved: Instance | None) -> bool | None:
    """A history does not say which states were final. What came next may: None when it does not."""
    if following is None or following.source != line.target:
        return saved.status == "completed" if saved and saved.state == line.target else None
    if following.event != "enter" or "state" not in following.params:
        return False
    return is_reopening(following.trace) or None


class _AsRecorded(World):
    """An action fails when it has the name of the trace's next failure, unless `spared` lets it pass this time."""

    def __init__(self, outline: Outline, details: Sequence[str], spared: Sequence[bool]) -> None:
        failed_guards = sum(not passed for _, passed in outline.guards)
        self._guards, self._actions = iter(outline.guards), [*reversed(outline.failed_actions)]
        self._guard_details, self._action_details = iter(details[:failed_guards]), iter(details[failed_guards:])
        self._choices, self.spared = iter(spared), list[bool]()

    def run(self, launch: Launch) -> str | None:
        if launch.command.is_guard:
            _, passed = next(self._guards, ("", True))
            return None if passed else next(self._guard_details, DRY_FAILURE)
        if not self._actions or self._actions[-1] != action_name(launch.command):
            return None
        self.spared.append(next(self._choices, False))
        if self.spared[-1]:
            return None
        self._actions.pop()
        return next(self._action_details, DRY_FAILURE)


def other_way(kind: StepKind, reply: Response) -> str | None:
    """How the engine's step ends elsewhere than the recorded one. It quotes no param's value."""
    if not reply.ok:
        why = refusal_kind(reply.error)
        return f"{kind.words} would now be refused" + ("" if why == "other" else f" ({why})")
    if kind.position.state and any(arrived.way == "new" for arrived in reply.trace.each(Arrived)):
        return "`enter` would now start another instance"
    if reply.state != kind.target:
        return f"{kind.words} led to {kind.target or 'idle'}, and would now lead to {reply.state or 'idle'}"
    return None


def _other_guards(kind: StepKind, reply: Response) -> str | None:
    recorded = {text for text, _ in kind.outline.guards}
    guards = (one.command for one in reply.trace.each(Ended) if one.command.is_guard)
    added = next((guard for guard in guards if guard_text(guard) not in recorded), None)
    return f"{kind.words} would now ask the guard {quoted(added.line)}" if added else None


def _other_course(kind: StepKind, reply: Response) -> str | None:
    if kind.completes not in (None, reply.completed):
        return f"{kind.target} was {'a' if kind.completes else 'no'} final state"
    parts = ("other `always` states", "other guards", "other `visits` guards or counts", "other actions")
    compared = zip(parts, kind.outline, outline_of(reply.trace), strict=True)
    return next((f"{kind.words} had {part}" for part, was, now in compared if was != now), None)


def _is_accepted(param: OfferedParam, text: str) -> bool:
    try:
        checked_value("", param, text, DryRun())
    except Refusal:
        return False
    return True
