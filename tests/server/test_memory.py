"""What the server keeps from one version of a machine to the next never changes an answer."""

import gc
import json
import random
import weakref

import pytest
from helpers.editor import MACHINE
from helpers.fuzzing import rounds
from helpers.random_machines import RUNS, random_data

from smllm_core.explore.budget import Clock
from smllm_core.ide.previews import describe_state
from smllm_core.ide.workspace import Workspace
from smllm_core.report.markup import Markup

FILE = "m.smllm-checks.yaml"
TESTED = "version: 1\ngates:\n  tested: { before: { state: DONE }, needs: { passes: pytest } }\n"
GUARDED = """\
id: m
initial: WORK
meta: { smllm: 1 }
states:
  WORK:
    description: Work.
    entry: { type: prompt, params: { text: Do it. } }
    on:
      done:
        - { target: DONE, guard: { type: command, params: { run: pytest } } }
        - { target: WORK }
  DONE: { type: final }
"""


def verdicts_and_work(workspace, path, text):
    workspace.put(path, text, True)
    clock = Clock(lambda _: False)
    results = workspace.checks.run(path).finish(clock)
    return [gate.verdict for gate in results.gates], clock.limit > 0


def test_a_proof_outlasts_an_edit_of_prose_and_no_other(tmp_path):
    (tmp_path / FILE).write_text(TESTED)
    workspace, path = Workspace(), tmp_path / MACHINE
    reworded = GUARDED.replace("Do it.", "'Do it, well.'").replace("Work.", "|\n      Hard work.")
    assert verdicts_and_work(workspace, path, GUARDED) == (["holds"], True)
    assert verdicts_and_work(workspace, path, GUARDED.replace("it. }", "it.")) == ([], False)
    assert verdicts_and_work(workspace, path, reworded) == (["holds"], False)
    assert verdicts_and_work(workspace, path, reworded.replace("target: WORK", "target: DONE")) == (["broken"], True)


def test_prose_that_an_alias_repeats_as_a_name(editor):
    editor.open(TESTED, FILE)
    editor.open(GUARDED.replace("Work.", "&next WORK").replace("{ target: WORK }", "{ target: *next }"))
    assert not editor.marks(FILE)
    editor.replace("&next WORK", "&next DONE")
    assert editor.marks(FILE) == [("CHECK-2", "tested")]


def test_another_claim_under_the_same_name(editor):
    editor.open(GUARDED)
    editor.open(TESTED, FILE)
    assert not editor.marks(FILE)
    editor.replace("passes", "fails", FILE)
    assert editor.marks(FILE) == [("CHECK-2", "tested")]


def test_a_way_follows_a_schema_file(editor):
    params = "{ type: object, properties: { p: { type: json, schema: p.json } }, required: [p] }"
    text = GUARDED.replace("smllm: 1", f"smllm: 1, events: {{ done: {{ params: {params} }} }}")
    editor.open('{"type": "object"}', "p.json", "json")
    editor.open(text.replace("  DONE:", "  DO$0NE:"))
    cursor = editor.cursor
    assert "guards pass" in editor.ask_at_cursor("hover").contents.value
    editor.open('{"not": {}}', "p.json", "json")
    editor.cursor = cursor
    assert "no value for it could be made up" in editor.ask_at_cursor("hover").contents.value


def with_schema(schema):
    params = f"{{ type: object, properties: {{ p: {{ type: json, schema: {schema} }} }} }}"
    return GUARDED.replace("smllm: 1", f"smllm: 1, events: {{ done: {{ params: {params} }} }}")


def schema_after(workspace, path, text):
    workspace.put(path, text, True)
    machine = workspace.analysis(path).machine
    return machine.schema(machine.events["done"].params["p"])


def test_a_schema_outlasts_an_edit_elsewhere_and_is_freed_after_its_own(tmp_path):
    (tmp_path / "p.json").write_text("{}")
    workspace, path, text = Workspace(), tmp_path / MACHINE, with_schema("{ $ref: p.json }")
    first = weakref.ref(schema_after(workspace, path, text))
    assert schema_after(workspace, path, text.replace("pytest", "tox")) is first()
    schema_after(workspace, path, text.replace("p.json", "p.json, type: array"))
    gc.collect()
    assert first() is None


def test_without_watchers_an_edit_sees_a_changed_schema_file(basic):
    basic.save({"p.json": '{"$ref": "q.json"}', "q.json": "{}", "bad.json": "{"})
    basic.open(with_schema("p.json"))
    assert basic.marks() == []
    basic.save({"q.json": '{"type": "text"}'})
    basic.replace("Do it.", "Do it now.")
    assert basic.marks() == [("FMT-10", "p.json")]
    basic.save({"q.json": "{}"})
    basic.replace("Do it now.", "Do it.")
    assert basic.marks() == []
    basic.replace("p.json", "bad.json")
    assert basic.marks() == [("FMT-10", "bad.json")]


@pytest.mark.parametrize(("link", "end"), [("in", "{}"), ("in/p.json", "../{}/p.json")], ids=["folder", "file"])
def test_an_edit_sees_that_a_link_now_leads_to_an_open_schema(basic, link, end):
    basic.save({"old/p.json": "{}", "new/p.json": "{}"})
    path = basic.root / link
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(end.format("old"))
    basic.open("{", "new/p.json", "json")
    basic.open(with_schema("in/p.json"))
    assert basic.marks() == []
    path.unlink()
    path.symlink_to(end.format("new"))
    basic.replace("Do it.", "Do it now.")
    assert basic.marks() == [("FMT-10", "in/p.json")]


def test_a_hover_that_comes_before_the_rules_sees_a_prompt_file_come(tmp_path):
    workspace, path = Workspace(), tmp_path / MACHINE
    workspace.put(path, GUARDED, True)
    with workspace.draft(path) as drafted:
        assert not drafted.machine.implied_prompt(drafted.machine.states["DONE"])
    (tmp_path / "enter-DONE.md").write_text("Stop at </smllm>.")
    workspace.files.look_again()
    assert ["</smllm>" in finding.message for finding in workspace.findings(path)] == [True]


def answers(workspace, path):
    machine, out = workspace.analysis(path).machine, Markup(True)
    for state in machine.states.values():
        describe_state(out, machine, state)
    results = workspace.checks.run(path).finish()
    return out.content(), [gate.verdict for gate in results.gates], [found.text for found in results.findings]


@pytest.mark.parametrize("seed", rounds(30))
def test_after_any_edits_the_answers_are_those_of_a_new_start(tmp_path, seed):
    chance, workspace, path = random.Random(seed), Workspace(), tmp_path / MACHINE
    data = random_data(chance)
    gates = {run: {"before": {"state": "S1"}, "needs": {"runs": run}} for run in RUNS} | {
        name: {"limit": {"state": name}, "atMost": 1} for name in data["states"]
    }
    (tmp_path / FILE).write_text(json.dumps({"version": 1, "gates": gates}))
    for _ in range(6):
        name = chance.choice(list(data["states"]))
        if chance.random() < 0.3:
            data["states"][name] = random_data(chance)["states"].get(name, {})
        for state in data["states"].values():
            state["description"] = "word " * chance.randint(1, 9)
        fresh = Workspace()
        for each in (workspace, fresh):
            each.put(path, json.dumps(data, indent=1), True)
        assert answers(workspace, path) == answers(fresh, path)
