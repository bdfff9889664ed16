"""Every lint of a machine. One is loaded and run only where the machine has something for it to look at."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from smllm_core.findings import Finding
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Visits
from smllm_core.rule import Rule

# Words on one line, of which the first is no keyword or built-in that a lint knows.
ONLY_WORDS = (
    r"(?!(?:if|then|elif|else|fi|for|while|until|do|done|case|esac"
    r"|source|set|test|sleep|let|declare|typeset|pushd|popd|shopt|mapfile|readarray)\b|\w+=)[\w ./:=,@+-]*"
)


def _any_machine(_: Machine) -> bool:
    return True


def _has_counts(machine: Machine) -> bool:
    return any(isinstance(transition.guard, Visits) for transition in machine.transitions)


def _has_shell(machine: Machine) -> bool:
    """Whether some command is more than a program's name and plain words."""
    return not all(map(_is_plain, machine.commands))


def _is_plain(command: Command) -> bool:
    if not (run := command.script):
        return False
    is_folded = "\n" in (written := run.document.source[run.node.span]) or "\r" in written
    return not is_folded and "/" not in run.value and re.fullmatch(ONLY_WORDS, run.value) is not None


def _has_cwd(machine: Machine) -> bool:
    return any(command.cwd for command in machine.commands)


def _has_command_actions(machine: Machine) -> bool:
    return not all(command.is_guard for command in machine.commands)


def _has_host_events(machine: Machine) -> bool:
    return bool(machine.host_events)


def _has_always(machine: Machine) -> bool:
    return any(state.always for state in machine.states.values())


_Cause = Callable[[Machine], bool]
_OF_THE_MACHINE: dict[str, _Cause] = {
    "shadowed_transition": _any_machine,
    "no_way_out": _any_machine,
    "stuck_counter": _has_counts,
    "unset_variable": _has_shell,
    "unsafe_variable": _has_shell,
    "shell_syntax_in_list": _has_shell,
    "broken_shell": _has_shell,
    "missing_cwd": _has_cwd,
    "prompt_names_wrong_event": _any_machine,
    "misspelt_event": _any_machine,
    "misnamed_prompt_file": _any_machine,
    "unportable_pattern": _has_host_events,
    "unanchored_pattern": _any_machine,
    "colliding_params": _any_machine,
    "dropped_by_yaml": _any_machine,
    "guard_cannot_fail": _has_shell,
    "guard_cannot_pass": _has_shell,
    "not_posix": _has_shell,
    "joined_lines": _has_shell,
    "missing_script": _has_shell,
    "placeholder_in_prompt": _any_machine,
    "ineffective_schema": _any_machine,
    "misleading_description": _any_machine,
}
_OF_ITS_WAYS: dict[str, _Cause] = {
    "unset_on_some_ways": _has_shell,
    "repeated_on_return": _has_command_actions,
    "bypassed_check": _has_command_actions,
    "unchecked_action": _has_command_actions,
    "long_always_chain": _has_always,
}


class _Lint(NamedTuple):
    rule: Rule
    check: Callable[[Machine], Iterator[Finding]]


@cache
def _load(name: str) -> _Lint:
    module = import_module(f"{__package__}.{name}")
    return _Lint(module.RULE, module.check)


def lint_rules() -> list[Rule]:
    return [_load(name).rule for name in _OF_THE_MACHINE | _OF_ITS_WAYS]


def codes_of_ways() -> frozenset[str]:
    return frozenset(_load(name).rule.code for name in _OF_ITS_WAYS)


def check_lints(machine: Machine, loads: bool) -> Iterator[Finding]:
    """A mistake in an anchored value is reported there, and not again at each alias.

    Ways are looked at only in a machine that `loads`: any error may hide one.
    """
    lints = _OF_THE_MACHINE | _OF_ITS_WAYS if loads else _OF_THE_MACHINE
    causes = {cause for cause in set(lints.values()) if cause(machine)}
    findings = [finding for name, cause in lints.items() if cause in causes for finding in _load(name).check(machine)]
    aliases = {alias.span for alias in machine.at.document.aliases}
    reported = {(finding.rule, finding.location.span) for finding in findings}
    for finding in findings:
        if finding.location.span not in aliases or (finding.rule, finding.related[0].location.span) not in reported:
            yield finding
