"""What a gate that holds still leaves open. Visit counts are left out, so a list may be too long, never too short."""

from collections.abc import Iterator
from typing import NamedTuple

from smllm_core.explore.backward import whole_graph
from smllm_core.explore.budget import Budget, OutOfWork
from smllm_core.explore.explorer import Move
from smllm_core.explore.gates import Gate
from smllm_core.explore.prover import may_break, resting_levels
from smllm_core.explore.selectors import Selector
from smllm_core.model.machine import Machine
from smllm_core.model.names import param_variable


class RestsOn(NamedTuple):
    gap: tuple[str, ...] = ()
    """The states in which a run can rest between what a gate needs and what relies on it."""
    gap_after_commands: tuple[str, ...] = ()
    """Those in which it is a command's result that can go stale."""
    parked: tuple[str, ...] = ()
    """The states in which a run can rest with a duty owed."""
    events: tuple[str, ...] = ()
    """The agent's own events that satisfy the gate."""
    params: tuple[str, ...] = ()
    """The params that the agent gives, and that the verdict depends on."""

    def as_json(self) -> dict[str, list[str]]:
        lists = {"gap": self.gap, "parked": self.parked, "word": self.events + self.params}
        return {key: list(names) for key, names in lists.items() if names}


def rests_on(machine: Machine, gate: Gate, budget: Budget) -> RestsOn:
    gap, after_commands, parked = set[str](), set[str](), set[str]()
    for part in gate.parts:
        if part.has_gap:
            gap |= (states := _gap(machine, part, Budget(within=budget)))
            if any(term.kind not in ("event", "state") for term in part.selectors["needs"].terms):
                after_commands |= states
        if part.has_duty:
            parked |= _parked(machine, part, Budget(within=budget))
    in_order = (tuple(name for name in machine.states if name in names) for names in (gap, after_commands, parked))
    satisfying = [selector for key, selector in gate.selectors.items() if key in ("needs", "until")]
    events = (term.name for selector in satisfying for term in selector.terms if term.kind == "event")
    own_events = tuple(event for event in dict.fromkeys(events) if not machine.is_host_event(event))
    params = tuple(dict.fromkeys(_params(machine, gate, satisfying, budget)))
    return RestsOn(next(in_order), next(in_order), next(in_order), own_events, params)


def _gap(machine: Machine, gate: Gate, budget: Budget) -> set[str]:
    """It goes back from each subject until it meets what the gate needs."""
    if not (graph := whole_graph(machine, gate, budget)):
        return _all_resting(machine)
    subject, needs = gate.subject, gate.selectors["needs"]
    relying = {point for point, move in graph.having(subject.moments) if _first_match(move, subject, needs) is subject}
    pending = list(relying)
    try:
        while pending:
            budget.spend(len(edges := graph.into[pending.pop()]))
            for point, move in edges:
                if point not in relying and not _first_match(move, subject, needs):
                    relying.add(point)
                    pending.append(point)
    except OutOfWork:
        return _all_resting(machine)
    return {point.state for point in relying if point.between_steps and point.state}


def _first_match(move: Move, *selectors: Selector) -> Selector | None:
    return next((selector for moment in move.moments for selector in selectors if selector.matches(moment)), None)


def _parked(machine: Machine, gate: Gate, budget: Budget) -> set[str]:
    try:
        return {state for state, owed in resting_levels(machine, gate, budget).items() if owed}
    except OutOfWork:
        return _all_resting(machine)


def _all_resting(machine: Machine) -> set[str]:
    return {name for name, state in machine.states.items() if not state.transient}


def _params(machine: Machine, gate: Gate, satisfying: list[Selector], budget: Budget) -> Iterator[str]:
    """Those under a `with`, those whose comparison satisfies the gate, and those whose comparisons close a way."""
    yield from (param for event, param, _ in sorted(gate.watched_values) if not machine.is_host_event(event))
    given = {param_variable(param.name): param.name for event, param in machine.params() if not event.host}
    given.setdefault(param_variable(machine.ref.param), machine.ref.param)
    compared = {one.line: one.comparison.variable for one in machine.commands if one.comparison}
    variables = dict.fromkeys(variable for variable in compared.values() if variable in given)
    satisfied = (compared.get(term.name) for selector in satisfying for term in selector.terms)
    yield from (given[variable] for variable in satisfied if variable and variable in given)

    def may_break_without(*undecided: str) -> bool:
        return any(may_break(machine, part, Budget(within=budget), frozenset(undecided)) for part in gate.parts)

    if variables and may_break_without(*variables):
        yield from (
            given[one] for one in [variable for variable in variables if may_break_without(variable)] or variables
        )
