"""Which commands a text in a checks file means, and the other way round."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, dropwhile, islice, takewhile
from typing import NamedTuple

from smllm_core.base.spelling import Speller
from smllm_core.base.wording import LINE_BREAK
from smllm_core.checks.fit import fit_of, objection, resembles
from smllm_core.embedded.invocations import Invocation, invocations
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command

ELLIPSIS = " ..."
"""Under `ranOnly`, it ends a text that is only a part of a `run`."""

_WORD = r"[\w-]+"
_BETWEEN_CALLS = rf"\$\(|[;&|()`{LINE_BREAK}]+|\b(?:do|then|else|if|while|until)\s"
_CASE_PATTERN = rf"(\bin|;;)[ {LINE_BREAK}]+\(?[^\s();]+\)"
_HELPERS = {"[", "!", "{", "cd", "done", "echo", "exit", "export", "fi", "for", "seq", "set", "sleep", "test", "true"}
_CHORES = {"cat", "date", "grep", "mkdir", "mktemp", "rm", "touch", "umask"}
_PLAIN = r"[\w./][\w./:-]*"
_MOST_WORDS = 3
_MOST_TRIES = 8
_LONGEST_NEAR_MISS = 8  # Words.


class Counting(NamedTuple):
    """The commands that hold a text, sorted into those that show what it names, and the others, each with why."""

    commands: frozenset[Command]
    rejected: dict[Command, str]


class CommandTexts:
    """Get it as `machine.derived(CommandTexts)`."""

    def __init__(self, machine: Machine) -> None:
        self._by_line: dict[str, list[Command]] = {}
        for command in machine.commands:
            self._by_line.setdefault(command.line, []).append(command)
        self._lines_by_word: dict[str, list[str]] = {}
        for line in self._by_line:
            for word in set(re.findall(_WORD, line)):
                self._lines_by_word.setdefault(word, []).append(line)
        self._matches: dict[str, frozenset[Command]] = {}
        self._counting: dict[tuple[str, str], Counting] = {}
        self._names: dict[tuple[str, bool], str] = {}
        self._near_misses: dict[int, Speller] = {}

    @property
    def lines(self) -> list[str]:
        return list(self._by_line)

    def matching(self, text: str) -> frozenset[Command]:
        """Those whose line holds the text with no letter, digit, `_` or `-` on either side."""
        if text not in self._matches:
            self._matches[text] = frozenset(
                command for line in self._lines_with(text.removesuffix(ELLIPSIS)) for command in self._by_line[line]
            )
        return self._matches[text]

    def counting(self, text: str, kind: str) -> Counting:
        """For a text that satisfies or relaxes a gate, where a wrong match would be a false proof."""
        if (text, kind) not in self._counting:
            fits = {command: fit_of(command, text) for command in self.matching(text)}
            closest = min((fit.distance for fit in fits.values() if fit), default=0)
            reasons = {command: objection(fit, closest, kind) for command, fit in fits.items()}
            rejected = {command: reason for command, reason in reasons.items() if reason}
            self._counting[text, kind] = Counting(frozenset(fits.keys() - rejected.keys()), rejected)
        return self._counting[text, kind]

    def near_miss(self, text: str) -> str | None:
        """Words of a command that the text differs from only by a slip."""
        length = len(text.split())
        if length not in self._near_misses and length <= _LONGEST_NEAR_MISS:
            lines = (line.split() for line in self._by_line)
            phrases = (" ".join(words[at : at + length]) for words in lines for at in range(len(words)))
            self._near_misses[length] = Speller({phrase.removeprefix("./"): None for phrase in phrases})
        speller = self._near_misses.get(length)
        return next(iter(speller.near_misses(text.removeprefix("./"))), None) if speller else None

    def lookalikes(self, text: str) -> dict[Command, bool]:
        """The commands that do not hold the text but may do what it says, each with whether it surely does."""
        holders = (self._lines_by_folded_word.get(word, []) for word in re.findall(_WORD, text.casefold())[:1])
        commands = (command for lines in holders for line in lines for command in self._by_line[line][:1])
        likeness = {command: resembles(command, text) for command in commands if command not in self.matching(text)}
        return {command: is_sure for command, is_sure in likeness.items() if is_sure is not None}

    @cached_property
    def _lines_by_folded_word(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for word, lines in self._lines_by_word.items():
            index.setdefault(word.casefold(), []).extend(lines)
        return index

    def name_of(self, line: str, passing: bool = False) -> str:
        """A short text that matches this line and, unless it is a part of another, no other.

        With `passing`, the text also counts under `needs: { passes: … }`, where the whole line means only itself.
        """
        if (line, passing) not in self._names:
            own = (text for text in _abbreviations(line) if self._is_only_in(line, text))
            usable = (text for text in own if not passing or self.counting(text, "passes").commands)
            self._names[line, passing] = next(usable, _words(line))
        return self._names[line, passing]

    def _is_only_in(self, line: str, text: str) -> bool:
        return list(islice(self._lines_with(text), 2)) == [line]

    def nearest(self, text: str) -> str | None:
        return self._speller.nearest(text)

    def _lines_with(self, text: str) -> Iterable[str]:
        if not (text := _words(text)):
            return []
        holders = [self._lines_by_word.get(word, []) for word in re.findall(_WORD, text)]
        return (line for line in min(holders or [self.lines], key=len) if _holds(_words(line), text))

    @cached_property
    def _speller(self) -> Speller:
        pieces = (piece for line in self._by_line for piece in (line, *_abbreviations(line), *re.findall(_PLAIN, line)))
        return Speller(piece.removeprefix("./") for piece in pieces)


def _words(text: str) -> str:
    """A line break matches as a space does, also where it is written as a report shows it."""
    return " ".join(text.replace(LINE_BREAK, " ").split())


def _holds(line: str, text: str) -> bool:
    at = line.find(text)
    while at >= 0 and re.search(_WORD, line[max(at - 1, 0) : at] + line[at + len(text) : at + len(text) + 1]):
        at = line.find(text, at + 1)
    return at >= 0


def gist(line: str) -> str:
    """The program that does the work, with its subcommands. It is for a name, and need not match the line."""
    main = _main_call(line)
    words = takewhile(re.compile(_PLAIN).fullmatch, main.launched[-1].split()[:_MOST_WORDS] if main else ())
    unquoted = [start for start in accumulate(words, "{} {}".format) if start in line]
    return unquoted[-1] if unquoted else next(iter(re.findall(_PLAIN, line)), "a command")


def _main_call(line: str) -> Invocation | None:
    script = re.sub(_CASE_PATTERN, r"\1 *)", line).replace(f" {LINE_BREAK} ", "\n")
    started = (one for one in invocations(script) if re.match(_PLAIN, one.line))
    return min(started, key=lambda one: one.line.split()[0] in _HELPERS | _CHORES, default=None)


def _abbreviations(line: str) -> Iterator[str]:
    """The program that does the work with its subcommands, and then with more and more of its arguments."""
    pieces = re.split(_BETWEEN_CALLS, re.sub(_CASE_PATTERN, r"\1;", line))
    calls = [list(dropwhile(re.compile(r"\w+=\w*").fullmatch, piece.split())) for piece in pieces]
    calls = [call for call in calls if call and call[0] not in _HELPERS and re.fullmatch(_PLAIN, call[0])]
    main = _main_call(line) if calls[1:] else None
    words = min(calls, key=lambda call: not (main and call[0] == main.line.split()[0]), default=[])
    plain = next((index for index, word in enumerate(words) if not re.fullmatch(_PLAIN, word)), len(words))
    if plain == 1 and words[1:2] in (["-m"], ["-c"]):  # As in `python -m pytest`, the program alone says nothing.
        plain = _MOST_WORDS
    for end in range(max(min(plain, _MOST_WORDS), 1), min(len(words), _MOST_TRIES) + 1):
        yield " ".join(words[:end])
