"""The source lines around a token, cut to fit a terminal."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from smllm_core.report.visible import visible
from smllm_core.syntax.source import Source, Span

_LINES_BEFORE = 2
_MOST_MARKED_LINES = 4
_NARROWEST = 12


class Row(NamedTuple):
    """A line as it is shown, with `marked` cells underlined after `indent`. Without a number, it stands for a gap."""

    number: int | None
    text: str = ""
    indent: int = 0
    marked: int = 0


def excerpt(source: Source, span: Span, width: int) -> Iterator[Row]:
    width = max(width, _NARROWEST)
    first, last = source.line(span.start), source.line(max(span.start, span.end - 1))
    before = [_context(source, number, width) for number in range(max(first - _LINES_BEFORE, 1), first)]
    while before and not before[0].text:
        del before[0]
    yield from before
    if last - first < _MOST_MARKED_LINES:
        yield from (_marked(source, number, span, width) for number in range(first, last + 1))
    else:
        yield from (_marked(source, first, span, width), Row(None), _marked(source, last, span, width))


def _context(source: Source, number: int, width: int) -> Row:
    return Row(number, _head(_shown(source, *source.line_span(number), width), width).rstrip())


def _marked(source: Source, number: int, span: Span, width: int) -> Row:
    line = source.line_span(number)
    start, end = min(max(span.start, line.start), line.end), min(span.end, line.end)
    if span.start < line.start:
        start = end - len(source[Span(start, end)].lstrip())
        if start == end:
            return Row(number)
    left = _shown(source, max(line.start, start - 2 * width), start, width)
    token, right = _shown(source, start, end, width), _shown(source, end, line.end, width)
    # The token keeps its place if it fits there; else the line's start gives way, down to a third of the width.
    wanted = max(cell_len(token), 1) + min(cell_len(right), width // 4)
    left = _tail(left, max(width - wanted, width // 3))
    indent = cell_len(left)
    marked = max(min(cell_len(token), width - indent), 1)
    return Row(number, _head(left + token + right, width).rstrip(), indent, marked)


def _shown(source: Source, start: int, end: int, width: int) -> str:
    """No more than could fill the width, so that a very long line costs no more than a short one."""
    return visible(source.text[start : min(end, start + 2 * width)].replace("\t", "    "))


def _head(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    while cell_len(text) >= width:
        text = text[:-1]
    return f"{text}…"


def _tail(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    while cell_len(text) >= width:
        text = text[1:]
    return f"…{text}"
