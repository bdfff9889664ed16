"""Prints the CPU milliseconds that Agentproof takes for ten rules that hold, on the graph of a chain of states."""

import sys
from importlib import import_module
from time import process_time

model, ltl, temporal = (
    import_module(f"agentproof.{name}") for name in ("graph.model", "monitor.ltl", "verify.temporal")
)

count = int(sys.argv[1])
names = [*(f"S{number}" for number in range(count)), "END"]
nodes = tuple(model.GraphNode(name, model.NodeKind.TOOL, tools=(f"t{number}",)) for number, name in enumerate(names))
ends = [(names[number], target) for number in range(count) for target in ("S0", names[number + 1], names[number])]
graph = model.AgentGraph("chain", "none", nodes, tuple(model.GraphEdge(*pair) for pair in ends), "S0", ("END",))


def is_broken(rule: str) -> bool:
    compiled = ltl.compile_monitor_rule(ltl.MonitorRuleSpec("rule", rule))
    return bool(temporal.check_temporal_property(graph, compiled)["violated"])


assert is_broken("G !tool:t3"), "it finds no way to a state"
start = process_time()
assert not any(is_broken(f"tool U tool:t{count * tenth // 10}") for tenth in range(10))
print((process_time() - start) * 1000)
