"""`# smllm: ignore[…]` and `# smllm: ignore-file[…]`, read from a document."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from smllm_core.edit.layout import margin
from smllm_core.rules.catalogue import codes_of
from smllm_core.rules.suppression.reach import Lines, reach
from smllm_core.rules.suppression.unused_rule import RULE as UNUSED_IGNORE
from smllm_core.syntax.source import Span
from smllm_core.syntax.tree import Document
from smllm_core.syntax.yaml.comments import comments

# Comments count against no other limit.
_MOST_IGNORES = 50_000
_MOST_WORDS = 40

_IGNORE = re.compile(r"#[ \t]*+smllm:[ \t]*+ignore(-file)?(?![\w-])(?:[ \t]*+\[([^\]\[#\r\n]*+)\])?")
_WORD = re.compile(r"[^\s,]+")
_NEXT_COMMENT = re.compile(r"(?<![ \t])[ \t]++#")


class Ignore(NamedTuple):
    """One comment. `span` is its head, and `whole` has its reason too."""

    span: Span
    whole: Span
    words: list[tuple[str, Span]]
    lines: Lines | None
    """None for the whole file."""


def codes_in(comment: Ignore) -> set[str]:
    codes = {code for word, _ in comment.words for code in codes_of(word)}
    # Else `ignore[LINT]` would hide that it is of no use.
    hides_itself = comment.lines and not any(codes_of(word) == {UNUSED_IGNORE.code} for word, _ in comment.words)
    return codes - {UNUSED_IGNORE.code} if hides_itself else codes


def read_ignores(document: Document) -> list[Ignore]:
    return document.derived(_read)


def _read(document: Document) -> list[Ignore]:
    text = document.source.text
    if not _IGNORE.search(text):
        return []
    likely = (comment for comment in comments(document) if _IGNORE.search(text, *comment))
    return list(islice((ignore for comment in likely for ignore in _in_comment(document, comment)), _MOST_IGNORES))


def _in_comment(document: Document, comment: Span) -> Iterator[Ignore]:
    source, text = document.source, document.source.text
    alone = margin(source, comment.start).end == comment.start
    # It may follow another comment, but not in a line that is commented out as a whole.
    if alone and not _IGNORE.match(text, *comment):
        return
    after = _NEXT_COMMENT.search(text, *comment)
    for found in _IGNORE.finditer(text, *comment):
        listed = _WORD.finditer(text, *found.span(2)) if found[2] else ()
        words = [(word[0], Span(*word.span())) for word in islice(listed, _MOST_WORDS)]
        if after and after.start() < found.end():
            after = _NEXT_COMMENT.search(text, found.end(), comment.end)
        lines = None if found[1] else reach(document).of_comment(source.line(comment.start), alone)
        yield Ignore(Span(*found.span()), Span(found.start(), after.start() if after else comment.end), words, lines)
