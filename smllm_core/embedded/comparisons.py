"""A script that only compares a param, or the event's name, with literals. The step decides it, not the world."""

import re
from typing import NamedTuple

from smllm_core.base.derived import cached_by_text

_BARE = r"[\w./:@%+,-]"
_VARIABLE = r"SMLLM_(?:PARAM_\w+|EVENT)"
_EXPANSION = rf"(?P<quote>\"?)(?P<prefix>[A-Za-z]*)\$(?:(?P<name>{_VARIABLE})|\{{(?P<braced>{_VARIABLE})"
_EXPANSION += rf"(?:(?P<unless>:?-)(?P<default>{_BARE}*))?\}})(?P=quote)"
_LITERAL = rf"""(?P<bare>{_BARE}+)|'(?P<single>[^']*)'|"(?P<double>[^"$`\\]*)\""""
_WORD = r"""(?:[^\s"']|"[^"]*"|'[^']*')++"""
_COMMAND = rf"\s*(?:{_WORD}[ \t]++){{2,6}}{_WORD}\s*"
_PATTERN = rf"""(?:\*|{_BARE}++|'[^']*+'|"[^"$`\\]*+")"""
_ARM = rf"\s*+\(?(?P<patterns>{_PATTERN}(?:[ \t]*+\|[ \t]*+{_PATTERN})*+)[ \t]*+\)"
_ARM += r"\s*+(?P<body>exit \d{1,2}|true|false|:|)(?:\s*+;;|(?=\s*+;?\s*+esac))"
_CASE = r"""\s*+case[ \t]++(?P<quote>"?)\$"""
_CASE += rf"""(?:(?P<name>{_VARIABLE})|\{{(?P<braced>{_VARIABLE})(?::?-)?\}})(?P=quote)\s++in\s"""
_CASE_END = r"\s*+;?\s*+esac(?:[ \t]*+[;\n]\s*+(?:exit (?P<status>\d{1,2}))?)?\s*+"


class Comparison(NamedTuple):
    variable: str
    operator: str
    """`=`, `!=`, `-z` or `-n`."""
    literal: str = ""
    negated: bool = False
    quoted: bool = True
    prefix: str = ""
    """The `x` of `x$V = xsmall`."""
    default: str = ""
    default_if_empty: bool = False

    @property
    def equal_value(self) -> str:
        """The variable's value for which both sides are the same."""
        return self.literal.removeprefix(self.prefix)

    @property
    def special_values(self) -> list[str]:
        """Any other value that is not empty gives one and the same result."""
        return [self.equal_value]

    def passes(self, value: str | None) -> bool:
        """What `test` says when the variable has this value, or is unset."""
        text = self.prefix + (self.default if value is None or (self.default_if_empty and not value) else value)
        words = [text] if self.quoted else text.split()
        if not words and self.operator in ("-z", "-n"):
            return not self.negated  # The operator is all that is left, and counts as a text that is not empty.
        if len(words) != 1:
            return False  # `test` fails on its syntax.
        return ((words[0] == self.literal) == (self.operator in ("=", "-z"))) != self.negated


class Case(NamedTuple):
    """A `case` whose arms only set the status."""

    variable: str
    results: dict[str, bool]
    otherwise: bool

    @property
    def special_values(self) -> list[str]:
        return list(self.results)

    def passes(self, value: str | None) -> bool:
        return self.results.get(value or "", self.otherwise)


@cached_by_text
def pure_comparison(script: str) -> Comparison | Case | None:
    """None when more than the variable's value may decide. Unquoted, a value can add operators of its own to a test."""
    comparison = comparison_in(script)
    return comparison if comparison and comparison.quoted else _case_in(script)


def _case_in(script: str) -> Case | None:
    if not (head := re.match(_CASE, script, re.ASCII)):
        return None
    arms, at = [], head.end()
    while arm := re.compile(_ARM).match(script, at):
        arms.append(arm)
        at = arm.end()
    if not (end := re.compile(_CASE_END).fullmatch(script, at)):
        return None
    variable, results = head["name"] or head["braced"], dict[str, bool]()
    for arm in arms:
        passes = _status(arm["body"], end["status"]) == 0
        for pattern in re.findall(_PATTERN, arm["patterns"]):
            if pattern == "*":
                return Case(variable, results, passes)
            results.setdefault(pattern[1:-1] if pattern[0] in "'\"" else pattern, passes)
    return Case(variable, results, _status("", end["status"]) == 0)


def _status(body: str, last_exit: str | None) -> int:
    if body.startswith("exit"):
        return int(body.removeprefix("exit"))
    return int(last_exit) if last_exit else int(body == "false")


def comparison_in(script: str) -> Comparison | None:
    """Reads `[ "$V" = literal ]`, with `test`, `!=`, `-z`, `-n` and `!` too. Any other script gives None."""
    if "SMLLM_" not in script or not re.fullmatch(_COMMAND, script):
        return None
    match re.findall(_WORD, script):
        case ["[", *operands, "]" | "];"] | ["test", *operands]:
            negated = operands[0] == "!"
        case _:
            return None
    match operands[negated:]:
        case ["-z" | "-n" as operator, variable]:
            return _comparison(variable, operator, '""', negated)
        case [left, "=" | "!=" as operator, right]:
            return _comparison(left, operator, right, negated) or _comparison(right, operator, left, negated)
    return None


def _comparison(variable: str, operator: str, other: str, negated: bool) -> Comparison | None:
    expansion, literal = re.fullmatch(_EXPANSION, variable, re.ASCII), re.fullmatch(_LITERAL, other)
    if not (expansion and literal):
        return None
    return Comparison(
        expansion["name"] or expansion["braced"],
        operator,
        literal["bare"] or literal["single"] or literal["double"] or "",
        negated,
        quoted=bool(expansion["quote"]),
        prefix=expansion["prefix"],
        default=expansion["default"] or "",
        default_if_empty=expansion["unless"] == ":-",
    )
