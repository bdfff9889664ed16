"""The language server against yaml-language-server, by the clock on the wall."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from benchmarks import tools
from benchmarks.client import Client
from benchmarks.machines import machine, write_machines
from benchmarks.rows import AgainstPeer
from benchmarks.typist import MOVES, Move, Typist

_PEER = tools.YAML_LANGUAGE_SERVER.name
_WARM_UP, _ROUNDS = 5, 15
_PAUSE = 0.02  # seconds, so that what one server does after its answer is not on the other's clock
_FLOORS = {60: 10, 600: 5, 6000: 3}
_EDITS = {"valid": Typist.valid_edit, "misspelt key": Typist.misspelt_key, "unclosed brace": Typist.unclosed_brace}
_REQUESTS = {"Hover": Typist.hover, "Completion": Typist.completion}


def edits(folder: Path) -> Iterator[AgainstPeer]:
    for lines, floor in _FLOORS.items():
        [path] = write_machines(folder, 1, lines)
        with Client(tools.SMLLM_LSP, path) as ours, Client(tools.YAML_LANGUAGE_SERVER, path) as theirs:
            our_times, their_times = _medians([Typist(client, path.read_text()) for client in (ours, theirs)])
            for name, move in _EDITS.items():
                work = f"Edit to diagnostics, {lines:,} lines, {name}"
                yield AgainstPeer(work, our_times[move], _PEER, their_times[move], floor)
            for name, move in _REQUESTS.items() if lines > min(_FLOORS) else ():
                work = f"{name} straight after an edit, {lines:,} lines"
                yield AgainstPeer(work, our_times[move], _PEER, their_times[move], 2)
            work = f"Server memory after those edits, {lines:,} lines"
            yield AgainstPeer(work, ours.resident_mebibytes(), _PEER, theirs.resident_mebibytes(), 2, "MiB")


def _medians(typists: list[Typist]) -> list[dict[Move, float]]:
    times: list[dict[Move, list[float]]] = [{move: [] for move in MOVES} for _ in typists]
    for typist in typists:
        typist.client.diagnostics()
    for _ in range(_WARM_UP + _ROUNDS):
        for move in MOVES:
            for typist, own in zip(typists, times, strict=True):
                sleep(_PAUSE)
                began = perf_counter()
                move(typist)
                own[move].append((perf_counter() - began) * 1000)
                typist.client.diagnostics()
    return [{move: median(taken[_WARM_UP:]) for move, taken in own.items()} for own in times]


def start(folder: Path) -> Iterator[AgainstPeer]:
    path = folder / "misspelt.smllm.yaml"
    path.write_text(machine(60).replace("reenter", "renter", 1))
    rounds = [(_start(tools.SMLLM_LSP, path), _start(tools.YAML_LANGUAGE_SERVER, path)) for _ in range(_ROUNDS + 1)]
    ours, theirs = map(median, zip(*rounds[1:], strict=True))
    yield AgainstPeer("Start to first diagnostics, 60 lines", ours, _PEER, theirs, 1.5)


def _start(program: Path, path: Path) -> float:
    began = perf_counter()
    with Client(program, path) as client:
        tools.require("renter" in str(client.diagnostics()), f"{client.name}'s first diagnostics know the format")
        return (perf_counter() - began) * 1000
