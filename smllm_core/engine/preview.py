"""What one state or one event does, without a walk that leads there. The machine may be partial."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from smllm_core.engine import text
from smllm_core.engine.actions import (
    ActionList,
    ImpliedPrompt,
    entry_lists,
    exit_lists,
    guard_text,
    prompt_file,
    run_text,
    transition_list,
)
from smllm_core.engine.offers import Offer, event_offer, offers
from smllm_core.engine.session import Instance
from smllm_core.engine.step import view
from smllm_core.engine.world import FIRST_ID, SIMULATED_SESSION, UNKNOWN, DryRun, alone, machine_id
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Action, Choices, Command, Prompt, SetRef, State, Transition

_MOST_SCHEMAS = 20


class Outcome(NamedTuple):
    """What happens when this transition's guard is the first to pass."""

    transition: Transition
    guard: str | None
    actions: list[ActionList]
    """In running order, without empty lists."""
    target: str | None
    """The state that is entered, which a partial machine may lack; None when the instance stays where it is."""


class ChoicesPreview(NamedTuple):
    offer: Offer | None
    """None for `always`."""
    outcomes: list[Outcome]


def state_block(machine: Machine, state: State) -> str:
    """The block that the agent reads in the state. Only a state that it can rest in has events."""
    setup = alone(machine)
    way_back = "the previous state" if state.fallback else None
    instance = Instance(FIRST_ID, machine_id(machine), state.name, way_back=way_back)
    reply = view(setup, SIMULATED_SESSION.updated(instance), DryRun())
    header, trace = text.header(setup, reply.session, instance), reply.trace
    ending = text.completed(setup, instance) if state.final else []
    if state.resting:
        ending = text.event_list(
            reply.session, with_few_schemas(offer for offer in offers(setup, reply.session) if not offer.host)
        )
    return text.block(header, text.lines(*trace.failures()), text.instructions(*trace.prompts), ending)


def with_few_schemas(offered: Iterable[Offer]) -> Iterator[Offer]:
    """A preview shows only its first lines, and each of thousands of params may repeat one large schema."""
    numbers = count()
    for offer in offered:
        params = [one if next(numbers) < _MOST_SCHEMAS else one._replace(schema=None) for one in offer.params]
        yield offer._replace(params=params)


def preview_choices(machine: Machine, state: State, choices: Choices) -> ChoicesPreview:
    """The outcomes end with the first that has no guard: none after it can be taken."""
    outcomes = []
    for transition in choices.transitions:
        outcomes.append(_outcome(machine, state, transition))
        if not transition.guard:
            break
    return ChoicesPreview(event_offer(machine, state, choices) if choices.event else None, outcomes)


def _outcome(machine: Machine, state: State, transition: Transition) -> Outcome:
    guard = guard_text(transition.guard) if transition.guard else None
    own = [transition_list(transition)] if transition.actions else []
    if not (transition.target and transition.leaves):
        return Outcome(transition, guard, own, UNKNOWN if transition.target_unsure else None)
    target = machine.states.get(transition.target.value)
    lists = exit_lists(machine, state) + own + (_entry_lists(machine, target) if target else [])
    return Outcome(transition, guard, lists, transition.target.value)


def _entry_lists(machine: Machine, state: State) -> list[ActionList]:
    """Without an `enter-<STATE>.md` that does not exist."""
    lists = entry_lists(machine, state)
    if not machine.implied_prompt(state):
        lists = [one._replace(actions=[a for a in one.actions if not isinstance(a, ImpliedPrompt)]) for one in lists]
    return [one for one in lists if one.actions]


def action_text(action: Action | ImpliedPrompt) -> tuple[str, str]:
    """What kind of action it is (`prompt`, `prompt file`, `command` or `setRef`), and its text, path or `run`."""
    if isinstance(action, Prompt) and action.text:
        return "prompt", action.text.value
    if isinstance(action, Prompt | ImpliedPrompt):
        return "prompt file", prompt_file(action) or UNKNOWN
    if isinstance(action, Command):
        return "command", run_text(action)
    return "setRef" if isinstance(action, SetRef) else UNKNOWN, ""
