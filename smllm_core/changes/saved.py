"""Saved instances that a change lets past a check, though no new instance gets past it.

Such an instance has made its way so far by the old machine, and makes the rest by the new one. Other checkouts have
other instances, so each state in which one may be saved counts, whether one is saved here or not.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from smllm_core.base.wording import listed, quoted
from smllm_core.changes.behaviour import instances_affected
from smllm_core.changes.counterparts import Counterparts
from smllm_core.changes.difference import Difference, Found, NotCompared
from smllm_core.changes.facts import FactChanges, without_words
from smllm_core.changes.gates import ChecksChanges
from smllm_core.changes.real_runs import KnownLevels
from smllm_core.checks.risk import at_risk, narrate_from_saved
from smllm_core.checks.run import WORK_OF_A_FILE
from smllm_core.engine.session import Instance, Tally
from smllm_core.explore.budget import Budget, OutOfWork
from smllm_core.explore.gates import BROKEN, SAFE, Gate
from smllm_core.explore.prover import Saved, resting_levels, way_round
from smllm_core.explore.selectors import Term, term_of
from smllm_core.explore.ways import Way
from smllm_core.findings.finding import Related

_MOST_RISKS = _MOST_STATES = 10


class _Risk(NamedTuple):
    """Instances that are saved in the states can do `what`. The steps start in the first."""

    what: str
    states: list[str]
    steps: list[Related]


def instances_at_risk(
    counterparts: Counterparts, gates: ChecksChanges, facts: FactChanges, saved: Sequence[Instance], known: KnownLevels
) -> Iterator[Found]:
    """All that is at risk in the same states is one difference."""
    unfinished = [one for one in saved if one.status != "completed"]
    search, by_states = _Search(counterparts, unfinished, known), dict[frozenset[str], list[_Risk]]()
    try:
        for risk in islice(chain(search.round_gates(gates), search.round_facts(facts)), _MOST_RISKS):
            by_states.setdefault(frozenset(risk.states), []).append(risk)
    except OutOfWork:
        yield NotCompared("the search from saved instances met its limit of work; split the machine")
    yield from search.undecided
    for states, (first, *others) in by_states.items():
        where = listed(first.states, "or") + (", or perhaps elsewhere," if len(states) == _MOST_STATES else "")
        count = instances_affected(sum(one.state in states for one in unfinished))
        message = f"an instance saved in {where} before this change can {first.what}; {count}"
        also = [f"it can {what}" for what in dict.fromkeys(other.what for other in others) if what != first.what]
        path = counterparts.new.states[first.states[0]].at.path
        yield Difference("weaker", path, message, way=first.steps, also=also)


class _Search:
    """A state that is removed or renamed is left out, since that is `breaking` already."""

    def __init__(self, counterparts: Counterparts, saved: Sequence[Instance], known: KnownLevels) -> None:
        self._counterparts, self._old, self._new = counterparts, counterparts.old, counterparts.new
        self._budget = Budget(WORK_OF_A_FILE)
        self._states = [name for name, state in self._old.states.items() if state.resting and name in self._new.states]
        self._here, self._known = [one for one in saved if one.state in self._new.states], known
        self.undecided: list[NotCompared] = []

    def round_gates(self, gates: ChecksChanges) -> Iterator[_Risk]:
        for old, new in gates.kept:
            if not (old.verdict == new.verdict == "holds" and old.gate and new.gate):
                continue
            for part, earlier in product(new.gate.parts, old.gate.parts):
                if not any(part.loosenings(earlier, self._counterparts.if_present)):
                    yield from self._round_gate(earlier, part, f"get round the gate {quoted(new.name)}")

    def _round_gate(self, old: Gate, new: Gate, what: str) -> Iterator[_Risk]:
        before = resting_levels(self._old, old, Budget(within=self._budget))
        now = resting_levels(self._new, new, Budget(within=self._budget))
        levels = {state: before[state] for state in self._states if state in before}
        # The new proof covers the levels that a new instance can have, but not the visits of a saved one.
        saved = self._saved(levels, [state for state, level in levels.items() if level > now.get(state, SAFE)], old)
        # A level may be higher than any instance has. Then the old machine has such a way too.
        ways = (
            (one, way)
            for one, way in self._ways(new, saved)
            if not isinstance(way_round(self._old, old, Budget(within=self._budget), one), Way)
        )
        if by_state := _first_by_state(ways):
            yield _Risk(what, [*by_state], narrate_from_saved(self._new, new, next(iter(by_state.values()))))

    def round_facts(self, facts: FactChanges) -> Iterator[_Risk]:
        states_by_need: dict[Term, list[str]] = {}
        for state in self._states:
            self._budget.spend(len(needs := facts.newly_behind(state)))
            for need in needs:
                states_by_need.setdefault(need, []).append(state)
        for need, states in states_by_need.items():
            gate = facts.kept_gate(need)
            if by_state := _first_by_state(self._ways(gate, self._saved(dict.fromkeys(states, gate.start), states))):
                way = next(iter(by_state.values()))
                target = term_of(next(filter(gate.subject.matches, way.course)))
                what = f"{'run' if target.kind == 'runs' else 'reach'} {quoted(target.name)} {without_words([need])}"
                yield _Risk(what, [*by_state], narrate_from_saved(self._new, gate, way))

    def _saved(self, levels: dict[str, int], elsewhere: list[str], old: Gate | None = None) -> list[Saved]:
        """A history tells an instance's own level. One that has just come to a state stands for other checkouts."""
        unlike: dict[Hashable, Saved] = {}
        for one in (*self._here, *(Instance("", "", state, Tally({state: 1})) for state in elsewhere)):
            level = next((own for part, own in self._known.get(one.id, ()) if part == old), levels.get(one.state))
            if level is not None and level != BROKEN:
                key = level, one.state, one.status, one.way_back, one.ref is None, *one.visits.items()
                unlike.setdefault(key, Saved(one, level))
        return [*unlike.values()]

    def _ways(self, gate: Gate, saved: list[Saved]) -> Iterator[tuple[Saved, Way]]:
        for one, found in at_risk(self._new, gate, saved, self._budget):
            if isinstance(found, Way):
                yield one, found
            else:
                question = f"whether an instance saved in {quoted(one.instance.state)} gets past a check"
                self.undecided.append(NotCompared(f"it is undecided {question}; simplify the counts and params"))


def _first_by_state(ways: Iterable[tuple[Saved, Way]]) -> dict[str, Way]:
    found: dict[str, Way] = {}
    for saved, way in ways:
        found.setdefault(saved.instance.state, way)
        if len(found) == _MOST_STATES:
            break
    return found
