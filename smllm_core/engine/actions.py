"""Which actions run when, and what commands and guards are called."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from smllm_core.engine.world import UNKNOWN
from smllm_core.model.machine import Machine, implied_prompt_name
from smllm_core.model.parts import Action, Command, Guard, Prompt, State, Transition, Visits
from smllm_core.model.prompts import prompt_texts


class ImpliedPrompt(NamedTuple):
    """A state's `enter-<STATE>.md`."""

    file: str


class ActionList(NamedTuple):
    """Actions that share a fate: after a failed command, the list's later commands are skipped."""

    state: str
    phase: Literal["exit", "transition", "entry"]
    actions: Sequence[Action | ImpliedPrompt]


def entry_lists(machine: Machine, state: State) -> list[ActionList]:
    own = [*state.entry, ImpliedPrompt(implied_prompt_name(state.name))] if state.implies_prompt else state.entry
    return _with_shared(machine, state, "entry", own)


def exit_lists(machine: Machine, state: State) -> list[ActionList]:
    return _with_shared(machine, state, "exit", state.exit)


def _with_shared(
    machine: Machine, state: State, phase: Literal["exit", "entry"], own: Sequence[Action | ImpliedPrompt]
) -> list[ActionList]:
    if not machine.shared:
        return [ActionList(state.name, phase, own)] if own else []
    before: list[ActionList] = []
    after: list[ActionList] = []
    for shared in machine.shared_by_state.get(state.name, ()):
        if actions := shared.entry if phase == "entry" else shared.exit:
            (before if shared.before else after).append(ActionList(state.name, phase, actions))
    if own:
        before.append(ActionList(state.name, phase, own))
    return before + after


def transition_list(transition: Transition) -> ActionList:
    return ActionList(transition.source, "transition", transition.actions)


def action_name(command: Command) -> str:
    """Its list and its index there, as in `WORK entry[0]`."""
    owner = command.owner
    if isinstance(owner, Transition):
        return f"{owner.source} transition actions[{owner.actions.index(command)}]"
    name = owner.name if isinstance(owner, State) else f"sharedActions[{owner.index}]"
    return f"{name} {command.phase}[{(owner.entry if command.phase == 'entry' else owner.exit).index(command)}]"


def prompt_file(prompt: Prompt | ImpliedPrompt) -> str | None:
    if isinstance(prompt, ImpliedPrompt):
        return prompt.file
    return prompt.file.value if prompt.file else None


def prompts_in(machine: Machine, state: State, actions: Iterable[object]) -> Iterator[str]:
    """The words of those of a state's actions that are prompts."""
    for action in actions:
        if isinstance(action, Prompt):
            yield from (prompt.text for prompt in prompt_texts(machine, [action]))
        elif isinstance(action, ImpliedPrompt) and (file := machine.implied_prompt(state)):
            yield file.text


def run_text(command: Command) -> str:
    if command.arguments:
        return f"[{' '.join(argument.value for argument in command.arguments.value)}]"
    return command.script.value if command.script else UNKNOWN


def guard_text(guard: Guard) -> str:
    if isinstance(guard, Command):
        return f"command {run_text(guard)}" if guard.arguments else f"command `{run_text(guard)}`"
    if isinstance(guard, Visits):
        state, at_least = (place.value if place else UNKNOWN for place in (guard.state, guard.at_least))
        return f"visits {state} ≥ {at_least}"
    return UNKNOWN
