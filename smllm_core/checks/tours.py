"""A few short ways that together take a machine's transitions, and enter and leave each of its states."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from smllm_core.checks.trails import FirstTrails, Trail, Traversal
from smllm_core.engine.moments import Completed, Entered, Fired, Jumped, Refused, Took
from smllm_core.engine.walk import Turn
from smllm_core.explore.budget import WORK_LIMIT, Budget, OutOfWork
from smllm_core.explore.counts import Counts, count_guards
from smllm_core.explore.explorer import Move, explorer_for
from smllm_core.explore.gates import never
from smllm_core.explore.prover import Route, Undecided, route_round
from smllm_core.explore.shortest_way import EVERYDAY, RETURNS
from smllm_core.explore.ways import NoValue, Way, played, steps_for
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Transition

MOST_STEPS = 10_000
"""In a file. Where each of many stages leads back to the first, the steps that take all are quadratic in the stages."""
PAST_THE_LIMIT = f"the scenarios would have over {MOST_STEPS:,} steps"

_SHORT = 8  # Steps.
_FURTHEST_DETOUR = 3
_WORK_OF_A_DETOUR = 500
_PAUSE = Fired("pause")


class Exited(NamedTuple):
    """The state's exit actions run."""

    state: str
    tag: Literal["exited"] = "exited"


Goal = Took | Entered | Exited


class Tour(NamedTuple):
    way: Way
    shows: list[Transition]
    """The transitions that no earlier tour takes."""


def tours(machine: Machine, written: Sequence[Sequence[Turn]]) -> tuple[list[Tour], dict[Transition, str]]:
    """The tours that do what the written ones do not, and for each transition that none can take, why."""
    planner, states = _Planner(machine, written), machine.states.values()
    for state in (state for state in states if state.final):
        planner.go_to(Entered(state.name), detours=set())
    untaken = {}
    for transitions in _cheap_and_costly(machine):
        detours: set[object] = {goal for goal in map(Took, transitions) if goal in planner.left}
        for transition in transitions:
            if obstacle := planner.go_to(Took(transition), detours):
                untaken[transition] = obstacle
    for state in states:
        planner.go_to(Exited(state.name) if state.resting else Entered(state.name), detours=set())
    return planner.needed_tours(), untaken


def _cheap_and_costly(machine: Machine) -> tuple[list[Transition], list[Transition]]:
    """After a costly transition the long way to its neighbours starts anew, so the limit leaves those out first."""
    order = [machine.initial.value] if machine.initial else []
    depths = Counter(dict.fromkeys(order, 0))
    for name in order:
        for successor in (one for one in machine.graph[name] if one not in depths):
            depths[successor] = depths[name] + 1
            order.append(successor)
    cheap, costly = list[Transition](), list[Transition]()
    for one in machine.transitions:
        depth_after = 0 if machine.states[one.destination].final else depths[one.destination]
        (costly if depths[one.source] - depth_after > _SHORT else cheap).append(one)
    return cheap, costly


class _Planner:
    def __init__(self, machine: Machine, written: Sequence[Sequence[Turn]]) -> None:
        self._machine, self._routes = machine, _Routes(machine)
        goals = {*map(Took, machine.transitions), *map(Entered, machine.states), *map(Exited, machine.states)}
        self.left = goals.difference(*map(_goals_met, written))
        self._wanted = frozenset(self.left)
        self._steps_left = MOST_STEPS - sum(map(len, written))
        self._ways: list[Way] = []

    def go_to(self, goal: Goal, detours: set[object]) -> str | None:
        """Adds a tour there unless one has been, which goes on to those detours that are near. Else it says why not."""
        if goal not in self.left:
            return None
        if isinstance(trail := self._routes.to(goal, self._steps_left), str):
            return trail
        if not (way := self._with_detours(trail, detours) or played(self._machine, trail.moves())):
            return "its way needs values for the ref that could not be matched up"
        self.left.difference_update(met := _goals_met(way.turns))
        detours.difference_update(met)
        self._steps_left -= len(way.turns)
        self._ways.append(way)
        return None

    def _with_detours(self, trail: Trail, detours: set[object]) -> Way | None:
        while True:
            try:
                return played(self._machine, self._extended(trail, detours).moves())
            except NoValue as missing:
                if not self._routes.avoid(missing.moment):
                    return None

    def _extended(self, trail: Trail, detours: set[object]) -> Trail:
        """A long way there earns a long tour, so that few repeat it."""
        longest, passed = min(max(_SHORT, 2 * trail.steps), self._steps_left), set(_moments(trail.moves()))
        while detours and Completed() not in trail.move.moments:
            if not (longer := self._routes.detour(trail, detours, passed, longest)):
                break
            passed.update(_moments(longer.moves(since=trail)))
            trail = longer
        return trail

    def needed_tours(self) -> list[Tour]:
        """Without those that later ones have made needless, except the first, which is the plain way through."""
        met = [[goal for goal in _goals_met(way.turns) if goal in self._wanted] for way in self._ways]
        visitors = Counter(goal for goals in met for goal in goals)
        found: list[Tour] = []
        seen: set[Goal] = set()
        for way, goals in zip(self._ways, met, strict=True):
            if found and all(visitors[goal] > 1 for goal in goals):
                visitors.subtract(goals)
            else:
                found.append(Tour(way, [one.transition for one in goals if isinstance(one, Took) and one not in seen]))
                seen.update(goals)
        return found


class _Routes:
    """Finds runs that need no takeover, no refusal and no comparison that goes against its params."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._start = machine, Trail.at(explorer_for(machine).start())
        self._budget = Budget(4 * WORK_LIMIT)
        refusals = frozenset(map(Refused, machine.ref_events))
        arrows = RETURNS.union(map(Jumped, machine.entry_points))
        counted = {state for _, state, _ in machine.derived(count_guards)}
        counts, no_counts = (Counts(machine, followed, EVERYDAY, nearby=True) for followed in (counted, ()))
        self._kinds = {
            without: [FirstTrails(Traversal(each, without), self._start, Budget()) for each in (counts, no_counts)]
            for without in (arrows | refusals, RETURNS | refusals, EVERYDAY | refusals)
        }
        """The real and the conceivable runs of each kind. Those along the arrows come first."""
        self._any_run = Traversal(counts, EVERYDAY | refusals)
        self._detours = Traversal(counts, arrows | refusals | {Fired("unmatched")})

    def to(self, goal: Goal, most_steps: int) -> Trail | str:
        """A trail that ends with the step that meets the goal, or the reason why there is none."""
        if isinstance(goal, Exited):
            trail = self.to(Entered(goal.state), most_steps - 1)
            return trail if isinstance(trail, str) else self._paused(trail)
        undecided = None
        for without, (real, conceivable) in self._kinds.items():
            if conceivable.rules_out(goal):
                continue
            if (shortest := conceivable.to(goal)) and shortest.steps > most_steps:
                return PAST_THE_LIMIT
            found = self._playable(real.to(goal)) or self._by_the_prover(goal, without)
            if isinstance(found, Trail):
                return found if found.steps <= most_steps else PAST_THE_LIMIT
            undecided = found
        return self._obstacle(goal, undecided)

    def _playable(self, trail: Trail | None) -> Trail | None:
        with suppress(NoValue, OutOfWork):
            if trail := trail and self._any_run.finished(trail, self._budget):
                self._budget.spend(trail.steps)
                steps_for(self._machine, trail.moves(), None)
                return trail
        return None

    def _by_the_prover(self, goal: Took | Entered, without: frozenset[object]) -> Trail | Undecided | None:
        """It follows counts however far apart they are raised and read, and gets round params that have no value."""
        route = route_round(self._machine, never(goal, without=without), Budget(within=self._budget))
        return self._any_run.along(self._start, route.moves) if isinstance(route, Route) else route

    def _paused(self, trail: Trail) -> Trail | str:
        pausing = self._any_run.along(trail, (move for move in trail.move.to.moves() if _PAUSE in move.moments))
        return self._any_run.finished(pausing, Budget()) or "a pause does not end"

    def detour(self, trail: Trail, goals: set[object], passed: set[object], most_steps: int) -> Trail | None:
        """The trail with a few more steps, to the nearest goal that it has not passed."""
        budget, most_steps = Budget(_WORK_OF_A_DETOUR), min(trail.steps + _FURTHEST_DETOUR, most_steps)
        with suppress(OutOfWork):
            for longer in self._detours.onward(trail, budget):
                if longer.steps > most_steps:
                    break
                if goals.intersection(longer.move.moments).difference(passed):
                    return self._detours.finished(longer, budget)
        return None

    def avoid(self, moment: object) -> bool:
        """Keeps the moment out of later detours. False when it was kept out already."""
        counts, without = self._detours.counts, self._detours.without
        self._detours = Traversal(counts, without | {moment})
        return moment not in without

    def _obstacle(self, goal: Took | Entered, found: Undecided | None) -> str:
        if found:
            return "the search met its limit of work" if found.cause == "limit" else f"its way needs {found.lack}"
        if isinstance(goal, Entered):
            return f"no run gets to {goal.state}"
        source = goal.transition.source
        if goal.transition.event and self._machine.states[source].transient:
            return f"{source} is left at once, so its events are never offered"
        if isinstance(way_there := self.to(Entered(source), MOST_STEPS), str):
            return way_there
        return "its guard never passes, or an earlier one always does"


def _moments(moves: Iterable[Move]) -> Iterator[object]:
    return (moment for move in moves for moment in move.moments)


def _goals_met(turns: Sequence[Turn]) -> list[Goal]:
    """Each once, in order."""
    goals: list[Goal] = []
    state = None
    for turn in (turn for turn in turns if turn.reply.ok):
        trace = turn.reply.trace
        goals += [*map(Took, trace.taken), *map(Entered, trace.entered)]
        goals += (Exited(transition.source) for transition in trace.taken if transition.leaves)
        if state and turn.step.event == "pause":
            goals.append(Exited(state))
        state = turn.reply.state
    return list(dict.fromkeys(goals))
