"""Machines' graphs as one Mermaid flowchart. A state diagram would not do: all its arrows look alike."""

import re
from collections.abc import Iterator, Sequence

from smllm_core.explore.diagram import Diagram, Edge, Vertex
from smllm_core.report.visible import visible

_ARROWS = {"agent": "-->", "host": "==>", "always": "-.->"}
_LONGEST_CONDITION = 64
# What Mermaid or its Markdown could obey. It takes `direction LR` for a statement even between quotes.
_MARKUP = re.compile(r"[^\w ()/=,≥…-]|(?<![^\W_])_|_(?![^\W_])|^[-=]|(?<=\d)\)|(?<=direction) ")


def mermaid(diagrams: Sequence[Diagram]) -> str:
    lines = ["flowchart TD"]
    if len(diagrams) == 1:
        lines += (f"  {line}" for line in _machine(diagrams[0], ""))
    else:
        for index, diagram in enumerate(diagrams):
            body = (f"    {line}" for line in _machine(diagram, f"m{index}"))
            lines += [f"  subgraph m{index}[{_label(diagram.id)}]", "    direction TB", *body, "  end"]
    return "\n".join(lines)


def _machine(diagram: Diagram, prefix: str) -> Iterator[str]:
    """Nodes are numbered, since a state may be named `end`, or `-->`."""
    nodes = {vertex.state.name: f"{prefix}s{index}" for index, vertex in enumerate(diagram.vertices)}
    yield f'{prefix}start(("start"))'
    yield from (nodes[vertex.state.name] + _shape(vertex) for vertex in diagram.vertices)
    for state, _, edges in diagram.vertices:
        node = nodes[state.name]
        if state.name == diagram.initial:
            yield f"{prefix}start --> {node}"
        elif state.entry_point:
            yield f'{prefix}start -->|"entry point"| {node}'
        if state.fallback:
            yield f'{prefix}any(["any state"]) -->|"unmatched"| {node}'
        loops = [edge for edge in edges if edge.target in (None, state.name)]
        for edge in edges:
            if edge.target and edge.target != state.name:
                yield f"{node} {_ARROWS[edge.kind]}|{_label(*_words(edge))}| {nodes[edge.target]}"
        if loops:  # Mermaid 11 draws only the last of a node's loops, so they share one.
            label = _label(*(word for edge in loops for word in _words(edge)))
            yield f"{node} {_ARROWS[loops[0].kind]}|{label}| {node}"


def _shape(vertex: Vertex) -> str:
    state = vertex.state
    roles = {"(entry point)": state.entry_point, "(fallback)": state.fallback}
    label = _label(state.name, *(role for role, has in roles.items() if has))
    return f"((({label})))" if state.final else f"{{{{{label}}}}}" if state.transient else f"({label})"


def _words(edge: Edge) -> Iterator[str]:
    yield f"{edge.trigger} (stays)" if edge.stays else edge.trigger
    if condition := " ".join(edge.condition.split()):
        yield condition if len(condition) <= _LONGEST_CONDITION else condition[:_LONGEST_CONDITION] + "…"


def _label(*lines: str) -> str:
    return '"' + "<br>".join(_MARKUP.sub(lambda mark: f"#{ord(mark[0])};", visible(line)) for line in lines) + '"'
