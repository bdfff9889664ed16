"""What people get wrong in the layout of a line: its indentation, its dash, its key."""

import re
from collections.abc import Iterator

from smllm_core.syntax.guess import MARGIN, Drop, Edit, Guess
from smllm_core.syntax.holes import ANY_COLUMN
from smllm_core.syntax.outline import QUOTED, Line, Outline
from smllm_core.syntax.source import Span
from smllm_core.wording import quoted

_HABIT_LINES = 200
_USE_SPACES = "Indent it with spaces"
_ODD_INDENT = re.compile(r"(?: *+[^\S \r\n])++ *+")
_TAB_RUN = re.compile(r"(?: *+\t[^\n]*+\n?|[ \r]*+\n)++")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)
_SPACE_INDENTED = re.compile(r"^\t*+ ++[^\s#]", re.MULTILINE)
_GLUED_KEY = re.compile(rf"(?:{QUOTED}|[\w.-]++):(?=\S)")
_KEY_AND_VALUE = re.compile(r"""[\w.-]++(?= +["'\[{])""")
_WORD = re.compile(rf"{QUOTED}|[^\s=]+")
_SIDE_INDENT = re.compile(r"^( *+)[^\s#<=>|]", re.MULTILINE)
_CONFLICT = re.compile(r"(?:<{7}.*?^>{7}|<{7}|={7}|>{7})[^\r\n]*", re.DOTALL | re.MULTILINE)


def merge_conflict(outline: Outline, line: Line) -> Iterator[Guess]:
    if conflict := _CONFLICT.match(outline.text, line.start):
        message = "this is a marker of a merge conflict; keep one side of the conflict and remove the markers"
        left = min((len(indent) for indent in _SIDE_INDENT.findall(conflict[0])), default=0)
        end = outline.at(conflict.end())
        drop = Drop(line, outline.last_child(end, left) if "\n" in conflict[0] else end, left, ANY_COLUMN)
        yield Guess(line, Span(line.start, line.start + 7), message, Edit(line.start, drop.last.end, ""), drop)


def odd_indentation(outline: Outline, line: Line) -> Iterator[Guess]:
    """A tab, or a character that only looks like a space."""
    text = outline.text
    if not (found := _ODD_INDENT.match(text, line.start)):
        return
    span, odd = Span(*found.span()), found[0].strip(" ")[0]
    if odd != "\t":
        message = f"this line is indented with U+{ord(odd):04X}, which only looks like a space; indent it with spaces"
        yield Guess(line, span, message, Edit(*span, " " * len(found[0])), lossless=True).offering(_USE_SPACES)
        return
    if not _SPACE_INDENTED.search(text, line.start) and not _SPACE_INDENTED.search(text, 0, line.start):
        spaces = _LEADING_TABS.sub(lambda tabs: " " * len(tabs[0]), text)
        message = "the file is indented with tabs, which YAML does not allow; indent it with spaces"
        yield Guess(line, span, message, Edit(0, len(text), spaces), lossless=True)
    message = "this line is indented with a tab, which YAML does not allow; indent it with spaces"
    run = _TAB_RUN.match(text, line.start)
    end = line.start + len(run[0].rstrip()) if run else line.end
    if end <= line.end:
        # Short of a habit, the outermost level that fits is taken: it rules out the least.
        for indent in sorted(_levels(outline, line), key=lambda level: (not _is_habit(outline, line, level), level)):
            drop = Drop(line, outline.last_child(line, indent), indent, ANY_COLUMN)
            yield Guess(line, span, message, Edit(*span, " " * indent), drop).offering(_USE_SPACES)
    yield Guess(line, span, message, Edit(line.start, end, ""), Drop(line, outline.at(end), 0, ANY_COLUMN))


def broken_key(outline: Outline, line: Line) -> Iterator[Guess]:
    written, start = line.written, line.value.start
    whole, drop = Span(line.first, line.value.end), Drop.meant_at(outline, line, line.indent)
    if outline.text.startswith(("//", "/*", ";"), line.first):
        yield Guess(line, whole, "YAML has no such comments; start the line with `#`", Edit(*whole, ""), drop)
    if re.match(r"-[^\s-]", outline.text[line.first : line.first + 2]):
        dash = Span(line.first, line.first + 1)
        yield Guess(line, dash, "this `-` needs a space after it; add one", Edit(*dash, "- "), drop).offering(
            "Add a space"
        )
    if glued := _GLUED_KEY.match(outline.text, line.first + len(line.dashes), line.end):
        colon = Span(glued.end() - 1, glued.end())
        yield Guess(line, colon, "this `:` needs a space after it; add one", Edit(*colon, ": "), drop).offering(
            "Add a space"
        )
    if (key := _KEY_AND_VALUE.match(outline.text, line.first + len(line.dashes), line.end)) and line.key:
        yield Guess(line, Span(*key.span()), _no_colon(key[0]), Edit(key.end(), key.end(), ":"), drop).offering(
            "Add a colon"
        )
    if line.key or not (word := _WORD.match(written)):
        return
    if written[0] == ":":
        message = "this entry has no key; write a name before the `:`"
        yield Guess(line, Span(start, start + 1), message, Edit(start, start, "x"), drop)
    elif written[0] not in "[]{}":
        message = _no_colon(word[0])
        yield Guess(line, Span(start, start + word.end()), message, Edit(*line.value, "x:"), drop)
        if drop.last is not line:  # the lines below may be the rest of a value in brackets
            last = outline.endings(line, drop.last)[0]
            yield Guess(line, Span(start, start + word.end()), message, Edit(start, last.end, "x:"), drop)


def _no_colon(word: str) -> str:
    return f"{quoted(word)} is not followed by a colon; write it as `key: value`"


def wrong_indentation(outline: Outline, line: Line) -> Iterator[Guess]:
    """Of the line alone, or of the lines that go with it."""
    text = outline.text
    span = line.key or Span(line.first, max(line.value.end, line.after_head))
    what = quoted(text[span.start : span.end]) if line.key and not line.dashes else "this line"
    ends = (line.end, outline.last_child(line, line.indent).end, outline.last_child(line, line.indent - 1).end)
    for end in dict.fromkeys(end for end in ends if end <= outline.start(line.index + 10 * MARGIN)):
        for indent in _levels(outline, line):
            if indent != line.indent:
                mend = f"indent it by {_spaces(indent)}, not {line.indent}" if indent else "remove its indentation"
                if line.key and indent < line.indent and " " in text[span.start : span.end]:
                    mend = "if it goes on with the text above, put that text in quotes or under a `|`"
                moved = re.sub(rf"(?m)^ {{{line.indent}}}", " " * indent, text[line.start : end])
                message = f"{what} does not line up with the lines around it; {mend}"
                yield Guess(line, span, message, Edit(line.start, end, moved), Drop.meant_at(outline, line, indent))


def two_values(outline: Outline, line: Line) -> Iterator[Guess]:
    """With just one line below, that line's indentation is the likelier mistake."""
    if line.key and line.tokens and not line.open_brackets and line.written[0] not in "|>":
        last = outline.last_child(line, line.column)
        child = outline[min(line.index + 1, last.index)]
        if last.index > child.index and child.tokens and child.indent == outline[child.index + 1].indent:
            message = f"{quoted(line.written)} is a value, yet more is indented under its key; remove one of the two"
            yield Guess(line, line.value, message, Edit(*line.value, ""))


def wrong_kind(outline: Outline, line: Line) -> Iterator[Guess]:
    """A list item among keys, or a key among list items."""
    drop = Drop.meant_at(outline, line, line.indent)
    whole = Edit(line.first, drop.last.end, "x:")
    if line.dashes:
        message = "this list item stands among keys; remove the `-`, or indent the item under a key of its own"
        yield Guess(line, Span(line.first, line.first + 1), message, whole, drop)
    else:
        message = "this line stands among list items; start it with `- `, or indent it under an item"
        yield Guess(line, line.key or line.value, message, whole._replace(text="- x"), drop)


def _levels(outline: Outline, line: Line) -> list[int]:
    """The indentations that the line could have, likeliest first: those of lines near it, or one step further in."""
    near = [outline[line.index + 1]] if line.index + 1 < len(outline) else []
    levels = set() if line.index else {0}
    if line.index:
        above = outline[line.index - 1]
        near += [above, *outline.parents(above)]
        if not above.tokens or above.written[0] in "|>":
            levels.add(above.column + 2)
    levels |= {level for other in near for level in (other.indent, other.column)}
    if line.key and not line.tokens and near and near[0].index > line.index:  # its value is in the lines below
        levels = {level for level in levels if level < near[0].indent + bool(near[0].dashes)} or levels
    return sorted(levels, key=lambda level: (not _is_habit(outline, line, level), abs(level - line.indent), -level))


def _is_habit(outline: Outline, line: Line, indent: int) -> bool:
    """Whether a line nearby has this line's key, or its dash, at that indentation."""
    head = outline.text[line.first : line.after_head]
    wanted = "\n" + " " * indent + head
    before, after = outline.start(line.index - _HABIT_LINES), outline.start(line.index + _HABIT_LINES)
    return bool(head) and (wanted in outline.text[before : line.start] or wanted in outline.text[line.end : after])


def likeliest_slip_first(outline: Outline, lines: list[Line]) -> list[Line]:
    """When two lines disagree about indentation, the one that breaks the file's habits is at fault."""

    def trust(line: Line) -> tuple[bool, ...]:
        belongs_elsewhere = any(_is_habit(outline, line, level) for level in _levels(outline, line)[:1])
        return (
            line.indent % 2 == 0,
            not outline.is_out_of_step(line),
            _is_habit(outline, line, line.indent),
            not belongs_elsewhere,
        )

    return sorted(lines, key=trust)


def _spaces(count: int) -> str:
    return "1 space" if count == 1 else f"{count} spaces"
