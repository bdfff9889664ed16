"""A scenario of a checks file, played on the real engine."""

from collections import deque
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import zip_longest
from typing import Any, NamedTuple

from smllm_core.base.wording import counted, listed, quoted
from smllm_core.checks.file import at_key, has_key
from smllm_core.checks.matching import ELLIPSIS, CommandTexts
from smllm_core.engine.actions import guard_text
from smllm_core.engine.moments import Ended, Started
from smllm_core.engine.steps import Step, parse_step
from smllm_core.engine.walk import Turn, play
from smllm_core.engine.world import SIMULATED_SESSION, DryRun, Launch
from smllm_core.explore.budget import Budget, OutOfWork
from smllm_core.explore.narration import label_of, replay
from smllm_core.findings.check_rules import FAILED_SCENARIO, UNDECIDED
from smllm_core.findings.finding import Finding, Related
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Text, Visits, text_of
from smllm_core.places.place import Place

_WORK_OF_A_STEP = 20
_MOST_GUARDS_SHOWN = 5
_OUTCOME_KEYS = frozenset(("failing", "guards", "actions"))
_BY_DEFAULT = DryRun()


class ScenarioResult(NamedTuple):
    at: Place[Any]
    ok: bool
    finding: Finding | None = None
    turns: tuple[Turn, ...] = ()

    @property
    def name(self) -> str:
        return self.at.name


def run_scenario(machine: Machine, at: Place[Any], budget: Budget) -> ScenarioResult:
    """Plays a scenario that has no error, as far as its first failure."""
    session, turns = SIMULATED_SESSION, list[Turn]()
    try:
        for place, step in _steps(at):
            outcomes = _Outcomes(machine, place) if place and not _OUTCOME_KEYS.isdisjoint(place.value) else None
            budget.spend(_WORK_OF_A_STEP + len(session.instances))
            turns.append(turn := play(machine, session, step, DryRun(outcomes.passes) if outcomes else _BY_DEFAULT))
            session = turn.reply.session
            budget.spend(len(turn.reply.trace.moments))
            if place and (failure := next(_failures(machine, place, turn, outcomes), None)):
                return ScenarioResult(at, False, _finding(machine, at, place, failure, turns), tuple(turns))
    except OutOfWork:
        message = f"scenario {quoted(at.name)} is undecided: the file's scenarios met the limit of work; keep fewer"
        return ScenarioResult(at, False, at.warning(UNDECIDED, message, at.label))
    return ScenarioResult(at, True, None, tuple(turns))


def _steps(at: Place[Any]) -> list[tuple[Place[Any] | None, Step]]:
    steps: list[tuple[Place[Any] | None, Step]] = [(one, parse_step(one.value["fire"].value)) for one in at.children()]
    return steps if steps[0][1].event == "enter" else [(None, Step("enter")), *steps]


class _Outcomes:
    """`guards` and `actions` decide in turn. Past them, each item of `failing` fails one command, and the rest pass.

    Unless `guards` says otherwise, a guard that compares a param does as the param says.
    """

    def __init__(self, machine: Machine, step: Place[Any]) -> None:
        self._matching = machine.derived(CommandTexts).matching
        self._waiting: list[str] = [item.value for item in step.under("failing")]
        self._failed: set[Command] = set()
        self.scripted = {
            key: deque(item.value for item in step.under(key)) for key in ("guards", "actions") if key in step.value
        }

    def passes(self, launch: Launch) -> bool:
        command, by_params = launch.command, launch.by_params
        if scripted := self.scripted.get("guards" if command.is_guard else "actions"):
            return bool(scripted.popleft() == "pass")
        item = next((text for text in self._waiting if command in self._matching(text)), None)
        if by_params or (by_params is None and item is None):
            return True
        if item is not None:
            self._waiting.remove(item)
        self._failed.add(command)
        return False

    def unused(self) -> list[str]:
        return [text for text in self._waiting if self._failed.isdisjoint(self._matching(text))]


def _failures(machine: Machine, step: Place[Any], turn: Turn, outcomes: _Outcomes | None) -> Iterator[tuple[str, str]]:
    """Each key whose claim is false, with what was expected and what happened."""
    reply, claims = turn.reply, step.value
    refused = claims.get("refused")
    expects_refusal = turn.step.refused or (refused is not None and refused.value is not False)
    if reply.error and not expects_refusal:
        yield "fire", f"expected the event to be accepted, but got the refusal {_in_full(reply.error)}"
    if expects_refusal and reply.ok:
        yield (
            "refused" if refused else "fire",
            f"expected a refusal, but the event was accepted and led to {_place(reply.state)}",
        )
    if refused and reply.error and isinstance(refused.value, str) and refused.value not in reply.error:
        yield "refused", f"expected the refusal to hold {quoted(refused.value)}, but got {_in_full(reply.error)}"
    if outcomes:
        yield from _not_met(machine, outcomes, turn)
    if has_key(step, "state") and (expected := text_of(claims.get("state"))) != reply.state:
        yield "state", f"expected {_place(expected)}, but got {_place(reply.state)}"
    if "ran" in claims:
        yield from _not_run(machine, claims["ran"].value, turn)
    if "ranOnly" in claims:
        yield from _run_otherwise(machine, claims["ranOnly"].value, turn)
    if "notRan" in claims:
        yield from _run_though_banned(machine, claims["notRan"].value, turn)
    if "reads" in claims:
        yield from _not_read(claims["reads"].value, reply.text)
    if "notReads" in claims:
        yield from _read_though_banned(claims["notReads"].value, reply.text)


def _not_met(machine: Machine, outcomes: _Outcomes, turn: Turn) -> Iterator[tuple[str, str]]:
    for text in outcomes.unused():
        yield "failing", f"expected {quoted(text)} to fail, but {_why_unused(machine, text, turn)}"
    for key, left in outcomes.scripted.items():
        if left:
            yield key, f"expected {counted(len(left), f'more command {key[:-1]}')}, but {_what_ran(turn)}"


def _not_run(machine: Machine, items: list[Text], turn: Turn) -> Iterator[tuple[str, str]]:
    started = (moment.command for moment in turn.reply.trace.each(Started))
    for index, item in enumerate(items):
        if not any(command in machine.derived(CommandTexts).matching(item.value) for command in started):
            yield "ran", f"expected {quoted(item.value)} to run{' next' if index else ''}, but {_what_ran(turn)}"


def _run_otherwise(machine: Machine, items: list[Text], turn: Turn) -> Iterator[tuple[str, str]]:
    matching, ran = machine.derived(CommandTexts).matching, turn.reply.trace.ran
    for text, part in zip_longest((" ".join(item.value.split()) for item in items), ran):
        if part is None:
            yield "ranOnly", f"expected {_in_full(text)} to run{' too' if ran else ''}, but it did not"
        elif text is None:
            yield "ranOnly", f"expected nothing {'else ' if items else ''}to run, but {_in_full(whole_text(part))} did"
        elif text != whole_text(part) and not (text.endswith(ELLIPSIS) and part in matching(text)):
            yield "ranOnly", f"expected {_in_full(text)} to run, but {_in_full(whole_text(part))} ran in its place"


def _run_though_banned(machine: Machine, items: list[Text], turn: Turn) -> Iterator[tuple[str, str]]:
    started = [moment.command for moment in turn.reply.trace.each(Started)]
    for item in items:
        if not machine.derived(CommandTexts).matching(item.value).isdisjoint(started):
            yield "notRan", f"expected {quoted(item.value)} not to run, but {_what_ran(turn)}"


def whole_text(part: Command | Visits) -> str:
    return part.words if isinstance(part, Command) else " ".join(guard_text(part).split())


def _not_read(items: list[Text], reply: str) -> Iterator[tuple[str, str]]:
    for item in items:
        if item.value not in reply:
            yield "reads", f"expected the reply to hold {quoted(item.value)}, but {_nearest_line(reply, item.value)}"


def _read_though_banned(items: list[Text], reply: str) -> Iterator[tuple[str, str]]:
    for item in items:
        if (at := reply.find(item.value)) >= 0:
            line = reply[reply.rfind("\n", 0, at) + 1 :].partition("\n")[0]
            yield "notReads", f"expected the reply not to hold {quoted(item.value)}, but it has {_in_full(line)}"


def _finding(
    machine: Machine, at: Place[Any], step: Place[Any], failure: tuple[str, str], turns: list[Turn]
) -> Finding:
    key, difference = failure
    last, place = turns[-1], at_key(step, key)
    guards = [line.removeprefix("Guard: ") for line in last.reply.trace.guard_results()][-_MOST_GUARDS_SHOWN:]
    after = f", after the {'guards' if len(guards) > 1 else 'guard'} {', '.join(guards)}" if guards else ""
    message = f"scenario {quoted(at.name)} fails at {quoted(last.step.event)}: {difference}{after}"
    taken = [Related(label_of(one.at), "the step takes this transition") for one in last.reply.trace.taken[:1]]
    replayed = [*(turn for turn in turns[:-1] if turn.matters), last]
    return place.error(FAILED_SCENARIO, message, place.label, [*taken, replay(machine, replayed)])


def _place(state: str | None) -> str:
    return "idle" if state is None else quoted(state)


def _in_full(text: str) -> str:
    return f"`{text}`" if len(text) < 300 else quoted(text)


def _what_ran(turn: Turn) -> str:
    lines = [moment.command.line for moment in turn.reply.trace.each(Started)]
    return f"the step ran {listed(lines)}" if lines else "the step ran no command"


def _why_unused(machine: Machine, text: str, turn: Turn) -> str:
    if any(ended.command in machine.derived(CommandTexts).matching(text) for ended in turn.reply.trace.each(Ended)):
        return "it only compares a param, and passes with this step's: `guards` can make it fail"
    return _what_ran(turn)


def _nearest_line(reply: str, wanted: str) -> str:
    lines = [line[:200] for line in reply.split("\n")[:200] if not line.startswith("<")]
    return f"its nearest line is {_in_full(get_close_matches(wanted[:200], lines, n=1, cutoff=0)[0])}"
