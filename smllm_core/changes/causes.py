"""Puts each lost guarantee with the change that loses it, so that one cause is one entry."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from smllm_core.changes.difference import Difference, Found, NotCompared
from smllm_core.explore.ways import Way
from smllm_core.findings.finding import Related


class Loss(NamedTuple):
    """A fact or a gate that no longer holds."""

    path: str
    message: str
    summary: str
    """It stands for the message below another loss of the same cause."""
    steps: Sequence[Related] = ()
    way: Way | None = None
    """It is given when the old machine had no such way."""


def by_cause(changes: Sequence[Difference], losses: Iterable[Loss | NotCompared]) -> Iterator[Found]:
    """A way that is new meets some change. When it meets only one, that is its cause."""
    met_at: dict[object, list[int]] = {}
    for index, change in enumerate(changes):
        for moment in change.moments:
            met_at.setdefault(moment, []).append(index)
    of_one: dict[int, list[Loss]] = {}
    of_several: dict[int, list[Loss]] = {}  # These go by the first change that they meet.
    for loss in losses:
        if isinstance(loss, NotCompared):
            yield loss
            continue
        course = loss.way.course if loss.way else []
        met = [*dict.fromkeys(index for moment in course for index in met_at.get(moment, ()))]
        if not met:
            yield _together([loss])
        elif len(met) == 1 and changes[met[0]].level == "behaviour":
            of_one.setdefault(met[0], []).append(loss)
        else:
            of_several.setdefault(met[0], []).append(loss)
    yield from map(_together, of_several.values())
    for index, change in enumerate(changes):
        if index in of_one:
            effect = _together(of_one[index])
            yield effect._replace(
                path=change.path, message=f"{change.message}, so {effect.message}", lines=change.lines
            )
        else:
            yield change


def _together(losses: list[Loss]) -> Difference:
    first, *others = losses
    return Difference("weaker", first.path, first.message, way=first.steps, also=[loss.summary for loss in others])
