"""Proves a gate, or finds a shortest way that breaks it.

The first search ignores visit counts. If its way needs counts that it does not reach, the next search follows those
too, and so on. Leaving a count out only adds runs, so a search that finds no way is a proof.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from smllm_core.engine.moments import Entered, Fired, Refused
from smllm_core.engine.session import Instance
from smllm_core.engine.steps import Step
from smllm_core.explore.backward import view_for, whole_graph
from smllm_core.explore.budget import Budget, OutOfWork
from smllm_core.explore.counts import IMPOSSIBLE, Counts, Tries, count_guards, miscounted
from smllm_core.explore.explorer import Move, Point, View, explorer_for
from smllm_core.explore.gates import BROKEN, SAFE, Gate, Limit
from smllm_core.explore.selectors import COMMAND_KINDS, Moments, command_moment
from smllm_core.explore.ways import NoValue, Way, played_as, steps_for
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, State

_BITS_IN_A_MOVE = 256  # So many bits of counts take about as much time and memory as a move does.
_FEW_COUNTS = 3

_Trail = tuple[Move, Any] | None
"""The last move, and the trail before it."""
_Node = tuple[Point, int, int, object, _Trail]
"""A point, the gate's level and the counts there, what of those tells runs apart, and the trail."""


class Undecided(NamedTuple):
    """The work ran out, or else a way was found that needs the param values that `lack` names."""

    cause: Literal["limit", "param"]
    lack: str = ""


_OPEN = Undecided("limit")


class Route(NamedTuple):
    """A way as moves of the explorer, not yet played."""

    moves: list[Move]
    shortest: bool = True
    steps: Sequence[Step] = ()
    """`route_round` plans them, once it has a route to return."""


class Saved(NamedTuple):
    """An instance that a search goes on from, and the level that its past has left the gate at."""

    instance: Instance
    level: int


def way_round(machine: Machine, gate: Gate, budget: Budget, saved: Saved | None = None) -> Way | Undecided | None:
    """None is a proof that the gate holds. A way has been played on the real engine."""
    route = route_round(machine, gate, budget, saved=saved)
    if not isinstance(route, Route):
        return route
    if way := played_as(machine, route.steps, route.moves, saved.instance if saved else None):
        return way._replace(shortest=route.shortest)
    return Undecided("param", "values for the ref that could not be matched up")


def route_round(
    machine: Machine, gate: Gate, budget: Budget, after: Sequence[Move] = (), saved: Saved | None = None
) -> Route | Undecided | None:
    """With `after`, the route starts with those moves, and the gate is watched from there."""
    lacking: Undecided | None = None
    while isinstance(route := _Query(machine, gate, after, saved).answer(budget), Route):
        try:
            steps = steps_for(machine, route.moves, saved.instance if saved else None)
            return route._replace(shortest=route.shortest and not lacking, steps=steps)
        except NoValue as missing:
            if missing.moment in gate.without:
                return Undecided("param", missing.lack)
            lacking = lacking or Undecided("param", missing.lack)
            gate = gate.leaving_out(missing.moment)
    return route or lacking


def disproof(machine: Machine, gate: Gate, budget: Budget) -> Way | Undecided | None:
    """As `way_round`, but faster for many gates that hold, and slower for one that is soon broken."""
    return None if _searched_back(machine, gate, budget) is None else way_round(machine, gate, budget)


def may_break(machine: Machine, gate: Gate, budget: Budget, undecided: frozenset[str] = frozenset()) -> bool:
    """False is a proof that the gate holds, also when the comparisons of these variables may go either way."""
    if (moves := _searched_back(machine, gate, budget, undecided)) is None:
        return False
    if isinstance(moves, list) and not miscounted(moves, {}):
        return True
    return _Query(machine, gate, undecided=undecided).answer(budget) is not None


def _searched_back(
    machine: Machine, gate: Gate, budget: Budget, undecided: frozenset[str] = frozenset()
) -> list[Move] | Undecided | None:
    """None is a proof. The moves may need counts that they do not reach."""
    if gate.levels and (graph := whole_graph(machine, gate, budget, undecided)):
        with suppress(OutOfWork):
            return graph.breaking(gate, Budget(budget.limit, budget.within))
    return _OPEN


class _Query(NamedTuple):
    machine: Machine
    gate: Gate
    after: Sequence[Move] = ()
    saved: Saved | None = None
    undecided: frozenset[str] = frozenset()

    @property
    def visits(self) -> Mapping[str, int]:
        return self.saved.instance.visits if self.saved else {}

    def answer(self, budget: Budget) -> Route | Undecided | None:
        followed: set[str] = set()
        counts = None
        try:
            while (moves := self._search(counts, budget)) and (wrong := miscounted(moves, self.visits)):
                if not followed and (known := self._by_tries(budget)) != _OPEN:
                    return known
                followed |= wrong
                counts = Counts(self.machine, followed, self.gate.without)
                budget.spend(len(self.machine.states))
            return Route(moves) if moves else None
        except OutOfWork:
            return (self._any_route(budget) if followed else None) or Undecided("limit")

    def _by_tries(self, budget: Budget) -> Route | Undecided | None:
        """A limit on many retry loops depends on the sum of their counts, which is far cheaper to follow than each."""
        guards, states, watched = self.machine.derived(count_guards), self.machine.states, self.gate.watched
        counted = frozenset(name for _, name, _ in guards)
        if self.saved or not isinstance(self.gate, Limit) or len(counted) <= _FEW_COUNTS:
            return _OPEN
        # The tries of states that the gate is not about only blur the bound.
        near = frozenset(name for at, name, _ in guards if _has(states[at], watched) or _has(states[name], watched))
        fewest_steps = 0
        for followed in dict.fromkeys([near, counted]):
            part = Budget(budget.limit // 2, budget.within)
            with suppress(OutOfWork):
                if not (moves := self._search(Tries(self.machine, followed, part), part)):
                    return None
                fewest_steps = max(fewest_steps, steps_in(moves))
        route = self._any_route(budget) if fewest_steps else None
        return Route(route.moves) if route and steps_in(route.moves) == fewest_steps else _OPEN

    def _any_route(self, spent: Budget) -> Route | None:
        """Telling all counts apart can take exponential work, where some way is easy to find."""
        machine, budget = self.machine, Budget(spent.limit, spent.within)
        try:
            budget.spend(len(machine.states))
            counted = {state for _, state, _ in machine.derived(count_guards)}
            moves = self._search(Counts(machine, counted, self.gate.without, nearby=True), budget)
        except OutOfWork:
            return None
        return Route(moves, shortest=False) if moves else None

    def _search(self, counts: Counts | Tries | None, budget: Budget) -> list[Move] | None:
        explorer = explorer_for(self.machine, view_for(self.gate, self.undecided))
        search = _Search(explorer.start(), self.gate, counts, budget)
        visits = counts.start(self.visits) if counts else 0
        for move in self.after:
            visits = counts.after(visits, move) if counts else 0
        if self.saved:
            moves = search.run(explorer.saved(self.saved.instance), self.saved.level, visits)
        else:
            moves = search.run(self.after[-1].to if self.after else search.start, self.gate.start, visits)
        return moves and [*self.after, *moves]


def steps_in(moves: Iterable[Move]) -> int:
    return sum(isinstance(moment, Fired | Refused) for move in moves for moment in move.moments)


def _has(state: State, moments: Moments) -> bool:
    """Whether one of the moments is the state's own, or that of one of its events or commands."""
    parts = [*state.entry, *state.exit, *(part for one in state.transitions() for part in (one.guard, *one.actions))]
    commands = (part for part in parts if isinstance(part, Command))
    own = (command_moment(kind, command) for command in commands for kind in COMMAND_KINDS)
    return not moments.isdisjoint([Entered(state.name), *map(Fired, state.on), *own])


def resting_levels(machine: Machine, gate: Gate, budget: Budget) -> dict[str, int]:
    """The highest level at which a run can rest in each state, short of breaking the gate.

    It takes every count to be possible, so a level may be too high, never too low. It may raise `OutOfWork`.
    """
    search = _Search(explorer_for(machine, View(gate.watched_values)).start(), gate, None, budget)
    search.run(search.start, gate.start, 0, stops=False)
    levels: dict[str, int] = {}
    for point, level in search.worst.items():
        if isinstance(point, Point) and point.between_steps and point.state:
            levels[point.state] = max(level, levels.get(point.state, SAFE))
    return levels


class _Search:
    def __init__(self, start: Point, gate: Gate, counts: Counts | Tries | None, budget: Budget) -> None:
        self.start, self._gate, self._counts, self._budget = start, gate, counts, budget
        self._heeded = gate.watched | gate.without
        self._cost = 1 + counts.bits // _BITS_IN_A_MOVE if counts else 1
        self.worst: dict[object, int] = {}
        """The highest level with which each point was reached. A lower one can lead to nothing new."""

    def run(self, point: Point, level: int, visits: int, stops: bool = True) -> list[Move] | None:
        """Breadth first by steps, and depth first inside a step, so that of equal ways the plainest wins."""
        layer: list[_Node] = [(point, level, visits, None, None)]
        while layer:
            following = []
            for node in layer:
                pending = self._successors(node)
                while pending:
                    point, level, _, seen_as, trail = node = pending.pop()
                    if level <= self.worst.get(seen_as, SAFE) or (level == BROKEN and not stops):
                        continue
                    self.worst[seen_as] = level
                    if not point.between_steps:
                        pending += self._successors(node)
                    elif level == BROKEN:
                        return _moves_of(trail)
                    else:
                        following.append(node)
            layer = following
        return None

    def _successors(self, node: _Node) -> list[_Node]:
        """The plainest comes last."""
        point, level, visits, _, trail = node
        gate, counts, moves = self._gate, self._counts, point.moves()
        found: list[_Node] = []
        self._budget.spend(len(moves) * self._cost)
        level_at_rest = level if level == BROKEN else gate.at_rest(level)
        for move in reversed(moves):
            moments, to, new_visits = move.moments, move.to, visits
            if self._heeded.isdisjoint(moments):
                new_level = level_at_rest if to.between_steps else level
            elif gate.without.isdisjoint(moments[1:] if point is self.start else moments):
                new_level = gate.after_step(level, moments) if to.between_steps else gate.after(level, moments)
            else:
                continue
            if counts and (new_visits := counts.after(visits, move)) == IMPOSSIBLE:
                continue
            seen_as = (to, counts.mattering(new_visits, to)) if counts else to
            if new_level > self.worst.get(seen_as, SAFE):
                found.append((to, new_level, new_visits, seen_as, (move, trail)))
        return found


def _moves_of(trail: _Trail) -> list[Move]:
    moves = []
    while trail:
        move, trail = trail
        moves.append(move)
    return moves[::-1]
