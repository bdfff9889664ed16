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
    Param,
    Prompt,
    Ref,
    SetRef,
    SharedActions,
    State,
    Transition,
    Unread,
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
        shared=[_shared(shared) for shared in at.under("meta", "sharedActions")],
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


def _shared(at: Place[Any]) -> SharedActions:
    states = [state for state in at.under("states") if state.value is not None]
    before = _value(at, "position") == "before"
    return SharedActions(at, states, before, _actions(at, "entry"), _actions(at, "exit"))


def _state(at: Place[Any]) -> State:
    on, always, meta = at.get("on"), at.get("always"), at.get("meta")
    events = on.value.items() if on else ()
    return State(
        at.name,
        at,
        at.get("description"),
        final=_value(at, "type") == "final",
        entry_point=meta is not None and _value(meta, "entryPoint", default=False),
        fallback=meta is not None and _value(meta, "fallback", default=False),
        entry=_actions(at, "entry"),
        exit=_actions(at, "exit"),
        on={name: _choices(event, name) for name, event in events if is_name(name) and name not in BUILT_IN_EVENTS},
        always=_choices(always, None) if always else None,
    )


def _choices(at: Place[Any], event: str | None) -> Choices:
    return Choices(at, event, [_transition(item) for item in at.children()])


def _transition(at: Place[Any]) -> Transition:
    if type(at.value) is not dict:
        return Transition(at, None if at.value is None else at, None, [], False, None)
    guard = at.value.get("guard")
    return Transition(
        at,
        at.get("target"),
        _guard(guard) if guard else None,
        _actions(at, "actions"),
        _value(at, "reenter", default=False),
        at.get("description"),
    )


def _guard(at: Place[Any]) -> Guard:
    match _value(at, "type"):
        case "command":
            return _command(at)
        case "visits":
            return Visits(at, at.get("params", "state"), at.get("params", "atLeast"))
    return Unread(at)


def _actions(owner: Place[Any], key: str) -> list[Action]:
    actions = owner.get(key)
    return [_action(at) for at in actions.children()] if actions else []


def _action(at: Place[Any]) -> Action:
    match _value(at, "type", default=at.value):
        case "prompt":
            return Prompt(at, at.get("params", "text"), at.get("params", "file"))
        case "command":
            return _command(at)
        case "setRef":
            return SetRef(at)
    return Unread(at)


def _command(at: Place[Any]) -> Command:
    run = at.get("params", "run")
    script = run if run and isinstance(run.value, str) else None
    whole = run and not script and not run.unsure() and all(item.value is not None for item in run.value)
    return Command(at, script, run if whole else None, at.get("params", "timeoutSecs"), at.get("params", "cwd"))


def _value(at: Place[Any], *keys: str, default: Any = None) -> Any:
    place = at.get(*keys)
    return place.value if place else default
