import re
from collections.abc import Iterator
from typing import NamedTuple

from smllm_core.base.wording import quoted
from smllm_core.findings.finding import Finding
from smllm_core.findings.rule import Rule, example
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices, Command, Transition, Visits

_MOST_CHECKS = 20
_SUCCESS = r"(?i)pass|succe|green|approved"
_STATES = """
    WORK:
      on:
        done:
          - { target: REVIEW, guard: { type: command, params: { run: make test } } }
          - { target: DONE, guard: { type: visits, params: { state: WORK, atLeast: 3 } } }
          - { target: WORK, reenter: true }
    REVIEW: { on: { approve: DONE, reject: %s } }"""

RULE = Rule(
    "LINT-31",
    "spent-counter",
    "A `visits` guard limits the tries of a check, but the arrows lead back to the check after it has passed.",
    """\
A count of visits is never reset. So when the check has passed and a later state sends the instance back, that round has
only the tries that the first one left, or none. Give the later round a state of its own, or raise `atLeast` to cover
all rounds. If one limit for all rounds is meant, ignore this. This is info.""",
    example(_STATES % "WORK"),
    example(_STATES % "REWORK" + "\n    REWORK: { on: { reworked: REVIEW } }"),
)


class _Check(NamedTuple):
    success: str
    """It completes "after …"."""
    passed: Transition


def check(machine: Machine) -> Iterator[Finding]:
    for choices in machine.transition_lists:
        if not (limits := [one for one in choices.transitions if isinstance(one.guard, Visits)]):
            continue
        cycle_of, retry = machine.component_of, choices.transitions[-1]
        cycle = cycle_of[choices.source]
        if cycle_of[retry.destination] != cycle or not (retry.leaves or choices.event is None):
            continue
        checks = _checks_tried(machine, choices)
        # A check that leads straight to the next one is a part of the same try.
        same_try = {retry.destination, *(each.passed.source for each in checks)}
        returning = [each for each in checks if cycle_of[each.passed.destination] == cycle]
        if tried := next((each for each in returning if each.passed.destination not in same_try), None):
            yield from _spent(limits, {choices.source, retry.destination, tried.passed.source}, tried)


def _spent(limits: list[Transition], on_each_try: set[str], tried: _Check) -> Iterator[Finding]:
    """A list with several limits is one mistake."""
    for guard in (limit.guard for limit in limits):
        if isinstance(guard, Visits) and guard.state and guard.state.value in on_each_try:
            back = f"after {tried.success}, the arrows lead back here from {quoted(tried.passed.destination)}"
            problem = f"{back}, and the count of {quoted(guard.state.value)} is never reset"
            remedy = "give the later round a state of its own, or ignore this if one limit for all rounds is meant"
            message = f"{problem}, so the next round has fewer tries, or none; {remedy}"
            related = [tried.passed.at.related("the check passes here")]
            yield guard.at.finding("info", RULE, message, guard.state.token, related)
            return


def _checks_tried(machine: Machine, choices: Choices) -> list[_Check]:
    """Returns the checks whose failure leads to the list: in it, run by the host, or on the way to its state."""
    if own := _checks_in(choices):
        return own
    if choices.event and machine.is_host_event(choices.event) and not re.search(_SUCCESS, choices.event):
        return machine.derived(_host_checks).get(choices.source, [])[:_MOST_CHECKS]
    return machine.derived(_checks_by_failure).get(choices.source, [])[:_MOST_CHECKS]


def _checks_in(choices: Choices) -> list[_Check]:
    return [
        _Check(f"{quoted(one.guard.line)} has passed", one)
        for one in choices.transitions
        if isinstance(one.guard, Command) and not one.guard.comparison
    ]


def _host_checks(machine: Machine) -> dict[str, list[_Check]]:
    """Returns, for each state, the host's events there that tell of a success by their name."""
    found: dict[str, list[_Check]] = {}
    for one in machine.transitions:
        if one.event and machine.is_host_event(one.event) and re.search(_SUCCESS, one.event):
            found.setdefault(one.source, []).append(_Check(f"the host has fired {quoted(one.event)}", one))
    return found


def _checks_by_failure(machine: Machine) -> dict[str, list[_Check]]:
    """Returns, for each state, the checks of other states whose failure leads there."""
    found: dict[str, list[_Check]] = {}
    for choices in machine.transition_lists:
        if (checks := _checks_in(choices)) and (failed := choices.transitions[-1].destination) != choices.source:
            found.setdefault(failed, []).extend(each for each in checks if each.passed.destination != failed)
    return found
