"""A machine's graph for programs, with its actions and params. A key is left out where it would be empty."""

from collections.abc import Iterable, Mapping

from smllm_core.engine.actions import ActionList, ImpliedPrompt, entry_lists, exit_lists, transition_list
from smllm_core.engine.offers import Offer, event_offer
from smllm_core.explore.diagram import Edge, Vertex, diagram
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Action, Command, Prompt, SetRef, text_of

Json = dict[str, object]


def graph_json(machine: Machine) -> Json:
    picture = diagram(machine)
    return picture.as_json() | {"states": [_state(machine, vertex) for vertex in picture.vertices]}


def _state(machine: Machine, vertex: Vertex) -> Json:
    lists = {"entry": entry_lists(machine, vertex.state), "exit": exit_lists(machine, vertex.state)}
    actions = {key: _actions(machine, each) for key, each in lists.items()}
    return vertex.as_json() | {"transitions": [_edge(machine, vertex, edge) for edge in vertex.edges]} | _given(actions)


def _edge(machine: Machine, vertex: Vertex, edge: Edge) -> Json:
    offer = event_offer(machine, vertex.state, edge.choices) if edge.event else Offer("")
    params = [
        {"name": one.name, "type": "json" if one.json else "string", "required": one.required}
        | _given({"description": one.description, "enum": one.enum, "pattern": one.pattern})
        for one in offer.params
    ]
    return edge.as_json() | _given({"actions": _actions(machine, [transition_list(edge.transition)]), "params": params})


def _actions(machine: Machine, lists: Iterable[ActionList]) -> list[Json]:
    """In running order, with the shared ones and the implied prompt."""
    found = []
    for state, _, actions in lists:
        for action in actions:
            if not isinstance(action, ImpliedPrompt):
                found.append(_given(_action(action)))
            elif machine.implied_prompt(machine.states[state]):
                found.append({"type": "prompt", "file": action.file})
    return found


def _action(action: Action) -> Json:
    if isinstance(action, Prompt):
        return {"type": "prompt", "text": text_of(action.text), "file": text_of(action.file)}
    if isinstance(action, Command):
        run = action.script.value if action.script else [text.value for text in action.texts()]
        timeout = action.timeout.value if action.timeout else None
        return {"type": "command", "run": run, "timeoutSecs": timeout, "cwd": text_of(action.cwd)}
    return {"type": "setRef" if isinstance(action, SetRef) else None}


def _given(keys: Mapping[str, object]) -> Json:
    return {key: value for key, value in keys.items() if value}
