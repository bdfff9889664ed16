"""The scripts that shell lints read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from smllm_core.embedded.script import Script, script_index
from smllm_core.embedded.shell import scan
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Text
from smllm_core.rules.lints.causes import ONLY_WORDS
from smllm_core.rules.lints.dropped_by_yaml import dropped_end
from smllm_core.rules.lints.unsure import is_unsure_map


class Shell(NamedTuple):
    """A string `run`, or the script that a list gives to a shell's `-c`."""

    command: Command
    run: Text
    script: Script
    program: str = "sh"
    options: str = ""


def shell_scripts(machine: Machine) -> list[Shell]:
    """Those that hold some shell syntax, and that no comma or `#` may have cut short."""
    return machine.derived(_find)


def _find(machine: Machine) -> list[Shell]:
    found, is_plain = [], re.compile(ONLY_WORDS).fullmatch
    for command in machine.commands:
        if command.script and not is_plain(command.script.value):
            found.append(Shell(command, command.script, scan(command.script.value)))
        elif command.arguments and (index := script_index(words := [item.value for item in command.arguments.value])):
            text = command.arguments.value[index]
            found.append(Shell(command, text, scan(text.value), words[0], " ".join(words[1:index])))
    return [shell for shell in found if not (is_unsure_map(shell.command.at.value["params"]) or dropped_end(shell.run))]


def scripts_with_variables(machine: Machine) -> Iterator[tuple[Command, Text, Script]]:
    """Each string `run` that names one of smllm's variables, unless an open quote leaves its meaning unknown."""
    for command in machine.commands:
        if (run := command.script) and "SMLLM_" in run.value and not (script := scan(run.value)).unclosed:
            yield command, run, script
