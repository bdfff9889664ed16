"""Which instance `enter` means, and at which state."""

from typing import NamedTuple

from smllm_core.engine.offers import OfferedParam
from smllm_core.engine.params import Params, Refusal, checked_value, each_once
from smllm_core.engine.session import Instance, Session
from smllm_core.engine.text import string_literal
from smllm_core.engine.world import UNKNOWN, Setup
from smllm_core.model.machine import Machine
from smllm_core.model.parts import text_of


class Entrance(NamedTuple):
    instance: Instance
    state: str
    how: str
    note: str | None = None


def entrance(setup: Setup, session: Session, params: Params) -> Entrance:
    id = _machine_id(setup, params)
    machine, given = setup.machines[id], each_once("enter", params)
    names = ("stateMachine", machine.ref.param, "state")
    for name in given:
        if name not in names:
            raise Refusal(f"enter has no param {name} for {id} (params: {', '.join(names)})")
    ref, state = given.get(machine.ref.param), given.get("state")
    if ref is not None:
        if known := session.find(id, ref):
            return _continued(machine, known, state)
        checked_value("enter", OfferedParam(machine.ref.param, pattern=text_of(machine.ref.pattern)), ref)
    if state is None:
        state = text_of(machine.initial) or UNKNOWN
    else:
        _check_entry_point(machine, id, state)
    return Entrance(Instance(setup.new_id(session), id, state, {}, ref=ref), state, f"enter (new {machine.kind})")


def _machine_id(setup: Setup, params: Params) -> str:
    id = next((value for name, value in params if name == "stateMachine"), None)
    if id is None:
        raise Refusal("enter needs param stateMachine")
    if id not in setup.machines:
        known = ", ".join(setup.enterable())
        raise Refusal(f"enter param stateMachine must be one of: {known} (got {string_literal(id)})")
    if id not in setup.enterable():
        events = ", ".join(setup.machines[id].host_events)
        raise Refusal(f"state machine {id} needs a host to drive it: only the host fires its events {events}")
    return id


def _continued(machine: Machine, instance: Instance, state: str | None) -> Entrance:
    saved, title = instance.state, f"{machine.kind} {instance.label}"
    if state is None:
        if instance.status == "completed":
            raise _completed(title, machine.entry_points)
        check_saved_state(machine, instance)
        return Entrance(instance, saved, "enter")
    if saved in machine.states:
        _check_entry_point(machine, instance.machine, state)
    instance = instance._replace(way_back=None)
    if instance.status == "completed":
        return Entrance(instance, state, f"enter (reopened from {saved})", f"Reopened {title} at {state}.")
    why = f"jump from {saved}" if saved in machine.states else f"saved state {saved} no longer exists"
    return Entrance(instance, state, f"enter ({why})")


def check_saved_state(machine: Machine, instance: Instance) -> None:
    if instance.state not in machine.states:
        raise Refusal(
            f"saved state {instance.state} of {machine.kind} {instance.label} no longer exists. "
            f"Fire enter with state: one of {', '.join(machine.states)}"
        )


def _check_entry_point(machine: Machine, id: str, state: str) -> None:
    if state not in machine.states or not machine.states[state].entry_point:
        known = ", ".join(machine.entry_points) or "none"
        raise Refusal(f"{state} is not an entry point of {id} (entry points: {known})")


def _completed(title: str, entry_points: list[str]) -> Refusal:
    if not entry_points:
        return Refusal(f"{title} is completed, and no state is an entry point to reopen it at")
    choice = entry_points[0] if len(entry_points) == 1 else f"one of {', '.join(entry_points)}"
    return Refusal(f"{title} is completed. To reopen it, fire enter with state: {choice}")
