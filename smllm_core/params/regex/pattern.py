"""A param's pattern, judged and run by the runtime's own engine: Rust's regex crate, which pydantic-core wraps."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from smllm_core.base.wording import quoted
from smllm_core.params.regex.advice import advice

if TYPE_CHECKING:
    from pydantic_core import SchemaValidator

LONGEST_PATTERN = 250_000
MOST_UNICODE_CLASSES = 5000

# Each level of nesting takes a character, so this also keeps a pattern under the engine's 250 levels.
_LONGEST_PLAIN = 200
# The engine refuses a pattern that compiles to over 10 MiB, as about 200 `\w` or 10,000 `.` do. Stay under half.
_PLAIN_BUDGET = 4000
_UNICODE_CLASS_COST = 40

_ESCAPE = r"\\[dwsDWSnrt.^$*+?()\[\]{}|\\/-]"
_RANGE = r"[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]"
_CLASS = rf"\[\^?+(?:{_RANGE}|{_ESCAPE}|[\w .,:;/@#%=+*?!$|(){{}}<>'\"])++-?\]"
_PLAIN_TOKEN = rf"""(?ax)
    (?P<open> \( (?:\?:)? ) | [|^$]
  | (?: (?P<close> \) ) | (?P<atom> {_ESCAPE} | {_CLASS} | (?![\\^$*+?()\[\]{{}}|])[ -~] ) )
    (?: [*+?]\?? | \{{ (?P<least>\d{{1,4}}) (?: , (?P<most>\d{{1,4}})? )? \}} )?
"""


class PatternFault(NamedTuple):
    """Why the runtime refuses a pattern, and the characters of the pattern that are at fault."""

    message: str
    start: int
    end: int


@lru_cache(maxsize=4096)
def pattern_fault(pattern: str) -> PatternFault | None:
    if is_plain(pattern):  # Importing the engine would double the time of a short run.
        return None
    compiled = _compile(pattern)
    return _explain(pattern, compiled) if isinstance(compiled, str) else None


def matches(pattern: str, value: str) -> bool:
    """Whether the pattern finds a match anywhere in the value."""
    compiled = _compile(pattern)
    return not isinstance(compiled, str) and compiled.isinstance_python(value)


def is_plain(pattern: str) -> bool:
    """True only for a valid pattern: ASCII literals, simple classes and groups."""
    if len(pattern) > _LONGEST_PLAIN:
        return False
    at, costs = 0, [0]  # Of the whole, and of each open group.
    for token in re.finditer(_PLAIN_TOKEN, pattern):
        atom, least = token["atom"] or "", int(token["least"] or 0)
        most = int(token["most"] or least)
        backwards = atom.startswith("[") and any(span[0] > span[2] for span in re.findall(_RANGE, atom))
        if token.start() != at or most < least or backwards or (token["close"] and len(costs) == 1):
            return False
        if token["open"]:
            costs.append(0)
        else:
            is_class = "\\" in atom and re.search(r"\\[dwsDWS]", atom)
            cost = costs.pop() + 1 if token["close"] else _UNICODE_CLASS_COST if is_class else len(token[0])
            costs[-1] += max(most, 1) * cost
        at = token.end()
    return at == len(pattern) and len(costs) == 1 and costs[0] <= _PLAIN_BUDGET


@lru_cache(maxsize=32)  # A compiled pattern can take 10 MiB.
def _compile(pattern: str) -> "SchemaValidator | str":
    """The compiled pattern, or the crate's complaint."""
    # The crate looks at the size only after it has read the whole pattern, and ends the process when memory runs out.
    if len(pattern) > LONGEST_PATTERN or len(re.findall(r"\\[wWpP]", pattern)) > MOST_UNICODE_CLASSES:
        return "over the size limit"
    from pydantic_core import SchemaError, SchemaValidator

    try:
        return SchemaValidator({"type": "str", "pattern": pattern, "regex_engine": "rust-regex"})
    except SchemaError as error:
        return str(error)


def _explain(pattern: str, complaint: str) -> PatternFault:
    *drawing, reason = complaint.split("\n")
    start, end = _underlined(pattern, drawing, reason)
    start, end, wording = advice(pattern, reason, start, end)
    return PatternFault(wording.replace("TOKEN", quoted(pattern[start:end]), 1), start, end)


def _underlined(pattern: str, drawing: list[str], reason: str) -> tuple[int, int]:
    """The crate gives a fault's place only by drawing `^` under it, and numbers the lines when there are several."""
    lines = pattern.split("\n")
    margin = 4 if len(lines) == 1 else len(str(len(lines))) + 2
    for index in reversed(range(1, len(drawing))):
        if re.fullmatch(r" [ ^]*\^", marks := drawing[index]):
            number = 1 if len(lines) == 1 else int(drawing[index - 1].partition(":")[0])
            offset = sum(len(line) + 1 for line in lines[: number - 1]) - margin
            # Of two marks, which can touch, the later one is the fault.
            first = len(marks) - 1 if "flag" in reason else marks.rfind(" ") + 1
            return max(0, min(offset + first, len(pattern) - 1)), min(offset + len(marks), len(pattern))
    return 0, len(pattern)
