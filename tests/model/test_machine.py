"""What the model's parts know of themselves."""

import pytest
from machine_text import FINAL, run
from restyling import CORRECT, FORMS

from smllm_core.analysis import analyse
from smllm_core.model.meaning import of_machine
from smllm_core.syntax.source import Source


def meaning(path, text):
    return of_machine(analyse(Source(path, text), None).machine)


def test_parts_know_their_owners(project):
    go = f"[{{ target: Z, guard: {run('g')}, actions: {run('t')} }}, {{ target: A, reenter: true }}, A]"
    shared = f"sharedActions: [{{ states: [A], position: after, exit: {run('s')} }}]"
    machine = project.define(f"A: {{ entry: {run('e')}, on: {{ go: {go} }} }}, {FINAL}", shared).machine()
    transitions = [(each.source, each.event, each.index, each.leaves) for each in machine.transitions]
    assert transitions == [("A", "go", 0, True), ("A", "go", 1, True), ("A", "go", 2, False)]
    assert {each.script.value: (each.owner, each.phase) for each in machine.commands} == {
        "s": (machine.shared[0], "exit"),
        "e": (machine.states["A"], "entry"),
        "t": (machine.transitions[0], "transition"),
        "g": (machine.transitions[0], "guard"),
    }


@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.name)
def test_a_machine_means_the_same_in_every_layout(path):
    text = path.read_text("utf-8")
    for form in ("windows", "flow", "flow in lines"):
        assert meaning(path, FORMS[form](text)) == meaning(path, text)
    assert meaning(path, text.replace("description", "descriptions", 1)) != meaning(path, text)
