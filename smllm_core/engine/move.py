"""One instance on its way through one step: guards, actions and `always` chains."""

from collections.abc import Iterable

from smllm_core.engine.actions import (
    ActionList,
    ImpliedPrompt,
    entry_lists,
    exit_lists,
    guard_text,
    prompt_file,
    transition_list,
)
from smllm_core.engine.params import Refusal
from smllm_core.engine.reply import Trace
from smllm_core.engine.session import Instance, Session
from smllm_core.engine.world import UNKNOWN, Launch, World
from smllm_core.files import Unreadable
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices, Command, Guard, Prompt, SetRef, State, Visits
from smllm_core.model.words import param_variable

MOST_ALWAYS = 32


class Move:
    """Works on its own copy of the instance, which a refusal simply drops."""

    def __init__(
        self, machine: Machine, session: Session, instance: Instance, event: str, world: World, trace: Trace
    ) -> None:
        self.machine, self.instance, self.trace = machine, instance, trace
        self._session, self._event, self._world = session, event, world

    def take(self, state: State, choices: Choices) -> bool:
        """Takes the first transition whose guard passes, if there is one."""
        transition = next((one for one in choices.transitions if not one.guard or self._passes(one.guard)), None)
        if transition is None:
            return False
        if transition.target_unsure:
            raise self._no_state(UNKNOWN)
        if transition.sets_ref:
            self._check_ref()
        self.trace.taken.append(transition)
        target = transition.target.value if transition.target else None
        if target is None or not transition.leaves:
            self._run([transition_list(transition)], state.name, target)
            return True
        self.exit(target)
        self._run([transition_list(transition)], state.name, target)
        if self.instance.way_back and target != state.name:
            self.instance = self.instance._replace(way_back=None)
        self.enter(target, state.name)
        return True

    def exit(self, target: str | None = None) -> None:
        if state := self.machine.states.get(self.instance.state):
            self._run(exit_lists(self.machine, state), state.name, target)

    def enter(self, target: str, source: str | None = None) -> None:
        if target not in self.machine.states:
            raise self._no_state(target)
        visits = {**self.instance.visits, target: self.instance.visits.get(target, 0) + 1}
        self.instance = self.instance._replace(state=target, visits=visits, status="active")
        self.trace.entered.append(target)
        self._run(entry_lists(self.machine, self.machine.states[target]), source, target)

    def settle(self) -> None:
        """Follows `always` transitions, and completes the instance in a final state."""
        while (state := self.machine.states[self.instance.state]).always and state.transient:
            if len(self.trace.via) == MOST_ALWAYS:
                self.trace.failures.append(f"Stopped after {MOST_ALWAYS} always transitions; check for a loop")
                break
            if not self.take(state, state.always):
                break
            self.trace.via.append(state.name)
        if state.final:
            self.instance = self.instance._replace(status="completed", way_back=None)

    def recall_prompts(self, state: State) -> None:
        """Gathers the state's entry prompts, and runs nothing."""
        for actions in entry_lists(self.machine, state):
            for action in actions.actions:
                if isinstance(action, Prompt | ImpliedPrompt):
                    self._show(action)

    def _no_state(self, name: str) -> Refusal:
        return Refusal(f"{self.instance.machine} has no state {name}")

    def _passes(self, guard: Guard) -> bool:
        if isinstance(guard, Command):
            failure = self._call(guard, self.instance.state, is_guard=True)
            passed, detail = failure is None, "" if failure is None else f" ({failure})"
        elif isinstance(guard, Visits) and guard.state and guard.at_least:
            count = self.instance.visits.get(guard.state.value, 0)
            passed, detail = count >= guard.at_least.value, f" (visits: {count})"
        else:
            return False
        self.trace.guards.append(f"Guard: {guard_text(guard)} → {'true' if passed else 'false'}{detail}")
        return passed

    def _given_ref(self) -> str | None:
        return next((value.text for value in self.trace.params if value.name == self.machine.ref.param), None)

    def _check_ref(self) -> None:
        ref, instance, kind = self._given_ref(), self.instance, self.machine.kind
        if ref is None or ref == instance.ref:
            return
        if instance.ref is not None:
            raise Refusal(f"{kind} {instance.id} already has ref {instance.ref}, and smllm sets a ref only once")
        if (holder := self._session.find(instance.machine, ref)) and holder.id != instance.id:
            raise Refusal(f"another {kind} of {instance.machine} already has ref {ref}")

    def _run(self, lists: Iterable[ActionList], source: str | None, target: str | None) -> None:
        for name, state, phase, actions in lists:
            failure = None
            for index, action in enumerate(actions):
                if isinstance(action, Prompt | ImpliedPrompt):
                    self._show(action)
                elif isinstance(action, SetRef) and phase == "transition" and self.instance.ref is None:
                    self.instance = self.instance._replace(ref=self._given_ref())
                elif isinstance(action, Command) and failure is None:
                    failure = self._call(action, state, is_guard=False, source=source, target=target)
                    if failure is not None:
                        self.trace.failures.append(f"Action failed: {name}[{index}] command: {failure}")

    def _show(self, prompt: Prompt | ImpliedPrompt) -> None:
        if isinstance(prompt, Prompt) and prompt.text:
            self.trace.prompts.append(prompt.text.value)
        elif self.machine.folder and (file := prompt_file(prompt)) is not None:
            source = self._world.read(self.machine.folder, file)
            if isinstance(source, Unreadable):
                self.trace.failures.append(f"Prompt failed: {file}: {source.reason}")
            else:
                self.trace.prompts.append(source.text)

    def _call(
        self, command: Command, state: str, *, is_guard: bool, source: str | None = None, target: str | None = None
    ) -> str | None:
        variables = {
            "SMLLM_SESSION": self._session.key,
            "SMLLM_MACHINE": self.instance.machine,
            "SMLLM_INSTANCE": self.instance.id,
            "SMLLM_EVENT": self._event,
            "SMLLM_STATE": state,
            "SMLLM_REF": self.instance.ref or "",
            "SMLLM_FROM": source,
            "SMLLM_TO": target,
            **{param_variable(value.name): value.text for value in self.trace.params},
        }
        known = {name: value for name, value in variables.items() if value is not None}
        return self._world.run(Launch(command, is_guard, self.machine.folder, known))
