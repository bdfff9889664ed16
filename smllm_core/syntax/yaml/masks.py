"""Respells what the runtime accepts and libyaml does not, keeping every offset."""

import re
from collections.abc import Iterator

from yaml import Mark, events

from smllm_core.syntax.yaml.errors import BadSyntax
from smllm_core.syntax.yaml.events import Event, parser_events

_MASKABLE = "\x85\u2028\u2029:?\\"
_SURROGATE_PAIR = r"u([dD][89abAB][0-9a-fA-F]{2}){0}u([dD][c-fC-F][0-9a-fA-F]{2})"
_ESCAPES = re.compile(r"\\\\|\\" + _SURROGATE_PAIR.replace("{0}", r"\\"))

# Each of these looks round the one character that `_MISREAD` has just matched, which lets the search skip ahead.
_LINE_BREAK_OF_YAML_1_1 = r"(?<![:?])"
_COLON_WITHOUT_A_VALUE = r"""(?<=[^"'\s\[\]{},]:)(?=[,\]}])"""  # `{ target:, x: 1 }`
_QUESTION_MARK_AFTER_A_COLON = r"""(?<=[^"']:\?)"""  # `[a:?]`
_SIGN_THAT_STARTS_A_WORD = r"""(?<=[\s\[{,].)(?<!["'\]}]\s:)(?=[^\s,\[\]{}])"""  # `[?x, :done]`
_CASES = (_LINE_BREAK_OF_YAML_1_1, _COLON_WITHOUT_A_VALUE, _QUESTION_MARK_AFTER_A_COLON, _SIGN_THAT_STARTS_A_WORD)
_MISREAD = re.compile(rf"[\x85\u2028\u2029:?](?:{'|'.join(_CASES)})")

# Each piece matches from the start of a line. None backtracks, so that the search is linear.
_BLANK_LINES_AHEAD = r"(?:\n[ \t\r]*+(?=\n))*+"
_BLOCK_HEADER = r"(?P<outer> *+)(?![\t#])(?>(?:[^\n]*?[ \t])??[|>][-+1-9]{0,2}[ \t]*+(?:#[^\n]*+)?\r?$)"
_FIRST_LINE_OF_BLOCK = rf"{_BLANK_LINES_AHEAD}\n(?P<inner>(?P=outer) ++)(?=[^\r\n])[^\n]*+"
_NEXT_LINE_OF_BLOCK = r"\n(?P=inner)[^\n]*+"
_REST_OF_BLOCK = rf"(?:{_BLANK_LINES_AHEAD}{_NEXT_LINE_OF_BLOCK}|{_NEXT_LINE_OF_BLOCK})*+"
_BLOCK_OF_TEXT = rf"(?P<block>{_BLOCK_HEADER}{_FIRST_LINE_OF_BLOCK}{_REST_OF_BLOCK})"

_BLANK_LINES = r"(?:[ \t\r]*+\n)++"
_BEFORE_A_COMMENT = r"[ \t]*+(?=#|\Z)"

_OPENS_NO_BLOCK = r"(?![^\n]*[|>][-+]?\r?$)"
_LINE_WITH_A_BARE_KEY = r"(?P<parent>(?P<column>[ -]*+)[^\s#][^\n]*:[ \r]*+\n)"
_UNDER_A_KEY = rf"{_LINE_WITH_A_BARE_KEY}(?=(?P<spaces> ++)\t)[ \t]*+(?=\S){_OPENS_NO_BLOCK}"
_AFTER_A_DASH = rf" *+(?:- ++(?=-\s))*+-[ \t]++(?!-\s){_OPENS_NO_BLOCK}"

_HARMLESS_TABS = rf"(?m)^(?:{_BLOCK_OF_TEXT}|{_BLANK_LINES}|{_BEFORE_A_COMMENT}|{_UNDER_A_KEY}|{_AFTER_A_DASH})"

_REST_OF_LINE = r"[ \t\r]*+(?:#[^\n]*+)?\n"
_PRELUDE = re.compile(rf"((?:(?:\.\.\.(?!\S))?{_REST_OF_LINE})*+)((?:%[^\n]*+\n|{_REST_OF_LINE})*+)")


def unmasked_events(text: str) -> Iterator[Event]:
    """The events of the text, read with a placeholder for each character that libyaml would misread."""
    if not _needs_masks(text):
        return parser_events(text)
    used = set() if text.isascii() else set(text)
    free = (character for character in map(chr, range(0x10FFFD, 0xFFFF, -1)) if character not in used)
    masks = {character: next(free, character) for character in _MASKABLE}
    text = _MISREAD.sub(lambda found: masks[found[0]], text)
    text = _ESCAPES.sub(lambda found: found[0].replace("\\", masks["\\"]) if found[1] else found[0], text)
    stream = parser_events(text)
    return _restored(_with_bare_keys(stream, masks[":"]) if masks[":"] in text else stream, masks)


def _needs_masks(text: str) -> bool:
    if "\\u" in text and any(found[1] for found in _ESCAPES.finditer(text)):
        return True
    is_plain = text.isascii() and "?" not in text and not re.search(r":[^ \r\n]", text)
    return not is_plain and _MISREAD.search(text) is not None


def _restored(stream: Iterator[Event], masks: dict[str, str]) -> Iterator[Event]:
    originals = {ord(mask): character for character, mask in masks.items()}
    backslash = re.escape(masks["\\"])
    pairs = re.compile(backslash + _SURROGATE_PAIR.replace("{0}", backslash))
    event: Event
    for event in stream:
        if type(event) is events.ScalarEvent and not event.value.isascii():
            if event.style == '"':
                event.value = pairs.sub(lambda pair: bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"), event.value)
            event.value = event.value.translate(originals)
        yield event


def _with_bare_keys(stream: Iterator[Event], colon: str) -> Iterator[Event]:
    """Plain text that ends in a masked colon is a key without a value."""
    children: list[int | None] = []  # how many nodes each open map has so far; None for a list
    for event in stream:
        if isinstance(event, events.CollectionEndEvent):
            children.pop()
            yield event
            continue
        count = children[-1] if children else None
        if count is not None:
            children[-1] = count + 1
        if isinstance(event, events.CollectionStartEvent):
            children.append(0 if isinstance(event, events.MappingStartEvent) else None)
        if isinstance(event, events.ScalarEvent) and not event.style and event.value.endswith(colon):
            yield from _bare_key(event, count)
        else:
            yield event


def _bare_key(key: Event, siblings: int | None) -> Iterator[Event]:
    after = key.end_mark
    if siblings and siblings % 2:
        raise BadSyntax(after.index - 1, after.index - 1)
    key.value = key.value[:-1]
    key.end_mark = Mark("", after.index - 1, after.line, after.column - 1, None, 0)
    if siblings is None:  # `[a:]` holds a map
        yield events.MappingStartEvent(None, None, True, key.start_mark, key.start_mark, True)
        yield key
        yield events.ScalarEvent(None, None, (True, False), "", after, after, "")
        yield events.MappingEndEvent(after, after)
    else:
        yield key


def with_plain_prelude(text: str) -> str:
    """Before the first key, the runtime passes over `...`, and reads any `%YAML 1.x` as 1.2."""
    prelude = _PRELUDE.match(text)
    assert prelude  # It may be empty.
    ends = re.sub(r"(?m)^\.\.\.", "   ", prelude[1])
    directives = re.sub(r"(?m)^(%YAML[ \t]+1\.)\d+", lambda found: f"{found[1]}2".ljust(len(found[0])), prelude[2])
    return ends + directives + text[prelude.end() :]


def without_harmless_tabs(text: str) -> str:
    """The text with a space for each tab that the runtime accepts and libyaml does not."""
    return re.sub(_HARMLESS_TABS, _with_spaces, text)


def _with_spaces(found: re.Match[str]) -> str:
    parent = found["parent"] or ""
    tab_is_text = found["block"]
    tab_indents = parent and len(found["spaces"]) <= len(found["column"])
    return found[0] if tab_is_text or tab_indents else parent + found[0][len(parent) :].replace("\t", " ")
