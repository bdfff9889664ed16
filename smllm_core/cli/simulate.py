"""`simulate`: try one machine, with no config and nothing saved."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from smllm_core.base.wording import listed, quoted
from smllm_core.cli.arguments import STDIN
from smllm_core.cli.interactive import interact, show_replay, show_turn
from smllm_core.cli.output import note, show, show_json
from smllm_core.cli.simulator import machine_named, simulator_command
from smllm_core.engine.steps import REFUSED, Step, parse_step, scripted, with_enter
from smllm_core.engine.walk import Turn, Walk, simulate_command
from smllm_core.explore.shortest_way import NoWay, find_way
from smllm_core.model.machine import Machine
from smllm_core.sessions.process import RealRun
from smllm_core.system.usage import UsageError

EXAMPLES = [
    ("simulate fix.smllm.yaml", "walk through the machine, choosing each step"),
    ("simulate fix.smllm.yaml 'reproduced bugId=BUG-7' fixed", "play two steps"),
    ("simulate fix.smllm.yaml --guards fail,pass fixed fixed", "let the first command guard fail"),
    ("simulate fix.smllm.yaml fixed 'enter --takeover'", "let a new conversation go on, with no pause before it"),
    ("simulate fix.smllm.yaml --to DONE", "find and play a shortest way to a state"),
]

_OUTCOMES = {"pass": True, "fail": False}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] FILE [STEP ...]"
    parser.epilog = f"{parser.epilog}\n\nexit status: 1 after a refusal, a machine's errors or no way; else 0"
    add("file", metavar="FILE", help="the machine, or - for standard input")
    add("steps", nargs="*", default=[], metavar="STEP", help="an event and its params, as in 'accepted size=small'")
    add("--guards", action="append", default=[], metavar="LIST", help="command guards' outcomes in turn: fail,pass,…")
    add("--actions", action="append", default=[], metavar="LIST", help="command actions' outcomes, likewise")
    add("--to", metavar="STATE", help="find and play a shortest way to this state")
    add("--run", action="store_true", help="really run the machine's commands")
    add("--json", dest="format", action="store_const", const="json", help="print the replies as JSON")


@simulator_command
def run(options: Namespace) -> int:
    guards, actions = _outcomes("--guards", options.guards), _outcomes("--actions", options.actions)
    steps = _steps(options.steps)
    if options.to is not None and (steps or guards or actions or options.run):
        raise UsageError("`--to` picks the steps and the outcomes itself; give no STEP, outcomes or `--run` with it")
    if options.run and (guards or actions):
        raise UsageError("with `--run` the commands decide their outcomes; drop `--run`, or `--guards` and `--actions`")
    machine, as_json = machine_named(options.file), options.format == "json"
    if options.to is not None:
        return _play_way(machine, options.to, options.file, as_json)
    real, guards_left, actions_left = RealRun(Path.cwd()) if options.run else None, iter(guards), iter(actions)
    if not (steps or as_json or options.file == STDIN) and sys.stdin.isatty() and sys.stdout.isatty():
        walk = interact(machine, guards_left, actions_left, real)
        show_replay(walk.command(options.file, *(["--run"] if options.run else [])))
        return 0
    steps = with_enter(steps)
    written = ["enter"] * (len(steps) - len(options.steps)) + [text.strip() for text in options.steps]
    walk, world = Walk(machine), real or scripted(guards_left, actions_left)
    status = _show(((words, walk.play(step, world)) for words, step in zip(written, steps, strict=True)), as_json)
    for kind, left in (("guard", guards_left), ("action", actions_left)):
        if status == 0 and (unused := len(list(left))):
            note(f"no command {kind} was left for the last {unused} of `--{kind}s`")
    return status


def _outcomes(option: str, lists: list[str]) -> list[bool]:
    words = [word.strip() for text in lists for word in text.split(",") if word.strip()]
    for word in words:
        if word not in _OUTCOMES:
            raise UsageError(f"{quoted(word)} is no outcome of a command; give `{option}` a list such as `fail,pass`")
    return [_OUTCOMES[word] for word in words]


def _steps(texts: list[str]) -> list[Step]:
    try:
        return [parse_step(text) for text in texts]
    except ValueError as error:
        raise UsageError(str(error)) from None


def _show(turns: Iterable[tuple[str, Turn]], as_json: bool) -> int:
    """Each turn comes with its step as written. It ends at the first that is refused, or should have been."""
    replies, ok = [], True
    for written, turn in turns:
        if as_json:
            replies.append({"step": written, **turn.reply.as_json()})
        else:
            show_turn(turn, written)
        if not (ok := turn.reply.ok != turn.step.refused):
            if turn.step.refused:
                note(f"the step has `{REFUSED}`, but was accepted")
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
    status = _show(((str(turn.step), turn) for turn in way.turns), as_json)
    if as_json:
        note(f"to replay this walk: {simulate_command(file, way.turns)}")
    else:
        show_replay(simulate_command(file, way.turns))
    if not way.shortest:
        note("the search met its limit, so there may be a shorter way")
    return status
