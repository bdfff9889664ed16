"""A document's comments."""

import re
from collections.abc import Iterator

from smllm_core.syntax.source import Span
from smllm_core.syntax.tree import Document

_COMMENT = re.compile(r"#(?<![^ \t\r\n]#)[^\r\n]*")


def comments(document: Document) -> Iterator[Span]:
    """Each comment, from its `#` to the end of its line, in order."""
    text = document.source.text
    at = 0
    for start, end in [*document.texts, (len(text), len(text))]:
        yield from (Span(*comment.span()) for comment in _COMMENT.finditer(text, at, start))
        at = max(at, end)
