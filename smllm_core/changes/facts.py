"""Facts that a change loses."""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import filterfalse, takewhile
from operator import or_

from smllm_core.base.wording import listed, quoted
from smllm_core.changes.causes import Loss
from smllm_core.changes.counterparts import Counterparts
from smllm_core.changes.difference import NotCompared
from smllm_core.checks.run import WORK_OF_A_FILE
from smllm_core.explore.budget import WORK_LIMIT, Budget
from smllm_core.explore.facts import Fact, Facts, moments_by_term, terms_in
from smllm_core.explore.gates import Gate
from smllm_core.explore.narration import narrate
from smllm_core.explore.prover import way_round
from smllm_core.explore.selectors import Term, any_of
from smllm_core.explore.ways import Way
from smllm_core.model.machine import Machine

_MOST_LOST = 10
_OUT_OF_WORK = NotCompared("the search for lost facts met its limit of work; split the machine")


class FactChanges:
    """Its needs and targets have the new version's names."""

    def __init__(self, counterparts: Counterparts) -> None:
        self._machine, translate = counterparts.new, counterparts.of
        old_needs, new_needs = (
            [term for term in machine.derived(moments_by_term) if term.kind in ("passes", "event")]
            for machine in (counterparts.old, counterparts.new)
        )
        self._needs = [*dict.fromkeys([*map(translate, old_needs), *new_needs])]
        self._bits = {need: 1 << index for index, need in enumerate(self._needs)}
        # Both versions give a term the same bit, so that all the needs of two targets are compared in one step.
        old_bits = {need: self._bits[translate(need)] for need in old_needs}
        self._old = Facts(counterparts.old, Budget(4 * WORK_LIMIT), bits=old_bits)
        self._new = Facts(counterparts.new, Budget(4 * WORK_LIMIT), bits=self._bits)
        self._targets = [
            (translate(old), self._old.needs_as_bits(old))
            for old in self._old.targets()
            if self._new.reaches(translate(old))
        ]

    def losses(self) -> Iterator[Loss | NotCompared]:
        if not (self._old.known and self._new.known):
            yield _OUT_OF_WORK
            return
        machine, budget = self._machine, Budget(WORK_OF_A_FILE)
        reported = count = 0
        for target, old_needs in self._targets:
            lost = terms_in(old_needs & ~self._new.needs_as_bits(target) & ~reported, self._needs)
            while lost:
                if count == _MOST_LOST:
                    yield Loss("states", "more facts may be lost than these", "more facts may be lost")
                    return
                if budget.left <= 0:
                    yield _OUT_OF_WORK
                    return
                need = max(reversed(lost), key=lambda need: need.kind == "passes")
                found = way_round(machine, Fact(target, need).gate(machine), Budget(within=budget))
                skipped = _skipped_by(machine, target, lost, found) if isinstance(found, Way) else [need]
                if found:
                    count += 1
                    reported |= sum(self._bits[need] for need in skipped)
                    yield _loss(machine, target, skipped, found if isinstance(found, Way) else None)
                lost = [*filterfalse(set(skipped).__contains__, lost)]

    def newly_behind(self, state: str) -> list[Term]:
        """Gives the needs of kept facts that an old instance could lack in the state, though no new one can."""
        if not self._old.reaches(here := Term("state", state)):
            return []
        now = self._new.needs_as_bits(here) if self._new.reaches(here) else self._kept_needs
        return terms_in(now & self._kept_needs & ~self._old.needs_as_bits(here), self._needs)

    def kept_gate(self, need: Term) -> Gate:
        """Joins the facts with this need that hold in both versions."""
        targets = [target for target, needs in self._kept if needs & self._bits[need]]
        moments = self._machine.derived(moments_by_term)
        subject = any_of(moment for target in targets for moment in moments[target])
        return Fact(targets[0], need).gate(self._machine).replacing(subject=subject)

    @cached_property
    def _kept(self) -> list[tuple[Term, int]]:
        return [(target, needs & self._new.needs_as_bits(target)) for target, needs in self._targets]

    @cached_property
    def _kept_needs(self) -> int:
        return reduce(or_, (needs for _, needs in self._kept), 0)


def _skipped_by(machine: Machine, target: Term, needs: list[Term], way: Way) -> list[Term]:
    """Picks the needs that this one way gets round."""
    moments = machine.derived(moments_by_term)
    of_target = set(moments[target])
    passed = set(takewhile(lambda moment: moment not in of_target, way.course))
    return [need for need in needs if passed.isdisjoint(moments.get(need, ()))]


def without_words(needs: list[Term]) -> str:
    guards, events = ([need.name for need in needs if need.kind == kind] for kind in ("passes", "event"))
    skipped = [f"{verb} {listed(names, 'or')}" for verb, names in (("passing", guards), ("firing", events)) if names]
    return f"without {' or '.join(skipped)}"


def _loss(machine: Machine, target: Term, needs: list[Term], way: Way | None) -> Loss:
    message = f"{quoted(target.name)} can now {'run' if target.kind == 'runs' else 'be reached'} {without_words(needs)}"
    commands = (command for command in machine.commands if command.line == target.name)
    path = next(commands).at.path if target.kind == "runs" else machine.states[target.name].at.path
    if not way:
        message = f"it could not be ruled out that {message}"
        return Loss(path, message, message)
    return Loss(path, message, message, narrate(machine, way.turns, Fact(target, needs[0]).gate(machine).watched), way)
