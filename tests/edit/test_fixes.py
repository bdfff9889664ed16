"""What the fixes write, and which of them are safe."""

import pytest

from smllm_core import check_text

HEAD = "id: m\ninitial: A\nmeta: { smllm: 1 }\nstates:\n  Z: { type: final }\n"
GUARD = "{ type: command, params: { run: make } }"


def state(body):
    return f"{HEAD}  A: {body}\n"


def entry(action):
    return state(f"{{ entry: {action}, on: {{ go: Z }} }}")


def command(params):
    return entry(f"{{ type: command, params: {{ {params} }} }}")


def event(params, go="Z"):
    return state(f"{{ on: {{ go: {go} }} }}").replace("smllm: 1", f"smllm: 1, events: {{ go: {{ {params} }} }}")


def param(body, go="Z"):
    return event(f"params: {{ type: object, properties: {{ {body} }} }}", go)


def results(text, safe):
    return [fix.apply(text) for found in check_text(text).findings for fix in found.fixes if fix.safe == safe]


SAFE = [
    (param("p: { enum: [yes] }"), "yes", '"yes"'),
    (state("{ description: 1.0, on: { go: Z } }"), "1.0", '"1.0"'),
    (state("{ on: { go: 404 } }\n  404: { type: final }"), "go: 404", 'go: "404"'),
    (command("run: [seq, 1, 060]"), "1, 060", '"1", "060"'),
    (command("run: true"), "true", '"true"'),
    (command("run: make, timeoutsecs: 5"), "timeoutsecs", "timeoutSecs"),
    (state("{ type: 'Atomic', on: { go: Z } }"), "Atomic", "atomic"),
    (state("{ on: { go: { target: Z, actions: setref } } }"), "setref", "setRef"),
    (param("p: { type: String }"), "String", "string"),
    (event("params: { type: Object }"), "Object", "object"),
    (state(f"{{ on: {{ go: [{{ target: Z, cond: {GUARD} }}, A] }} }}"), "cond", "guard"),
    (entry("{ type: prompt, params: { text: Read, think, write } }"), "Read, think, write", '"Read, think, write"'),
    (state("""{ description: It's "A", mostly, on: { go: Z } }"""), """It's "A", mostly""", """'It''s "A", mostly'"""),
]
SUGGESTED = [
    (state("{ on: { go: z } }"), "go: z", "go: Z"),
    (state("{ on: { go: NEW, stop: Z } }"), "stop: Z } }\n", "stop: Z } }\n  NEW: {}\n"),
    (state("{ on: { go: '#m.Z' } }"), "#m.Z", "Z"),
    (state("{ on: { go: true } }"), "true", '"true"'),
    (state("{ on: { go: { targt: Z } } }"), "targt", "target"),
    (state("{ on: { go: { target:Z } } }"), "target:", "target: "),
    (state("{ on: { go: Z, wait: } }"), "wait:", "wait: {}"),
    (state("{ tags: [a], on: { go: Z } }"), "tags: [a], ", ""),
    (state("{ final: true }"), "final: true", "type: final"),
    (state("{ entry_point: true, on: { go: Z } }"), "entry_point: true", "meta: { entryPoint: true }"),
    (state("{ on: { go: { target: Z, reenter: 'true' } } }"), "'true'", "true"),
    (state("{ on: { go: Z, again: { reenter: true } } }"), "true", "true, target: A"),
    (state(f"{{ on: {{ go: [{{ target: Z, guard: {GUARD} }}] }} }}"), "}]", "}, A]"),
    (state(f"{{ on: {{ go: B }} }}\n  B: {{ always: [{{ target: Z, guard: {GUARD} }}] }}"), "}]", "}, A]"),
    (state("{ on: { go on: Z } }"), "go on", "go_on"),
    (state("{ on: { go: B C } }\n  B C: { on: { go: Z } }"), "B C", "B_C"),
    (event("", go="Z, Go: B").replace("  Z:", "  B: { on: { GO: Z } }\n  Z:"), "{  } }", "{  }, GO: {} }"),
    (entry("Read it"), "Read it", "{ type: prompt, params: { text: Read it } }"),
    (entry("{ params: { run: make } }"), "make }", "make }, type: command"),
    (command("run: make, timeoutSecs: 0"), ", timeoutSecs: 0", ""),
    (command("run: [echo, a b, x$SMLLM_ID]"), "[echo, a b, x$SMLLM_ID]", '''echo 'a b' "x$SMLLM_ID"'''),
    (
        command("run: [cp, $SMLLM_REF, '${SMLLM_REF}.bak']"),
        "[cp, $SMLLM_REF, '${SMLLM_REF}.bak']",
        """'cp "$SMLLM_REF" "${SMLLM_REF}.bak"'""",
    ),
    (param("p: { schema: {} }"), "schema: {}", "schema: {}, type: json"),
    (param("p: { type: json, schema: true }"), "true", '"true"'),
    (param("p: { type: string, optional }"), "string, optional", '"string, optional"'),
    (param("p: { enum: a }"), "enum: a", "enum: [a]"),
    (param("p: { pattern: [a-z] }"), "[a-z]", '"[a-z]"'),
    (param("ref: {}"), "go: Z", "go: { target: Z, actions: setRef }"),
    (event("params: { type: object, required: [why] }"), "[why]", "[why], properties: { why: {} }"),
    (state("{ on: { go: Z } }").replace("meta: { smllm: 1 }", "meta: {}"), "meta: {}", "meta: { smllm: 1 }"),
    (state("\n    description: Note: it's so\n    on: { go: Z }"), "Note: it's so", '"Note: it\'s so"'),
    (state("\n    description: `a` it # b\n    on: { go: Z }"), "`a` it", '"`a` it"'),
    (state('\n    description: "Open\n    on: { go: Z }'), "Open", 'Open"'),
    (state("\n    on: { go: Z"), "go: Z", "go: Z }"),
    (command("run: echo ${X}"), "echo ${X}", '"echo ${X}"'),
]


@pytest.mark.parametrize(("text", "old", "new"), SAFE, ids=[old for _, old, _ in SAFE])
def test_a_safe_fix(text, old, new):
    assert results(text, safe=True) == [text.replace(old, new)]
    assert check_text(text.replace(old, new)).ok


@pytest.mark.parametrize(("text", "old", "new"), SUGGESTED, ids=[new for *_, new in SUGGESTED])
def test_a_suggestion(text, old, new):
    assert text.replace(old, new) in results(text, safe=False)
    assert not results(text, safe=True)


def test_a_missing_prompt_file_can_be_created(tmp_path):
    [found] = check_text(entry("{ type: prompt, params: { file: a/b.md } }"), tmp_path / "m.yaml").findings
    assert [(fix.creates, fix.edits, fix.safe) for fix in found.fixes] == [(tmp_path / "a/b.md", (), False)]


def test_a_variable_is_not_pasted_into_a_script():
    [found] = check_text(command("run: [python, -c, print($SMLLM_ID)]")).warnings
    assert (found.rule, found.fixes) == ("CLI-11", ())


def test_no_colon_is_put_after_a_key_of_two_lines():
    assert not any(": {}" in text for text in results(state("{ on: { go: Z, do\n      it } }"), safe=False))
