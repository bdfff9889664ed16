"""The events that a session offers, each with its params."""

from collections.abc import Sequence
from typing import NamedTuple

from smllm_core.engine.session import Instance, Session
from smllm_core.engine.world import Setup
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices, Param, State, text_of
from smllm_core.params.json_schema.loader import Schema

PAUSED_SHOWN = 10

_ENTER = "Start a new instance of a state machine, or continue one."
_ENTER_MACHINE = "The state machine to enter."
_ENTER_REF = (
    "The id param that the list of state machines names for the machine: an existing id or ref continues that "
    "instance, and a new ref starts one with it. Omit it to start a new instance."
)
_ENTER_STATE = (
    "An entry point to enter instead, or any state for an instance whose saved state no longer exists. "
    "Omit it to enter a new instance at the initial state, or an existing one at its saved state."
)


class OfferedParam(NamedTuple):
    name: str
    required: bool = False
    description: str | None = None
    enum: Sequence[str] = ()
    pattern: str | None = None
    json: bool = False
    schema: Schema | None = None


class Offer(NamedTuple):
    event: str
    description: str | None = None
    params: Sequence[OfferedParam] = ()
    host: bool = False
    """Only the host fires it, and the agent never sees it."""


def offers(setup: Setup, session: Session) -> list[Offer]:
    instance = setup.held(session)
    if instance is None:
        return _idle_offers(setup, session)
    machine = setup.machines[instance.machine]
    state = machine.states.get(instance.state)
    own = [event_offer(machine, state, choices) for choices in state.on.values()] if state else []
    return own + built_in_offers(machine, instance)


def declared_offer(machine: Machine, name: str) -> Offer:
    """The event as it is before any state rewords it."""
    known = machine.derived(_declared_offers)
    if name not in known:
        known[name] = _as_declared(machine, name)
    return known[name]


def _declared_offers(machine: Machine) -> dict[str, Offer]:
    """It is filled as the events are met."""
    return {}


def _as_declared(machine: Machine, name: str) -> Offer:
    declared = machine.events.get(name)
    params = {param.name: _param(machine, param) for param in declared.params.values()} if declared else {}
    if name in machine.ref_events:
        ref = ref_param(machine, params.get(machine.ref.param))
        params = params | {ref.name: ref} if ref.name in params else {ref.name: ref} | params
    return Offer(
        name, text_of(declared.description) if declared else None, [*params.values()], machine.is_host_event(name)
    )


def event_offer(machine: Machine, state: State, choices: Choices) -> Offer:
    offer = declared_offer(machine, choices.event or "")
    own = {name: text.value for name, text in state.param_descriptions.get(offer.event, {}).items()}
    params = [param._replace(description=own[param.name]) if param.name in own else param for param in offer.params]
    descriptions = (transition.description.value for transition in choices.transitions if transition.description)
    return Offer(offer.event, next(descriptions, offer.description), params, offer.host)


def _param(machine: Machine, param: Param) -> OfferedParam:
    offered = OfferedParam(param.name, param.required, text_of(param.description))
    if param.is_json:
        schema = machine.schema(param)
        return offered._replace(json=True, schema=schema if isinstance(schema, Schema) else None)
    enum = [item.value for item in param.enum.value if item.value is not None] if param.enum else []
    return offered._replace(enum=enum, pattern=text_of(param.pattern))


def ref_param(machine: Machine, declared: OfferedParam | None) -> OfferedParam:
    ref, own = machine.ref, declared or OfferedParam(machine.ref.param)
    return own._replace(
        required=True,
        description=text_of(ref.description) if own.description is None else own.description,
        pattern=ref.pattern.value if ref.pattern else own.pattern,
    )


def built_in_offers(machine: Machine, instance: Instance) -> list[Offer]:
    found = []
    if instance.state in machine.states:
        if instance.way_back is not None:
            found.append(_built_in(machine, "resume", f"Return to {instance.way_back}."))
        note = OfferedParam("note", description="What you are waiting for.")
        found.append(_built_in(machine, "yield", f"Stop for now and stay in {instance.state}.", note))
    fallback = fallback_from(machine, instance.state)
    where = f"in {fallback.name}" if fallback else "from idle"
    return [
        *found,
        _built_in(machine, "pause", f"Put {machine.kind} {instance.label} aside and return to idle."),
        _built_in(machine, "unmatched", f"The request fits none of these; handle it {where}, then resume."),
    ]


def fallback_from(machine: Machine, state: str) -> State | None:
    """The state that `unmatched` leads to; None when it leads to idle."""
    return machine.fallback if machine.fallback and machine.fallback.name != state else None


def _built_in(machine: Machine, name: str, description: str, *params: OfferedParam) -> Offer:
    own = machine.events[name].description if name in machine.events else None
    return Offer(name, own.value if own else description, params)


def _idle_offers(setup: Setup, session: Session) -> list[Offer]:
    machines = setup.enterable()
    refs = " | ".join(dict.fromkeys(machine.ref.param for machine in machines.values()))
    params = [
        OfferedParam("stateMachine", True, _ENTER_MACHINE, list(machines)),
        *([OfferedParam(refs, description=_ENTER_REF)] if machines else []),
        OfferedParam("state", description=_ENTER_STATE),
    ]
    found = [Offer("enter", _ENTER, params)]
    for instance in setup.waiting(session, "interrupted")[:1]:
        found.append(_built_in(setup.machines[instance.machine], "resume", f"Return to {setup.whereabouts(instance)}."))
    if (paused := len(setup.waiting(session, "paused"))) > PAUSED_SHOWN:
        found.append(Offer("listPaused", f"List all {paused} paused instances, most recently updated first."))
    return found
