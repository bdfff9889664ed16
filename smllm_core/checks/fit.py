"""How well a command fits a text of a checks file, read as the shell reads both."""

import re
from typing import NamedTuple

from smllm_core.base.derived import cached_by_text
from smllm_core.base.wording import LINE_BREAK
from smllm_core.embedded.invocations import Invocation, invocations
from smllm_core.model.parts import Command

_CANNOT_FAIL = ("seq", "sleep")
_NOT_SHOWN = {
    "runs": "since it may never get to that",
    "passes": "since its success does not show that this passed",
    "fails": "since its failure does not show that this failed",
}


class Fit(NamedTuple):
    distance: int
    """0 for the whole `run`, 1 for a program that it starts, and 2 for a program's arguments."""
    shows: frozenset[str]
    """Those of `runs`, `passes` and `fails` that, when true of the command, are true of the text's part of it."""


def fit_of(command: Command, text: str) -> Fit | None:
    """None when it only mentions the text."""
    if command.words.split() == text.replace(LINE_BREAK, " ").split():
        return Fit(0, frozenset(_NOT_SHOWN))
    started, wanted = _started_by(command), _invocations(text.replace(LINE_BREAK, "\n"))
    distance, runs, passes, used = 1, True, True, list[Invocation]()
    for part in wanted:
        working = [one for one in started if not one.skips_the_work_of(part)]
        if not (found := [one for one in working if one.starts(part)]):
            distance, found = 2, [one for one in working if one.has_arguments(part)]
        if not found:
            return None
        # Of a text with several programs, only those count that would in the text itself.
        if part.surely_starts or len(wanted) == 1:
            runs &= any(one.surely_starts for one in found)
        if part.must_pass or len(wanted) == 1:
            passes &= any(one.must_pass and not one.hides_status_of(part) for one in found)
        used += found
    fails = passes and all(one in used or one.words[0] in _CANNOT_FAIL for one in started)
    shown = {"runs": runs, "passes": passes, "fails": fails}
    return Fit(distance, frozenset(kind for kind in shown if shown[kind])) if wanted else None


def objection(fit: Fit | None, closest: int, kind: str) -> str | None:
    """Why the command does not count, when others are as close as this."""
    if not fit:
        return "since it only mentions that"
    if fit.distance > closest:
        return "since another command is a closer match"
    return None if kind in fit.shows else _NOT_SHOWN[kind]


def resembles(command: Command, text: str) -> bool | None:
    """Whether one of its programs has the text's words in order, but for quotes, letter case and words in between.

    False when it takes a variable to supply one of them, and None when not even that would do.
    """
    wanted = text.casefold().replace("./", "").split()
    lines = [re.split(r"[\s;]+", one.line.casefold()) for one in _started_by(command)]
    if any(_has_in_order(words, wanted) for words in lines):
        return True
    return (
        False
        if any(_may_have(words[at : at + len(wanted)], wanted) for words in lines for at in range(len(words)))
        else None
    )


def _has_in_order(words: list[str], wanted: list[str]) -> bool:
    left = iter(words)
    return all(any(_is_same(word, one) for word in left) for one in wanted)


def _may_have(words: list[str], wanted: list[str]) -> bool:
    """Whether they start with the wanted ones, where a variable may stand for any but the first."""
    pairs = list(zip(words, wanted, strict=False))
    return len(pairs) == len(wanted) and all(
        _is_same(*pair) or (at and "$" in pair[0]) for at, pair in enumerate(pairs)
    )


def _is_same(word: str, wanted: str) -> bool:
    return word == wanted or word.endswith(f"/{wanted}")


def _started_by(command: Command) -> tuple[Invocation, ...]:
    return _invocations(command.as_script)


@cached_by_text  # A text is held to many commands, and to each again after an edit.
def _invocations(script: str) -> tuple[Invocation, ...]:
    return tuple(invocations(script))
