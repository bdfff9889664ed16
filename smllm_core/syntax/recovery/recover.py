"""Names the mistake behind a refusal, and takes out as little text as lets reading go on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from smllm_core.base.wording import quoted
from smllm_core.syntax.recovery import indentation, line_mistakes, value_mistakes
from smllm_core.syntax.recovery.dropped import ANY_COLUMN, Dropped
from smllm_core.syntax.recovery.guess import CLEAN, MARGIN, Drop, Guess, Trials
from smllm_core.syntax.recovery.outline import CLOSERS, Line, Outline
from smllm_core.syntax.source import Edit, Span
from smllm_core.syntax.tree import Problem
from smllm_core.syntax.yaml.errors import BadSyntax

_LINES_BACK = 3
_LONGEST_LINE = 20_000
_BLANK_WITH_TAB = re.compile(r"\t[ \t]*+(?=[\r\n])")
_WORD = re.compile(r"\S{1,40}")


class Cut(NamedTuple):
    """An edit that keeps every offset, and what it takes out."""

    edit: Edit
    dropped: Dropped | None = None


def recover(text: str, refusal: BadSyntax) -> tuple[Problem, Cut | None]:
    """The mistake, and the cut that gets past it, if there is one."""
    if tabs := _BLANK_WITH_TAB.match(text, refusal.offset):
        message = "this blank line inside a text is indented with a tab; remove the tab"
        return Problem(Span(*tabs.span()), message), Cut(Edit(Span(*tabs.span()), " " * len(tabs[0])))
    outline = Outline(text)
    if not len(outline) or (here := outline.at(refusal.offset)).end - here.start > _LONGEST_LINE:
        return refusal.problem or _unexplained(text, refusal.start), None
    trials = Trials(outline, refusal)
    guess, reach = _best_guess(outline, refusal, trials)
    if guess:
        problem = Problem(guess.span, guess.message)
        if guess.fix and trials.leaves_no_mistake(guess.fix):
            problem = problem._replace(fix=guess.fix, fix_title=guess.fix_title)
    else:
        problem = refusal.problem or _unexplained(text, min(refusal.offset, here.end - 1))
        reach = outline.start(here.index + 1) if refusal.problem else len(text)
    if guess and guess.lossless:
        return problem, Cut(guess.trial)
    for cut in _cuts(outline, refusal, guess):
        # A cut must do as well as the trial, and must not break the lines that follow it.
        past = outline.start(outline.at(cut.edit.span.end).index + MARGIN // 2)
        enough = past if reach == CLEAN else max(reach, cut.edit.span.end)
        reached = trials.reach(cut.edit._replace(text=cut.edit.text.rstrip("\n") + "\n"))
        if reached == CLEAN or enough <= reached < len(text):
            return problem, cut
    return problem, None


def cut_the_rest(text: str, offset: int) -> Cut:
    """Takes out everything from the state, or other second-level entry, that holds the offset."""
    outline = Outline(text)
    start, right = 0, ANY_COLUMN
    if len(outline):
        line = outline.at(offset)
        entry = [line, *outline.parents(line)][-2:][0]
        start, right = min(entry.start, offset), ANY_COLUMN if entry is line else entry.indent
    return _blank(start, len(text), Dropped(Span(start, len(text)), 0, right))


def _unexplained(text: str, offset: int) -> Problem:
    word = _WORD.match(text, offset)
    span = Span(*word.span()) if word else Span(offset, min(offset + 1, len(text)))
    what = quoted(word[0]) if word else "this"
    return Problem(span, f"{what} does not fit in here; check the indentation, quotes and brackets up to this point")


def _best_guess(outline: Outline, refusal: BadSyntax, trials: Trials) -> tuple[Guess | None, int]:
    """The first guess whose trial leaves no mistake near, or else the first that gets on, and how far it gets."""
    here = outline.at(refusal.offset)
    best: tuple[Guess | None, int] = None, 0
    guesses = _guesses(outline, refusal)
    for guess in guesses:
        reach = trials.reach(guess.trial)
        if reach == CLEAN:
            return _with_rival(outline, guess, guesses, trials), reach
        # Moving a line often just moves the error to the next one.
        least = outline.start(here.index + (_LINES_BACK if guess.drop else 1))
        if not best[0] and least <= reach < len(outline.text):
            best = guess, reach
    return best


def _with_rival(outline: Outline, guess: Guess, others: Iterator[Guess], trials: Trials) -> Guess:
    """When moving another line would do as well as moving this one, neither can stay."""
    drop = guess.drop
    if not drop or not _moves(guess) or drop.right == ANY_COLUMN or outline.is_out_of_step(guess.line):
        return guess
    for other in others:
        moves_one_line = _moves(other) and other.line is not guess.line and other.trial.span.end == other.line.end
        if moves_one_line and other.drop and trials.reach(other.trial) == CLEAN:
            first = outline[min(drop.first.index, other.drop.first.index)]
            last = outline[max(drop.last.index, other.drop.last.index)]
            return guess._replace(drop=Drop(first, last, min(drop.left, other.drop.left), ANY_COLUMN))
    return guess


def _moves(guess: Guess) -> bool:
    trial, line = guess.trial, guess.line
    return trial.span.start == line.start and len(trial.text) - len(trial.text.lstrip(" ")) != line.indent


def _guesses(outline: Outline, refusal: BadSyntax) -> Iterator[Guess]:
    """The most telling first."""
    here, opening = outline.at(refusal.offset), outline.at(refusal.start)
    if refusal.problem:
        if opening is not here:
            yield from value_mistakes.unclosed_quote(outline, opening)
        return
    lines = _suspects(outline, opening, here)
    for mistake in (line_mistakes.merge_conflict, indentation.odd_indentation, value_mistakes.unclosed_quote):
        for line in lines:
            yield from mistake(outline, line)
    yield from value_mistakes.in_brackets(outline, here, refusal.offset)
    for mistake in (
        value_mistakes.comment_in_brackets,
        value_mistakes.unclosed_bracket,
        value_mistakes.missing_comma,
        indentation.text_left_its_block,
        line_mistakes.missing_dash,
        line_mistakes.broken_key,
    ):
        for line in lines:
            yield from mistake(outline, line)
    yield from indentation.slipped_line(outline, lines)
    for mistake in (value_mistakes.needs_quotes, line_mistakes.two_values):
        for line in lines:
            yield from mistake(outline, line)
    for line in indentation.likeliest_slip_first(outline, lines):
        yield from indentation.wrong_indentation(outline, line)
    yield from line_mistakes.wrong_kind(outline, here)


def _suspects(outline: Outline, opening: Line, here: Line) -> list[Line]:
    """Parsers often notice a mistake some lines after it."""
    near = [outline[index] for index in range(here.index, max(here.index - _LINES_BACK, 0) - 1, -1)]
    parents = [line for line in outline.parents(near[:2][-1]) if line.index > here.index - 10 * MARGIN]
    elders = [line for parent in parents for line in (outline[parent.index + 1], parent)]
    return [line for line in dict.fromkeys([opening, *near, *elders]) if line.end - line.start <= _LONGEST_LINE]


def _cuts(outline: Outline, refusal: BadSyntax, guess: Guess | None) -> Iterator[Cut]:
    """The smallest first: part of the line, its value, the line, then the value of each line that it stands under."""
    line, here = guess.line if guess else outline.at(refusal.start), outline.at(refusal.offset)
    if guess and guess.drop:
        yield from _line_cuts(outline, guess.drop)
        line = guess.drop.first
    else:
        if refusal.offset >= here.value.end or refusal.offset < here.start:
            yield from _comment_cut(outline.text, refusal)
        yield from _closing_cut(line)
        if guess or refusal.problem:
            yield from _value_cuts(outline, line, here)
        yield from _line_cuts(outline, Drop.meant_at(outline, line, line.indent))
    if "\t" in outline.text[line.start : line.first] and line.index:  # its own indentation says nothing
        line = outline[line.index - 1]
        yield from _value_cuts(outline, line, here)
    for parent in outline.parents(line):
        yield from _value_cuts(outline, parent, here)


def _comment_cut(text: str, refusal: BadSyntax) -> Iterator[Cut]:
    """A character that is not allowed, in a comment."""
    if refusal.problem and refusal.start == refusal.offset:
        yield Cut(Edit(Span(refusal.offset, refusal.offset + 1), " "))


def _closing_cut(line: Line) -> Iterator[Cut]:
    """Closes the brackets of a line that stops short, in the place of its last value."""
    if not line.open_brackets or line.written.rstrip(" ,").endswith(("}", "]")):
        return  # nothing says which of the brackets lacks its closer
    closers, cut = "", None
    for token in line.tokens:
        if token[0] in CLOSERS:
            closers = CLOSERS[token[0]] + closers
        elif token[0] in ("}", "]"):
            closers = closers[1:]
        if token[0] in ("{", "[", ",", ":") and closers and token.end() + len(closers) < line.value.end:
            cut = token.end(), closers
    if cut and any(token[0] == ":" for token in line.tokens):  # else it may be text that starts with a bracket
        start, closers = cut
        edit = Edit(Span(start, line.end), closers.rjust(line.value.end - start).ljust(line.end - start))
        yield Cut(edit, Dropped(Span(start + 1, line.value.end)))


def _value_cuts(outline: Outline, line: Line, here: Line) -> Iterator[Cut]:
    """The key or dash stays."""
    if line.key or line.dashes:
        for last in _last_lines(outline, line, outline.last_child(line, line.column), here):
            start = line.value.start if line.tokens or last is line else outline[line.index + 1].first
            dropped = Dropped(Span(start, max(start, last.value.end)))
            yield _blank(line.after_head, last.end, dropped)
            if last.end - line.after_head > 1:  # inside brackets, the entry needs its comma
                yield Cut(Edit(Span(line.after_head, last.end), " ,".ljust(last.end - line.after_head, "\n")), dropped)


def _line_cuts(outline: Outline, drop: Drop) -> Iterator[Cut]:
    first = drop.first
    for last in _last_lines(outline, first, drop.last, outline.last_child(drop.last, first.indent)):
        yield _blank(
            first.start, last.end, Dropped(Span(first.first, max(first.first, last.end)), drop.left, drop.right)
        )


def _last_lines(outline: Outline, line: Line, last: Line, further: Line) -> list[Line]:
    endings = outline.endings(line, last)
    return [*endings, further] if further.index > last.index else endings


def _blank(start: int, end: int, dropped: Dropped) -> Cut:
    # Line feeds, because spaces could become part of a block scalar.
    return Cut(Edit(Span(start, end), "\n" * (end - start)), dropped)
