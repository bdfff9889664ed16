"""A document's comments."""

import re

from smllm_core.syntax.source import Span
from smllm_core.syntax.tree import Document

_COMMENT = re.compile(r"#(?<![^ \t\r\n]#)[^\r\n]*")


def comments(document: Document) -> list[Span]:
    """Each comment, from its `#` to the end of its line, in order."""
    text = document.source.text
    found: list[Span] = []
    at = 0
    for start, end in [*document.texts, (len(text), len(text))]:
        found += [Span(*comment.span()) for comment in _COMMENT.finditer(text, at, start)]
        at = max(at, end)
    return found
