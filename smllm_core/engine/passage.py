"""One instance on its way through one step: guards, actions and `always` chains."""

from collections.abc import Iterable
from functools import partial

from smllm_core.engine.actions import ActionList, ImpliedPrompt, entry_lists, exit_lists, prompt_file, transition_list
from smllm_core.engine.moments import Completed, Counted, Ended, Entered, PromptFailed, Shown, Started, Stopped, Took
from smllm_core.engine.params import Refusal
from smllm_core.engine.session import Instance, Session
from smllm_core.engine.trace import Trace
from smllm_core.engine.world import UNKNOWN, Launch, World
from smllm_core.model.machine import Machine
from smllm_core.model.names import MOST_ALWAYS, param_variable
from smllm_core.model.parts import Choices, Command, Guard, Prompt, SetRef, State, Transition, Visits, text_of
from smllm_core.system.files import Unreadable

_PROMPTS = (Prompt, ImpliedPrompt)


class Passage:
    """Works on its own copy of the instance, which a refusal simply drops."""

    def __init__(
        self, machine: Machine, session: Session, instance: Instance, event: str, world: World, trace: Trace
    ) -> None:
        self.machine, self.instance = machine, instance
        self._session, self._event, self._world, self._trace = session, event, world, trace
        self._happen = trace.moments.append

    def take(self, choices: Choices) -> bool:
        """Takes the first transition whose guard passes, if there is one."""
        for transition in choices.transitions:
            if not transition.guard or self._passes(transition.guard):
                self._follow(transition)
                return True
        return False

    def _follow(self, transition: Transition) -> None:
        if transition.target_unsure:
            raise self._no_state(UNKNOWN)
        if transition.sets_ref:
            self._check_ref()
        self._happen(Took(transition))
        source, target, leaves = transition.source, transition.destination, transition.leaves
        if leaves:
            self.exit(target)
        if transition.actions:
            self._run([transition_list(transition)], source, text_of(transition.target))
        if self.instance.way_back is not None and target != source:
            self.instance = self.instance._replace(way_back=None)
        if leaves:
            self.enter(target, source)

    def exit(self, target: str | None = None) -> None:
        if state := self.machine.states.get(self.instance.state):
            self._run(exit_lists(self.machine, state), state.name, target)

    def enter(self, target: str, source: str | None) -> None:
        if target not in self.machine.states:
            raise self._no_state(target)
        self.instance = self.instance.entering(target)
        self._happen(Entered(target))
        self._run(entry_lists(self.machine, self.machine.states[target]), source, target)

    def settle(self) -> None:
        """Follows `always` transitions, and completes the instance in a final state."""
        taken = 0
        while (state := self.machine.states[self.instance.state]).always and state.transient:
            if taken == MOST_ALWAYS:
                self._happen(Stopped())
                break
            if not self.take(state.always):
                break
            taken += 1
        if state.final:
            self._happen(Completed())
            self.instance = self.instance._replace(status="completed", way_back=None)

    def recall_prompts(self, state: State) -> None:
        """Gathers the state's entry prompts, and runs nothing."""
        for actions in entry_lists(self.machine, state):
            for action in actions.actions:
                if isinstance(action, _PROMPTS):
                    self._show(action)

    def _no_state(self, name: str) -> Refusal:
        return Refusal(f"{self.instance.machine} has no state {name}")

    def _passes(self, guard: Guard) -> bool:
        if isinstance(guard, Command):
            return self._succeeds(guard, self.instance.state)
        if not (isinstance(guard, Visits) and guard.state and guard.at_least):
            return False
        visits = self.instance.visits.of(guard.state.value)
        self._happen(counted := Counted(guard, visits, visits >= guard.at_least.value))
        return counted.passed

    def _given_ref(self) -> str | None:
        return next((value.text for value in self._trace.params if value.name == self.machine.ref.param), None)

    def _check_ref(self) -> None:
        ref, instance, kind = self._given_ref(), self.instance, self.machine.kind
        if ref is None or ref == instance.ref:
            return
        if instance.ref is not None:
            raise Refusal(f"{kind} {instance.id} already has ref {instance.ref}, and smllm sets a ref only once")
        if (holder := self._session.find(instance.machine, ref)) and holder.id != instance.id:
            raise Refusal(f"another {kind} of {instance.machine} already has ref {ref}")

    def _run(self, lists: Iterable[ActionList], source: str | None, target: str | None) -> None:
        for state, phase, actions in lists:
            has_failed = False
            for action in actions:
                if isinstance(action, _PROMPTS):
                    self._show(action)
                elif isinstance(action, SetRef) and phase == "transition" and self.instance.ref is None:
                    self.instance = self.instance._replace(ref=self._given_ref())
                elif isinstance(action, Command) and not has_failed:
                    has_failed = not self._succeeds(action, state, source, target)

    def _show(self, prompt: Prompt | ImpliedPrompt) -> None:
        if isinstance(prompt, Prompt) and prompt.text:
            self._happen(Shown(prompt.text.value))
        elif (folder := self.machine.folder) and (file := prompt_file(prompt)) is not None:
            source = self._world.read(folder, file)
            if not isinstance(source, Unreadable):
                self._happen(Shown(source.bom + source.text))
            elif not (source.missing and isinstance(prompt, ImpliedPrompt)):
                self._happen(PromptFailed(f"{folder.path}/{file}", source.cause or source.reason))

    def _succeeds(self, command: Command, state: str, source: str | None = None, target: str | None = None) -> bool:
        self._happen(Started(command))
        variables = partial(self._variables, state, source, target)
        failure = self._world.run(Launch(command, self.machine.folder, variables, self._trace.by_params(command)))
        self._happen(Ended(command, failure))
        return failure is None

    def _variables(self, state: str, source: str | None, target: str | None) -> dict[str, str]:
        variables = {
            "SMLLM_SESSION": self._session.key,
            "SMLLM_MACHINE": self.instance.machine,
            "SMLLM_INSTANCE": self.instance.id,
            "SMLLM_EVENT": self._event,
            "SMLLM_STATE": state,
            "SMLLM_REF": self.instance.ref or "",
            "SMLLM_FROM": source,
            "SMLLM_TO": target,
            **{param_variable(value.name): value.text for value in self._trace.params},
        }
        return {name: value for name, value in variables.items() if value is not None}
