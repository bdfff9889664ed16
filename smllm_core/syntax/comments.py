"""A document's comments."""

from smllm_core.syntax.source import Span
from smllm_core.syntax.tree import Document


def comments(document: Document) -> list[Span]:
    """Each comment, from its `#` to the end of its line, in order."""
    source, found = document.source, []
    at = 0
    for start, end in [*document.texts, (len(source.text), len(source.text))]:
        while (at := source.text.find("#", at, start)) >= 0:
            if at == 0 or source.text[at - 1] in " \t\r\n":
                found.append(Span(at, source.line_span(source.line(at)).end))
                at = found[-1].end
            else:
                at += 1
        at = end
    return found
