"""Machines' graphs as indented text."""

from collections.abc import Iterator, Sequence

from smllm_core.explore.diagram import Diagram, Edge, Vertex
from smllm_core.report.visible import visible


def graph_text(diagrams: Sequence[Diagram]) -> str:
    return (
        "\n\n".join("\n".join(map(visible, _machine(one))) for one in diagrams) or "No state machines are configured."
    )


def _machine(diagram: Diagram) -> Iterator[str]:
    yield diagram.id
    for vertex in diagram.vertices:
        roles = ", ".join(vertex.roles)
        yield f"  {vertex.state.name} ({roles})" if roles else f"  {vertex.state.name}"
        yield from (f"    {edge.trigger} → {_destination(vertex, edge)}{_condition(edge)}" for edge in vertex.edges)


def _destination(vertex: Vertex, edge: Edge) -> str:
    if edge.target not in (None, vertex.state.name):
        return str(edge.target)
    return f"{vertex.state.name} ({'stays' if edge.stays else 'reenters'})"


def _condition(edge: Edge) -> str:
    return f"  {edge.condition}" if edge.condition else ""
