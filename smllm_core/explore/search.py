"""A shortest way to a state: breadth-first over the real step function, so every way that it finds replays."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from smllm_core.engine.move import MOST_ALWAYS
from smllm_core.engine.offers import event_offer, fallback_from
from smllm_core.engine.script import Step, decider
from smllm_core.engine.session import Instance, Session
from smllm_core.engine.walk import Turn, play
from smllm_core.engine.world import SIMULATED_SESSION, DryRun
from smllm_core.explore.sample_params import Sampler
from smllm_core.model.graph import reachable, reverse
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, State, Transition, Visits

WORK_LIMIT = 100_000
"""How many steps a search may try. One that does much, or has many visits to tell apart, counts as several."""
_PARTS_OF_A_STEP = 8


class Way(NamedTuple):
    steps: Sequence[Step]
    """From `enter` on, each with its guards' outcomes in order."""
    shortest: bool = True
    """False when the work ran out before every shorter way was ruled out."""


class NoWay(NamedTuple):
    kind: Literal["unreachable", "param", "limit", "unsure"]
    """`unsure` is for a partial machine, whose unread parts may hold a way."""
    reason: str
    """A sentence without its full stop."""


class _Trail(NamedTuple):
    step: Step
    before: "_Trail | None"


class _OutOfWork(Exception):
    pass


def find_way(machine: Machine, goal: str, limit: int = WORK_LIMIT) -> Way | NoWay:
    """Uses the machine's own events and the fallback; it pauses, resumes or reopens only when nothing else helps."""
    if goal not in machine.states:
        return NoWay("unreachable", f"the machine has no state {goal}")
    if machine.reachable_states is not None and goal not in machine.reachable_states:
        return NoWay(
            "unreachable", f"there is no way to {goal}: no transition leads there from where an instance can be"
        )
    search, found = _Search(machine, goal, limit), None
    try:
        # Telling all counts apart can take exponential work, so a rough pass finds some way first.
        found = search.run(search.rough_key)
        if search.thresholds and (found is None or len(found) > search.fewest_steps()):
            found = search.run(search.exact_key) or search.run(search.detour_key, detours=True)
    except _OutOfWork:
        if found:
            return Way(found, shortest=False)
        return NoWay("limit", f"no way to {goal} was found in {limit:,} tries, which is the search's limit")
    return Way(found) if found else search.why_not()


class _Search:
    def __init__(self, machine: Machine, goal: str, limit: int) -> None:
        self._machine, self._goal, self._work_left = machine, goal, limit
        self._sampler = Sampler()
        self._lacking: dict[tuple[str, str], str] = {}  # The param that keeps an event from firing in a state.
        self._seen: set[Hashable] = set()
        self._failed_at: dict[Hashable, int] = {}  # The fewest `always` states before a guard that was made to fail.
        self.thresholds: dict[str, int] = {}
        for transition in machine.transitions:
            if isinstance(guard := transition.guard, Visits) and guard.state and guard.at_least:
                name = guard.state.value
                self.thresholds[name] = max(self.thresholds.get(name, 0), guard.at_least.value)
        self._highest = max(self.thresholds.values(), default=0)

    # Two instances with one key count as the same.

    def rough_key(self, instance: Instance) -> Hashable:
        return instance.state, instance.ref, min(instance.visits[instance.state], self._highest)

    def exact_key(self, instance: Instance) -> Hashable:
        visits, caps = instance.visits, self.thresholds
        self._work_left -= len(visits) // _PARTS_OF_A_STEP**2
        counts = frozenset((name, min(count, caps[name])) for name, count in visits.items() if name in caps)
        return instance.state, instance.ref, counts

    def detour_key(self, instance: Instance) -> Hashable:
        return self.exact_key(instance), instance.status, instance.way_back

    def run(self, key: Callable[[Instance], Hashable], *, detours: bool = False) -> list[Step] | None:
        pending: deque[tuple[Session, _Trail | None]] = deque([(SIMULATED_SESSION, None)])
        seen = self._seen = set()
        is_rough = key == self.rough_key
        while pending:
            session, before = pending.popleft()
            for step in self._steps(session, detours):
                for turn in self._turns(session, step, is_rough):
                    after, trail = turn.reply.session, _Trail(turn.step, before)
                    if self._goal in turn.reply.trace.entered:
                        return _steps_of(trail)
                    if (mark := key(after.instances[0])) not in seen:
                        seen.add(mark)
                        pending.append((after, trail))
                    if session.active and self._leads_nowhere_new(session.active, step.event):
                        break
        return None

    def _leads_nowhere_new(self, instance: Instance, event: str) -> bool:
        """Whether the rough pass has seen all that the event can end in. This costs far less than firing it."""
        states = self._machine.states
        if not (choices := (state := states[instance.state]).on.get(event)):
            return False
        for transition in choices.transitions:
            end = transition.target.value if transition.target else state.name
            count = min(instance.visits.get(end, 0) + transition.leaves, self._highest)
            if (end, instance.ref, count) not in self._seen or transition.sets_ref or states[end].transient:
                return False
        return True

    def _turns(self, session: Session, step: Step, is_rough: bool) -> Iterator[Turn]:
        """The step under each run of outcomes that its command guards can have."""
        scripts: deque[tuple[bool, ...]] = deque([()])
        while scripts:
            script = scripts.popleft()
            if self._work_left <= 0:
                raise _OutOfWork
            world = DryRun(decider(script))
            turn = play(self._machine, session, step, world)
            trace = turn.reply.trace
            parts = trace.guards, trace.entered, trace.prompts, turn.not_run, step.params
            self._work_left -= 1 + sum(map(len, parts)) // _PARTS_OF_A_STEP
            met = tuple(map(bool, turn.step.guards))
            for index in range(len(script), len(met)):
                if not (is_rough and self._has_failed_before(world.guards[index], session, turn)):
                    scripts.append((*met[:index], False))
            if turn.reply.ok:
                yield turn

    def _has_failed_before(self, guard: Command, session: Session, turn: Turn) -> bool:
        """There may be exponentially many ways through `always` states to a guard, and all go on alike from there."""
        assert isinstance(guard.owner, Transition)
        state, via = guard.owner.source, turn.reply.trace.via
        if state not in via:
            return False
        source = self.rough_key(session.instances[0]) if self.thresholds and session.instances else None
        mark, depth = (guard, source, turn.reply.session.instances[0].ref), via.index(state)
        if self._failed_at.get(mark, MOST_ALWAYS) <= depth:
            return True
        self._failed_at[mark] = depth
        return False

    def _steps(self, session: Session, detours: bool) -> Iterator[Step]:
        machine = self._machine
        if instance := session.active:
            yield from self._own_steps(machine.states[instance.state], instance)
            if detours:
                yield from map(Step, ("unmatched", "resume", "pause"))
            elif fallback_from(machine, instance.state):
                yield Step("unmatched")
        elif detours or not session.instances:
            if session.first("interrupted"):
                yield Step("resume")
            known = tuple((machine.ref.param, one.label) for one in session.instances)
            yield Step("enter", known)
            yield from (Step("enter", (*known, ("state", name))) for name in machine.entry_points)

    def _own_steps(self, state: State, instance: Instance) -> Iterator[Step]:
        machine = self._machine
        for event, choices in state.on.items():
            if self._leads_nowhere_new(instance, event):
                continue
            ref = {machine.ref.param: instance.ref} if instance.ref is not None and event in machine.ref_events else {}
            params = self._sampler.params(event_offer(machine, state, choices), ref)
            if isinstance(params, str):
                self._lacking[state.name, event] = params
            else:
                yield Step(event, params)

    def fewest_steps(self) -> int:
        """No way is shorter than this one, on which every guard does as it is wished."""
        machine = self._machine
        starts = [*machine.entry_points, *([machine.initial.value] if machine.initial and machine.has_start else [])]
        pending, done = deque((name, 1) for name in starts), set()
        while pending:
            name, steps = pending.popleft()
            if name == self._goal:
                return steps
            if name not in done:
                done.add(name)
                if machine.states[name].transient:
                    pending.extendleft((target, steps) for target in machine.graph[name])
                else:
                    pending.extend((target, steps + 1) for target in machine.graph[name])
                if machine.fallback:
                    pending.append((machine.fallback.name, steps + 1))
        return 0

    def why_not(self) -> NoWay:
        machine, goal = self._machine, self._goal
        leading = reachable(reverse(machine.graph), [goal])
        for (state, event), param in self._lacking.items():
            if any(one.target and one.target.value in leading for one in machine.states[state].on[event].transitions):
                needed = f"the way to {goal} needs the param {param} of {event} in {state}"
                return NoWay("param", f"{needed}, and no value for it could be made up")
        if machine.at.document.problems or any(place.unsure() or place.unsure_keys for place in machine.at.walk()):
            return NoWay("unsure", f"no way to {goal} was found in the parts of the file that could be read")
        return NoWay("unreachable", f"there is no way to {goal}, whatever the events and the guards' results")


def _steps_of(trail: _Trail | None) -> list[Step]:
    steps = []
    while trail:
        steps.append(trail.step)
        trail = trail.before
    return steps[::-1]
