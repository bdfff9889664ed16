"""Graph algorithms over states' names. None recurses, and each is linear."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

Node = TypeVar("Node")
Graph = Mapping[str, Iterable[str]]
"""Each name's successors, all of which are keys too."""


def reachable(graph: Mapping[Node, Iterable[Node]], starts: Iterable[Node]) -> set[Node]:
    seen = set(starts)
    pending = list(seen)
    while pending:
        for successor in graph[pending.pop()]:
            if successor not in seen:
                seen.add(successor)
                pending.append(successor)
    return seen


def reverse(graph: Graph) -> Graph:
    predecessors: dict[str, list[str]] = {name: [] for name in graph}
    for name, successors in graph.items():
        for successor in successors:
            predecessors[successor].append(name)
    return predecessors


def components(graph: Graph) -> Iterator[list[str]]:
    """The groups of names that can all reach one another, each before the groups that it leads to (Kosaraju)."""
    predecessors, placed = reverse(graph), set()
    for start in reversed(_finishing_order(graph)):
        if start not in placed:
            placed.add(start)
            group = [start]
            for name in group:
                for predecessor in predecessors[name]:
                    if predecessor not in placed:
                        placed.add(predecessor)
                        group.append(predecessor)
            yield group


def cycles(graph: Graph) -> Iterator[list[str]]:
    """The components that hold a cycle."""
    return (group for group in components(graph) if len(group) > 1 or group[0] in graph[group[0]])


def gathered(graph: Graph, own: Mapping[str, int]) -> dict[str, int]:
    """For each name, the union of the bits that it and all that it leads to have in `own`."""
    found: dict[str, int] = {}
    for group in reversed([*components(graph)]):
        bits = 0
        for name in group:
            bits |= own.get(name, 0)
            for successor in graph[name]:
                bits |= found.get(successor, 0)
        found |= dict.fromkeys(group, bits)
    return found


def longest_paths(graph: Graph, endless: int) -> dict[str, int]:
    """How many names a path from each one can hold. A cycle counts as `endless` names."""
    found: dict[str, int] = {}
    for group in reversed([*components(graph)]):
        onward = (found.get(successor, endless) for name in group for successor in graph[name])
        found |= dict.fromkeys(group, 1 + max(onward, default=0))
    return found


def _finishing_order(graph: Graph) -> list[str]:
    order, seen = [], set()
    for start in graph:
        stack = [] if start in seen else [(start, iter(graph[start]))]
        seen.add(start)
        while stack:
            for successor in stack[-1][1]:
                if successor not in seen:
                    seen.add(successor)
                    stack.append((successor, iter(graph[successor])))
                    break
            else:
                order.append(stack.pop()[0])
    return order
