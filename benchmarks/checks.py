"""Gates and scenarios."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import tools
from benchmarks.commands import VALIDATE, Usage, interleaved, run
from benchmarks.machines import machine, with_counters, write_checks
from benchmarks.rows import AgainstBase, AgainstPeer

_ROUNDS = 5
_CHAINS = {40: 496, 500: 6016, 5000: 60016}
"""The lines that make so many states."""


def against_the_peer(folder: Path) -> Iterator[AgainstPeer]:
    alone, proved = _validate(_chain(folder, 5000), _chain(folder, 5000, gates=10))
    probe: tools.Command = [tools.AGENTPROOF_PYTHON, tools.PROBES / "agentproof_rules.py", "5000"]
    theirs = median(float(run(probe).output) for _ in range(3))
    yield AgainstPeer(
        "What ten gates add, 5,000 states", proved.milliseconds - alone.milliseconds, "Agentproof", theirs
    )


def growth(folder: Path) -> Iterator[AgainstBase]:
    small, large = _validate(*(_chain(folder, states, gates=10) for states in (500, 5000)))
    work = "`validate` with ten gates, 5,000 states"
    yield AgainstBase(work, large.milliseconds, "500 states", small.milliseconds)
    yield AgainstBase(f"{work}, peak memory", large.mebibytes, "500 states", small.mebibytes, "MiB")

    plain, counting = (_chain(folder, 40, gates=1, counters=counters) for counters in (False, True))
    base, counted = _validate(plain, counting)
    work = "`validate` with a gate, 40 states that count to 3"
    yield AgainstBase(work, counted.milliseconds, "without the counts", base.milliseconds)

    hundred, thousand = _validate(*(_chain(folder, 40, scenarios=count) for count in (100, 1000)))
    yield AgainstBase("`validate`, 1,000 scenarios", thousand.milliseconds, "100 scenarios", hundred.milliseconds)


def _chain(folder: Path, states: int, gates: int = 0, scenarios: int = 0, counters: bool = False) -> Path:
    path, text = folder / f"m-{states}-{gates}-{scenarios}-{counters}.smllm.yaml", machine(_CHAINS[states])
    path.write_text(with_counters(text) if counters else text)
    if gates or scenarios:
        write_checks(path, gates, scenarios)
        report = run([tools.SMLLM, "test", path]).output
        tools.require(report.count("  holds ") + report.count("  passed ") == gates + scenarios, "each check passes")
    return path


def _validate(*paths: Path) -> list[Usage]:
    return interleaved([[*VALIDATE, path] for path in paths], _ROUNDS)
