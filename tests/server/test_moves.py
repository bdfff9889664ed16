"""Files and folders that are renamed or moved, and machines that no config lists."""

import pytest
from helpers.cases import whole
from helpers.editor import MACHINE, MODERN
from helpers.sandbox import CONFIG, listing, machine

from smllm_core import check_file

CHECKS = "version: 1\nscenarios:\n  s:\n    - { fire: go, reads: Named. }\n"
PROJECT = {
    CONFIG: '# Ours.\n[machines]\nfiles = [\n  "../a/m.smllm.yaml", # The one.\n]\n'
    '[idle]\non-enter = { file = "../a/words/named.md" }\n',
    "a/m.smllm.yaml": whole(
        "states:\n"
        "  A:\n    entry: { type: command, params: { run: make, cwd: words } }\n    on: { go: B }\n"
        "  B:\n    entry: { type: prompt, params: { file: &named words/named.md } }\n    on: { go: Z }\n"
        "  Z:\n    type: final\n    entry: { type: prompt, params: { file: *named } }\n"
    ),
    "a/m.smllm-checks.yaml": CHECKS,
    "a/enter-A.md": "Implied.",
    "a/words/named.md": "Named.",
}


def will_move(editor, *pairs):
    files = [{"oldUri": editor.uri(old), "newUri": editor.uri(new)} for old, new in pairs]
    return editor.request("workspace/willRenameFiles", files=files)


def move(editor, old, new):
    """As VS Code does, which asks about the further moves too."""
    (editor.root / new).parent.mkdir(parents=True, exist_ok=True)
    if edit := will_move(editor, (old, new)):
        for change in edit.document_changes or ():
            if hasattr(change, "old_uri"):
                assert will_move(editor, (change.old_uri, change.new_uri)) is None
        editor.apply(edit)
    (editor.root / old).rename(editor.root / new)


def what_the_agent_reads(editor, name):
    editor.open(editor.text(name), name)
    turns = editor.ask("smllm/walk", name, steps=[{"event": "go"}] * 2).turns
    editor.close(name)
    return [turn.text for turn in turns]


@pytest.mark.parametrize(
    ("old", "new", "machine_after"),
    [
        ("a/m.smllm.yaml", "a/n.smllm.yaml", "a/n.smllm.yaml"),
        ("a/m.smllm.yaml", "b/deep/n.smllm.yaml", "b/deep/n.smllm.yaml"),
        ("a", "b/c", "b/c/m.smllm.yaml"),
        ("a/words", "my, words", "a/m.smllm.yaml"),
        ("a/words/named.md", 'a/words/it\'s "né".md', "a/m.smllm.yaml"),
        ("a/enter-A.md", "a/words/first.md", "a/m.smllm.yaml"),
    ],
)
def test_a_project_means_the_same_after_a_move(editor, old, new, machine_after):
    editor.save(PROJECT)
    before = what_the_agent_reads(editor, "a/m.smllm.yaml")
    assert "Implied." in before[0] and "Named." in before[1]
    move(editor, old, new)
    assert what_the_agent_reads(editor, machine_after) == before
    assert editor.text(machine_after.replace(".smllm.", ".smllm-checks.")) == CHECKS
    assert not [found for found in check_file(editor.root / machine_after).findings if found.level == "error"]
    editor.open(editor.text(CONFIG), CONFIG, "toml")
    assert editor.marks(CONFIG) == []
    assert f'"../{machine_after}", # The one.' in editor.text(CONFIG)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a/m.smllm.yaml", "b/c/m.smllm.yaml"),
        ("a/s/list.json", "list.json"),
        ("a/s/item.json", "t/it.json"),
        ("a/s", "t"),
    ],
)
def test_a_reference_between_schemas_follows_a_move(editor, old, new):
    def with_schema(schema):
        event = f"go: {{ params: {{ type: object, properties: {{ p: {{ type: json, schema: {schema} }} }} }} }}"
        return machine().replace("smllm: 1", f"smllm: 1, events: {{ {event} }}")

    editor.save(
        {
            "a/m.smllm.yaml": with_schema("{ allOf: [{ $ref: 's/list.json#/$defs/all' }] }"),
            "a/other.smllm.yaml": with_schema("s/list.json"),
            "a/s/list.json": '{"$defs": {"all": {"items": {"$ref": "item.json"}}}}',
            "a/s/item.json": '{"type": "string"}',
        }
    )
    move(editor, old, new)
    paths = list(editor.root.rglob("*.smllm.yaml"))
    assert [[found for found in check_file(path).findings if found.level == "error"] for path in paths] == [[], []]
    assert sum(path.read_text().count("list.json#/$defs/all") for path in paths) == 1


def test_an_implied_prompt_that_another_machine_reads_stays(editor):
    editor.save(PROJECT | {"a/other.smllm.yaml": whole("states: { A: { type: final } }")})
    move(editor, "a/m.smllm.yaml", "m.smllm.yaml")
    assert editor.text("a/enter-A.md") == "Implied."
    assert "Implied." in what_the_agent_reads(editor, "m.smllm.yaml")[0]


def test_no_file_is_overwritten_and_other_moves_change_nothing(editor):
    editor.save(PROJECT | {"enter-A.md": "Another.", "notes.md": ""})
    assert will_move(editor, ("notes.md", "a/notes.md")) is None
    move(editor, "a/m.smllm.yaml", "m.smllm.yaml")
    assert editor.text("enter-A.md") == "Another."
    assert "Implied." in what_the_agent_reads(editor, "m.smllm.yaml")[0]


def test_an_editor_that_moves_no_further_files_gets_paths(basic):
    basic.save(PROJECT)
    move(basic, "a/m.smllm.yaml", "m.smllm.yaml")
    assert "Implied." in what_the_agent_reads(basic, "m.smllm.yaml")[0]


def test_a_machine_is_listed_in_a_config_however_that_is_written(start):
    editor = start(MODERN, initializationOptions={"configHint": True})
    editor.save({MACHINE: machine(), ".smllm/b.smllm.yaml": machine("b")})
    at_id = {end: {"line": 0, "character": 0} for end in ("start", "end")}
    for config in [
        listing("b.smllm.yaml"),
        listing(),
        "[machines]\r\nfiles = [\r\n  'b.smllm.yaml', # Keep.\r\n]\r\n",
        'machines.files = [\n  "b.smllm.yaml" # Keep.\n]',
        "[machines] # Keep.\n[idle]\n",
        "machines = {}\n",
        "[harness.x]\ny = 1",
    ]:
        editor.save({CONFIG: config})
        editor.open(machine())
        assert "add it to `files`" in editor.diagnostics()[0].message
        [action] = editor.ask("codeAction", range=at_id, context={"diagnostics": [], "only": ["quickfix"]})
        editor.apply(action.edit)
        assert editor.marks() == [] and not editor.diagnostics(CONFIG), editor.text(CONFIG)
        assert all(editor.text(CONFIG).count(kept) == config.count(kept) for kept in ("Keep", "b.smllm"))
