from pathlib import Path

from smllm_core.analysis import analyse
from smllm_core.model.variables import Variables
from smllm_core.syntax.source import Source

MACHINE = """
id: m
initial: A
meta:
  smllm: 1
  instance: { ref: { param: issueId } }
  events:
    go: { params: { type: object, properties: { size: { description: "How\\nbig." } } } }
    skip: { params: { type: object, properties: { size: {}, why: {} } } }
states:
  A:
    on:
      go: { target: B, actions: setRef }
      skip: { target: B }
  B:
    always: [{ target: C, guard: { type: command, params: { run: guard } } }, C]
  C:
    entry: { type: command, params: { run: entry } }
    exit: { type: command, params: { run: exit } }
    on: { done: Z }
  Z: { type: final }
"""


def test_each_command_gets_the_params_of_the_events_that_lead_to_it():
    machine = analyse(Source(Path("m.smllm.yaml"), MACHINE), None).machine
    got = {command.script.value: Variables(machine).of(command) for command in machine.commands}
    origins = {run: {o[:2] for variable in each.values() for o in variable.origins} for run, each in got.items()}
    assert origins["guard"] == {("go", "size"), ("go", "issueId"), ("skip", "size"), ("skip", "why")}
    assert origins["entry"] - origins["guard"] == {("enter", "stateMachine"), ("enter", "issueId"), ("enter", "state")}
    assert origins["exit"] == set()
    assert got["exit"].keys() - got["guard"].keys() == {"SMLLM_FROM", "SMLLM_TO"}
    assert got["guard"]["SMLLM_PARAM_SIZE"].description == "The param `size` of `go` or `skip`. How big."
