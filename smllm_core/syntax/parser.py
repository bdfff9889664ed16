"""Text to a tree."""

from yaml import YAMLError
from yaml._yaml import CParser

from smllm_core.syntax.builder import Builder, PastLimit
from smllm_core.syntax.source import Source, Span
from smllm_core.syntax.tree import Document, Problem, Unknown


def parse(source: Source) -> Document:
    """Reads the text as the runtime does. What it would refuse is in `problems`: this never raises."""
    try:
        return Builder(source, source.text, CParser(source.text).get_event).build()
    except PastLimit as limit:
        return _unreadable(source, limit.problem)
    except (YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        span = source.line_span(source.line(mark.index)) if mark else Span(0, 0)
        return _unreadable(source, Problem(span, "this is not valid YAML; check its indentation and quotes"))


def _unreadable(source: Source, problem: Problem) -> Document:
    document = Document(source)
    document.root = Unknown(0, len(source.text))
    document.problems.append(problem)
    document.dropped.append(document.root.span)
    return document
