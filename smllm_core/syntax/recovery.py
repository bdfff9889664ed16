"""Names the mistake behind a refusal, and takes out as little text as lets reading go on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from smllm_core.syntax import line_mistakes, value_mistakes
from smllm_core.syntax.guess import CLEAN, MARGIN, Edit, Guess, Trials
from smllm_core.syntax.holes import ANY_COLUMN, Hole
from smllm_core.syntax.outline import CLOSERS, Line, Outline
from smllm_core.syntax.refusal import Refusal
from smllm_core.syntax.source import Span
from smllm_core.syntax.tree import Problem
from smllm_core.wording import quoted

_LINES_BACK = 3
_LONGEST_LINE = 100_000
_WORD = re.compile(r"\S{1,40}")


class Cut(NamedTuple):
    """An edit that keeps every offset, and what it takes out."""

    edit: Edit
    hole: Hole | None = None


def recover(text: str, refusal: Refusal) -> tuple[Problem, Cut | None]:
    """The mistake, and the cut that gets past it, if there is one."""
    outline = Outline(text)
    if not len(outline) or (here := outline.at(refusal.offset)).end - here.start > _LONGEST_LINE:
        return refusal.problem or _unexplained(text, refusal.start), None
    trials = Trials(outline, refusal)
    guess, reach = _best_guess(outline, refusal, trials)
    if guess:
        problem = Problem(guess.span, guess.message)
    else:
        problem = refusal.problem or _unexplained(text, min(refusal.offset, here.end - 1))
        reach = outline.start(here.index + (1 if refusal.problem else _LINES_BACK))
    if guess and guess.lossless:
        return problem, Cut(guess.fix)
    for cut in _cuts(outline, refusal, guess):
        # A cut must do as well as the fix, and must not break the lines that follow it.
        past = outline.start(outline.at(cut.edit.end).index + MARGIN // 2)
        enough = past if reach == CLEAN else max(reach, cut.edit.end)
        if trials.reach(cut.edit._replace(text=cut.edit.text.rstrip("\n") + "\n")) >= min(enough, len(text) + 1):
            return problem, cut
    return problem, None


def cut_the_rest(text: str, offset: int) -> Cut:
    """Takes out everything from the state, or other second-level entry, that holds the offset."""
    outline = Outline(text)
    start = 0
    if len(outline):
        line = outline.at(offset)
        start = [line, *outline.parents(line)][-2:][0].start
    return _blank(start, len(text), Hole(Span(start, len(text)), 0))


def _unexplained(text: str, offset: int) -> Problem:
    word = _WORD.match(text, offset)
    span = Span(*word.span()) if word else Span(offset, min(offset + 1, len(text)))
    what = quoted(word[0]) if word else "this"
    return Problem(span, f"{what} does not fit in here; check the indentation, quotes and brackets up to this point")


def _best_guess(outline: Outline, refusal: Refusal, trials: Trials) -> tuple[Guess | None, int]:
    """The first guess whose fix leaves no mistake near, or else the first that gets on, and how far it gets."""
    here = outline.at(refusal.offset)
    best: tuple[Guess | None, int] = None, 0
    for guess in _guesses(outline, refusal):
        reach = trials.reach(guess.fix)
        if reach == CLEAN:
            return guess, reach
        # Moving a line often just moves the error to the next one.
        least = outline.start(here.index + (1 if guess.indent is None else _LINES_BACK))
        if not best[0] and least <= reach < len(outline.text):
            best = guess, reach
    return best


def _guesses(outline: Outline, refusal: Refusal) -> Iterator[Guess]:
    """The most telling first."""
    here, opening = outline.at(refusal.offset), outline.at(refusal.start)
    if refusal.problem:
        if opening is not here:
            yield from value_mistakes.unclosed_quote(outline, opening)
        return
    lines = _suspects(outline, opening, here)
    for mistake in (line_mistakes.merge_conflict, line_mistakes.odd_indentation, value_mistakes.unclosed_quote):
        for line in lines:
            yield from mistake(outline, line)
    yield from value_mistakes.in_brackets(outline, here, refusal.offset)
    for mistake in (
        value_mistakes.missing_comma,
        value_mistakes.unclosed_bracket,
        line_mistakes.broken_key,
        value_mistakes.needs_quotes,
        line_mistakes.two_values,
    ):
        for line in lines:
            yield from mistake(outline, line)
    for line in sorted(lines, key=lambda line: line.indent % 2 == 0):  # an odd indentation is the likelier slip
        yield from line_mistakes.wrong_indentation(outline, line)
    yield from line_mistakes.wrong_kind(outline, here)


def _suspects(outline: Outline, opening: Line, here: Line) -> list[Line]:
    """Parsers often notice a mistake some lines after it."""
    near = [outline[index] for index in range(here.index, max(here.index - _LINES_BACK, 0) - 1, -1)]
    parents = [line for line in outline.parents(near[:2][-1]) if line.index > here.index - 10 * MARGIN]
    return [line for line in dict.fromkeys([opening, *near, *parents]) if line.end - line.start <= _LONGEST_LINE]


def _cuts(outline: Outline, refusal: Refusal, guess: Guess | None) -> Iterator[Cut]:
    """The smallest first: part of the line, its value, the line, then the value of each line that it stands under."""
    line, here = guess.line if guess else outline.at(refusal.start), outline.at(refusal.offset)
    if guess and guess.indent is not None:
        yield from _line_cuts(outline, line, guess.indent, outline.at(guess.fix.end))
    else:
        if refusal.offset >= here.value.end or refusal.offset < here.start:
            yield from _comment_cut(outline.text, refusal)
        yield from _closing_cut(line)
        if guess or refusal.problem:
            yield from _value_cuts(outline, line, here)
        yield from _line_cuts(outline, line, line.indent, line)
    for parent in outline.parents(line):
        yield from _value_cuts(outline, parent, here)


def _comment_cut(text: str, refusal: Refusal) -> Iterator[Cut]:
    """A character that is not allowed, in a comment."""
    if refusal.problem and refusal.start == refusal.offset:
        yield Cut(Edit(refusal.offset, refusal.offset + 1, "?"))


def _closing_cut(line: Line) -> Iterator[Cut]:
    """Closes the brackets of a line that stops short, in the place of its last value."""
    if not line.open_brackets or line.written.rstrip(" ,").endswith(("}", "]")):
        return  # nothing says which of the brackets lacks its closer
    closers, cuts = "", []
    for token in line.tokens:
        if token[0] in CLOSERS:
            closers = CLOSERS[token[0]] + closers
        elif token[0] in ("}", "]"):
            closers = closers[1:]
        if token[0] in ("{", "[", ",", ":") and closers and token.end() + len(closers) < line.value.end:
            cuts.append((token.end(), closers))
    for start, closers in cuts[-1:]:
        edit = Edit(start, line.end, closers.rjust(line.value.end - start).ljust(line.end - start))
        yield Cut(edit, Hole(Span(start + 1, line.value.end)))


def _value_cuts(outline: Outline, line: Line, here: Line) -> Iterator[Cut]:
    """The key or dash stays."""
    if line.key or line.dashes:
        for last in _last_lines(outline, outline.last_child(line, line.column), here):
            start = line.value.start if line.tokens or last is line else outline[line.index + 1].first
            hole = Hole(Span(start, max(start, last.value.end)))
            yield _blank(line.after_head, last.end, hole)
            if last.end - line.after_head > 1:  # inside brackets, the entry needs its comma
                yield Cut(Edit(line.after_head, last.end, " ,".ljust(last.end - line.after_head, "\n")), hole)


def _line_cuts(outline: Outline, line: Line, indent: int, least: Line) -> Iterator[Cut]:
    """The line goes with those under it, which the entry before it must not adopt. It was meant to be at `indent`."""
    marker = outline.text.startswith(("<<<", "===", ">>>"), line.start)
    unsure = marker or "\t" in outline.text[line.start : line.first]
    left, right = min(indent, line.indent), max(indent, line.indent) + bool(line.dashes)
    if unsure:
        left, right = indent, ANY_COLUMN
    last = least if unsure and not indent else max(least, outline.last_child(line, indent), key=lambda line: line.index)
    for end in _last_lines(outline, last, outline.last_child(last, line.indent)):
        yield _blank(line.start, end.end, Hole(Span(line.first, max(line.first, end.end)), left, right))


def _last_lines(outline: Outline, last: Line, further: Line) -> Iterator[Line]:
    """Where a value may end: at its last indented line, at a closing bracket after that, or further on."""
    yield last
    if last.index + 1 < len(outline) and (closing := outline[last.index + 1]).written.startswith(("}", "]")):
        yield closing
    if further.index > last.index:
        yield further


def _blank(start: int, end: int, hole: Hole) -> Cut:
    # Line feeds, because spaces could become part of a block scalar.
    return Cut(Edit(start, end, "\n" * (end - start)), hole)
