"""From the checked tree to the typed machine."""

from typing import Any

from smllm_core.files import Folder
from smllm_core.model.machine import Machine
from smllm_core.model.parts import (
    Action,
    Choices,
    Command,
    Event,
    Guard,
    Invoke,
    Owner,
    Param,
    Phase,
    Prompt,
    Ref,
    SetRef,
    SharedActions,
    State,
    Transition,
    UnknownPart,
    Visits,
)
from smllm_core.model.words import BUILT_IN_EVENTS, is_name
from smllm_core.shape.place import Place


def build_machine(at: Place[Any], folder: Folder | None) -> Machine:
    ref = ("meta", "instance", "ref")
    return Machine(
        at=at,
        folder=folder,
        id=at.get("id"),
        description=at.get("description"),
        initial=at.get("initial"),
        kind=_value(at, "meta", "instance", "kind", default="instance"),
        ref=Ref(_value(at, *ref, "param", default="ref"), at.get(*ref, "description"), at.get(*ref, "pattern")),
        events={event.name: _event(event) for event in at.under("meta", "events")},
        shared=[_shared(shared, index) for index, shared in enumerate(at.under("meta", "sharedActions"))],
        states={state.name: _state(state) for state in at.under("states")},
    )


def _event(at: Place[Any]) -> Event:
    built_in = at.name in BUILT_IN_EVENTS
    required = {name.value for name in at.under("params", "required")}
    params = () if built_in else at.under("params", "properties")
    return Event(
        at.name,
        at,
        at.get("description"),
        host=not built_in and _value(at, "source") == "host",
        params={param.name: _param(param, param.name in required) for param in params},
    )


def _param(at: Place[Any], required: bool) -> Param:
    keys = map(at.get, ("type", "description", "enum", "pattern", "schema"))
    type, description, enum, pattern, schema = keys
    return Param(at.name, at, type, description, enum, pattern, schema, required)


def _shared(at: Place[Any], index: int) -> SharedActions:
    states = [state for state in at.under("states") if state.value is not None]
    shared = SharedActions(at, index, states, before=_value(at, "position") == "before")
    shared.entry, shared.exit = _actions(shared, "entry", "entry"), _actions(shared, "exit", "exit")
    return shared


def _state(at: Place[Any]) -> State:
    meta = at.get("meta")
    state = State(
        at.name,
        at,
        at.get("description"),
        final=_value(at, "type") == "final",
        entry_point=meta is not None and _value(meta, "entryPoint", default=False),
        fallback=meta is not None and _value(meta, "fallback", default=False),
    )
    state.entry, state.exit = _actions(state, "entry", "entry"), _actions(state, "exit", "exit")
    if on := at.get("on"):
        events = (name for name in on.value if is_name(name) and name not in BUILT_IN_EVENTS)
        state.on = {name: _choices(on.value[name], state, name) for name in events}
    if always := at.get("always"):
        state.always = _choices(always, state, None)
    if invoke := at.get("invoke"):
        state.invoke = [Invoke(item, item.get("src"), item.get("input")) for item in invoke.children()]
    for event in meta.under("paramDescriptions") if meta else ():
        state.param_descriptions[event.name] = {text.name: text for text in event.children() if text.value is not None}
    return state


def _choices(at: Place[Any], state: State, event: str | None) -> Choices:
    transitions = [_transition(item, state, event, index) for index, item in enumerate(at.children())]
    return Choices(at, state.name, event, transitions)


def _transition(at: Place[Any], state: State, event: str | None, index: int) -> Transition:
    transition = Transition(at, state.name, event, index)
    if type(at.value) is dict:
        transition.target, transition.description = at.get("target"), at.get("description")
        transition.reenter = _value(at, "reenter", default=False)
        transition.actions = _actions(transition, "actions", "transition")
        if guard := at.value.get("guard"):
            transition.guard = _guard(guard, transition)
    elif at.value is not None:
        transition.target = at
    return transition


def _guard(at: Place[Any], owner: Transition) -> Guard:
    match _value(at, "type"):
        case "command":
            return _command(at, owner, "guard")
        case "visits":
            return Visits(at, at.get("params", "state"), at.get("params", "atLeast"))
    return UnknownPart(at)


def _actions(owner: Owner, key: str, phase: Phase) -> list[Action]:
    actions = owner.at.get(key)
    return [_action(at, owner, phase) for at in actions.children()] if actions else []


def _action(at: Place[Any], owner: Owner, phase: Phase) -> Action:
    match _value(at, "type", default=at.value):
        case "prompt":
            return Prompt(at, at.get("params", "text"), at.get("params", "file"))
        case "command":
            return _command(at, owner, phase)
        case "setRef":
            return SetRef(at)
    return UnknownPart(at)


def _command(at: Place[Any], owner: Owner, phase: Phase) -> Command:
    run = at.get("params", "run")
    script = run if run and isinstance(run.value, str) else None
    whole = run and not script and not run.unsure() and all(item.value is not None for item in run.value)
    arguments = run if whole else None
    return Command(at, owner, phase, script, arguments, at.get("params", "timeoutSecs"), at.get("params", "cwd"))


def _value(at: Place[Any], *keys: str, default: Any = None) -> Any:
    place = at.get(*keys)
    return place.value if place else default
