"""What a real agent can do, which commands count, and what a verdict says that it rests on."""

import json

import pytest
from helpers.machine_text import FINAL, params, run, visits
from helpers.shipping import CHECKS, MACHINE, TESTED, events, gate, write
from junitparser import JUnitXml

from smllm_core import Simulation, run_checks

ARROWS = "without: [entryPoints]"
SIZE = params("go", size={"enum": ["s", "l"]})
IS_LARGE = run('[ "$SMLLM_PARAM_SIZE" = l ]')


def small(states, meta=""):
    return f"id: m\ninitial: A\nmeta: {{ smllm: 1, {meta} }}\nstates: {{ {states}, {FINAL} }}\n"


def replay(box, result):
    replayed = box.run(result["replay"].removeprefix("smllm "))
    assert replayed.status == 0
    return replayed.out


LOCKING = small(f"A: {{ entry: {run('lock')}, exit: {run('unlock')}, on: {{ go: Z }} }}")


def test_a_takeover_runs_no_exit_action(box):
    keys = "limit: { runs: lock }, atMost: 1, since: { runs: unlock }"
    result = gate(box, keys, LOCKING)
    assert [step.get("takeover") for step in result["way"]] == [None, True]
    assert "Took over from session sm-000000" in replay(box, result)
    assert gate(box, f"{keys}, without: [takeover]", LOCKING)["verdict"] == "holds"


def test_a_pause_does_what_a_takeover_is_trusted_not_to(box):
    result = gate(box, "limit: { state: A }, atMost: 1, without: [takeover]", small("A: { on: { go: Z } }"))
    assert result["verdict"] == "broken"
    keys = "never: { state: A }, once: { runs: lock }, without: [takeover]"
    result = gate(box, keys, small(f"A: {{ entry: {run('lock')}, on: {{ go: Z }} }}"))
    assert events(result) in ("enter pause enter", "enter unmatched resume")


def test_a_chain_that_is_cut_short_can_tell_a_resume_from_a_takeover(box):
    chain = ", ".join(f"S{number}: {{ always: S{number + 1} }}" for number in range(32))
    is_resume = run('[ "$SMLLM_EVENT" = resume ]')
    last = f"S32: {{ always: [{{ target: B, guard: {is_resume} }}, Z] }}, B: {{ on: {{ go: Z }} }}"
    result = gate(box, "never: { state: B }", small(f"A: {{ on: {{ go: S0 }} }}, {chain}, {last}"))
    assert events(result) == "enter go unmatched resume"


def test_a_takeover_in_the_api(box):
    box.write({MACHINE: LOCKING})
    simulation = Simulation(MACHINE)
    simulation.fire("enter")
    assert not simulation.fire("enter").ok
    assert not simulation.fire("enter", {"state": "Z"}, takeover=True).ok and simulation.state == "A"
    reply = simulation.fire("enter", takeover=True)
    assert reply.not_run == ("lock",) and "A (visit 2) · instance i-000001" in reply.text


def test_a_refused_step_has_run_its_guards(box):
    machine = small(f"A: {{ on: {{ go: [{{ target: Z, guard: {run('publish')}, actions: setRef }}, Z] }} }}")
    result = gate(box, "limit: { runs: publish }, atMost: 1", machine)
    assert [step.get("refused") for step in result["way"]] == [None, True, None]
    assert replay(box, result).count("`publish` → true") == 2
    assert gate(box, "limit: { event: go }, atMost: 1", machine)["verdict"] == "holds"


def test_a_comparison_may_fail_to_start(box):
    keys = "never: { state: Z }, once: { event: go, with: { size: l } }, until: { event: go }"
    result = gate(box, keys, small(f"A: {{ on: {{ go: [{{ target: A, guard: {IS_LARGE} }}, Z] }} }}", SIZE))
    assert "failure is the safe side" in result["message"] and "fails to start" in box.run("test .").out
    is_small = IS_LARGE.replace("= l", "= s")
    result = gate(box, keys, small(f"A: {{ on: {{ go: [{{ target: Z, guard: {is_small} }}, A] }} }}", SIZE))
    assert (result["verdict"], result["restsOn"]) == ("holds", {"word": ["go", "size"]})


def test_a_simulation_decides_a_comparison_by_the_params(box):
    box.write({MACHINE: small(f"A: {{ on: {{ go: [{{ target: Z, guard: {IS_LARGE} }}, A] }} }}", SIZE)})
    calls = ("'go size=s'", "'go size=l'", "'go size=l' --guards fail")
    assert ["› Z" in box.run(f"simulate {MACHINE} {call}").out for call in calls] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "only", "verdict"),
    [
        ("pytest", "grep -q pytest requirements.txt", "broken"),
        ("make test", "sudo /usr/bin/grep -c make test", "broken"),
        ("check.sh", "test -x ./check.sh", "broken"),
        ("check.sh", "git add scripts/check.sh", "broken"),
        ("pytest", "git bisect run pytest", "holds"),
        ("pytest", "docker compose run app pytest", "holds"),
        ("APPROVED", "grep -q APPROVED review.md", "holds"),
        ("report.xml", "test -s report.xml", "holds"),
    ],
)
def test_a_program_that_is_only_read_about_has_not_passed(box, text, only, verdict):
    machine = small(f"A: {{ on: {{ go: [{{ target: Z, guard: {run(only)} }}, A] }} }}")
    assert gate(box, f"before: {{ state: Z }}, needs: {{ passes: {text} }}", machine)["verdict"] == verdict


@pytest.mark.parametrize(
    ("text", "other", "reason"),
    [
        ("pytest", "cd web && uv run pytest -x", None),
        ("pytest", ["sh", "-c", "cd web && pytest"], None),
        ("pytest", "pip install pytest", "only mentions"),
        ("pytest", "# pytest is slow\nruff check", "only mentions"),
        ("pytest", "git commit -m 'mend pytest'", "only mentions"),
        ("pytest", "cat pytest.log", "only mentions"),
        ("pytest", "pytest --version", "only mentions"),
        ("pytest", "uv run pytest -q --collect-only", "only mentions"),
        ("pytest", "pytest --version && pytest", None),
        ("pytest", "pytest --version 2", None),
        ("pytest", "uv run --with pytest ruff", "only mentions"),
        ("pytest", "tox -e pytest", "closer match"),
        ("pytest -q", "pytest -q tests/unit", "closer match"),
        ("pytest", "! pytest", "success does not show"),
        ("pytest", "pytest | tee log", "success does not show"),
    ],
)
def test_only_the_right_command_satisfies_a_gate(box, text, other, reason):
    ways = (f"{event}: [{{ target: Z, guard: {run(line)} }}, A]" for event, line in (("go", "pytest -q"), ("b", other)))
    machine = small(f"A: {{ on: {{ {', '.join(ways)} }} }}")
    result = gate(box, f"before: {{ state: Z }}, needs: {{ passes: {text} }}", machine)
    assert events(result) == ("enter b" if reason else "")
    assert not reason or (reason in result["message"] and "list its whole `run`" in result["message"])
    listed = json.dumps(["pytest -q", other if isinstance(other, str) else " ".join(other)])
    assert gate(box, f"before: {{ state: Z }}, needs: {{ passes: {listed} }}", machine)["verdict"] == "holds"


def test_a_part_that_may_be_passed_over_has_not_run(box):
    keys = "after: { state: A }, needs: { runs: db unlock }"
    scripts = ("db apply && db unlock", "set -e; db apply; db unlock", "cd ops && db unlock", "db apply; db unlock")
    machines = (small(f"A: {{ on: {{ go: {{ target: Z, actions: {run(script)} }} }} }}") for script in scripts)
    assert [gate(box, keys, machine)["verdict"] for machine in machines] == ["broken", "broken", "holds", "holds"]


@pytest.mark.parametrize(
    ("keys", "command", "words"),
    [
        ("never: { runs: deploy.sh prod }", './deploy.sh "$TARGET"', "may do what `deploy.sh prod` says too"),
        ("never: { runs: deploy.sh prod }", './deploy.sh "prod"', "warning[CHECK-4]"),
        ("never: { runs: git push --force }", "git push origin main --force", "warning[CHECK-4]"),
        ("never: { runs: DROP USER }", 'psql -c "drop user old;"', "warning[CHECK-4]"),
        ("limit: { fails: smoke }, atMost: 1", "! smoke", "`! smoke` is watched as a whole"),
        ("before: { runs: deploy }, needs: { passes: check }", "check && deploy", "make the check a guard of its own"),
    ],
)
def test_a_command_that_a_text_does_not_see_into_is_named(box, keys, command, words):
    write(box, f"gates:\n  g: {{ {keys} }}", small(f"A: {{ on: {{ go: {{ target: Z, actions: {run(command)} }} }} }}"))
    assert words in box.run("test .").out


def test_a_negated_command_does_not_show_a_failure(box):
    machine = small(f"A: {{ on: {{ go: [{{ target: A, guard: {run('! pytest')} }}, Z] }} }}")
    assert "failure does not show" in gate(box, "before: { state: Z }, needs: { fails: pytest }", machine)["message"]


@pytest.mark.parametrize(
    ("keys", "rule", "words"),
    [
        ("never: { runs: git push --force }", None, ""),
        ("never: { runs: deplyo.sh prod }", "CHECK-4", "did you mean `deploy.sh prod`?"),
        ("never: { event: rejected }, without: [rejected]", "CHECK-4", "no run gets as far as firing `rejected`"),
        ("after: { state: REVIEW }, needs: { state: ASK }, without: [watched]", "CHECK-4", "no run completes after"),
        ("never: { state: ASK, with: { a: b } }", "CHECK-1", "add `event` beside it"),
        ("never: { event: submit, with: { a: b } }", "CHECK-1", "has no `enum` param `a`"),
        ("never: { event: submit, with: {} }", "CHECK-1", "`with` is empty"),
        ("before: { state: ASK }, needs: { state: WORK, all: [{ event: submit }] }", "CHECK-1", "`all` stands alone"),
        ("before: { state: ASK }, needs: { all: [] }", "CHECK-1", "`all` is empty"),
        ("after: { state: ASK }, needs: { state: WORK }, fresh: true", "CHECK-1", "has no `fresh`"),
    ],
)
def test_a_gate_that_says_less_than_it_seems_to(box, keys, rule, words):
    write(box, f"gates:\n  g: {{ {keys} }}")
    assert [(one["authority"], words in one["message"]) for one in box.entries(".")] == ([(rule, True)] if rule else [])


def test_a_value_that_the_enum_lacks(box):
    write(box, "gates:\n  g: { never: { event: go, with: { size: [s, L] } } }", small("A: { on: { go: Z } }", SIZE))
    [entry] = box.entries(".")
    assert (box.token(entry), entry["fixes"][0]["edits"][0]["text"]) == ("L", "l")


def test_every_report_says_what_a_proof_rests_on(box):
    gates = {
        "tested": f"{TESTED}, {ARROWS}",
        "approved": "before: { runs: git push }, needs: { event: approved }, without: [enter, resume], fresh: true",
        "deployed": "after: { event: approved }, needs: { runs: deploy.sh }",
    }
    write(box, "gates:\n" + "".join(f"  {name}: {{ {keys} }}\n" for name, keys in gates.items()))
    sentence = "in each instance, `./deploy.sh prod` runs only after `pytest -q` has passed"
    gap = "the agent can change files after that, in REVIEW, REWORK and MERGED"
    lines = box.run("test .").out.splitlines()
    assert lines[1:3] == [
        f"  holds     gate tested (without entryPoints): {sentence}",
        f"            {gap}; `fresh: true` forbids it",
    ]
    assert "`approved` is the agent's word" in lines[4] and "stop for good in REVIEW, REWORK and MERGED" in lines[6]
    assert not any("missed" in line for line in lines)
    assert [one.rests_on for one in run_checks(CHECKS).gates] == [
        {"gap": ("REVIEW", "REWORK", "MERGED")},
        {"word": ("approved",)},
        {"parked": ("REVIEW", "REWORK", "MERGED")},
    ]
    [[case, *_]] = JUnitXml.fromstring(box.run("test . --format junit").out.encode())
    for report in (case.system_out, box.run(f"graph {MACHINE} --format markdown").out):
        assert sentence in report and gap in report


def test_a_final_state_is_in_the_gap_when_reopening_leads_on(box):
    ships = f"B: {{ meta: {{ entryPoint: true }}, on: {{ ship: [{{ target: Z, guard: {visits('C', 1)} }}, A] }} }}"
    machine = small(f"A: {{ on: {{ go: C }} }}, C: {{ on: {{ go: B }} }}, {ships}")
    assert gate(box, "before: { state: Z }, needs: { state: C }", machine)["restsOn"] == {"gap": ["A", "C", "B", "Z"]}


@pytest.mark.parametrize(("stages", "tries"), [(7, 3), (20, 5)])
def test_a_pipeline_of_retries_is_decided(box, stages, tries):
    retries = (
        f"S{n}: {{ on: {{ go: [{{ target: S{n + 1}, guard: {run(f'make c{n}')} }}, "
        f"{{ target: Z, guard: {visits(f'S{n}', tries)} }}, {{ target: S{n}, reenter: true }}] }} }}"
        for n in range(stages)
    )
    machine = small(f"A: {{ on: {{ go: S0 }} }}, {', '.join(retries)}, S{stages}: {{ on: {{ ok: Z, redo: S0 }} }}")
    most = stages * (tries - 1) + 1
    verdicts = [
        gate(box, f"limit: {{ fails: make }}, atMost: {n}", machine)["verdict"]
        for n in (most, stages * tries, most - 1)
    ]
    assert verdicts == ["holds", "holds", "broken"]
