"""Which lines a comment speaks of, and where a new one can stand."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from smllm_core.syntax.tree import Document, Mapping, Node, Scalar, Sequence


class Lines(NamedTuple):
    first: int
    last: int


class Reach:
    """The keys and items of a document, by their lines."""

    def __init__(self, document: Document) -> None:
        self._line = document.source.line
        self._last: dict[int, int] = {}  # By the line on which a key or an item starts.
        self._first: dict[int, int] = {}  # By the line on which a text or a bracket closes.
        self._texts: list[tuple[Lines, bool]] = []  # Scalars of several lines, and whether each is a block.
        if document.root:
            self._visit(document.root)
        self._starts = sorted(self._last)

    def of_comment(self, line: int, alone: bool) -> Lines:
        """The key or item on this line, or else the next one, with all below it."""
        if not alone and line in self._last:
            return Lines(line, self._last[line])
        if not alone and line in self._first:
            return Lines(self._first[line], line)
        below = bisect_left(self._starts, line)
        return Lines(line, self._last[self._starts[below]] if below < len(self._starts) else line)

    def owner(self, line: int) -> int | None:
        """The line of the innermost key or item that this line is a part of."""
        above = reversed(self._starts[: bisect_right(self._starts, line)])
        return next((start for start in above if self._last[start] >= line), None)

    def starts_in_text(self, line: int) -> bool:
        return any(first < line <= last for (first, last), _ in self._texts)

    def ends_in_text(self, line: int) -> bool:
        return any(first + is_block <= line < last + is_block for (first, last), is_block in self._texts)

    def _visit(self, node: Node) -> None:
        if isinstance(node, Mapping):
            for key, value, merged_by in node.entries.values():
                self._note(merged_by or key, merged_by or value)
                if not merged_by:
                    self._visit(value)
        elif isinstance(node, Sequence):
            for item in node.items:
                self._note(item, item)
                self._visit(item)
        elif isinstance(node, Scalar) and (first := self._line(node.start)) < (last := self._line(node.end)):
            self._texts.append((Lines(first, last), node.style in ("|", ">")))

    def _note(self, head: Node, value: Node) -> None:
        first, last = self._line(head.start), self._line(value.end)
        self._last[first] = max(last, self._last.get(first, 0))
        if not isinstance(value, Mapping | Sequence) or value.flow:
            self._first.setdefault(last, first)


def reach(document: Document) -> Reach:
    return document.derived(Reach)
