from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from smllm_core.base.wording import quoted
from smllm_core.edit.edits import add_entry, bare_to_map, set_value, suggestion
from smllm_core.findings.finding import Finding
from smllm_core.findings.rule import Rule, example
from smllm_core.model.graph import reachable, reverse
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices, State, Transition, Visits
from smllm_core.rules.lints.earlier_errors import may_have_lost_transitions
from smllm_core.syntax.source import Edits

# All searches together may look at each transition this often, which keeps the lint linear. Past it, it is silent.
_SEARCHES = 50
_MOST_EVENTS = 20
_SECOND_VISIT = 2  # Such a guard may mean "once we have been elsewhere and back", which is no retry.

_STATES = """
    WORK:
      on:
        done:
          - {{ target: DONE, guard: {{ type: command, params: {{ run: make test }} }} }}
          - {{ target: ASK, guard: {{ type: visits, params: {{ state: WORK, atLeast: 3 }} }} }}
          - {}
    ASK: {{ on: {{ answered: WORK }} }}"""

RULE = Rule(
    "LINT-3",
    "stuck-counter",
    "A `visits` guard waits for a count that retrying does not raise.",
    """\
A visit is counted when a state is entered. A transition without a target, or to its own state, stays in the state and
counts nothing unless it has `reenter: true`. So the agent can retry for ever, and the guard never passes.

The guard is reported when its `atLeast` is 2 or more and no cycle of transitions enters the counted state again. A
cycle through the guard's own transition does not count. From `atLeast: 3` on, it is also reported when its own list
falls back to staying in that state, whatever other cycle there is. This is a warning.""",
    example(_STATES.format("WORK")),
    example(_STATES.format("{ target: WORK, reenter: true }")),
)


def check(machine: Machine) -> Iterator[Finding]:
    cycles = _Cycles(machine)
    for state in machine.states.values():
        for choices in state.choices():
            for transition in choices.transitions:
                guard = transition.guard
                if not (isinstance(guard, Visits) and guard.state and guard.at_least and guard.at_least.value >= 2):
                    continue
                counted = machine.states.get(guard.state.value)
                if not counted or counted.fallback:
                    continue
                is_stuck = cycles.is_stuck(counted.name, transition)
                if is_stuck or (
                    counted is state
                    and guard.at_least.value > _SECOND_VISIT
                    and _falls_back_to_staying(machine, state, choices)
                ):
                    retry = _retry(state, choices) if counted is state else None
                    related = [retry.at.related("this stays without counting a visit")] if retry else []
                    fixes = suggestion("Count each retry with `reenter`", _reenter(state, retry)) if retry else ()
                    yield guard.at.warning(RULE, _message(counted, retry, is_stuck), guard.state.token, related, fixes)


def _falls_back_to_staying(machine: Machine, state: State, choices: Choices) -> bool:
    last = choices.transitions[-1]
    return last is choices.default and not _entered(state, last) and not may_have_lost_transitions(machine, state)


def _retry(state: State, choices: Choices) -> Transition | None:
    """Finds a transition that stays in the state: the guard's own default, or else that of another event."""
    lists = (choices, *islice(state.choices(), _MOST_EVENTS))
    defaults = (each.transitions[-1] for each in lists if each.transitions)
    return next((last for last in defaults if last.guard is None and not _entered(state, last)), None)


def _reenter(state: State, retry: Transition) -> Edits:
    if retry.target is retry.at:
        return bare_to_map(retry.at, "target", {"reenter": True})
    written = retry.at.get("reenter")
    if retry.target:
        return set_value(written, True) if written else add_entry(retry.at, ["reenter"], True)
    # Two additions fit side by side only after an entry that is there already.
    if written or not retry.at.value or not (target := add_entry(retry.at, ["target"], state.name)):
        return ()
    return target + add_entry(retry.at, ["reenter"], True) if len(target) == 1 else ()


def _message(counted: State, retry: Transition | None, is_stuck: bool) -> str:
    name = quoted(counted.name)
    if retry:
        remedy = "`reenter: true`" if retry.target else "a `target` and `reenter: true`"
        problem = "this guard never passes" if is_stuck else "retrying never makes this guard pass"
        return f"{problem}, because staying in {name} counts no visit; give the retry {remedy}"
    return f"this guard never passes, because no retry enters {name} again; count a state that each retry enters"


def _entered(state: State, transition: Transition) -> str | None:
    """Returns the state to which the transition may add a visit."""
    reenters = transition.reenter or transition.at.unsure("reenter")  # Without a target, it has its own warning.
    return transition.destination if transition.may_leave or reenters or state.transient else None


class _Cycles:
    """Searches the cycles of transitions that count a visit."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._steps_left = _SEARCHES * len(machine.transitions)
        self._known: dict[str, list[tuple[Transition, str]]] = {}

    def is_stuck(self, counted: str, held_back: Transition) -> bool:
        reached = self._machine.reachable_states
        if reached is None or counted not in reached:
            return False
        return not self._may_return(counted, held_back) and counted not in self._leading_to_errors

    def _may_return(self, start: str, held_back: Transition) -> bool:
        seen, pending = {start}, [start]
        for name in pending:
            for transition, target in self._on_cycles(name):
                self._steps_left -= 1
                if self._steps_left < 0 or (target == start and transition is not held_back):
                    return True
                if target not in seen and transition is not held_back:
                    seen.add(target)
                    pending.append(target)
        return False

    def _on_cycles(self, name: str) -> list[tuple[Transition, str]]:
        if name not in self._known:
            state, group = self._machine.states[name], self._machine.component_of
            self._known[name] = [
                (transition, target)
                for transition in state.transitions()
                if (target := _entered(state, transition)) is not None and group.get(target) == group[name]
            ]
        return self._known[name]

    @cached_property
    def _leading_to_errors(self) -> set[str]:
        machine = self._machine
        damaged = (name for name, state in machine.states.items() if may_have_lost_transitions(machine, state))
        return reachable(reverse(machine.graph), damaged)
