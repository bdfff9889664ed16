"""Proves a gate, or finds a shortest way that breaks it.

The first search ignores visit counts. If its way needs counts that it does not reach, the next search follows those
too, and so on. Leaving a count out only adds runs, so a search that finds no way is a proof.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from smllm_core.engine.moments import Fired
from smllm_core.explore.budget import Budget, OutOfWork
from smllm_core.explore.counts import IMPOSSIBLE, Counts, count_guards, miscounted
from smllm_core.explore.explorer import Explorer, Move, Point
from smllm_core.explore.gates import BROKEN, SAFE, Gate
from smllm_core.explore.ways import NoValue, Way, check_values, played
from smllm_core.model.machine import Machine

_BITS_IN_A_MOVE = 256  # So many bits of counts take about as much time and memory as a move does.

_Trail = tuple[Move, Any] | None
"""The last move, and the trail before it."""


class Undecided(NamedTuple):
    """The work ran out, or else a way was found that needs the param values that `lack` names."""

    cause: Literal["limit", "param"]
    lack: str = ""


class Path(NamedTuple):
    moves: list[Move]
    shortest: bool = True


def way_round(machine: Machine, gate: Gate, budget: Budget) -> Way | Undecided | None:
    """None is a proof that the gate holds. A way has been played on the real engine."""
    path = path_round(machine, gate, budget)
    if not isinstance(path, Path):
        return path
    way = played(machine, path.moves)
    return (
        way._replace(shortest=path.shortest)
        if way
        else Undecided("param", "values for the ref that could not be matched up")
    )


def path_round(machine: Machine, gate: Gate, budget: Budget, after: Sequence[Move] = ()) -> Path | Undecided | None:
    """The moves of a way, not yet played. With `after`, it starts with those, and the gate is watched from there."""
    lacking: Undecided | None = None
    while isinstance(path := _countable_path(machine, gate, budget, after), Path):
        try:
            check_values(machine, path.moves)
            return path._replace(shortest=path.shortest and not lacking)
        except NoValue as missing:
            if missing.moment in gate.without:
                return Undecided("param", missing.lack)
            lacking = lacking or Undecided("param", missing.lack)
            gate = gate._replace(without=gate.without | {missing.moment})
    return path or lacking


def _countable_path(machine: Machine, gate: Gate, budget: Budget, after: Sequence[Move]) -> Path | Undecided | None:
    followed: set[str] = set()
    counts = None
    try:
        while (moves := _search(machine, gate, counts, budget, after)) and (wrong := miscounted(moves)):
            followed |= wrong
            counts = Counts(machine, followed, gate.without)
            budget.spend(len(machine.states))
        return Path(moves) if moves else None
    except OutOfWork:
        return (_any_path(machine, gate, budget, after) if followed else None) or Undecided("limit")


def _any_path(machine: Machine, gate: Gate, spent: Budget, after: Sequence[Move]) -> Path | None:
    """Telling all counts apart can take exponential work, where some way is easy to find."""
    budget = Budget(spent.limit, spent.within)
    try:
        budget.spend(len(machine.states))
        counted = {state for _, state, _ in machine.derived(count_guards)}
        moves = _search(machine, gate, Counts(machine, counted, gate.without, nearby=True), budget, after)
    except OutOfWork:
        return None
    return Path(moves, shortest=False) if moves else None


def _search(
    machine: Machine, gate: Gate, counts: Counts | None, budget: Budget, after: Sequence[Move]
) -> list[Move] | None:
    """Breadth first by steps, and depth first inside a step. A point is visited again only with more danger."""
    start = machine.derived(Explorer).start()
    heeded, without_at_start = gate.watched | gate.without, gate.without - {Fired("enter")}
    cost = 1 + counts.bits // _BITS_IN_A_MOVE if counts else 1
    worst: dict[object, int] = {}
    visits = 0
    for move in after:
        visits = counts.after(visits, move) if counts else 0
    layer: list[tuple[Point, int, int, _Trail]] = [(after[-1].to if after else start, gate.start, visits, None)]
    while layer:
        following = []
        for first in layer:
            pending = [first]
            while pending:
                point, danger, visits, trail = node = pending.pop()
                if point.between_steps and node is not first:
                    if danger == BROKEN:
                        return [*after, *_moves_of(trail)]
                    following.append(node)
                    continue
                moves, onward = point.moves(), []
                budget.spend(len(moves) * cost)
                for move in moves:
                    new_danger, new_visits, to = danger, visits, move.to
                    if not heeded.isdisjoint(move.moments):
                        if not (without_at_start if point is start else gate.without).isdisjoint(move.moments):
                            continue
                        new_danger = gate.after(danger, move.moments)
                    if counts and (new_visits := counts.after(visits, move)) == IMPOSSIBLE:
                        continue
                    seen = (to, counts.mattering(new_visits, to)) if counts else to
                    if new_danger > worst.get(seen, SAFE):
                        worst[seen] = new_danger
                        onward.append((to, new_danger, new_visits, (move, trail)))
                pending += reversed(onward)
        layer = following
    return None


def _moves_of(trail: _Trail) -> list[Move]:
    moves = []
    while trail:
        move, trail = trail
        moves.append(move)
    return moves[::-1]
