"""`smllm runs` on many recorded runs."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks import tools
from benchmarks.commands import Usage, interleaved
from benchmarks.rows import AgainstPeer

REPLAY: tools.Command = [tools.SMLLM, "runs", tools.ROOT / "examples/runs", "--records"]
RUNS = 10_000
_REVIEWS, _ROUNDS = 2, 3


def against_pm4py(folder: Path) -> Iterator[AgainstPeer]:
    write_records(folder, RUNS)
    shutil.rmtree(folder / "audit")  # pm4py has no use for audits.
    reading: tools.Command = [tools.PYTHON, tools.PROBES / "bare_json.py", folder]
    mining: tools.Command = [tools.PM4PY_PYTHON, tools.PROBES / "pm4py_replay.py", folder / "ship/history"]
    ours, bare, peer = interleaved([[*REPLAY, folder], reading, mining], _ROUNDS)
    require_all_judged(ours)
    tools.require(peer.output.split()[-1] == str(RUNS), "each run fits pm4py's net")
    cost = f"{ours.milliseconds / bare.milliseconds:.1f}× the bare JSON, {ours.mebibytes:.0f} MiB"
    yield AgainstPeer(f"`runs`, {RUNS:,} runs ({cost})", ours.milliseconds, "pm4py", peer.milliseconds)


def write_records(folder: Path, runs: int) -> None:
    """The simulator plays each run, and writes its instance, its history and its session's audit."""
    arguments = ["-m", "helpers.example_runs", str(folder), str(runs), str(_REVIEWS)]
    subprocess.run([tools.PYTHON, *arguments], cwd=tools.ROOT / "tests", check=True)


def require_all_judged(replay: Usage) -> None:
    tools.require(f"ok  {RUNS:,} runs" in replay.output and "no fit" not in replay.output, "each run is judged")
