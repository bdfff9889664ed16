"""What the shell scanner finds in a script. Offsets count characters of the script's text."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import Literal, NamedTuple

from smllm_core.base.derived import Derives

_LONGEST_HEAD = 200
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)\+?=")
_SHELL = re.compile(r"(?:.*[/\\])?(?:ba|da|z|k|a)?sh(?:\.exe)?")
_RUN_OPTION = re.compile(r"-[A-Zabd-z]*+c[A-Za-z]*+")
_INNERMOST = re.compile(r"(?s)\\.|\$?\([^()]*\)|\$\{[^{}]*\}|`[^`]*`")
_QUOTED = re.compile(r"""'[^']*'?|"[^"]*"?|\$\(.*""", re.S)
_DECLARERS = ("export", "local", "readonly", "declare", "typeset")
_SETTERS = (*_DECLARERS, "env", "read", "for", "getopts")


class Opener(NamedTuple):
    """A quote, a backtick, `$(` or `${`."""

    text: str
    start: int


class Expansion:
    """`$NAME` or `${NAME…}`. The name is at `start` to `end`, and all of it at `opened_at` to `closed_at`."""

    def __init__(self, name: str, start: int, opened_at: int, closed_at: int, quoted: bool, operator: str = "") -> None:
        self.name, self.start, self.opened_at = name, start, opened_at
        self.closed_at, self.quoted = closed_at, quoted
        self.is_foreign = False
        """Whether it is in a script for some other shell than `sh`."""
        self.operator = operator
        """It has no colon: `-` in `${X:-y}`, and `#` in `${X#y}`; `length` in `${#X}`."""

    @property
    def end(self) -> int:
        return self.start + len(self.name)


class Word:
    def __init__(self, script: str, start: int) -> None:
        self.script, self.start, self.end = script, start, 0
        self.head = ""
        """The word as written, cut short: nested words overlap, so copying them whole would be quadratic."""
        self.expansions: list[Expansion] = []
        """These become part of the word, unlike those in its `$(…)`."""

    def end_at(self, end: int) -> None:
        self.end, self.head = end, self.script[self.start : min(end, self.start + _LONGEST_HEAD)]

    @property
    def is_short(self) -> bool:
        """Tells whether `head` is all of it."""
        return self.end - self.start <= _LONGEST_HEAD

    @property
    def bare(self) -> str:
        """Returns `head` with a `"` in the place of each character that is quoted, escaped or in an expansion."""
        text, count = self.head, 1
        while count:
            text, count = _INNERMOST.subn(lambda found: "\0" * len(found[0]), text)
        return _QUOTED.sub(lambda found: '"' * len(found[0]), text).replace("\0", '"')


def _is_assignment(word: Word) -> bool:
    return "=" in word.head and _ASSIGNMENT.match(word.head) is not None


class Call(Derives):
    """A simple command, without its redirections."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.command = list(dropwhile(_is_assignment, words))
        """The program and its arguments."""
        self.heads = [word.head for word in self.command]
        self.program = self.heads[0] if self.heads else ""

    @property
    def arguments(self) -> list[Word]:
        """The words that a program gets, after the shell has split them."""
        if self.program in ("case", "for", "[[", ":"):
            return []
        declares = self.program in _DECLARERS
        return [word for word in self.command[1:] if not (declares and _is_assignment(word))]

    @property
    def code(self) -> list[Word]:
        """The words that `eval` or `sh -c` runs as a script."""
        if self.program == "eval":
            return self.command[1:]
        index = script_index(self.heads)
        return [] if index is None else [self.command[index]]

    def assigned(self) -> Iterator[str]:
        for word in self.words if self.program in _SETTERS else self.words[: len(self.words) - len(self.command)]:
            yield word.head.strip("\"'").partition("=")[0].removesuffix("+")


class Operator(NamedTuple):
    """A redirection and the end of a line are operators too."""

    head: str
    start: int
    end: int


Token = Word | Operator


class Region(NamedTuple):
    """The tokens of a script, or of one that stands in it."""

    tokens: list[Token]
    kind: Literal["top", "$(", "`", "sh", "other shell"]


class Script(Derives):
    def __init__(self, text: str) -> None:
        self.text = text
        self.expansions: list[Expansion] = []
        """They are in order, with those of a script in single quotes that `eval` or `sh -c` runs."""
        self.braces: list[Expansion] = []
        """Each `${…}`, also one that names no variable."""
        self.calls: list[Call] = []
        self.regions: list[Region] = []
        """The outermost comes first."""
        self.comments: list[int] = []
        self.unclosed: Opener | None = None

    def assigned(self) -> set[str]:
        return self.derived(_assigned)


def _assigned(script: Script) -> set[str]:
    by_default = (expansion.name for expansion in script.expansions if expansion.operator == "=")
    return {*by_default, *(name for call in script.calls for name in call.assigned())}


def script_index(words: Sequence[str]) -> int | None:
    """Tells which word is the script of a shell's `-c`, also behind a wrapper such as `env` or `docker exec`."""
    shell = runs = False
    for index, word in enumerate(words):
        is_option = word.startswith(("-", "+")) or (shell and words[index - 1].endswith("o") and word.isalpha())
        if shell and is_option:
            runs = runs or _RUN_OPTION.fullmatch(word) is not None
        elif runs:
            return index
        else:
            shell = word.endswith(("sh", ".exe")) and _SHELL.fullmatch(word) is not None
    return None
