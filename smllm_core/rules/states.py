"""What each state may have."""

from collections.abc import Iterator

from smllm_core.findings import Finding
from smllm_core.model.machine import Machine
from smllm_core.model.parts import State
from smllm_core.model.words import BUILT_IN_EVENTS, is_blank, is_name, is_state_name
from smllm_core.rules.naming import not_a_name
from smllm_core.wording import listed, quoted


def illegal_state_name(machine: Machine) -> Iterator[Finding]:
    for state in machine.states.values():
        if is_blank(state.name):
            yield state.at.error("FMT-1", "a state's name cannot be blank; give it one", state.at.label)
        elif not is_state_name(state.name):
            message = f"a state's name cannot hold white space; write {quoted('_'.join(state.name.split()))}"
            yield state.at.error("FMT-1", message, state.at.label)


def final_state_goes_on(machine: Machine) -> Iterator[Finding]:
    for state in _final_states(machine):
        if keys := [state.at.value[key] for key in ("on", "always") if key in state.at.value]:
            names = listed([key.name for key in keys])
            message = f"a final state completes the instance, so it cannot have {names}; remove that or `type: final`"
            yield state.at.error("FMT-2", message, keys[0].label)


def final_state_is_a_way_in(machine: Machine) -> Iterator[Finding]:
    for state in _final_states(machine):
        if state.entry_point and (flag := state.at.get("meta", "entryPoint")):
            message = "an instance that enters at a final state is completed at once; remove `entryPoint`"
            yield state.at.warning("FMT-2", message, flag.label)
        if state.fallback and (flag := state.at.get("meta", "fallback")):
            message = "the fallback cannot be final, because `resume` must lead back from it; use another state"
            yield state.at.error("FMT-2", message, flag.label)


def second_fallback(machine: Machine) -> Iterator[Finding]:
    flags = [(state, state.at.value["meta"].value["fallback"]) for state in machine.states.values() if state.fallback]
    for state, flag in flags[1:]:
        first, first_flag = flags[0]
        message = f"a machine has one fallback, and {quoted(first.name)} is it already; remove `fallback` from one"
        yield state.at.error("FMT-2", message, flag.label, [first_flag.related("the first one", first_flag.label)])


def events_beside_always(machine: Machine) -> Iterator[Finding]:
    for state in machine.states.values():
        if state.transient and (on := state.at.get("on")) and on.value:
            message = "`always` leaves the state at once, so its `on` events are never offered; remove one of the two"
            yield state.at.warning("AGT-5", message, on.label)


def illegal_event_under_on(machine: Machine) -> Iterator[Finding]:
    for state in machine.states.values():
        for on in state.at.under("on"):
            if on.name in BUILT_IN_EVENTS:
                message = (
                    f"smllm handles the built-in event `{on.name}` itself; remove it, or name your event otherwise"
                )
                yield on.error("FMT-2", message, on.label)
            elif "*" in on.name:
                message = "smllm has no wildcard events; list each event, or mark a state as the `fallback`"
                yield on.error("FMT-4", message, on.label)
            elif not on.name:
                yield on.error("FMT-4", "an event needs a name; put a transition without one under `always`", on.label)
            elif not is_name(on.name):
                yield on.error("FMT-4", not_a_name("an event's name", on.name), on.label)


def invoke_without_answer(machine: Machine) -> Iterator[Finding]:
    for state in machine.states.values():
        invoke = state.at.get("invoke")
        if not invoke or all(item.value is None for item in invoke.value):
            continue
        if state.final:
            message = "a final state cannot wait for the host's work; move `invoke` to the state before"
            yield invoke.error("FMT-2", message, invoke.label)
        elif not _may_handle_host_event(machine, state):
            message = "the host's result has no way back in; under `on`, handle an event declared with `source: host`"
            yield invoke.error("FMT-2", message, invoke.label)


def blank_invoke_source(machine: Machine) -> Iterator[Finding]:
    for state in machine.states.values():
        for invoke in state.at.under("invoke"):
            if (src := invoke.get("src")) and is_blank(src.value):
                yield src.error("FMT-2", "`src` is blank; write the name by which the host knows the work")


def _final_states(machine: Machine) -> Iterator[State]:
    return (state for state in machine.states.values() if state.final)


def _may_handle_host_event(machine: Machine, state: State) -> bool:
    return state.at.unsure("on") or any(
        machine.is_host_event(on.name) or machine.declaration_unsure(on.name, "source") for on in state.at.under("on")
    )


CHECKS = (
    illegal_state_name,
    final_state_goes_on,
    final_state_is_a_way_in,
    second_fallback,
    events_beside_always,
    illegal_event_under_on,
    invoke_without_answer,
    blank_invoke_source,
)
