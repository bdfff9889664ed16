"""What recovery took out of the text, and the marks that this leaves on the tree."""

import re
import sys
from typing import NamedTuple

from smllm_core.syntax.source import Span
from smllm_core.syntax.tree import Mapping, Node, Scalar, Sequence, Unknown

GAP = r"(?:[ \t\r\n]++|#[^\r\n]*+)*+"
ANY_COLUMN = sys.maxsize
_GAP = re.compile(GAP)


class Hole(NamedTuple):
    """Text that was taken out. It held entries of a column from `left` to `right`; by default it held one value."""

    span: Span
    left: int = ANY_COLUMN
    right: int = ANY_COLUMN


class Holes:
    def __init__(self, text: str, holes: list[Hole]) -> None:
        self._text = text
        self._holes = [(hole, self._next_token(hole.span.end)) for hole in holes]

    def mark(self, collection: Mapping | Sequence, until: int) -> None:
        """Marks a collection that was just read, and its values. `until` is where the token after it starts."""
        for hole, resumes in self._holes:
            if collection.start > resumes or until < hole.span.start:
                continue
            column = collection.start - self._text.rfind("\n", 0, collection.start) - 1
            if collection.flow:
                collection.partial |= collection.start < hole.span.start
            else:
                collection.partial |= hole.left <= column <= hole.right
            if not collection.flow and hole.right <= column:
                continue
            if isinstance(collection, Sequence):
                collection.items = [self._value(item, hole) for item in collection.items]
                values = collection.items
            else:
                entries = collection.entries
                for name, entry in entries.items():
                    if (value := self._value(entry.value, hole)) is not entry.value:
                        entries[name] = entry._replace(value=value)
                values = [entry.value for entry in entries.values()]
            collection.end = max([collection.end, *(value.end for value in values)])

    def value(self, node: Node) -> Node:
        """The node, or `Unknown` if it is what a hole left of a value."""
        for hole, _ in self._holes:
            node = self._value(node, hole)
        return node

    def _value(self, node: Node, hole: Hole) -> Node:
        """A scalar that a hole interrupts or follows may have been more than it now is."""
        if type(node) is Scalar and node.start <= hole.span.end and self._next_token(node.end) >= hole.span.start:
            start = min(node.start, hole.span.start) if node.start < node.end else hole.span.start
            return Unknown(start, max(node.end, hole.span.end))
        return node

    def _next_token(self, offset: int) -> int:
        gap = _GAP.match(self._text, offset)
        return gap.end() if gap else offset
