import random
import re

import pytest
from helpers.cases import read_cases
from helpers.fuzzing import rounds
from helpers.generated import ROOT

from smllm_core import check_file, check_text
from smllm_core.syntax.source import edited

CASES = list(read_cases(*(f"rules/lints/{name}.cases" for name in ("graph", "variables", "commands", "names", "ways"))))
OF_WAYS, ABOUT_WAYS = read_cases("rules/lints/ways.cases"), ("LINT-23", "LINT-24", "LINT-26")
FORMS = {"plain": lambda text: text, "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n")}
CORRECT = sorted([*ROOT.glob("tests/machines/*/*.smllm.yaml"), *ROOT.glob("examples/.smllm/*.smllm.yaml")])


def lints(path):
    return [found for found in check_file(path).findings if found.rule.startswith("LINT")]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_findings(case, form, tmp_path):
    found = [f for f in lints(case.write(tmp_path, FORMS[form])) if case in OF_WAYS or f.rule not in ABOUT_WAYS]
    seen = sorted(
        (f.location.start.line, f.level, f.rule, f.location.source[f.location.span], f.message) for f in found
    )
    expected = sorted((each.line, each.level, each.rule, each.token, each.words) for each in case.expected)
    assert [row[:4] for row in seen] == [row[:4] for row in expected]
    for (*_, message), (*_, words) in zip(seen, expected, strict=True):
        assert words in message
        assert "; " in message


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("case", [case for case in CASES if case.expected], ids=lambda case: case.name)
def test_a_suggestion_removes_its_finding_and_adds_no_error(case, form, tmp_path):
    path = case.write(tmp_path, FORMS[form])
    before = check_file(path).findings
    for found in lints(path):
        for fix in found.fixes:
            assert not fix.safe
            source = found.location.source
            text = edited(source.text, fix.edits)
            assert form == "plain" or not re.search(r"(?<!\r)\n", text)
            path.write_bytes((source.bom + text).encode())
            after = check_file(path).findings
            assert sum(f.rule == found.rule for f in after) < sum(f.rule == found.rule for f in before), text
            assert {f.text for f in after if f.level == "error"} <= {f.text for f in before}, text


def test_a_word_in_a_prompt_file_is_a_related_location(tmp_path):
    case = next(case for case in CASES if case.name == "events that the state does not offer")
    related = [at for found in lints(case.write(tmp_path)) for at, _ in found.related]
    assert [(at.file.name, at.source[at.span]) for at in related] == [("a.md", "approve"), ("enter-B.md", "submit")]


@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.name)
def test_a_correct_machine_gets_no_warning(path):
    assert [found.text for found in check_file(path).findings if found.level != "info"] == []


@pytest.mark.parametrize("path", CORRECT, ids=lambda path: path.name)
def test_one_slip_that_the_runtime_refuses_adds_no_lint(path):
    rng, lines = random.Random(path.name), path.read_text("utf-8-sig").split("\n")
    slips = [lambda line: line[2:], lambda line: "  " + line, lambda line: re.sub(r"\w(?=:|$)", "q", line, count=1)]
    for index in (rng.randrange(len(lines)) for _ in rounds(12)):
        text = "\n".join([*lines[:index], rng.choice(slips)(lines[index]), *lines[index + 1 :]])
        found = [(f.level, f.rule) for f in check_text(text, path).findings]
        if any(level == "error" and not rule.startswith("CHECK") for level, rule in found):
            assert not [rule for _, rule in found if rule.startswith("LINT")], lines[index]


def test_an_event_that_is_indented_too_far_adds_no_lint():
    prompt = "{ type: prompt, params: { text: Then fire quit. } }"
    states = f"A: {{ entry: {prompt}, on: {{ go: {{ target: B, quit: Z }} }} }}, B: {{ on: {{ quit: Z }} }}"
    report = check_text(f"id: m\ninitial: A\nmeta: {{ smllm: 1 }}\nstates: {{ {states}, Z: {{ type: final }} }}")
    assert [found.rule for found in report.findings] == ["FMT-1"]


@pytest.mark.parametrize(
    ("events", "states"),
    [
        ("", "  A:\n    on: { go: B, stop: Z }\n  B:\n    description: Wait.\n  always: Z\n"),
        (
            "",
            "  A:\n    always:\n      - target: Z\n        guard: &ok\n        type: command\n"
            "          params: { run: make }\n      - B\n  B: { on: { go: [{ target: Z, guard: *ok }, A] } }\n",
        ),
        (
            "go: { params: &p { type: object, properties: { why: {} } } }, stop: { cond: *p }",
            "  A:\n    meta: { paramDescriptions: { stop: { why: Say it. } } }\n    on: { go: Z, stop: Z }\n",
        ),
    ],
    ids=["a key that stands like a state", "an alias of a lost value", "an alias under an unknown key"],
)
def test_a_mistake_is_not_blamed_on_other_places(events, states):
    head = f"id: m\ninitial: A\nmeta: {{ smllm: 1, events: {{ {events} }} }}\nstates:\n"
    assert [found.rule for found in check_text(f"{head}{states}  Z: {{ type: final }}\n").findings] == ["FMT-1"]


def test_a_misspelt_initial_state_does_not_blame_its_prompt_file(tmp_path):
    (tmp_path / "enter-REVIEW.md").write_text("Read it.")
    text = "id: m\ninitial: REVIEW\nmeta: { smllm: 1 }\nstates: { REVIEV: { type: final } }"
    assert [found.rule for found in check_text(text, tmp_path / "m.smllm.yaml").findings] == ["AGT-5"]


def test_a_lint_about_ways_shows_one_that_replays(box):
    case = next(case for case in CASES if case.name == "ways round a check")
    [found] = (found for found in lints(case.write(box.project)) if found.level == "warning")
    assert [leg.step for leg in found.way] == ["enter", "unmatched", "retry"]
    assert "not run: make release" in box.run(found.replay.removeprefix("smllm ")).out


def test_scripts_are_looked_for_from_the_project(box):
    runs = ["./plain.sh", "tools/chek.sh now", "./own.sh", "sh ./plain.sh", "cd x && ./a.sh", "tools/check.sh", "/gone"]
    entry = ", ".join(f"{{ type: command, params: {{ run: {run} }} }}" for run in [*runs, "./own.sh, cwd: ."])
    text = f"id: m\ninitial: A\nmeta: {{ smllm: 1 }}\nstates: {{ A: {{ entry: [{entry}] }} }}"
    box.write({".smllm/m.smllm.yaml": text, "plain.sh": "", "tools/check.sh": "", ".smllm/own.sh": ""})
    for name in ("tools/check.sh", ".smllm/own.sh"):
        box.path(name).chmod(0o755)
    assert [(found.level, found.message.partition("; ")[2]) for found in lints(".smllm/m.smllm.yaml")] == [
        ("warning", "run `chmod +x` on it, or start it with `sh`"),
        ("info", "did you mean `tools/check.sh`?"),
        ("info", "did you mean `.smllm/own.sh`?"),
    ]


@pytest.mark.parametrize(("length", "count"), [(32, 0), (33, 1), (80, 1)])
def test_a_chain_of_always_states_that_the_step_cannot_finish(length, count, box):
    chain = "".join(f"  S{n}: {{ always: S{n + 1} }}\n" for n in range(length))
    box.write({"m.yaml": f"id: m\ninitial: S0\nmeta: {{ smllm: 1 }}\nstates:\n{chain}  S{length}: {{ type: final }}"})
    assert [found.rule for found in lints("m.yaml")] == ["LINT-30"] * count
    assert box.run("simulate m.yaml yield").out.count("Stopped after") == count


def test_each_of_many_entry_points_round_a_check_is_reported():
    stage = """\
  WORK{n}:
    on: {{ done: [{{ target: SHIP{n}, guard: {{ type: command, params: {{ run: make test{n} }} }} }}, WORK{n}] }}
  SHIP{n}:
    meta: {{ entryPoint: true }}
    on: {{ ship: {{ target: WORK{after}, actions: {{ type: command, params: {{ run: make ship{n} }} }} }} }}
"""
    stages = "".join(stage.format(n=n, after=n + 1) for n in range(60))
    text = f"id: m\ninitial: WORK0\nmeta: {{ smllm: 1 }}\nstates:\n{stages}  WORK60: {{ type: final }}\n"
    messages = [found.message for found in check_text(text).findings if found.rule == "LINT-25"]
    assert len(messages) == 60
    assert all(f"`make ship{n}` can run before `make test{n}`" in message for n, message in enumerate(messages))
