"""A guess at what the author got wrong, and the trial that tells whether it holds."""

import sys
from copy import copy
from typing import NamedTuple

from smllm_core.syntax.recovery.outline import Line, Outline
from smllm_core.syntax.source import Edit, Span
from smllm_core.syntax.yaml.errors import BadSyntax, PastLimit
from smllm_core.syntax.yaml.strict import runtime_events

CLEAN = sys.maxsize
MARGIN = 12
"""How many lines a trial reads on each side of an edit."""
_MOST_CHARACTERS = 400_000


class Drop(NamedTuple):
    """Whole lines to take out, and the columns from which to which their entries may have been meant."""

    first: Line
    last: Line
    left: int
    right: int

    @classmethod
    def meant_at(cls, outline: Outline, line: Line, indent: int) -> "Drop":
        """The line goes with those under it, which the entry before it must not adopt."""
        left, right = sorted((indent, line.indent))
        if right - left == 1:  # it may have been meant one column to the other side
            left, right = max(line.indent - 1, 0), line.indent + 1
        # A list may be the value of the key in its own column.
        last = outline.last_child(line, indent)
        is_list = line.dashes or (last is not line and not line.key)
        return cls(line, last, left, right + bool(is_list))


class Guess(NamedTuple):
    """A mistake that may explain a refusal. It holds if reading gets further once `trial` is made."""

    line: Line
    span: Span
    message: str
    trial: Edit
    drop: Drop | None = None
    """What is lost when the mistake is in a line's indentation, dash or key, rather than in its value."""
    lossless: bool = False
    """The trial keeps every offset and guesses no meaning, so it can stand."""
    fix: Edit | None = None
    """What to offer the author. The trial may be no more than a stand-in for it."""
    fix_title: str = ""

    def offering(self, title: str, fix: Edit | None = None) -> "Guess":
        return self._replace(fix=fix or self.trial, fix_title=title)


class Trials:
    """Tries edits on the lines around a refusal, so that a trial costs no more in a large file than in a small one."""

    def __init__(self, outline: Outline, refusal: BadSyntax) -> None:
        self._outline, self._refusal = outline, refusal
        self._budget = _MOST_CHARACTERS
        self._around: dict[tuple[int, int], tuple[str, str]] = {}
        self._margin = MARGIN
        unchanged = self.reach(Edit(Span(refusal.start, refusal.start), ""))
        if not refusal.start <= unchanged <= refusal.offset:  # the indentation misleads: read it all
            self._margin = len(outline)
        self._whole_budget = self._budget

    def leaves_no_mistake(self, fix: Edit) -> bool:
        """A fix is tried however much the guesses have spent."""
        trials = copy(self)
        trials._budget = self._whole_budget
        return trials.reach(fix) == CLEAN

    def reach(self, edit: Edit) -> int:
        """Where the next mistake starts once the edit is made: `CLEAN` if none is near, 0 past the budget."""
        outline, text = self._outline, self._outline.text
        first = max(outline.at(min(edit.span.start, self._refusal.start)).index - self._margin, 0)
        stop = outline.next_break(outline.at(max(edit.span.end, self._refusal.offset)).index + self._margin)
        start, end = outline.start(first) if first else 0, outline.start(stop)
        if (first, stop) not in self._around:
            parents = [text[line.start : line.end] + "\n" for line in outline.parents(outline[first])]
            # The value of a later line could open a bracket that the excerpt does not close.
            closers = [text[line.start : line.after_head if line.key else line.end] for line in outline.closers(stop)]
            self._around[first, stop] = "".join(reversed(parents)), "\n".join(closers)
        before, after = self._around[first, stop]
        excerpt = before + text[start : edit.span.start] + edit.text + text[edit.span.end : end] + after
        if len(excerpt) > self._budget:
            return 0
        self._budget -= len(excerpt)
        try:
            for _ in runtime_events(excerpt):
                pass
        except BadSyntax as refusal:
            offset = refusal.start - len(before) + start
            return (
                offset - len(edit.text) + edit.span.end - edit.span.start
                if offset >= edit.span.start + len(edit.text)
                else 0
            )
        except PastLimit:
            return 0
        return CLEAN
