"""Turns the tabs that the runtime accepts and libyaml does not into spaces, which keeps every offset."""

import re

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

_PLACES = rf"(?m)^(?:{_BLOCK_OF_TEXT}|{_BLANK_LINES}|{_BEFORE_A_COMMENT}|{_UNDER_A_KEY}|{_AFTER_A_DASH})"


def without_harmless_tabs(text: str) -> str:
    return re.sub(_PLACES, _with_spaces, text)


def _with_spaces(found: re.Match[str]) -> str:
    parent = found["parent"] or ""
    tab_is_text = found["block"]
    tab_indents = parent and len(found["spaces"]) <= len(found["column"])
    return found[0] if tab_is_text or tab_indents else parent + found[0][len(parent) :].replace("\t", " ")
