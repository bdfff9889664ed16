"""The commands that an event may meet, for a user who decides beforehand which of them fail."""

from collections.abc import Iterable, Iterator
from itertools import islice

from smllm_core.engine.actions import ActionList, entry_lists, exit_lists
from smllm_core.engine.offers import fallback_from
from smllm_core.engine.session import Session
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices, Command

_MOST_AHEAD = 50  # Each of thousands of events may lead to the same thousands of commands.
_MOST_LOOKS = 10 * _MOST_AHEAD


def commands_ahead(machine: Machine, session: Session, event: str) -> list[Command]:
    """Guards and actions, on the event's own transitions and in the `always` states behind."""
    met = dict.fromkeys(part for part in islice(_parts(machine, session, event), _MOST_LOOKS))
    commands = [part for part in met if isinstance(part, Command)]
    guards, actions = ([one for one in commands if one.is_guard == wanted] for wanted in (True, False))
    return [*guards[:_MOST_AHEAD], *actions[:_MOST_AHEAD]]


def _parts(machine: Machine, session: Session, event: str) -> Iterator[object]:
    state = machine.states.get(session.active.state) if session.active else None
    targets = _built_in_targets(machine, session, event)
    if state and event in state.on:
        yield from _of_choices(machine, state.on[event], targets)
    elif state and event != "yield":
        yield from _actions(exit_lists(machine, state))
    seen = set()
    for name in targets:
        yield name
        if name not in seen and (target := machine.states.get(name)):
            seen.add(name)
            yield from _actions(entry_lists(machine, target))
            yield from _of_choices(machine, target.always, targets) if target.always else ()


def _of_choices(machine: Machine, choices: Choices, targets: list[str]) -> Iterator[object]:
    """It adds the states that they enter to `targets`."""
    transitions = choices.transitions[:_MOST_AHEAD]
    yield from (transition.guard for transition in transitions)
    if any(transition.leaves for transition in transitions):
        yield from _actions(exit_lists(machine, machine.states[choices.source]))
    yield from (action for transition in transitions for action in transition.actions)
    targets += (transition.destination for transition in transitions if transition.leaves)


def _actions(lists: Iterable[ActionList]) -> Iterator[object]:
    return (action for each in lists for action in each.actions)


def _built_in_targets(machine: Machine, session: Session, event: str) -> list[str]:
    active, waiting = session.active, session.first("interrupted")
    if event == "enter" and machine.initial:
        saved = [one.state for one in session.instances[:1] if one.status != "completed"]
        return [*saved, machine.initial.value, *machine.entry_points[:_MOST_AHEAD]]
    if event == "unmatched" and active and (fallback := fallback_from(machine, active.state)):
        return [fallback.name]
    if event == "resume":
        return [*filter(None, [active.way_back if active else waiting and waiting.state])]
    return []
