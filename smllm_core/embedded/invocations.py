"""The programs that a script starts, with their arguments."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from smllm_core.embedded.control_flow import call_id, calls_that_must_pass, calls_that_start
from smllm_core.embedded.grammar import Compound, Pipeline, pipelines_in, tree_of
from smllm_core.embedded.programs import is_known_program
from smllm_core.embedded.script import Word
from smllm_core.embedded.shell import scan

_LONGEST_WORD = 2000
_DEEPEST_SHELL, _MOST_LAUNCHERS = 3, 8
_KEYWORDS = ("for", "done", "fi", "case", "esac", "}")
_STARTS_NOTHING = ("echo", "printf", ":", "true", "false", "exit", "cd", "set", "export", "trap", "", *_KEYWORDS)
_OPTION = r"(?: --[\w-]+=\S+| -[qyEBIOeux]+| --(?:frozen|locked|no-sync|no-install|yes|quiet|all-extras|preserve-env))"
_WITH_VALUE = r"(?: --(?:with|project|directory|python|extra|group|package|from|user) \S+)"
# An unknown option may take the next word as its value, so only known ones are passed over.
_LAUNCHERS = re.compile(
    rf"(?:\S*/)?(?:(?:(?:uv|poetry|pipenv|pdm|hatch|pipx|pixi) run|uvx|npx|bunx|(?:npm|pnpm|yarn|bundle) exec)"
    rf"(?:{_OPTION}|{_WITH_VALUE})*(?: --)?"
    rf"|(?:python[\d.]*|coverage run){_OPTION}*(?: -m)?|(?:ba|da|z)?sh(?: -[eux]+)*|node|\.|source"
    r"|timeout(?: -[ks] \S+| --\S+)* \d\S*|env(?: \w+=\S*)*|sudo(?: -u \S+| -E)*|exec|command|nice|nohup|time) (?!-)"
)
# A program's name is only a word to these.
_NAMES_PROGRAMS = re.compile(
    r"(?:\S*/)?(?:which|type|man|command -[vV]"
    r"|(?:(?:uv )?pip[3x]?|uv(?: tool)?|poetry|npm|yarn|pnpm|apt(?:-get)?|brew|cargo|gem|go)"
    r"(?: -\S+)* (?:install|add|uninstall|remove|show|i))(?= |$)"
)
# To these, the name of a checker or a script is only a word or a file.
_HANDLES_DATA = re.compile(
    r"(?:\S*/)?(?:[ef]?grep|rg|sed|[gm]?awk|[jy]q|test|\[\[?|cat|head|tail|ls|stat|file|wc|diff|cmp|\w+sum|pgrep|pkill"
    r"|chmod|cp|mv|rm|ln|touch|mkdir|tar|curl|wget|gh|git(?! (?:bisect|submodule|rebase) ))(?= )"
)
# These pass though a program that they are given fails, or never starts.
_HIDES_STATUS = re.compile(
    r"(?:\S*/)?(?:find|xargs|rm|cp|mv|cat|ls|chmod|touch|mkdir|shellcheck"
    r"|(?:ba)?sh -n|(?:docker|podman) .* (?:-d|--detach)) "
)
# With one of these, a program passes without doing its work.
_SKIPS_THE_WORK = re.compile(r" --(?:version$|(?:help|dry-run(?:=\S+)?|no-run|collect-only|co|list-?[tT]ests)(?= |$))")
_BEFORE_A_NAME = ("/", "=", ":")


class Invocation(NamedTuple):
    """One program with its arguments."""

    words: list[str]
    """They have lost their quotes."""
    surely_starts: bool
    must_pass: bool
    """Whether the script fails unless this passes."""

    @property
    def line(self) -> str:
        return " ".join(self.words)

    @property
    def launched(self) -> list[str]:
        """The line, and then the line without each launcher in turn, as `pytest -q` of `uv run pytest -q`."""
        lines = [self.line]
        while len(lines) < _MOST_LAUNCHERS and (launcher := _LAUNCHERS.match(lines[-1])):
            lines.append(lines[-1][launcher.end() :])
        return lines

    def starts(self, other: "Invocation") -> bool:
        """Whether it starts the other's program with the other's arguments first. A script's folder may be left out."""
        program, _, arguments = other.line.removeprefix("./").partition(" ")
        start = rf"(?:\S*/)?{re.escape(program)}(?:\.(?:sh|py|js))?{re.escape(f' {arguments}'.rstrip())}(?= |$)"
        return any(re.match(start, line) for line in self.launched)

    def has_arguments(self, other: "Invocation") -> bool:
        """Whether the other's words are whole words of it. The first may be a part of a path, or end an option."""
        if naming := _NAMES_PROGRAMS.match(self.launched[-1]):
            return f" {other.line} " in f" {naming[0]} "
        if _HANDLES_DATA.match(self.launched[-1]) and is_known_program(other.launched[-1]):
            return False
        if f" {other.line} " not in f" {self.launched[-1]} " and f" {other.line} " in f" {self.line} ":
            return self.line.startswith(other.line)  # It is among the options of a launcher.
        first, *rest = other.words
        endings = tuple(first if first.startswith(_BEFORE_A_NAME) else sign + first for sign in _BEFORE_A_NAME)
        return any(
            (word == first or (" " not in word and (word.endswith(endings) or first in word.split("/"))))
            and self.words[at + 1 : at + 1 + len(rest)] == rest
            for at, word in enumerate(self.words)
        )

    def skips_the_work_of(self, other: "Invocation") -> bool:
        return any(option not in f" {other.line}" for option in _SKIPS_THE_WORK.findall(self.line))

    def hides_status_of(self, other: "Invocation") -> bool:
        return not self.starts(other) and _HIDES_STATUS.match(self.launched[-1]) is not None


def invocations(text: str, options: str = "", depth: int = 0) -> Iterator[Invocation]:
    """Comments, printed text and the shell's own words are in none. `options` are those of the shell."""
    script = scan(text)
    starting, passing = calls_that_start(script, options), calls_that_must_pass(script, options)
    functions = {name for one in pipelines_in(tree_of(script).commands) for name in _defined(one)}
    for call in script.calls:
        if call.program in _STARTS_NOTHING or call.program in functions:
            continue
        code, must_pass = call.code, call_id(call) in passing
        words = [_unquoted(word) for word in call.command if word not in code]
        outer = Invocation(words, call_id(call) in starting, must_pass)
        if not code:
            yield outer
        elif depth < _DEEPEST_SHELL:
            must_pass &= not _HIDES_STATUS.match(f"{outer.line} ")
            for inner in invocations(" ".join(map(_unquoted, code)), outer.line, depth + 1):
                yield Invocation(
                    inner.words, outer.surely_starts and inner.surely_starts, must_pass and inner.must_pass
                )


def _defined(pipeline: Pipeline) -> list[str]:
    stage = pipeline.stages[0]
    return [word.head for word in stage.words] if isinstance(stage, Compound) and stage.keyword == "function" else []


def _unquoted(word: Word) -> str:
    text = word.script[word.start : min(word.end, word.start + _LONGEST_WORD)]
    with suppress(ValueError):
        return " ".join(shlex.split(text)) if re.search(r"""["'\\]""", text) else text
    return text
