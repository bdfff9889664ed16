"""Transitions and their `visits` guards."""

from collections.abc import Iterator

from smllm_core.findings import Finding
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Visits
from smllm_core.rules.naming import no_such_state


def unknown_target(machine: Machine) -> Iterator[Finding]:
    for transition in machine.transitions:
        if (target := transition.target) and machine.lacks_state(target.value):
            yield transition.at.error("AGT-5", no_such_state(machine, target.value), target.token)


def reenter_without_target(machine: Machine) -> Iterator[Finding]:
    for transition in machine.transitions:
        if transition.reenter and not transition.target and not transition.target_unsure:
            message = "`reenter` does nothing without a target; add `target` with this state's name, or remove it"
            yield transition.at.warning("AGT-5", message, transition.at.value["reenter"].label)


def guarded_last_transition(machine: Machine) -> Iterator[Finding]:
    for choices in machine.transition_lists:
        if choices.transitions and not choices.at.unsure():
            last = choices.transitions[-1]
            if isinstance(last.guard, Command | Visits):
                message = "no transition is left when this guard fails; add a last one without a guard"
                yield last.at.error("FMT-2", message, last.guard.at.label)


def pointless_visits_guard(machine: Machine) -> Iterator[Finding]:
    for transition in machine.transitions:
        if isinstance(guard := transition.guard, Visits):
            if guard.state and machine.lacks_state(guard.state.value):
                yield guard.at.error("FMT-3", no_such_state(machine, guard.state.value), guard.state.token)
            if guard.at_least and guard.at_least.value == 0:
                message = "a guard with `atLeast: 0` always passes; raise the number, or remove the guard"
                yield guard.at.warning("FMT-3", message, guard.at_least.token)


CHECKS = (unknown_target, reenter_without_target, guarded_last_transition, pointless_visits_guard)
