"""A machine's graph as data. The machine may be partial."""

from typing import Literal, NamedTuple

from smllm_core.engine.actions import guard_text
from smllm_core.engine.world import machine_id
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Choices, State, Transition, text_of


class Edge(NamedTuple):
    kind: Literal["agent", "host", "always"]
    event: str | None
    target: str | None
    """As written: None without one, and a partial machine may lack the state."""
    guard: str | None
    stays: bool
    """Whether it keeps the instance in its state, without leaving and entering it again."""
    choices: Choices
    transition: Transition

    @property
    def trigger(self) -> str:
        return f"{self.event} (host)" if self.kind == "host" else self.event or "always"

    @property
    def condition(self) -> str:
        if self.guard:
            return f"if {self.guard}"
        return "" if self.transition is self.choices.transitions[0] else "otherwise"

    def as_json(self) -> dict[str, object]:
        return {"event": self.event, "target": self.target, "guard": self.guard, "reenter": self.transition.reenter}


class Vertex(NamedTuple):
    state: State
    roles: list[str]
    edges: list[Edge]

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.state.name,
            "final": self.state.final,
            "entryPoint": self.state.entry_point,
            "fallback": self.state.fallback,
            "transitions": [edge.as_json() for edge in self.edges],
        }


class Diagram(NamedTuple):
    id: str
    initial: str | None
    vertices: list[Vertex]

    def as_json(self) -> dict[str, object]:
        return {"id": self.id, "initial": self.initial, "states": [vertex.as_json() for vertex in self.vertices]}


def diagram(machine: Machine) -> Diagram:
    vertices = [
        Vertex(
            state,
            machine.roles(state),
            [_edge(machine, state, choices, one) for choices in state.choices() for one in choices.transitions],
        )
        for state in machine.states.values()
    ]
    return Diagram(machine_id(machine), text_of(machine.initial), vertices)


def _edge(machine: Machine, state: State, choices: Choices, transition: Transition) -> Edge:
    event = choices.event
    return Edge(
        "always" if event is None else "host" if machine.is_host_event(event) else "agent",
        event,
        text_of(transition.target),
        guard_text(transition.guard) if transition.guard else None,
        not transition.leaves,
        choices,
        transition,
    )
