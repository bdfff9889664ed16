"""`smllm test --generate`, and saving a walk."""

import copy
import json
import random
import shutil
from collections import Counter
from functools import reduce
from operator import getitem
from pathlib import Path

import pyrs_yaml
import pytest
import yaml
from helpers.fuzzing import rounds
from helpers.random_machines import RUNS, command, machine_of, random_data, random_machine
from helpers.restyling import CORRECT, FORMS
from helpers.sandbox import BROKEN, CONFIG, SCRIPTS, USER_CONFIG, listing, on_terminal
from helpers.shipping import CHECKS, MACHINE, SHIP, results

from smllm_core.analysis import draft
from smllm_core.checks import tours, writing
from smllm_core.checks.file import ChecksFile
from smllm_core.checks.generate import generate
from smllm_core.checks.run import run_file
from smllm_core.checks.scenarios import run_scenario
from smllm_core.checks.writing import new_file
from smllm_core.cli.simulator import machine_named
from smllm_core.engine.moments import Ended
from smllm_core.explore.budget import Budget
from smllm_core.explore.shortest_way import find_way
from smllm_core.explore.ways import Way
from smllm_core.syntax.source import Source

GENERATE = f"test --generate {MACHINE}"
OWN = "version: 1 # Ours.\nscenarios:\n  straight to DONE: [{ fire: submit }]\n"


def test_a_file_from_nothing(box):
    box.write({MACHINE: SHIP.replace("entryPoint: true", "")})
    assert (
        box.run(GENERATE).out
        == f"Wrote {CHECKS}, with 2 gates and 2 scenarios.\nThe scenarios take 8 of 8 transitions.\n"
    )
    assert (
        box.path(CHECKS)
        .read_text()
        .startswith(
            """\
version: 1

gates:
  git-push-origin-needs-pytest:
    before: { runs: git push origin }
    needs: { passes: pytest }

  git-push-origin-needs-approved:
    before: { runs: git push origin }
    needs: { event: approved }

scenarios:
  straight to DONE:
    - { fire: submit, state: REVIEW, ranOnly: pytest -q }
    - { fire: approved, state: MERGED, ranOnly: git push origin main }
    - { fire: watched, state: DONE, ranOnly: ./deploy.sh prod }
"""
        )
    )


@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.name)
def test_full_coverage_and_a_second_run_adds_nothing(box, path):
    shutil.copytree(path.parent, "m", ignore=shutil.ignore_patterns("*-checks.yaml"))
    assert "not taken" not in box.run(f"test --generate m/{path.name}").out
    assert box.run(f"test m/{path.name} --fail-under 100").status == 0
    assert box.run(f"test --generate m/{path.name}").out.startswith("There is nothing to add")


@pytest.mark.parametrize(
    "text",
    [
        *(form(OWN) for form in FORMS.values()),
        "",
        "# Only a note.",
        "version: 1\ngates:\nscenarios: {}\n# The end.\n",
        "---\nscenarios:\n    s:\n    - fire: submit\n      reads: |-\n        REVIEW\nversion: 1\n...\n",
        '{"version": 1}',
        "  version: 1\n  gates: # None yet.\n",
    ],
    ids=range(12),
)
def test_what_is_written_stays(box, text):
    box.write({MACHINE: SHIP, CHECKS: text})
    assert box.run(GENERATE).status == box.run("test . --fail-under 100").status == 0
    after = box.path(CHECKS).read_bytes().decode()
    left = iter(after)
    assert all(character in left for character in text)
    assert "\r" not in text or "\n" not in after.replace("\r\n", "")


def test_a_faulty_file_or_machine_is_not_extended(box):
    box.write({MACHINE: SHIP, CHECKS: "version: 1\ngates: [", "m.yaml": SHIP})
    assert (box.run(GENERATE).status, box.path(CHECKS).read_text()) == (1, "version: 1\ngates: [")
    assert "rename `m.yaml`" in box.run("test --generate m.yaml").err
    assert "name a file or a folder" in box.run("test --generate").err


def test_it_says_what_it_could_not_take(box):
    machine = SHIP.replace("rejected: REWORK", "rejected: [WORK, ASK]")
    box.write({MACHINE: machine})
    assert box.run(GENERATE).out.splitlines()[1:] == [
        "The scenarios take 7 of 9 transitions.",
        f"  not taken  {MACHINE}:16  REVIEW: rejected → ASK otherwise: "
        "its guard never passes, or an earlier one always does",
        f"  not taken  {MACHINE}:17  REWORK: addressed → REVIEW: no run gets to REWORK",
    ]


def visits(state, at_least):
    return {"type": "visits", "params": {"state": state, "atLeast": at_least}}


def changed_commands(old):
    run = old["params"]["run"]
    return [command(new) for new in ("new", f"{run} || true", f"! {run}", *RUNS) if new != run]


def changed_actions(actions):
    for index in range(len(actions) + 1):
        yield "action added", [*actions[:index], command("new"), *actions[index:]]
        yield "action added", [*actions[:index], command("one"), *actions[index:]]
    for index, action in enumerate(actions):
        if action != "setRef":
            yield "action removed", [*actions[:index], *actions[index + 1 :]]
            for other in changed_commands(action):
                yield "action changed", [*actions[:index], other, *actions[index + 1 :]]


def changed_transitions(old, states):
    """Each kind of change, with the transitions that stand in the old one's place."""
    yield from (("target", [old | {"target": name}]) for name in states)
    yield from ((kind, [old | {"actions": actions}]) for kind, actions in changed_actions(old["actions"]))
    for guard in (command("new"), visits("S0", 1), visits("S0", 9)):
        if guard != old.get("guard"):
            yield "guard added", [old | {"guard": guard}, old]
    if not (guard := old.get("guard")):
        return
    yield "guard removed", [{key: value for key, value in old.items() if key != "guard"}]
    yield "guard removed", []
    if guard["type"] == "command":
        yield from (("guard changed", [old | {"guard": other}]) for other in changed_commands(guard))
        return
    state, at_least = guard["params"].values()
    yield from (("guard changed", [old | {"guard": visits(name, at_least)}]) for name in states if name != state)
    yield "atLeast raised", [old | {"guard": visits(state, at_least + 1)}]
    if at_least > 1:
        yield "atLeast lowered", [old | {"guard": visits(state, at_least - 1)}]


def mutations(data, machine, untaken):
    """Each as its kind, the path of a list in the machine, and what that becomes. All are where some run gets."""
    for one in (one for one in machine.transitions if one not in untaken):
        path = ("states", one.source, "on", one.event) if one.event else ("states", one.source, "always")
        listed = reduce(getitem, path, data)
        for kind, new in changed_transitions(listed[one.index], machine.states):
            if kind != "target" or new[0]["target"] != one.destination:
                yield kind, path, [*listed[: one.index], *new, *listed[one.index + 1 :]]
    for name, state in machine.states.items():
        for phase in ("entry", "exit") if isinstance(find_way(machine, name), Way) else ():
            if phase == "entry" or state.resting:
                for kind, actions in changed_actions(data["states"][name][phase]):
                    yield f"{phase} {kind}", ("states", name, phase), actions


def mutant(data, path, new):
    changed = copy.deepcopy(data)
    reduce(getitem, path[:-1], changed)[path[-1]] = new
    return draft(Source(Path("/nowhere/m.smllm.yaml"), json.dumps(changed)), None).machine


def test_any_change_to_a_target_a_guard_or_an_action_fails_a_scenario():
    tried = Counter()
    for seed in rounds(20):
        data = random_data(chance := random.Random(seed))
        machine = machine_of(data)
        generated = generate(machine, new_file(machine.source.path))
        scenarios = ChecksFile(generated.source).scenarios
        assert all(run_scenario(machine, at, Budget()).ok for at in scenarios)
        assert "did not pass" not in " ".join(generated.untaken.values())
        found = list(mutations(data, machine, generated.untaken))
        chance.shuffle(found)
        for kind, (path, new) in {kind: change for kind, *change in found}.items():
            changed = mutant(data, path, new)
            assert not all(run_scenario(changed, at, Budget()).ok for at in scenarios), (seed, kind, path, new)
            tried[kind] += 1
    assert len(tried) == 15


def test_its_scenarios_are_runs_that_can_happen():
    for seed in rounds(20):
        _, machine = random_machine(seed)
        found = run_file(ChecksFile(generate(machine, new_file(machine.source.path)).source), machine)
        assert found.passed and not found.findings
        for trace in (turn.reply.trace for scenario in found.scenarios for turn in scenario.turns):
            assert all(trace.by_params(one.command) in (None, one.passed) for one in trace.each(Ended))


def generated_for(box, states):
    box.write({MACHINE: f"id: m\ninitial: A\nmeta: {{ smllm: 1 }}\nstates:\n  Z: {{ type: final }}\n{states}"})
    assert box.run(GENERATE).status == box.run(f"test {MACHINE}").status == 0
    return yaml.safe_load(box.path(CHECKS).read_text())


@pytest.mark.parametrize(
    ("guard", "other", "name", "text"),
    [
        ("cargo test --quiet", "make", "cargo-test", "cargo test"),
        ("pytest", "pip install pytest", "pytest", "pytest"),
        ("pytest -q", "pip install pytest", "pytest", "pytest -q"),
        ("! pytest -q", "make", "no-pytest", "! pytest -q"),
        ("pytest -q | tee log", "make", "pytest", "pytest -q | tee log"),
        ("uv run pytest -q", "make", "pytest", "uv run pytest"),
        ("mkdir -p out # for; it\n./ci/check.sh\n", "make", "check", "./ci/check.sh"),
        ("case $OS in\n  mac|bsd) n=1;;\n  *) n=2;;\nesac\nCI=1 make -j $n", "true", "make", "make"),
        ("awk '\n  END { exit 1 }' log", "awk 1", "awk", "awk ' END { exit 1 }' log"),
    ],
)
def test_a_gate_means_only_the_command_that_it_came_from(box, guard, other, name, text):
    go = [{"target": "Z", "guard": command(guard)}, "A"]
    checks = generated_for(box, f"  A: {json.dumps({'entry': command(other), 'on': {'go': go}})}")
    assert checks["gates"] == {f"Z-needs-{name}": {"before": {"state": "Z"}, "needs": {"passes": text}, "fresh": True}}
    assert "⏎" not in box.path(CHECKS).read_text()


def test_what_the_arrows_say_gets_no_gate(box):
    states = "  A: { on: { ok: B, abandon: X } }\n  B: { on: { done: Z, abandon: X } }\n  X: { type: final }"
    assert list(generated_for(box, states)["gates"]) == ["Z-needs-ok"]


def test_a_removed_set_ref_fails_a_scenario(box):
    naming = "  %s: { on: { name: { target: %s, actions: setRef } } }\n"
    generated_for(box, naming % ("A", "B") + naming % ("B", "Z"))
    box.write({MACHINE: box.path(MACHINE).read_text().replace(", actions: setRef", "", 1)})
    assert box.run(f"test {MACHINE}").status == 1


def test_a_rename_follows_what_it_writes(box):
    check = 'test -n "$SMLLM_PARAM_NOTE" && make check-everything'
    events = "events: { submit: { params: { type: object, properties: { note: {} } } } }"
    box.write({MACHINE: SHIP.replace("pytest -q", f"'{check}'").replace("smllm: 1", f"smllm: 1, {events}")})
    box.run(GENERATE)
    assert "visits WORK ≥ 3" in box.path(CHECKS).read_text() and check in box.path(CHECKS).read_text()
    for names in ("WORK EDIT", "note remark", "submit send"):
        assert box.run(f"rename {MACHINE} {names}").status == box.run(f"test {MACHINE} --fail-under 100").status == 0


@pytest.mark.parametrize("path", ["", ".", ".smllm", CONFIG])
def test_a_project_a_folder_or_a_config(box, path):
    files = {f".smllm/{name}.smllm.yaml": SHIP.replace("id: ship", f"id: {name}") for name in "ac"}
    box.write({**files, ".smllm/b.smllm.yaml": BROKEN, CONFIG: listing(*(f"{name}.smllm.yaml" for name in "abc"))})
    box.write({USER_CONFIG: listing("own.smllm.yaml"), "~/.config/smllm/own.smllm.yaml": SHIP})
    result = box.run(f"test --generate {path}")
    assert (result.status, result.out.count("Wrote")) == (1, 2) and "b.smllm.yaml:2" in result.out
    assert sorted(path.name[0] for path in box.project.parent.rglob("*-checks.yaml")) == ["a", "c"]


def stages(count):
    states = "".join(f"  S{i}: {{ on: {{ back: S0, retry: S{i}, done: S{i + 1} }} }}\n" for i in range(count))
    return f"id: m\ninitial: S0\nmeta: {{ smllm: 1 }}\nstates:\n{states}  S{count}: {{ type: final }}\n"


def test_past_the_limit_of_steps_only_the_costly_transitions_are_left_out(box, monkeypatch):
    monkeypatch.setattr(tours, "MOST_STEPS", 600)
    box.write({MACHINE: stages(50)})
    *_, count, first = box.run(GENERATE).out.splitlines()
    missed = run_file(ChecksFile(Source(box.path(CHECKS), box.path(CHECKS).read_text())), machine_named(MACHINE))
    assert {one.event for one in missed.coverage.missed} == {"back"}
    assert f"not taken  {len(missed.coverage.missed)} transitions, since" in count and "back → S0" in first
    assert sum(len(scenario.turns) for scenario in missed.scenarios) <= 600


def test_a_file_that_would_be_too_large_is_not_written(box, monkeypatch):
    monkeypatch.setattr(writing, "MOST_NODES", 100)
    box.write({MACHINE: stages(9)})
    assert "limit of 100 keys and values" in box.run(GENERATE).err and not box.path(CHECKS).exists()


@pytest.mark.parametrize("gates", ["", "gates:\n  g:\n    never: { runs: rm }\n    description: |+\n      Mine.\n\n"])
@pytest.mark.parametrize("ending", ["", "\n", "\n\n\n", "\n          \n", "\n# The end.\n"])
@pytest.mark.parametrize("style", ["|", "|+", ">+"])
def test_a_block_scalar_keeps_its_value(box, gates, style, ending):
    text = f"version: 1\n{gates}scenarios:\n  mine:\n    - fire: submit\n      notReads: {style}\n        ASK{ending}"
    box.write({MACHINE: SHIP.replace("entryPoint: true", ""), CHECKS: text})
    assert box.run(GENERATE).out.startswith("Added 2 gates and")
    before, after = map(pyrs_yaml.safe_load, (text, box.path(CHECKS).read_text()))
    assert all(after[key].items() >= before.get(key, {}).items() for key in ("gates", "scenarios"))


def test_a_walk_is_saved_as_a_scenario(box):
    box.write({MACHINE: SHIP, CHECKS: OWN})
    typed = ["submit", "n", "s", "straight to DONE", "submit", "y", "pause", "s", "one: retry", "q"]
    out = on_terminal(SCRIPTS / "smllm", "simulate", MACHINE, typed="".join(f"{line}\n" for line in typed))
    assert "there is already a scenario" in out and f"Saved in {CHECKS}." in out
    assert box.path(CHECKS).read_text() == OWN + (
        '\n  "one: retry":\n    - { fire: submit, failing: pytest, state: WORK, '
        "ranOnly: [pytest -q, visits WORK ≥ 3] }\n"
        "    - { fire: submit, state: REVIEW, ranOnly: pytest -q }\n    - { fire: pause, state: null, ranOnly: [] }\n"
    )
    assert [scenario["ok"] for scenario in results(box)["scenarios"]] == [True, True]
