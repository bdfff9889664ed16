"""Text to a tree."""

from smllm_core.syntax.recovery import dropped
from smllm_core.syntax.source import Source, Span, edited, with_line_feeds
from smllm_core.syntax.tree import Document, Problem, Unknown
from smllm_core.syntax.yaml import reuse
from smllm_core.syntax.yaml.builder import Builder
from smllm_core.syntax.yaml.errors import BadSyntax, PastLimit

_MOST_MISTAKES = 10
_MOST_REREAD = 2_000_000  # characters: each mistake costs a new reading of the file


def parse(source: Source, earlier: Document | None = None) -> Document:
    """Reads the text as the runtime does. What it would refuse is in `problems`: this never raises.

    An `earlier` version of the file saves time, and never changes the result.
    """
    try:
        document = _read(source, earlier)
    except PastLimit as limit:
        document = _unreadable(source, [limit.problem])
    document.problems.sort(key=lambda problem: problem.span)
    document.dropped.sort()
    document.texts.sort()
    return document


def _read(source: Source, earlier: Document | None) -> Document:
    text = with_line_feeds(source.text)
    most = min(_MOST_MISTAKES, 1 + _MOST_REREAD // (len(text) + 1))
    problems: list[Problem] = []
    drops: list[dropped.Dropped] = []
    gave_up = False
    while True:
        try:
            document = (earlier and reuse.rebuild(earlier, source, text, drops)) or Builder(source, text, drops).build()
        except BadSyntax as refusal:
            from smllm_core.syntax.recovery import recover

            if gave_up:
                return _unreadable(source, problems)
            problem, cut = recover.recover(text, refusal)
            if problem.fix and text[slice(*problem.fix.span)] != source[problem.fix.span]:
                problem = problem._replace(fix=None)  # It was made from text that an earlier cut has changed.
            if problem not in problems:
                problems.append(problem)
            most -= 1
            if not cut or not most:
                cut, gave_up = recover.cut_the_rest(text, min(refusal.start, problem.span.start)), True
            text = edited(text, [cut.edit])
            drops += filter(None, [cut.dropped])
        else:
            if problems and not document.root:
                return _unreadable(source, problems)
            document.problems += problems
            document.dropped += [drop.span for drop in drops]
            document.texts += [drop.span for drop in drops]
            return document


def _unreadable(source: Source, problems: list[Problem]) -> Document:
    document = Document(source)
    document.root = Unknown(0, len(source.text))
    document.problems += problems
    document.dropped.append(Span(0, len(source.text)))
    document.texts.append(Span(0, len(source.text)))
    return document
