"""What an editor says of a gate, and the way round one in the walk."""

import time
from types import SimpleNamespace

import pytest
from helpers.cases import whole
from helpers.editor import MACHINE, MODERN, Editor
from helpers.recorded_project import GATES, SHIP

from smllm_core import run_checks

FILE = "m.smllm-checks.yaml"
CHECKS = f"version: 1\ngates:\n{GATES}"
COMMANDS = ["smllm.showWalk", "smllm.showGap", "smllm.showCoverage"]
TESTED = (
    "in each instance, `make deploy` runs only after `pytest -q` has passed, if the agent does without `entryPoints`"
)
GAP = "the agent can change files after that, in REVIEW and LIVE; `fresh: true` forbids it"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("gates").resolve(), MODERN, initializationOptions={"commands": COMMANDS})
    yield editor
    editor.quit()


@pytest.fixture
def editor(running):
    yield running
    running.reset()


def lenses(editor, name):
    return [lens.command for lens in editor.ask("codeLens", FILE) if editor.token(lens.range, FILE) == name]


def hover(editor, name):
    text = editor.text(FILE)
    return editor.ask("hover", FILE, position=editor.position(text, text.index(f"  {name}:") + 3)).contents.value


def way_round(editor, machine, gate):
    """The way of the lens, and the walk that it opens."""
    editor.open(machine)
    editor.open(f"version: 1\ngates:\n  g: {gate}\n", FILE)
    assert len(lenses(editor, "g")) == 2, (editor.diagnostics(), lenses(editor, "g"))
    _, steps, name = lenses(editor, "g")[1].arguments
    return steps, editor.ask("smllm/walk", steps=steps, gate=name)


def saved(editor, steps):
    """Saves the steps as a client keeps them, and gives the checks file once its scenario has been seen to pass."""
    turns = editor.ask("smllm/walk", steps=steps).turns
    kept = [
        step | {"choices": [one._asdict() for one in turn.choices]} for step, turn in zip(steps, turns, strict=True)
    ]
    [change] = editor.request("smllm/scenario", textDocument=editor.id(MACHINE), steps=kept, name="s").documentChanges
    edits = [SimpleNamespace(range=edit.range, new_text=edit.newText) for edit in change.edits]
    editor.save({MACHINE: editor.text(), FILE: (text := editor.edited(editor.text(FILE), edits))})
    [scenario] = run_checks(editor.root / MACHINE).scenarios
    assert scenario.ok
    return text


def test_a_lens_a_hover_and_a_result_say_what_a_proof_rests_on(editor):
    editor.open(SHIP)
    editor.open(CHECKS, FILE)
    commands = lenses(editor, "tested")
    assert [one.title for one in commands] == [
        "✓ holds without `entryPoints`, with 1 limit",
        "Show the gap",
        TESTED,
        GAP,
    ]
    assert commands[1].arguments == (editor.uri(MACHINE), {"name": "tested", "file": editor.uri(FILE)})
    assert hover(editor, "tested").endswith(f"**Proved:** {TESTED}\n\n- {GAP}")
    assert "`approved` is the agent's word" in hover(editor, "approved")
    tested, approved, thawed = editor.ask("smllm/checks").checks
    assert (tested.statement, tested.restsOn.gap, thawed.restsOn.parked) == (
        [TESTED, GAP],
        ["REVIEW", "LIVE"],
        ["LIVE"],
    )
    assert approved.restsOn.word == ["approved"]


def test_a_broken_gate_claims_nothing(editor):
    editor.open(SHIP)
    editor.open(CHECKS.replace(", without: [entryPoints]", ""), FILE)
    assert [one.title for one in lenses(editor, "tested")] == ["✗ broken", "Show the way"]
    assert "**Not proved:** in each instance, `make deploy` runs only" in hover(editor, "tested")
    assert editor.ask("smllm/checks").checks[0].statement == []


def test_limits_that_take_long_follow_later_and_the_gate_says_so_meanwhile(editor):
    stages = "  S0: { on: { start: S1 } }\n"  # The search for limits goes all the way back to it.
    stages += "".join(f"  S{n}: {{ on: {{ go: S{n + 1}, back: S0 }} }}\n" for n in range(1, 300))
    gates = "".join(f"  g{n}: {{ before: {{ state: S{300 - n} }}, needs: {{ event: start }} }}\n" for n in range(150))
    editor.open(f"id: m\ninitial: S0\nmeta: {{ smllm: 1 }}\nstates:\n{stages}  S300: {{ type: final }}\n")
    editor.open(f"version: 1\ngates:\n{gates}  last: {{ never: {{ state: S1 }} }}\n", FILE)
    for _ in range(300):
        if editor.marks(FILE):  # All are proved once the last is found broken.
            break
        time.sleep(0.1)
    seen = [editor.ask("smllm/checks").checks[-2]]
    assert (seen[0].verdict, seen[0].statement, seen[0].message) == ("holds", None, "✓ holds, limits not yet known…")
    while not seen[-1].statement and len(seen) < 100:
        time.sleep(0.3)
        seen.append(editor.ask("smllm/checks").checks[-2])
    assert "`start` is the agent's word" in seen[-1].statement[1]


def test_the_walk_marks_the_step_that_breaks_the_gate_until_the_machine_is_mended(editor):
    steps, walk = way_round(editor, SHIP, "{ before: { runs: make deploy }, needs: { passes: pytest } }")
    assert (walk.gate.name, walk.gate.breach.turn, walk.turns[1].step) == ("g", 1, "approved")
    assert walk.gate.breach.fault == "`make deploy` can run before `pytest` has passed"
    assert [one.run for one in walk.turns[1].commands] == ["make deploy"]

    gate = {"name": "g", "file": editor.uri(FILE)}
    assert editor.ask("smllm/walk", steps=[*steps, {"event": "watched"}], gate=gate).gate.breach.turn == 1
    assert editor.ask("smllm/walk", steps=steps[:1], gate=gate).gate.breach is None
    editor.replace(
        "approved: LIVE", "approved: [{ target: LIVE, guard: { type: command, params: { run: pytest } } }, WORK]"
    )
    assert editor.ask("smllm/walk", steps=steps, gate=gate).gate.breach is None
    assert editor.ask("smllm/walk", steps=steps, gate=gate | {"name": "gone"}).gate is None


LOCKS = whole("""\
states:
  A:
    entry: { type: command, params: { run: lock } }
    exit: { type: command, params: { run: release } }
    on: { go: Z }
  Z: { type: final }
""")


def test_the_walk_offers_a_takeover_while_an_instance_is_active(editor):
    editor.open(LOCKS)
    offer = editor.ask("smllm/walk").takeover
    assert (offer.event, offer.params, [one.run for one in offer.actions]) == ("enter", [], ["lock"])
    assert editor.ask("smllm/walk", steps=[{"event": "go"}]).takeover is None


def test_a_way_with_a_takeover_opens_and_is_saved(editor):
    steps, walk = way_round(editor, LOCKS, "{ limit: { runs: lock }, atMost: 1, since: { runs: release } }")
    assert [turn.step for turn in walk.turns] == ["enter", "enter --takeover"]
    assert (walk.gate.breach.turn, walk.turns[1].hop.label) == (1, "take over")
    assert "enter --takeover" in saved(editor, steps)


def test_a_way_with_a_refused_step_opens_and_is_saved(editor):
    machine = whole("""\
states:
  A:
    on:
      name: [{ target: Z, guard: { type: command, params: { run: notify } }, actions: { type: setRef } }, Z]
  Z: { type: final }
""").replace(
        "smllm: 1", "smllm: 1, events: { name: { params: { type: object, properties: { ref: {} }, required: [ref] } } }"
    )
    steps, walk = way_round(editor, machine, "{ limit: { passes: notify }, atMost: 1 }")
    assert [turn.ok for turn in walk.turns][:2] == [True, False]
    assert (walk.gate.breach.turn, [one.run for one in walk.turns[1].commands]) == (2, ["notify"])
    assert "--refused" in walk.command and "refused: true" in saved(editor, steps)


def test_coverage_has_a_number(editor):
    editor.open(SHIP)
    editor.open("version: 1\nscenarios:\n  s:\n    - { fire: submit, state: REVIEW }\n", FILE)
    [lens] = lenses(editor, "scenarios")
    assert (lens.title, lens.command) == ("coverage: 1 of 5 transitions (20%)", "smllm.showCoverage")
    assert editor.ask("smllm/checks").coverage == "1 of 5 transitions (20%)"
