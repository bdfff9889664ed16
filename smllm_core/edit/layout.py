"""How a document is laid out around its nodes: what an edit has to fit in with."""

import re
from bisect import bisect_left

from smllm_core.syntax.source import Source, Span
from smllm_core.syntax.tree import Document, Mapping, Node, Scalar, Sequence

_INDENT = re.compile(r"[ \t]*")
_BLANK_LINES = re.compile(r"(?:(?:\r\n?+|\n) *(?=[\r\n]))*")
_KEEPS_BLANK_LINES = re.compile(r"[|>][0-9]?\+")


def column(source: Source, offset: int) -> int:
    """Counted from 0."""
    return source.position(offset).column - 1


def line_around(source: Source, offset: int) -> Span:
    return source.line_span(source.line(offset))


def margin(source: Source, offset: int) -> Span:
    """The indentation of the line that holds the offset."""
    indent = _INDENT.match(source.text, line_around(source, offset).start)
    assert indent
    return Span(*indent.span())


def written_start(document: Document, node: Node) -> int:
    """Where a node starts with its anchor and its tag."""
    return min(span.start for span in (node.span, document.anchors.get(node), document.tags.get(node)) if span)


def end_of_block(source: Source, node: Node) -> int:
    """The end of a node's last line, after which a new line changes nothing in it."""
    end, last = line_around(source, node.end).end, node
    while isinstance(last, Mapping | Sequence) and not last.flow and (inner := last_child(last)):
        last = inner
    if isinstance(last, Scalar) and _KEEPS_BLANK_LINES.match(source.text, last.start):
        blank = _BLANK_LINES.match(source.text, end)
        return blank.end() if blank else end
    return end


def last_child(node: Mapping | Sequence) -> Node | None:
    """The last item, or the last value that a map writes itself."""
    if isinstance(node, Sequence):
        return node.items[-1] if node.items else None
    return next((entry.value for entry in reversed(node.entries.values()) if not entry.merged_by), None)


def indent_width(document: Document) -> int:
    return document.derived(_indent_width)


def _indent_width(document: Document) -> int:
    if isinstance(root := document.root, Mapping):
        for _, value, merged_by in root.entries.values():
            if isinstance(value, Mapping) and not value.flow and not merged_by:
                return column(document.source, value.start) - column(document.source, root.start)
    return 2


def is_json(document: Document) -> bool:
    """Whether the file is written as JSON, where every string has quotes."""
    root = document.root
    return isinstance(root, Mapping) and root.flow and any(key.style == '"' for key, _, _ in root.entries.values())


def is_repeated(document: Document, node: Node) -> bool:
    """Whether an alias stands for this node."""
    return node in document.anchors and node in document.derived(_repeated)[0]


def holds_repeated(document: Document, span: Span) -> bool:
    """Whether an alias stands for a node that is anchored in this span."""
    anchors = document.derived(_repeated)[1]
    return bisect_left(anchors, span.start) < bisect_left(anchors, span.end)


def _repeated(document: Document) -> tuple[set[Node], list[int]]:
    nodes = {alias.target for alias in document.aliases}
    return nodes, sorted(document.anchors[node].start for node in nodes)
