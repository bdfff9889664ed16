"""How our own costs grow with the input, and over a long session."""

import re
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks import tools
from benchmarks.client import Client
from benchmarks.commands import VALIDATE, interleaved, run
from benchmarks.machines import write_machines
from benchmarks.rows import AgainstBase
from benchmarks.typist import MOVES, Typist

_ROUNDS = 5


def tenfold(folder: Path) -> Iterator[AgainstBase]:
    states = [write_machines(folder, 1, lines) for lines in (28, 6016, 60016)]
    yield from _growth("5,000 states", "500 states", states)
    files = [write_machines(folder, count, 60) for count in (1, 200, 2000)]
    yield from _growth("2,000 files", "200 files", files)
    for [path] in states:
        # Each is one letter away from a state, and no two are alike.
        path.write_text(re.sub(r"(?<=target: S)(\d+)(?=\n +reenter)", r"\1x", path.read_text()))
    yield from _growth("5,000 unknown targets", "500 unknown targets", states, errors=5000)


def _growth(large: str, small: str, inputs: list[list[Path]], errors: int = 0) -> Iterator[AgainstBase]:
    """The first input is as small as can be: it gives the cost of start-up, which hides some of the growth."""
    least, base, tenfold = interleaved([[*VALIDATE, *paths] for paths in inputs], _ROUNDS, min(errors, 1))
    tools.require(f"\n{errors} errors" in f"\n{tenfold.output}", f"the check of {large} finds {errors} errors")
    work, start = f"`validate`, {large}", least.milliseconds
    yield AgainstBase(work, tenfold.milliseconds, small, base.milliseconds)
    yield AgainstBase(f"{work}, without start-up", tenfold.milliseconds - start, small, base.milliseconds - start)
    yield AgainstBase(f"{work}, peak memory", tenfold.mebibytes, small, base.mebibytes, "MiB")


def ways(folder: Path) -> Iterator[AgainstBase]:
    paths = [write_machines(folder, 1, lines)[0] for lines in (6016, 60016)]
    hovers = (run([tools.PYTHON, tools.PROBES / "hover.py", path, "9"]).output.split() for path in paths)
    small, large = (median(map(float, times)) for times in hovers)
    yield AgainstBase("First hover on the last of 5,000 states", large, "of 500", small)
    near, far = interleaved([[tools.SMLLM, "simulate", path, "--to", "END"] for path in paths], _ROUNDS)
    yield AgainstBase("`simulate --to` the last of 5,000 states", far.milliseconds, "of 500", near.milliseconds)


def soak(folder: Path) -> Iterator[AgainstBase]:
    [path] = write_machines(folder, 1, 600)
    with Client(tools.SMLLM_LSP, path) as client:
        client.diagnostics()
        typist, moves, sizes = Typist(client, path.read_text()), cycle(MOVES), []
        for edits in (1000, 9000):
            for move in islice(moves, edits):
                move(typist)
                client.diagnostics()
            sizes.append(client.resident_mebibytes())
    early, late = sizes
    yield AgainstBase("Server memory after 10,000 edits, 600 lines", late, "after 1,000", early, "MiB")
