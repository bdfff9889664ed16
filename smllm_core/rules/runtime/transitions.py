"""Transitions, and the paths that they make through a machine."""

from collections.abc import Iterator
from typing import Any

from smllm_core.base.spelling import Speller
from smllm_core.base.wording import listed, quoted
from smllm_core.edit import common_fixes, edits
from smllm_core.findings.finding import Finding, Fixes
from smllm_core.findings.runtime_rules import BAD_ACTION_OR_GUARD, BROKEN_PATH, UNSOUND_STATE
from smllm_core.model.graph import cycles, reachable
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices, Command, State, Transition, Visits
from smllm_core.places.place import Place
from smllm_core.rules import additions, naming
from smllm_core.shape import misplaced
from smllm_core.syntax.tree import Token

_MOST_RELATED = 20


def unknown_target(machine: Machine) -> Iterator[Finding]:
    for transition in machine.transitions:
        if (target := transition.target) and machine.lacks_state(target.value):
            yield naming.no_such_state(machine, transition.at, BROKEN_PATH, target)


def reenter_without_target(machine: Machine) -> Iterator[Finding]:
    for transition in machine.transitions:
        if transition.reenter and not transition.target and not transition.target_unsure:
            reenter = transition.at.value["reenter"]
            message = "`reenter` does nothing without a target; add `target` with this state's name, or remove it"
            fixes = common_fixes.add(transition.at, "target", transition.source) + common_fixes.remove(reenter)
            yield transition.at.warning(BROKEN_PATH, message, reenter.label, fixes=fixes)


def guarded_last_transition(machine: Machine) -> Iterator[Finding]:
    for choices in machine.transition_lists:
        guard = choices.transitions[-1].guard if choices.transitions else None
        if guard and isinstance(guard, Command | Visits) and not choices.at.unsure():
            yield _no_default(machine, machine.states[choices.source], choices, guard.at.label)


def _no_default(machine: Machine, state: State, choices: Choices, guard: Token) -> Finding:
    last = choices.transitions[-1].at
    if not (default := choices.default):
        message = "no transition is left when this guard fails; add a last one without a guard"
        return last.error(UNSOUND_STATE, message, guard, fixes=additions.default_transition(machine, state, choices))
    message = "the last transition has a guard, and is never tried; move the earlier one without a guard to the end"
    fixes = edits.suggestion("Move the default transition to the end", edits.move_to_end(default.at))
    return last.error(UNSOUND_STATE, message, guard, [default.at.related("this one is always taken first")], fixes)


def pointless_visits_guard(machine: Machine) -> Iterator[Finding]:
    for transition in machine.transitions:
        if isinstance(guard := transition.guard, Visits):
            if guard.state and machine.lacks_state(guard.state.value):
                yield naming.no_such_state(machine, guard.at, BAD_ACTION_OR_GUARD, guard.state)
            if guard.at_least and guard.at_least.value == 0:
                message = "a guard with `atLeast: 0` always passes; raise the number, or remove the guard"
                yield guard.at.warning(
                    BAD_ACTION_OR_GUARD, message, guard.at_least.token, fixes=common_fixes.remove(guard.at)
                )


def unreachable_state(machine: Machine) -> Iterator[Finding]:
    if (reached := machine.reachable_states) is None:
        return
    if len(reached) < len(machine.states):
        reached = _reached_despite_typos(machine, reached)
    for state in machine.states.values():
        if state.name not in reached and (state.at.value is not None or not misplaced.home_of_key(state.at)):
            refused = machine.derived(_refused_ways)
            may_be_cut_off = machine.derived(_has_unknown_target) or bool(refused)
            is_needed = state.name in machine.state_uses or may_be_cut_off
            remedy, related = "add a transition to it, or remove it", []
            if on := refused.get(state.name):
                remedy, related = (
                    f"fix the event {quoted(on.name)}, which leads there",
                    [on.related("the event", on.label)],
                )
            rule, fixes = (
                UNSOUND_STATE if state.final else BROKEN_PATH,
                () if is_needed else common_fixes.remove(state.at),
            )
            yield state.at.warning(
                rule, f"no path leads to {quoted(state.name)}; {remedy}", state.at.label, related, fixes
            )


def _reached_despite_typos(machine: Machine, reached: set[str]) -> set[str]:
    """A misspelt target has its error, so it counts as leading to the state that was meant.

    Another word, as `FIXING` is for `FIX`, leads nowhere, and the states behind it get the runtime's warnings.
    """
    speller = Speller(machine.states, likeness=0.75)
    graph = {name: list(targets) for name, targets in machine.graph.items()}
    for transition in machine.transitions:
        if (target := transition.destination) not in machine.states:
            graph[transition.source] += speller.slips(target) or filter(None, [speller.nearest(target)])
    return reachable(graph, reached)


def _refused_ways(machine: Machine) -> dict[str, Place[Any]]:
    """The events that the runtime refuses, by the texts under them."""
    refused = (on for state in machine.states.values() for on in state.at.under("on") if on.step not in state.on)
    return {inner.value: on for on in refused for inner in on.walk() if isinstance(inner.value, str)}


def _has_unknown_target(machine: Machine) -> bool:
    is_commented = any(transition.commented_target for transition in machine.transitions)
    return is_commented or not machine.state_uses.keys() <= machine.states.keys()


def no_final_state(machine: Machine) -> Iterator[Finding]:
    if not machine.has_start or any(state.final or state.at.unsure("type") for state in machine.states.values()):
        return
    if (states := machine.at.get("states")) and not states.unsure() and "final" not in machine.strays.words:
        message = "no state is final, so an instance never completes; give the last one `type: final`"
        ends = [state for state in machine.states.values() if not any(state.choices()) and not state.may_be_way_in]
        fixes = [fix for end in ends[-1:] if not end.at.unsure("on") for fix in _make_final(end)]
        yield states.finding("info", UNSOUND_STATE, message, states.label, fixes=fixes)


def _make_final(state: State) -> Fixes:
    return edits.suggestion(f"Make {quoted(state.name)} final", edits.add_entry(state.at, ["type"], "final"))


def always_loop(machine: Machine) -> Iterator[Finding]:
    if not machine.has_start or not any(state.always for state in machine.states.values()):
        return
    steps = {name: _always_steps(machine, state) for name, state in machine.states.items() if state.always}
    for group in cycles(steps):
        members = set(group)
        names = sorted(group)
        links = [next(link for to, link in steps[name].items() if to in members) for name in names[:_MOST_RELATED]]
        first, *rest = [link.target or link.at for link in links]
        if len(group) > 1:
            message = f"the `always` transitions of {listed(names)} form a loop; make one of them wait for an event"
        elif links[0].target:
            message = "this `always` transition leads back to its own state, a loop; give it another target"
        else:
            message = "an `always` transition without a target stays in its state, a loop; give it a target"
        related = [place.related("the loop goes on here") for place in rest]
        yield machine.states[names[0]].at.value["always"].error(BROKEN_PATH, message, first.token, related)


def _always_steps(machine: Machine, state: State) -> dict[str, Transition]:
    """Each state with an `always` that this one's can lead to, with a transition that does."""
    transitions = state.always.transitions if state.always else []
    steps = {link.target.value if link.target else state.name: link for link in transitions if not link.target_unsure}
    return {name: link for name, link in steps.items() if name in machine.states and machine.states[name].always}


CHECKS = (
    unknown_target,
    reenter_without_target,
    guarded_last_transition,
    pointless_visits_guard,
    unreachable_state,
    no_final_state,
    always_loop,
)
