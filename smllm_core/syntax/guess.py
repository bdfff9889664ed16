"""A guess at what the author got wrong, and the trial that tells whether it holds."""

import sys
from typing import NamedTuple

from smllm_core.syntax.outline import Line, Outline
from smllm_core.syntax.refusal import PastLimit, Refusal
from smllm_core.syntax.source import Span
from smllm_core.syntax.strict import runtime_events

CLEAN = sys.maxsize
MARGIN = 12
"""How many lines a trial reads on each side of an edit."""
_MOST_CHARACTERS = 400_000


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    def applied(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]


class Guess(NamedTuple):
    """`fix` is what the author would do. It is only tried, as it may move the text after it."""

    line: Line
    span: Span
    message: str
    fix: Edit
    indent: int | None = None
    """Where the line was meant to start, when the mistake is in its indentation, dash or key."""
    lossless: bool = False
    """The fix keeps every offset and guesses no meaning, so it can stand."""


class Trials:
    """Tries edits on the lines around a refusal, so that a trial costs no more in a large file than in a small one."""

    def __init__(self, outline: Outline, refusal: Refusal) -> None:
        self._outline, self._refusal = outline, refusal
        self._budget = _MOST_CHARACTERS
        self._around: dict[tuple[int, int], tuple[str, str]] = {}
        self._margin = MARGIN
        unchanged = self.reach(Edit(refusal.start, refusal.start, ""))
        if not refusal.start <= unchanged <= refusal.offset:  # the indentation misleads: read it all
            self._margin = len(outline)

    def reach(self, edit: Edit) -> int:
        """Where the next mistake starts once the edit is made: `CLEAN` if none is near, 0 past the budget."""
        outline, text = self._outline, self._outline.text
        first = max(outline.at(min(edit.start, self._refusal.start)).index - self._margin, 0)
        stop = outline.at(max(edit.end, self._refusal.offset)).index + self._margin
        start, end = outline.start(first) if first else 0, outline.start(stop)
        if (first, stop) not in self._around:
            self._around[first, stop] = (
                self._joined(list(outline.parents(outline[first]))[::-1]),
                self._joined(list(outline.closers(stop))),
            )
        before, after = self._around[first, stop]
        excerpt = before + text[start : edit.start] + edit.text + text[edit.end : end] + after
        if len(excerpt) > self._budget:
            return 0
        self._budget -= len(excerpt)
        try:
            for _ in runtime_events(excerpt):
                pass
        except Refusal as refusal:
            offset = refusal.start - len(before) + start
            return offset - len(edit.text) + edit.end - edit.start if offset >= edit.start + len(edit.text) else 0
        except PastLimit:
            return 0
        return CLEAN

    def _joined(self, lines: list[Line]) -> str:
        return "".join(self._outline.text[line.start : line.end] + "\n" for line in lines)
