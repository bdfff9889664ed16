"""Searches back from what would break a gate. That mostly ends within a few moves, where every way meets a check.

It needs the whole graph, which a machine's gates share. Visit counts are left out, so to find no way is a proof.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress

from smllm_core.explore.budget import WORK_LIMIT, Budget, OutOfWork
from smllm_core.explore.explorer import Move, Point, View, explorer_for
from smllm_core.explore.gates import BROKEN, Gate
from smllm_core.explore.selectors import Moments
from smllm_core.model.machine import Machine

_MOST_MOVES = WORK_LIMIT // 2

Edge = tuple[Point, Move]
"""A move, after the point that it starts from."""
_Node = tuple[Point, int]
"""A point, and the gate's level there."""


class WholeGraph:
    """Each move of the runs that hold none of the moments `without`, by where it leads and by its moments."""

    def __init__(self, start: Point, without: Moments, budget: Budget) -> None:
        self.start = start
        self.into: dict[Point, list[Edge]] = {start: []}
        self._edges: list[Edge] = []
        self._numbers: dict[object, list[int]] = defaultdict(list)
        pending = [start]
        for point in pending:
            budget.spend(len(moves := point.moves()))
            for move in moves:
                moments, to, _, _ = move
                if without and not without.isdisjoint(moments[1:] if point is start else moments):
                    continue
                if to not in self.into:
                    self.into[to] = []
                    pending.append(to)
                for moment in moments:
                    self._numbers[moment].append(len(self._edges))
                self._edges.append(edge := (point, move))
                self.into[to].append(edge)

    def having(self, moments: Iterable[object]) -> list[Edge]:
        """The edges with one of these moments, the nearest to the start first."""
        numbers = {number for moment in moments for number in self._numbers.get(moment, ())}
        return [self._edges[number] for number in sorted(numbers)]

    def breaking(self, gate: Gate, budget: Budget) -> list[Move] | None:
        """Moves from the start up to one that breaks a gate that lists its `levels`. None is a proof."""
        watched, start = gate.watched, (self.start, gate.start)
        onward: dict[_Node, tuple[Move, _Node]] = {}
        pending = deque([(self.having(watched), BROKEN)])
        while pending and start not in onward:
            edges, wanted = pending.popleft()
            budget.spend(len(edges))
            for point, move in edges:
                moments = () if watched.isdisjoint(move.moments) else move.moments
                after = gate.after_step if move.to.between_steps else gate.after
                for level in gate.levels:
                    if (point, level) not in onward and after(level, moments) == wanted:
                        onward[point, level] = move, (move.to, wanted)
                        pending.append((self.into[point], level))
        moves, node = [], start
        while node in onward:
            move, node = onward[node]
            moves.append(move)
        return moves or None


def view_for(gate: Gate, undecided: frozenset[str]) -> View:
    """The smallest graph that has the gate's shortest ways."""
    return View(gate.watched_values, undecided, waits=gate.heeds_waiting)


def whole_graph(
    machine: Machine, gate: Gate, budget: Budget, undecided: frozenset[str] = frozenset()
) -> WholeGraph | None:
    """The graph of the runs that the gate is about. None when it is too large."""
    return machine.derived(_LatestGraph).of(gate, budget, undecided)


class _LatestGraph:
    """Only one is kept, since each can be large."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._key: tuple[View, Moments] | None = None
        self._graph: WholeGraph | None = None

    def of(self, gate: Gate, budget: Budget, undecided: frozenset[str]) -> WholeGraph | None:
        view = view_for(gate, undecided)
        was_too_large = self._key and not self._graph
        if self._key != (view, gate.without) and not was_too_large:
            graph, start = None, explorer_for(self._machine, view).start()
            with suppress(OutOfWork):
                graph = WholeGraph(start, gate.without, Budget(_MOST_MOVES, budget.within))
            self._key, self._graph = (view, gate.without), graph
        return self._graph
