"""`validate` as a whole process."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import tools
from benchmarks.machines import machine, with_scripts, write_machines
from benchmarks.rows import AgainstBase, AgainstPeer
from benchmarks.tools import Command, require

VALIDATE: Command = [tools.SMLLM, "validate", "--warnings", "--info"]
_YAMLLINT: Command = [tools.YAMLLINT, "-d", "relaxed"]
_CHECK_JSONSCHEMA: Command = [tools.CHECK_JSONSCHEMA, "--schemafile", tools.SCHEMA]


class _Load(NamedTuple):
    name: str
    files: int
    lines: int
    rounds: int


_LOADS = (
    _Load("one 60-line file", 1, 60, 21),
    _Load("200 such files", 200, 60, 15),
    _Load("one 6,000-line file", 1, 6000, 15),
)


class Usage(NamedTuple):
    milliseconds: float
    mebibytes: float
    output: str


def run(command: Command, expected_status: int = 0) -> Usage:
    watched = [sys.executable, "-S", tools.PROBES / "usage.py", *command]
    output, _, last = subprocess.check_output(watched, env=tools.ENVIRONMENT, text=True).rstrip().rpartition("\n")
    status, milliseconds, mebibytes = map(float, last.split())
    require(status == expected_status, f"{command[0]} exits with {expected_status}\n{output[:500]}")
    return Usage(float(milliseconds), float(mebibytes), output)


def interleaved(commands: list[Command], rounds: int, expected_status: int = 0) -> list[Usage]:
    """Each command's medians. A first round, which fills the system's file cache, does not count."""
    runs = [[run(command, expected_status) for command in commands] for _ in range(rounds + 1)]
    return [
        Usage(median(one.milliseconds for one in each), median(one.mebibytes for one in each), each[0].output)
        for each in zip(*runs[1:], strict=True)
    ]


def against_peers(folder: Path) -> Iterator[AgainstPeer]:
    _require_findings(folder)
    for load in _LOADS:
        paths = write_machines(folder, load.files, load.lines)
        ours, *peers = interleaved([[*tool, *paths] for tool in (VALIDATE, _YAMLLINT, _CHECK_JSONSCHEMA)], load.rounds)
        for name, peer in zip(("yamllint", "check-jsonschema"), peers, strict=True):
            yield AgainstPeer(f"`validate`, {load.name}", ours.milliseconds, name, peer.milliseconds)
    scripted = folder / "scripted.smllm.yaml"
    scripted.write_text(with_scripts(machine(60)))
    ours, peer = interleaved([[*tool, scripted] for tool in (VALIDATE, _YAMLLINT)], _LOADS[0].rounds)
    yield AgainstPeer(
        "`validate`, one 60-line file with shell scripts", ours.milliseconds, "yamllint", peer.milliseconds
    )


def _require_findings(folder: Path) -> None:
    """Each tool finds a mistake of its kind at the very end of its input."""
    first, last = write_machines(folder, 2, 60)
    for tool, ending, sign in (
        (VALIDATE, "    always: NOWHERE\n", "NOWHERE"),
        (_YAMLLINT, "    type: final\n", "key-duplicates"),
        (_CHECK_JSONSCHEMA, "    colour: red\n", "colour"),
    ):
        last.write_text(machine(60) + ending)
        require(sign in run([*tool, first, last], expected_status=1).output, f"{tool[0]} reports {sign}")


def against_the_limit(folder: Path) -> Iterator[AgainstBase]:
    events: Command = [tools.PYTHON, tools.PROBES / "events.py"]
    for load in _LOADS:
        paths = write_machines(folder, load.files, load.lines)
        ours, limit = interleaved([[*VALIDATE, *paths], [*events, *paths]], load.rounds)
        base = "Python's start and libyaml's events"
        yield AgainstBase(f"`validate`, {load.name}", ours.milliseconds, base, limit.milliseconds)
