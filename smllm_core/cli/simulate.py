"""`simulate`: try one machine, with no config and nothing saved."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from smllm_core.cli.printing import note, show, show_json, show_replay, show_turn
from smllm_core.cli.running import machine_at, simulator_command
from smllm_core.engine.script import Step, decider, parse_step, simulate_command, with_enter
from smllm_core.engine.walk import play
from smllm_core.engine.world import SIMULATED_SESSION, DryRun, World
from smllm_core.explore.search import NoWay, find_way
from smllm_core.model.machine import Machine
from smllm_core.program import UsageError
from smllm_core.wording import listed, quoted

EXAMPLES = [
    ("simulate fix.smllm.yaml", "walk through the machine, choosing each step"),
    ("simulate fix.smllm.yaml 'reproduced bugId=BUG-7' fixed", "play two steps"),
    ("simulate fix.smllm.yaml --guards fail,pass fixed fixed", "let the first command guard fail"),
    ("simulate fix.smllm.yaml --to DONE", "find and play a shortest way to a state"),
]

_OUTCOMES = {"pass": True, "fail": False}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] FILE [STEP ...]"
    parser.epilog = f"{parser.epilog}\n\nexit status: 1 after a refusal, a machine's errors or no way; else 0"
    add("file", metavar="FILE", help="the machine")
    add("steps", nargs="*", default=[], metavar="STEP", help="an event and its params, as in 'accepted size=small'")
    add("--guards", action="append", default=[], metavar="LIST", help="command guards' outcomes in turn: fail,pass,…")
    add("--to", metavar="STATE", help="find and play a shortest way to this state")
    add("--run", action="store_true", help="really run the machine's commands")
    add("--json", dest="format", action="store_const", const="json", help="print the replies as JSON")


@simulator_command
def run(options: Namespace) -> int:
    outcomes, steps = _outcomes(options.guards), _steps(options.steps)
    if options.to is not None and (steps or outcomes or options.run):
        raise UsageError("`--to` picks the steps and the outcomes itself; give no STEP, `--guards` or `--run` with it")
    if options.run and outcomes:
        raise UsageError("with `--run` the commands decide the guards; drop `--guards` or `--run`")
    machine, as_json = machine_at(Path(options.file)), options.format == "json"
    if options.to is not None:
        return _play_way(machine, options.to, options.file, as_json)
    real, left = _real_run() if options.run else None, iter(outcomes)
    if not (steps or as_json) and sys.stdin.isatty() and sys.stdout.isatty():
        from smllm_core.cli.interactive import interact

        show_replay(interact(machine, left, real).command(options.file, *["--run"] * options.run))
        return 0
    steps = with_enter(steps)
    written = ["enter"] * (len(steps) - len(options.steps)) + [text.strip() for text in options.steps]
    status = _play(machine, zip(written, steps, strict=True), lambda: real or _scripted(left), as_json)
    if status == 0 and (unused := len(list(left))):
        note(f"no command guard was left for the last {unused} of `--guards`")
    return status


def _outcomes(lists: list[str]) -> list[bool]:
    words = [word.strip() for text in lists for word in text.split(",") if word.strip()]
    for word in words:
        if word not in _OUTCOMES:
            raise UsageError(f"{quoted(word)} is no outcome of a guard; give `--guards` a list such as `fail,pass`")
    return [_OUTCOMES[word] for word in words]


def _steps(texts: list[str]) -> list[Step]:
    try:
        return [parse_step(text) for text in texts]
    except ValueError as error:
        raise UsageError(str(error)) from None


def _real_run() -> World:
    from smllm_core.sessions.process import RealRun

    return RealRun(Path.cwd())


def _scripted(outcomes: Iterator[bool]) -> World:
    return DryRun(decider(outcomes))


def _play(machine: Machine, steps: Iterable[tuple[str, Step]], world: Callable[[], World], as_json: bool) -> int:
    """Each step comes with the words that it is shown as."""
    session, replies, ok = SIMULATED_SESSION, [], True
    for written, step in steps:
        turn = play(machine, session, step, world())
        session, ok = turn.reply.session, turn.reply.ok
        if as_json:
            replies.append({"step": written, **turn.reply.as_json()})
        else:
            show_turn(turn, written)
        if not ok:
            break
    if as_json:
        show_json(replies)
    return 0 if ok else 1


def _play_way(machine: Machine, goal: str, file: str, as_json: bool) -> int:
    if goal not in machine.states:
        meant = machine.state_speller.nearest(goal)
        advice = f"did you mean {quoted(meant)}?" if meant else f"give {listed(machine.states, 'or')}"
        raise UsageError(f"the machine has no state {quoted(goal)}; {advice}")
    way = find_way(machine, goal)
    if isinstance(way, NoWay):
        if as_json:
            show_json([])
            note(way.reason)
        else:
            show(f"{way.reason[0].upper()}{way.reason[1:]}.")
        return 1
    outcomes = (passed for step in way.steps for passed in step.guards)
    status = _play(machine, ((str(step), step) for step in way.steps), lambda: _scripted(map(bool, outcomes)), as_json)
    if as_json:
        note(f"to replay this walk: {simulate_command(file, way.steps)}")
    else:
        show_replay(simulate_command(file, way.steps))
    if not way.shortest:
        note("the search met its limit, so there may be a shorter way")
    return status
