"""The language server against yaml-language-server, by the clock on the wall."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from benchmarks import tools
from benchmarks.client import Client
from benchmarks.machines import machine, write_checks, write_machines
from benchmarks.rows import AgainstBase, AgainstPeer
from benchmarks.typist import MOVES, Move, Typist

_PEER = tools.YAML_LANGUAGE_SERVER.name
_WARM_UP, _ROUNDS = 5, 15
_PAUSE = 0.02  # seconds, so that what one server does after its answer is not on the other's clock
_LINES = (60, 600, 6000)
_EDITS = {"valid": Typist.valid_edit, "misspelt key": Typist.misspelt_key, "unclosed brace": Typist.unclosed_brace}
_REQUESTS = {
    "Hover straight after an edit of a prompt": Typist.hover,
    "Hover straight after an edit of a guard": Typist.hover_after_guard_edit,
    "Completion straight after an edit": Typist.completion,
}
_VALID_EDITS = {"a prompt": Typist.valid_edit, "a guard": Typist.guard_edit}


def edits(folder: Path) -> Iterator[AgainstPeer]:
    for lines in _LINES:
        [path] = write_machines(folder, 1, lines)
        with Client(tools.SMLLM_LSP, path) as ours, Client(tools.YAML_LANGUAGE_SERVER, path) as theirs:
            our_times, their_times = _medians([Typist(client, path.read_text()) for client in (ours, theirs)])
            for name, move in _EDITS.items():
                work = f"Edit to diagnostics, {lines:,} lines, {name}"
                yield AgainstPeer(work, our_times[move], _PEER, their_times[move])
            for name, move in _REQUESTS.items() if lines > min(_LINES) else ():
                work = f"{name}, {lines:,} lines"
                yield AgainstPeer(work, our_times[move], _PEER, their_times[move])
            work = f"Server memory after those edits, {lines:,} lines"
            yield AgainstPeer(work, ours.resident_mebibytes(), _PEER, theirs.resident_mebibytes(), "MiB")
    yield from _edits_with_checks(folder)


def _edits_with_checks(folder: Path) -> Iterator[AgainstPeer]:
    """Only a valid edit runs the checks."""
    [path] = write_machines(folder, 1, 600)
    checks = write_checks(path, gates=10, scenarios=20)
    with Client(tools.SMLLM_LSP, path) as ours, Client(tools.YAML_LANGUAGE_SERVER, path) as theirs:
        ours.open(checks)
        typists = [Typist(client, path.read_text()) for client in (ours, theirs)]
        our_times, their_times = _medians(typists, list(_VALID_EDITS.values()))
        tools.require(ours.verdicts() == ["holds"] * 10 + ["passed"] * 20, "each check has passed")
    for name, move in _VALID_EDITS.items():
        work = f"Edit of {name} to diagnostics, 600 lines, 10 gates and 20 scenarios"
        yield AgainstPeer(work, our_times[move], _PEER, their_times[move])


def among_neighbours(folder: Path) -> Iterator[AgainstBase]:
    small, large = (_project(folder, count) for count in (50, 500))
    with Client(tools.SMLLM_LSP, small) as few, Client(tools.SMLLM_LSP, large) as many:
        times = _medians([Typist(few, small.read_text()), Typist(many, large.read_text())], [Typist.valid_edit])
    among_few, among_many = (own[Typist.valid_edit] for own in times)
    yield AgainstBase("Edit to diagnostics, one of a config's 500 machines", among_many, "one of 50", among_few)


def _project(folder: Path, count: int) -> Path:
    paths = write_machines(folder, count, 60)
    config = paths[0].parent / ".smllm/config.toml"
    config.parent.mkdir()
    config.write_text(f"[machines]\nfiles = {[f'../{path.name}' for path in paths]}\n")
    return paths[0]


def _medians(typists: list[Typist], moves: list[Move] = MOVES) -> list[dict[Move, float]]:
    times: list[dict[Move, list[float]]] = [{move: [] for move in moves} for _ in typists]
    for typist in typists:
        typist.client.diagnostics()
    for _ in range(_WARM_UP + _ROUNDS):
        for move in moves:
            for typist, own in zip(typists, times, strict=True):
                sleep(_PAUSE)
                began = perf_counter()
                move(typist)
                own[move].append((perf_counter() - began) * 1000)
                typist.client.diagnostics()
    return [{move: median(taken[_WARM_UP:]) for move, taken in own.items()} for own in times]


def start(folder: Path) -> Iterator[AgainstBase]:
    path = folder / "misspelt.smllm.yaml"
    path.write_text(machine(60).replace("reenter", "renter", 1))
    rounds = []
    for _ in range(_ROUNDS + 1):
        ours, found = _start(path, tools.SMLLM_LSP)
        idle = _start(path, tools.PYTHON, tools.PROBES / "idle_server.py")[0]
        tools.require("renter" in found, "the first diagnostics know the format")
        rounds.append((ours, idle))
    ours, idle = map(median, zip(*rounds[1:], strict=True))
    yield AgainstBase("Start to first diagnostics, 60 lines", ours, "a pygls server that does nothing", idle)


def _start(path: Path, program: Path, *arguments: Path) -> tuple[float, str]:
    began = perf_counter()
    with Client(program, path, *arguments) as client:
        found = str(client.diagnostics())
        return (perf_counter() - began) * 1000, found
