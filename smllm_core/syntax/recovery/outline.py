"""Broken text seen by its lines and their indentation, which is all that can be trusted in it."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from smllm_core.syntax.source import Span

QUOTED = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\n]|'')*+')"""
CLOSERS = {"{": "}", "[": "]"}

_NEAR = 20
_SAMPLE = 500
_CONTENT = re.compile(r"\n([ \t]*+)(?:(-)(?!\S)|[^#\r\n])")
_HEAD = re.compile(
    rf"""\s*+(?P<dashes>(?:-(?:[ \t]++|$))*+)
    (?:(?P<key>{QUOTED}|[^\s"'\[\]{{}}\#:,@`%*|>](?:[^:\#]|:(?=\S)|(?<=\S)\#)*+)[ \t]*+:(?!\S))?
    (?P<gap>[ \t]*+(?:(?:&[\w-]++|!!?\w++)(?:[ \t]++|$))*+)""",
    re.VERBOSE,
)
_TOKEN = re.compile(
    rf"""{QUOTED} | ["'].* | (?<!\S)\#.* | [\[\]{{}},:]
    | (?=\S)(?:[^\s\[\]{{}},:] | :(?=[^\s,\]}}]) | [ \t]++(?=[^\s\#\[\]{{}},:]))++  # plain text""",
    re.VERBOSE,
)


class Line:
    """A line that holds more than a comment. Its offsets count from the start of the text."""

    def __init__(self, text: str, index: int, start: int) -> None:
        self.index, self.start = index, start
        end = text.find("\n", start)
        self.end = start + len(text[start : end if end >= 0 else None].rstrip(" \t\r"))
        self._text = text
        head = _HEAD.match(text, start, self.end)
        assert head  # each part is optional
        self.first = head.start("dashes")
        self.indent = self.first - start
        self.dashes = head["dashes"]
        self.key = Span(*head.span("key")) if head["key"] else None
        self.after_head = head.start("gap") if self.key else self.first + len(self.dashes.rstrip())
        """Just after the line's `key:`, or else its last dash."""
        self.column = (self.key.start if self.key else max(self.first, self.after_head - 1)) - start
        """The column of that key or dash: its value goes on in lines that are indented further."""
        self._value_start = head.end()

    @cached_property
    def tokens(self) -> list[re.Match[str]]:
        """The value in pieces, as if it were inside brackets, without its comment."""
        return [token for token in _TOKEN.finditer(self._text, self._value_start, self.end) if token[0][0] != "#"]

    @cached_property
    def value(self) -> Span:
        return Span(self._value_start, self.tokens[-1].end() if self.tokens else self._value_start)

    @cached_property
    def written(self) -> str:
        """The text of the value."""
        return self._text[self.value.start : self.value.end]

    @property
    def closes(self) -> bool:
        return self._text.startswith(("}", "]"), self.first)

    @property
    def opens_block(self) -> bool:
        return self.written.startswith(("|", ">"))

    @property
    def awaits_value(self) -> bool:
        """Whether its value, or the rest of it, stands on the lines below."""
        return not self.tokens or self.opens_block or bool(self.open_brackets)

    @property
    def open_quote(self) -> re.Match[str] | None:
        """The quoted text that the line starts and does not end."""
        last = self.tokens[-1] if self.tokens else None
        return last if last and last[0][0] in "\"'" and not re.fullmatch(QUOTED, last[0]) else None

    @cached_property
    def open_brackets(self) -> list[re.Match[str]]:
        """Those that the line opens and does not close, outermost first."""
        brackets = []
        for token in self.tokens:
            if token[0] in CLOSERS:
                brackets.append(token)
            elif brackets and token[0] == CLOSERS[brackets[-1][0]]:
                brackets.pop()
        return brackets


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        found = list(_CONTENT.finditer(f"\n{text}"))  # So a match starts at its line's offset in the text.
        self._starts = [each.start() for each in found]
        # A list's dashes may stand in the column of its key, yet rank below it.
        self._ranks = [2 * len(each[1]) + (each[2] is not None) for each in found]
        self._lines: dict[int, Line] = {}

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: int) -> Line:
        if index not in self._lines:
            self._lines[index] = Line(self.text, index, self._starts[index])
        return self._lines[index]

    def at(self, offset: int) -> Line:
        """The line that holds the offset, or else the nearest before it."""
        return self[max(bisect_right(self._starts, offset) - 1, 0)]

    def start(self, index: int) -> int:
        return self._starts[max(index, 0)] if index < len(self) else len(self.text)

    def parents(self, line: Line) -> Iterator[Line]:
        """Innermost first."""
        return self._shallower(range(line.index - 1, -1, -1), self._ranks[line.index])

    def in_brackets(self, line: Line) -> bool:
        return any(parent.open_brackets for parent in self.parents(line))

    def next_break(self, index: int) -> int:
        """The first line from `index` that is inside no bracket or quote, if one is near."""
        for nearby in range(index, min(index + _NEAR, len(self))):
            parent = next(self.parents(self[nearby]), None)
            is_inside = parent and (parent.open_brackets or parent.open_quote)
            if not is_inside and not self[nearby].closes:
                return nearby
        return index if index + _NEAR < len(self) else len(self)

    def closers(self, index: int) -> Iterator[Line]:
        """From a line on, those that step back out: they close the brackets that are open before it."""
        if index >= len(self):
            return iter(())
        steps_out = self[index].closes or self._ranks[index] < self._ranks[index - 1]
        return self._shallower(range(index, len(self)), self._ranks[index] + steps_out)

    def _shallower(self, indices: range, rank: int) -> Iterator[Line]:
        ranks = self._ranks
        for index in indices:
            if ranks[index] < rank:
                rank = ranks[index]
                yield self[index]
            if not rank:
                return

    def is_out_of_step(self, line: Line) -> bool:
        """Whether the step in to the line, or from it to its children, is not the file's usual one."""
        parent = next(self.parents(line), None)
        if parent is None and line.indent:
            return True
        steps = []
        if parent and ((eldest := self[parent.index + 1]) is line or eldest.indent != line.indent):
            steps.append(line.indent - parent.column)
        if line.key and not line.tokens and line.index + 1 < len(self):
            steps.append(self[line.index + 1].indent - line.column)
        return any(step > 0 and step != self.step for step in steps) or line.indent % 2 > self.step % 2

    @cached_property
    def step(self) -> int:
        """By how much the file usually indents."""
        steps = Counter(below // 2 - above // 2 for above, below in pairwise(self._ranks[:_SAMPLE]))
        return max((step for step in steps if step > 0), key=steps.__getitem__, default=2)

    def endings(self, line: Line, last: Line) -> list[Line]:
        """Where the value of `line` may end, likeliest first: at its `last` child, or at a closing bracket after it."""
        if last.index + 1 == len(self) or not (below := self[last.index + 1]).closes:
            return [last]
        return [below, last] if below.indent >= line.indent else [last, below]

    def last_child(self, line: Line, column: int) -> Line:
        """The last of the lines that belong to `line`, if its key or dash is in `column`; itself when none does."""
        # A list in the same column belongs to a key that has no other value.
        owns_list = not line.tokens if line.key else not line.dashes
        rank = 2 * column + (not owns_list)
        index = line.index + 1
        while index < len(self) and self._ranks[index] > rank:
            index += 1
        return self[index - 1]
