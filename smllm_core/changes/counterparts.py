"""The old version's states, events and commands, as the new one has them."""

import re
from collections.abc import Iterator
from typing import Any

from smllm_core.changes.renames import Renames, same_transitions, unique_pairs
from smllm_core.embedded.invocations import Invocation, invocations
from smllm_core.embedded.shell import scan
from smllm_core.explore.selectors import Term
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command

# These options change only what a check prints, or how soon it ends.
_NEUTRAL = re.compile(
    r"-[qvxs]+|-r[aA]|-j\d*|--(?:quiet|silent|verbose|no-colou?r|no-progress|no-header|exitfirst|fail-fast|no-fail-fast"
    r"|cov|coverage|(?:colou?r|tb|durations|maxfail|jobs|cov|cov-report|junit-?xml|reporter|output-format)=\S+|colou?r)"
)
_STRICTER = re.compile(r"--(?:strict[\w-]*|locked|frozen|workspace|all-targets|all-features|error|check)|-Werror")
_NO_NEUTRAL_OPTIONS = re.compile(r"(?:\S*/)?(?:\[\[?|test|[ef]?grep|rg|git|diff|jq)")
_INPUT = r"(?s)<<.*|<\s*\S+"
_RUNS_EACH_TARGET = re.compile(r"g?make")


class Counterparts:
    def __init__(self, old: Machine, new: Machine, renames: Renames) -> None:
        self.old, self.new, self.renames = old, new, renames
        self._lines = {command.line for command in new.commands}
        self._new_lines = {command.line: renames.line(command) for command in old.commands}
        for one, other in (*self._moved_commands(), *_commands_in_place(old, new, renames)):
            is_gone = renames.line(one) not in self._lines
            if is_gone and (not one.is_guard or self._checks_as_much(one, other)):
                self._new_lines[one.line] = other.line

    def of(self, old: Term) -> Term:
        if old.kind == "state":
            return old._replace(name=self.renames.state(old.name))
        if old.kind == "event":
            params = tuple((self.renames.param(old.name, param), values) for param, values in old.params)
            return old._replace(name=self.renames.event(old.name), params=params)
        return old._replace(name=self._new_lines.get(old.name, old.name))

    def if_present(self, old: Term) -> Term | None:
        term = self.of(old)
        is_present = term.kind == "event" or term.name in (self.new.states if term.kind == "state" else self._lines)
        return term if is_present else None

    def _moved_commands(self) -> Iterator[tuple[Command, Command]]:
        """Pairs a command that is gone with a new one, when no other of those starts their program."""
        before = {self.renames.line(command): command for command in self.old.commands}
        after = {command.line: command for command in self.new.commands}
        pairs = unique_pairs(
            before.keys() - after,
            lambda line: (before[line].is_guard, *line.split()[:1]),
            after.keys() - before,
            lambda line: (after[line].is_guard, *line.split()[:1]),
        )
        return ((before[old], after[new]) for old, new in pairs.items())

    def _checks_as_much(self, old: Command, new: Command) -> bool:
        """Whether the edited guard surely passes only where the old one would. Any doubt makes it another check."""
        before, after = self.renames.in_command(old.as_script), new.as_script
        if _setting(before) != _setting(after) or re.findall(_INPUT, before) != re.findall(_INPUT, after):
            return False
        old_calls, new_calls = list(invocations(before)), list(invocations(after))
        if not (old_calls and all(call.must_pass for call in old_calls)) or "|" in before.replace("||", ""):
            return _without_neutral_options(before) == _without_neutral_options(after)
        shown = {check for call in new_calls if call.must_pass for check in _checks(call, _STRICTER)}
        shown |= {check for call in new_calls if call.must_pass for check in _checks(call)}
        return all(check in shown for call in old_calls for check in _checks(call))


def _commands_in_place(old: Machine, new: Machine, renames: Renames) -> Iterator[tuple[Command, Command]]:
    """Pairs the commands that stand at the same place, apart from those that both lists have."""
    lists: list[tuple[Any, Any]] = []
    for one, other in zip(old.shared, new.shared, strict=False):
        lists += [(one.entry, other.entry), (one.exit, other.exit)]
    for name, state in old.states.items():
        if counterpart := new.states.get(renames.state(name)):
            lists += [(state.entry, counterpart.entry), (state.exit, counterpart.exit)]
            for before, after in same_transitions(state, counterpart, renames.event):
                lists += [([before.guard], [after.guard]), (before.actions, after.actions)]
    for pair in lists:
        gone, added = ({part.line: part for part in parts if isinstance(part, Command)} for parts in pair)
        edits = (
            [one for line, one in own.items() if line not in others] for own, others in ((gone, added), (added, gone))
        )
        yield from zip(*edits, strict=False)


def _setting(script: str) -> list[str]:
    """Lists the changes of folder and the variables, which may give a program other work."""
    words = []
    for call in scan(script).calls:
        sets_up = call.program in ("cd", "export")
        words += call.words if sets_up else call.words[: len(call.words) - len(call.command)]
    return [script[word.start : word.end] for word in words]


def _checks(call: Invocation, ignored: re.Pattern[str] | None = None) -> list[tuple[str, ...]]:
    """Gives what the call checks, as its words without a launcher such as `uv run`."""
    keeps_launcher = re.search(r"\w=| --(?:directory|project|package) ", call.line.removesuffix(call.launched[-1]))
    program, *words = (call.line if keeps_launcher else call.launched[-1]).split(" ")
    if not _NO_NEUTRAL_OPTIONS.fullmatch(program):
        words = [word for word in words if not _NEUTRAL.fullmatch(word) and not (ignored and ignored.fullmatch(word))]
    if _RUNS_EACH_TARGET.fullmatch(program) and words and all(re.fullmatch(r"\w[\w./-]*", word) for word in words):
        return [(program, target) for target in words]
    return [(program.removeprefix("./"), *words)]


def _without_neutral_options(script: str) -> list[str]:
    """Keeps all else of a script whose parts depend on each other, such as its pipes and its `||`."""
    calls = (call for call in scan(script).calls if not _NO_NEUTRAL_OPTIONS.fullmatch(call.program))
    neutral = {word.start for call in calls for word in call.arguments if _NEUTRAL.fullmatch(word.head)}
    return [word[0] for word in re.finditer(r"[^\s;]+|[;\n]", script.strip()) if word.start() not in neutral]
