"""What a machine and its parts say, as plain data without positions. Layout, quoting and aliases leave no trace."""

from typing import Any

from smllm_core.model.machine import Machine
from smllm_core.model.parts import Action, Command, Event, Guard, Param, Prompt, SetRef, State, Transition, Visits
from smllm_core.shape.place import Place

Meaning = dict[str, Any]


def of_machine(machine: Machine) -> Meaning:
    ref = machine.ref
    shared = [
        {"states": {name.value for name in each.states}, "before": each.before}
        | {"entry": _of_actions(each.entry), "exit": _of_actions(each.exit)}
        for each in machine.shared
    ]
    return _values(id=machine.id, description=machine.description, initial=machine.initial) | {
        "kind": machine.kind,
        "ref": {"param": ref.param} | _values(description=ref.description, pattern=ref.pattern),
        "events": {name: of_event(event) for name, event in machine.events.items()},
        "sharedActions": shared,
        "states": {name: of_state(state) for name, state in machine.states.items()},
    }


def of_event(event: Event) -> Meaning:
    params = {name: of_param(param) for name, param in event.params.items()}
    return _values(description=event.description) | {"host": event.host, "params": params}


def of_param(param: Param) -> Meaning:
    enum = [item.value for item in param.enum.value] if param.enum else None
    texts = _values(description=param.description, pattern=param.pattern, schema=param.schema)
    return texts | {"json": param.is_json, "enum": enum, "required": param.required}


def of_state(state: State) -> Meaning:
    return _values(description=state.description) | {
        "final": state.final,
        "entryPoint": state.entry_point,
        "fallback": state.fallback,
        "entry": _of_actions(state.entry),
        "exit": _of_actions(state.exit),
        "on": {event: [*map(of_transition, choices.transitions)] for event, choices in state.on.items()},
        "always": [*map(of_transition, state.always.transitions)] if state.always else [],
        "invoke": [_values(src=invoke.src, input=invoke.input) for invoke in state.invoke],
        "paramDescriptions": {event: _values(**texts) for event, texts in state.param_descriptions.items()},
    }


def of_transition(transition: Transition) -> Meaning:
    return _values(target=transition.target, description=transition.description) | {
        "leaves": transition.leaves,
        "guard": transition.guard and of_action(transition.guard),
        "actions": _of_actions(transition.actions),
    }


def of_action(action: Action | Guard) -> Meaning:
    match action:
        case Prompt():
            return {"type": "prompt"} | _values(text=action.text, file=action.file)
        case Command():
            run = action.script.value if action.script else [text.value for text in action.texts()]
            return {"type": "command", "run": run} | _values(timeoutSecs=action.timeout, cwd=action.cwd)
        case Visits():
            return {"type": "visits"} | _values(state=action.state, atLeast=action.at_least)
    return {"type": "setRef" if isinstance(action, SetRef) else None}


def _of_actions(actions: list[Action]) -> list[Meaning]:
    return [*map(of_action, actions)]


def _values(**places: Place[Any] | None) -> Meaning:
    return {name: place and place.value for name, place in places.items()}
