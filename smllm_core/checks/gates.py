"""A gate of a checks file, proved or broken."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Literal, cast

from smllm_core.base.wording import listed, quoted
from smllm_core.checks.advice import breach, explain
from smllm_core.checks.fit import fit_of
from smllm_core.checks.matching import CommandTexts
from smllm_core.checks.reading import bans_commands, read_gate, trusted
from smllm_core.edit import common_fixes
from smllm_core.engine.moments import Ended, Started
from smllm_core.engine.world import machine_id
from smllm_core.explore.assumptions import RestsOn, rests_on
from smllm_core.explore.budget import WORK_LIMIT, Budget
from smllm_core.explore.gates import Gate, Never
from smllm_core.explore.narration import narrate
from smllm_core.explore.prover import Undecided, disproof, may_break
from smllm_core.explore.search_cache import search_cache
from smllm_core.explore.selectors import COMMAND_KINDS
from smllm_core.explore.ways import Way
from smllm_core.findings.check_rules import BROKEN_GATE, IDLE_GATE, UNDECIDED
from smllm_core.findings.finding import Finding, Marked
from smllm_core.model.machine import Machine
from smllm_core.model.names import POLICY
from smllm_core.model.parts import text_of
from smllm_core.places.place import Place

Verdict = Literal["holds", "broken", "undecided", "faulty"]

_MOST_BLIND_SPOTS = 3
_WORK_OF_A_STEP = 70  # To play it on the real engine, and to keep it: this bounds the memory of all ways.


@dataclass(frozen=True)
class GateResult:
    at: Place[Any]
    machine: Machine
    verdict: Verdict
    gate: Gate | None = None
    """None when it is faulty, or the work ran out before it."""
    finding: Finding | None = None
    way: Way | None = None
    applies: bool = True
    """False when it holds only because what it is about never happens."""

    @property
    def name(self) -> str:
        return self.at.name

    @property
    def description(self) -> str | None:
        return text_of(self.at.get("description"))

    @property
    def of_policy(self) -> bool:
        return _is_policy(self.at)

    @property
    def is_proved(self) -> bool:
        return self.verdict == "holds" and self.applies and not self.finding

    @property
    def broken_part(self) -> Gate | None:
        """Of a gate with `all`, the part that the way breaks."""
        parts = self.gate.parts if self.gate and self.way else []
        return next((part for part in parts if self.way and breach(part, self.way.turns)), None)

    @property
    def without(self) -> list[str]:
        return trusted(self.at)

    @cached_property
    def rests_on(self) -> RestsOn:
        """It is worked out only for a report that shows it."""
        return self.find_assumptions()

    def find_assumptions(self, clock: Budget | None = None) -> RestsOn:
        """All work is also spent from `clock`, which may raise. Once this has returned, `rests_on` costs nothing."""
        if self.verdict != "holds" or not self.gate or (self.of_policy and not self.applies):
            return RestsOn()
        known, key = self.machine.derived(search_cache), (RestsOn, _claim(self.at))
        if key not in known:
            all_gates = self.machine.derived(_budget_of_assumptions)
            known[key] = rests_on(self.machine, self.gate, budget := Budget(all_gates.left, clock))
            all_gates.left = budget.left
        return cast(RestsOn, known[key])

    @property
    def sentence(self) -> str:
        """What the gate asks for, in our words and with the commands that it matched."""
        if self.of_policy and not self.applies:
            return "what it is about never happens in this machine"
        return f"in each instance, {self.gate.sentence()}" if self.gate else ""

    @property
    def limits(self) -> list[str]:
        """What a reader of the sentence might take for granted, and should not."""
        _, gap, parked, events, params = self.rests_on
        lines = {
            f"the agent can change files after that, in {_names(gap)}; `fresh: true` forbids it": gap,
            f"a run can stop for good in {_names(parked)}, with that still owed": parked,
            f"{_is_word(events)}: nothing here shows that a person said so": events,
            f"{_is_word(params)}: nothing here checks what it gives": params,
        }
        return [*(line for line, names in lines.items() if names), *islice(self._blind_spots(), _MOST_BLIND_SPOTS)]

    def _blind_spots(self) -> Iterator[str]:
        """Commands in which what the gate watches for can happen unseen."""
        texts, gate = self.machine.derived(CommandTexts), self.gate
        strict = [one for key, one in gate.selectors.items() if key not in gate.relaxing] if gate else []
        terms = (term for one in strict for term in one.written if term.kind in COMMAND_KINDS)
        for kind, text, _ in terms if self.verdict == "holds" and not self.finding else ():
            for command in texts.lookalikes(text):
                yield f"{quoted(command.line)} may do what {quoted(text)} says too, and is not watched"
            by_line = {command.line: command for command in texts.matching(text) if kind != "runs"}
            for line, command in sorted(by_line.items()):
                if (fit := fit_of(command, text)) and "passes" not in fit.shows:
                    yield f"{quoted(line)} is watched as a whole, and need not end as {quoted(text)} does"

    @property
    def statement(self) -> list[str]:
        """The sentence with what the gate trusts, and then the limits."""
        trust = f", if the agent does without {listed(self.without)}" if self.without else ""
        return [self.sentence + trust, *self.limits] if self.gate else []


def _budget_of_assumptions(machine: Machine) -> Budget:
    return Budget(4 * WORK_LIMIT)


def _names(states: Sequence[str]) -> str:
    return listed(states).replace("`", "")


def _is_word(names: Sequence[str]) -> str:
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'} the agent's word"


def prove(machine: Machine, at: Place[Any], all_gates: Budget) -> GateResult:
    """A proof that still stands is not made again. Its work counts as before, so the limits are met as before."""
    proofs, left, claim = machine.derived(search_cache), all_gates.left, _claim(at)
    if claim in proofs and proofs[claim] < left:
        all_gates.left -= proofs[claim]
        return GateResult(at, machine, "holds", read_gate(machine, at))
    result = _search(machine, at, all_gates)
    if result.is_proved:
        proofs[claim] = left - all_gates.left
    return result


def _is_policy(at: Place[Any]) -> bool:
    return at.document.source.path.name == POLICY


def _claim(at: Place[Any]) -> Hashable:
    return _is_policy(at), tuple((place.path, place.value) for place in at.walk() if isinstance(place.value, str | int))


def _search(machine: Machine, at: Place[Any], all_gates: Budget) -> GateResult:
    name = f"gate {quoted(at.name)}" + (f" (without {listed(trusted(at))})" if trusted(at) else "")
    name += f", for the machine {quoted(machine_id(machine))}," if _is_policy(at) else ""
    if all_gates.left <= 0:
        return GateResult(at, machine, "undecided", None, _undecided(at, name, Undecided("limit"), all_gates))
    gate = read_gate(machine, at)
    all_gates.left -= len(gate.watched) + len(gate.without)
    found = [(part, disproof(machine, part, Budget(WORK_LIMIT, all_gates))) for part in gate.parts]
    if ways := [(part, way) for part, way in found if isinstance(way, Way)]:
        part, way = min(ways, key=lambda each: len(each[1].turns))
        all_gates.left -= sum(len(way.turns) for _, way in ways) * _WORK_OF_A_STEP
        return GateResult(at, machine, "broken", gate, _broken(machine, at, name, part, way), way)
    if undecided := next((why for _, why in found if isinstance(why, Undecided)), None):
        return GateResult(at, machine, "undecided", gate, _undecided(at, name, undecided, all_gates))
    idle = _idle(machine, at, gate, name, all_gates)
    if _is_policy(at):  # It need not apply to every machine.
        has_subject = bool(gate.subject.moments or bans_commands(at))
        applies = has_subject and (not idle or _may_be_owed(machine, gate, all_gates))
        return GateResult(at, machine, "holds", gate, _near_ban(machine, at, name), applies=applies)
    return GateResult(at, machine, "holds", gate, idle or _near_ban(machine, at, name), applies=not idle)


def _broken(machine: Machine, at: Place[Any], name: str, gate: Gate, way: Way) -> Finding:
    fault, advice, culprit = explain(machine, gate, way.turns)
    note = "" if way.shortest else " (there may be a shorter way than this one)"
    related = [*narrate(machine, way.turns, gate.watched), Marked(culprit, f"{name} is broken here: {fault}")]
    return at.error(
        BROKEN_GATE, f"{name} is broken: {fault}{note}{_not_counted(gate, way)}; {advice}", at.label, related
    )


def _not_counted(gate: Gate, way: Way) -> str:
    """Of a command that the author may have meant: one on the way, or else any, if no command counts at all."""
    course = way.course
    for key, selector in gate.selectors.items():
        suspects = [*reversed(course), *(selector.rejected if selector.unmatched else ())]
        if isinstance(moment := next(filter(selector.rejected.__contains__, suspects), None), Started | Ended):
            remedy = f"mend it, or if it really is the check, list its whole `run` under `{key}`"
            return f" ({quoted(moment.command.line)} does not count, {selector.rejected[moment]}: {remedy})"
    return ""


def _undecided(at: Place[Any], name: str, undecided: Undecided, all_gates: Budget) -> Finding:
    return at.warning(UNDECIDED, f"{name} is undecided: {_why(undecided, all_gates)}", at.label)


def _why(undecided: Undecided, all_gates: Budget) -> str:
    if undecided.cause == "param":
        return f"a way round it needs {undecided.lack}; if no value can pass, remove that way, or else loosen the param"
    if all_gates.left <= 0:
        return "the file's gates together met the limit of work; keep fewer, or simpler ones"
    return "the search met its limit of work; lower `atMost` or the `atLeast` of guards, or split the machine"


def _idle(machine: Machine, at: Place[Any], gate: Gate, name: str, all_gates: Budget) -> Finding | None:
    for what, probe in gate.preconditions():
        if not may_break(machine, probe, Budget(WORK_LIMIT, all_gates)):
            remedy = "take what leads there off `without`" if trusted(at) else "mend the machine's way there"
            return at.warning(IDLE_GATE, f"{name} holds only because no run {what}; {remedy}, or remove it", at.label)
    return None


def _may_be_owed(machine: Machine, gate: Gate, all_gates: Budget) -> bool:
    """A duty matters even where no run completes after it."""
    return gate.has_duty and may_break(machine, Never(gate.subject, gate.without), Budget(WORK_LIMIT, all_gates))


def _near_ban(machine: Machine, at: Place[Any], name: str) -> Finding | None:
    texts = machine.derived(CommandTexts)
    for ban in at.under("never", "runs"):
        fault = f"{name} holds only because no command has {quoted(ban.value)}"
        if texts.matching(ban.value):
            continue
        if meant := texts.near_miss(ban.value):
            message = f"{fault}; did you mean {quoted(meant)}?"
            return at.warning(IDLE_GATE, message, ban.token, fixes=common_fixes.write(ban, meant))
        for command in (command for command, is_sure in texts.lookalikes(ban.value).items() if is_sure):
            message = f"{fault} as it is written, but {quoted(command.line)} has those words; ban that spelling too"
            return at.warning(IDLE_GATE, message, ban.token, [command.texts()[0].related("the command")])
    return None
