"""JSON text, read and written as the runtime's serde_json does."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from smllm_core.base.wording import quoted
from smllm_core.syntax.source import BOM, Span

Pointer: TypeAlias = tuple[str | int, ...]

MAX_DEPTH = 127
_MOST_VALUES = 250_000

_TOKEN = r"""[ \t\r\n]*+("(?:[^"\\\r\n]++|\\.)*+"?|[\w.+-]++|'[^'\r\n]{0,80}'|/[/*]|(?s:.)|)"""
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
_GOOD_TEXT = (
    r'"(?:[^"\\\x00-\x1f\ud800-\udfff]++|\\["\\/bfnrt]'
    r"|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|\\u(?i:(?!d[89a-f])[0-9a-f]{4}))*+"
)
_WORDS = {"true": True, "false": False, "null": None}
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class JsonFault(NamedTuple):
    """Why a text is not JSON: what is wrong, then after `; ` how to fix it."""

    reason: str
    span: Span


def parse_json(text: str) -> object:
    """The value that the text holds, or a `JsonFault`."""
    if _is_ordinary(text):
        with suppress(ValueError):  # Our own reader says why.
            return _DECODER.decode(text)
    try:
        return _JsonReader(text).document()
    except _Refused as refused:
        return refused.fault


def _is_ordinary(text: str) -> bool:
    """Whether it is too small to meet a limit, and has no surrogate, which Python's reader takes without its pair."""
    is_small = len(text) <= _MOST_VALUES and text.count("[") + text.count("{") <= MAX_DEPTH
    return is_small and not re.search(r"\\u[dD]|[\ud800-\udfff]", text)


def _number(token: str) -> int | float:
    """Raises a ValueError for one that is not finite. A whole one is exact only within 64 bits."""
    if not math.isfinite(number := float(token)):
        raise ValueError(token)
    is_whole = token.removeprefix("-").isdigit() and token != "-0"
    return int(token) if is_whole and -(2**63) <= int(token) < 2**64 else number


_DECODER = json.JSONDecoder(parse_int=_number, parse_float=_number, parse_constant=_number)


def locate(text: str, pointer: Pointer, *, key: bool = False) -> Span:
    """Where valid JSON writes the value at a pointer, or its key. A list or an object is its opening bracket."""
    reader = _JsonReader(text, pointer)
    reader.document()
    return reader.key_span if key else reader.value_span


def compact(value: object) -> str:
    text = _ENCODER.encode(value)
    return re.sub(r'"(?:[^"\\]++|\\.)*+"|(\d)(?:\.(\d++))?e-0(\d)', _small_number, text) if "e-0" in text else text


def compacted(text: str) -> str:
    """Valid JSON without its white space and needless escapes. Numbers and repeated keys stay as they are written."""
    return "".join([compact(json.loads(token)) if "\\" in token else token for token in re.findall(_TOKEN, text)])


def _small_number(found: re.Match[str]) -> str:
    """Python writes `1e-05` and `1e-06` where the runtime writes `0.00001` and `1e-6`."""
    if found[3] == "5":
        return f"0.0000{found[1]}{found[2] or ''}"
    return found[0].replace("e-0", "e-") if found[3] else found[0]


class _Refused(Exception):
    def __init__(self, reason: str, span: Span) -> None:
        self.fault = JsonFault(reason, span)


class _JsonReader:
    def __init__(self, text: str, wanted: Pointer | None = None) -> None:
        self._tokens = re.finditer(_TOKEN, text)
        self._token = ""
        self._span = self._previous = self.key_span = self.value_span = Span(0, 0)
        self._wanted = wanted
        self._values = 0

    def document(self) -> object:
        if not self._advance():
            raise _Refused("it is empty; write a value, such as `{}`", Span(0, 0))
        value = self._value(())
        if self._advance():
            raise self._unexpected("nothing more", "remove it, or check the brackets before it")
        return value

    def _advance(self) -> str:
        found = next(self._tokens)
        self._previous, self._token, self._span = self._span, found[1], Span(*found.span(1))
        return self._token

    def _value(self, pointer: Pointer) -> object:
        token = self._token
        self._values += 1
        if self._values > _MOST_VALUES:
            raise _Refused(f"it has over {_MOST_VALUES:,} values; make it smaller", self._span)
        if pointer == self._wanted:
            self.value_span = self._span
        if token in ("[", "{") and len(pointer) >= MAX_DEPTH:
            raise _Refused(f"it nests more than {MAX_DEPTH} levels deep; flatten it", self._span)
        if token == "[":
            return [self._value((*pointer, index)) for index in self._entries("]")]
        if token == "{":
            return dict([self._member(pointer) for _ in self._entries("}")])
        if token.startswith('"'):
            return self._string()
        if token in _WORDS:
            return _WORDS[token]
        if re.fullmatch(_NUMBER, token):
            return self._number()
        if re.match(r"[-+.\d]|NaN$|Infinity$", token):
            raise self._unexpected("a value", "write a number as in `12`, `-0.5` or `1e3`, and text in double quotes")
        if token.lower() in (*_WORDS, "none"):
            raise self._unexpected("a value", "write `true`, `false` or `null`, in lower case")
        raise self._unexpected("a value", "add the value" if token in ",:]}" else "put text in double quotes")

    def _entries(self, closer: str) -> Iterator[int]:
        """Stops at the first token of each entry."""
        index = 0
        self._advance()
        while self._token != closer:
            yield index
            index += 1
            if self._advance() == ",":
                if self._advance() == closer:
                    raise _Refused(f"a comma comes right before `{closer}`; remove the comma", self._previous)
            elif self._token != closer:
                raise self._unexpected(f"`,` or `{closer}`", "add the one that is missing")

    def _member(self, pointer: Pointer) -> tuple[str, object]:
        if not self._token.startswith('"'):
            raise self._unexpected("a key", "write each key in double quotes")
        pointer = (*pointer, key := self._string())
        if pointer == self._wanted:
            self.key_span = self._span
        if self._advance() != ":":
            raise self._unexpected("`:`", "put a colon after the key")
        self._advance()
        return key, self._value(pointer)

    def _number(self) -> int | float:
        try:
            return _number(self._token)
        except ValueError:
            raise _Refused(f"the number {quoted(self._token)} is too large; write it as a string", self._span) from None

    def _string(self) -> str:
        good = re.match(_GOOD_TEXT, self._token)
        rest = self._token[good.end() if good else 0 :]
        if rest == '"':
            return str(json.loads(self._token)) if "\\" in self._token else self._token[1:-1]
        if not rest:
            raise _Refused('a string is not closed on its line; add `"`, and write a line break as `\\n`', self._span)
        start = self._span.end - len(rest)
        if half := re.match(r"\\u[0-9a-fA-F]{4}|[\ud800-\udfff]", rest):
            reason = "a string holds half of a surrogate pair; write the whole character"
            raise _Refused(reason, Span(start, start + half.end()))
        if rest.startswith("\\"):
            reason = f"a string has the unknown escape {quoted(rest[:2])}; write `\\\\` for a backslash"
            raise _Refused(reason, Span(start, start + 2))
        reason = f"a string holds a control character; write it as `{json.dumps(rest[0])[1:-1]}`"
        raise _Refused(reason, Span(start, start + 1))

    def _unexpected(self, expected: str, advice: str) -> _Refused:
        token = self._token
        if not token:
            return _Refused(f"it ends where {expected} should follow; complete it", self._previous)
        if token == BOM:
            return _Refused("it has a byte order mark (BOM); save it as UTF-8 without one", self._span)
        if token in ("//", "/*", "#"):
            return _Refused(f"{quoted(token)} starts a comment, which JSON lacks; remove the comment", self._span)
        found = quoted(token) if token.isprintable() else f"the character U+{ord(token[0]):04X}"
        return _Refused(f"{found} stands where {expected} should; {advice}", self._span)
