"""What recovery took out of the text, and the marks that this leaves on the tree."""

import re
import sys
from typing import NamedTuple

from smllm_core.syntax.source import GAP, Span
from smllm_core.syntax.tree import Mapping, Node, Scalar, Sequence, Unknown

ANY_COLUMN = sys.maxsize
_GAP = re.compile(GAP)


class Dropped(NamedTuple):
    """Text that was taken out. It held entries of a column from `left` to `right`; by default it held one value."""

    span: Span
    left: int = ANY_COLUMN
    right: int = ANY_COLUMN


class DropMarker:
    def __init__(self, text: str, drops: list[Dropped]) -> None:
        self._text = text
        self._drops = [(dropped, self._next_token(dropped.span.end)) for dropped in drops]

    def mark(self, collection: Mapping | Sequence, until: int) -> None:
        """Marks a collection that was just read, and its values. `until` is where the token after it starts."""
        for dropped, resumes in self._drops:
            if collection.start > resumes or until < dropped.span.start:
                continue
            column = collection.start - self._text.rfind("\n", 0, collection.start) - 1
            if collection.flow:
                collection.partial |= collection.start < dropped.span.start
            else:
                collection.partial |= dropped.left <= column <= dropped.right
            if not collection.flow and dropped.right <= column:
                continue
            if isinstance(collection, Sequence):
                collection.items = [self._value(item, dropped) for item in collection.items]
                values = collection.items
            else:
                entries = collection.entries
                for name, entry in entries.items():
                    if (value := self._value(entry.value, dropped)) is not entry.value:
                        entries[name] = entry._replace(value=value)
                values = [entry.value for entry in entries.values()]
            collection.end = max([collection.end, *(value.end for value in values)])

    def value(self, node: Node) -> Node:
        """The node, or `Unknown` if it is what dropped text left of a value."""
        for dropped, _ in self._drops:
            node = self._value(node, dropped)
        return node

    def _value(self, node: Node, dropped: Dropped) -> Node:
        """A scalar that dropped text interrupts or follows may have been more than it now is."""
        if type(node) is Scalar and node.start <= dropped.span.end and self._next_token(node.end) >= dropped.span.start:
            start = min(node.start, dropped.span.start) if node.start < node.end else dropped.span.start
            return Unknown(start, max(node.end, dropped.span.end))
        return node

    def _next_token(self, offset: int) -> int:
        gap = _GAP.match(self._text, offset)
        return gap.end() if gap else offset
