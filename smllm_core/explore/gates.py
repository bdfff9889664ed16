"""A rule about every run. All that it remembers is one number, its danger: more is never safer."""

import sys
from collections.abc import Iterable
from typing import Literal, NamedTuple

from smllm_core.engine.moments import Completed

Moments = frozenset[object]

SAFE = -1
"""Nothing that follows can break the gate."""
BROKEN = sys.maxsize


class Gate(NamedTuple):
    """`subject` is what the form's own key names. `raises` and `lowers` are the other keys, by what they do."""

    form: Literal["before", "after", "never", "limit"]
    subject: Moments
    raises: Moments = frozenset()
    """The `since` of `before`; the `once` of `never`."""
    lowers: Moments = frozenset()
    """`needs`; `until`; the `since` of `limit`."""
    at_most: int = 0
    without: Moments = frozenset()
    """Runs that hold one of these moments are left out. A run's first `enter` is always allowed."""

    @property
    def watched(self) -> Moments:
        ending = {Completed()} if self.form == "after" else set()
        return self.subject | self.raises | self.lowers | ending

    @property
    def start(self) -> int:
        return int(self.form == "before" or (self.form == "never" and not self.raises))

    def after(self, danger: int, moments: Iterable[object]) -> int:
        for moment in moments:
            if danger in (SAFE, BROKEN):
                break
            danger = self._after(danger, moment)
        return danger

    def _after(self, danger: int, moment: object) -> int:
        is_subject, raises, lowers = moment in self.subject, moment in self.raises, moment in self.lowers
        if self.form == "limit":
            return BROKEN if danger + is_subject > self.at_most else 0 if lowers else danger + is_subject
        if self.form == "after":
            return BROKEN if danger and moment == Completed() else 1 if is_subject else 0 if lowers else danger
        if is_subject and danger:
            return BROKEN
        if lowers and not (raises and self.form == "never"):
            return 0 if self.raises else SAFE
        return 1 if raises else danger


def never(*moments: object, without: Iterable[object] = ()) -> Gate:
    """The ways that break it are the ways to one of the moments."""
    return Gate("never", frozenset(moments), without=frozenset(without))
