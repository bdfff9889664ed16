"""A script that only compares a param, or the event's name, with a literal. The step decides it, not the world."""

import re
from typing import NamedTuple

COMPARED_NAME = (
    r"""(?P<head>\$\{?SMLLM_(?P<variable>EVENT|STATE|FROM|TO|PARAM_STATE)\}?"?[ \t]+[!=]?=[ \t]+["']?)"""
    r"""(?P<name>[^\s"';]+)"""
)
"""A state's or an event's name that any script compares one of smllm's variables with."""

_BARE = r"[\w./:@%+,-]"
_VARIABLE = r"SMLLM_(?:PARAM_\w+|EVENT)"
_EXPANSION = rf"(?P<quote>\"?)(?P<prefix>[A-Za-z]*)\$(?:(?P<name>{_VARIABLE})|\{{(?P<braced>{_VARIABLE})"
_EXPANSION += rf"(?:(?P<unless>:?-)(?P<default>{_BARE}*))?\}})(?P=quote)"
_LITERAL = rf"""(?P<bare>{_BARE}+)|'(?P<single>[^']*)'|"(?P<double>[^"$`\\]*)\""""
_WORD = r"""(?:[^\s"']|"[^"]*"|'[^']*')++"""
_COMMAND = rf"\s*(?:{_WORD}[ \t]++){{2,6}}{_WORD}\s*"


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

    def passes(self, value: str | None) -> bool:
        """What `test` says when the variable has this value, or is unset."""
        text = self.prefix + (self.default if value is None or (self.default_if_empty and not value) else value)
        words = [text] if self.quoted else text.split()
        if not words and self.operator in ("-z", "-n"):
            return not self.negated  # The operator is all that is left, and counts as a text that is not empty.
        if len(words) != 1:
            return False  # `test` fails on its syntax.
        return ((words[0] == self.literal) == (self.operator in ("=", "-z"))) != self.negated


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
