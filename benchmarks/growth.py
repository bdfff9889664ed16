"""What ten times the input costs."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks import runs, tools
from benchmarks.commands import VALIDATE, Usage, interleaved
from benchmarks.machines import stages_for, write_machine, write_project, write_small_machines
from benchmarks.rows import Growth

_Writer = Callable[[Path, int], object]

_ROUNDS = 2
_LINK = """\
  S{number}:
    entry: {{ type: prompt, params: {{ text: "Do step {number}, then fire done." }} }}
    on:
      back: S0
      done:
        - {{ target: S{following}, guard: {{ type: command, params: {{ run: pytest -q }} }} }}
        - {{ target: S{number}, reenter: true }}
"""


def tenfold(folder: Path) -> Iterator[Growth]:
    """The smallest input of each kind gives the cost of start-up, which would hide some of the growth."""
    loads: dict[str, tuple[_Writer, tuple[int, int, int]]] = {
        "One machine of 60,000 lines": (_write_large_machine, (130, 6000, 60_000)),
        "A chain of 5,000 states, with ten gates": (_write_chain, (10, 500, 5000)),
        "A folder of 2,000 machines": (write_small_machines, (2, 200, 2000)),
        "The same with a config, checks files and a policy": (write_project, (2, 200, 2000)),
    }
    for index, (work, (write, sizes)) in enumerate(loads.items()):
        least, tenth, whole = _measured(VALIDATE, write, sizes, folder / str(index))
        tools.require("0 errors, 0 warnings" in whole.output, f"this is correct: {work}")
        yield _row(work, least, tenth, whole)
    least, tenth, whole = _measured(runs.REPLAY, runs.write_records, (1, runs.RUNS // 10, runs.RUNS), folder / "runs")
    runs.require_all_judged(whole)
    tools.require("an audit is missing" not in whole.output, "each run has its audit")
    yield _row(f"`runs`, {runs.RUNS:,} runs with their audits", least, tenth, whole)


def _measured(command: tools.Command, write: _Writer, sizes: Sequence[int], stem: Path) -> list[Usage]:
    inputs = {Path(f"{stem}-{size}"): size for size in sizes}
    for path, size in inputs.items():
        write(path, size)
    return interleaved([[*command, path] for path in inputs], _ROUNDS)


def _row(work: str, least: Usage, tenth: Usage, whole: Usage) -> Growth:
    return Growth(
        work, (tenth.milliseconds, whole.milliseconds), (tenth.mebibytes, whole.mebibytes), least.milliseconds
    )


def _write_large_machine(folder: Path, lines: int) -> None:
    write_machine(folder, stages_for(lines))


def _write_chain(folder: Path, states: int) -> None:
    """Every way in it is long, and each gate needs a search of its own."""
    links = "".join(_LINK.format(number=number, following=number + 1) for number in range(states))
    needed = (f"S{states * tenth // 10}" for tenth in range(10))
    gates = "".join(f"  {name}: {{ before: {{ state: S{states} }}, needs: {{ state: {name} }} }}\n" for name in needed)
    folder.mkdir()
    machine = f"id: chain\ninitial: S0\nmeta: {{ smllm: 1 }}\nstates:\n{links}  S{states}: {{ type: final }}\n"
    (folder / "chain.smllm.yaml").write_text(machine)
    (folder / "chain.smllm-checks.yaml").write_text(f"version: 1\ngates:\n{gates}")
