"""Each shell lint on one guard: what it marks, and the look-alikes on which it is silent."""

import json

import pytest

from smllm_core import check_text

PARAMS = "size: { enum: [small, large] }, id: { pattern: '^T[0-9]$' }"
SIZE = f"{{ params: {{ type: object, properties: {{ {PARAMS} }}, required: [size, id] }} }}"


def guarded(written):
    return (
        f"id: m\ninitial: A\nmeta: {{ smllm: 1, events: {{ go: {SIZE} }} }}\nstates:\n  Z: {{ type: final }}\n"
        "  A:\n    on:\n      go:\n        - target: Z\n          guard:\n            type: command\n"
        f"            params:\n              run: {written.replace(chr(10), chr(10) + ' ' * 16)}\n        - A\n"
    )


def findings(run):
    is_yaml = isinstance(run, str) and run.startswith("yaml ")
    text = guarded(run.removeprefix("yaml ") if is_yaml else json.dumps(run))
    return text, check_text(text).findings


HITS = {
    "LINT-7": {
        "if test -f a; then make": "if",
        "if test -f a then make; fi": "if",
        "for f in a b; do test -f $f": "for",
        "while true; sleep 1; done": "while",
        "case $x in a) make;;": "case",
        "{ make }": "{",
        "make &&": "&&",
        "make | | cat": "|",
        "&& make": "&&",
        "make; fi": "fi",
        "make >": ">",
        "echo a (b)": "(",
        "x=$(make &&) && test -n $x": "&&",
    },
    "LINT-18": {
        "pytest || true": "|| true",
        "pytest || echo failed": "|| echo failed",
        "pytest || :": "|| :",
        "pytest || exit 0": "|| exit 0",
        "pytest && echo ok || { echo no; }": "|| { echo no; }",
        "pytest -q; echo done": "echo done",
        "pytest; echo $?": "echo $?",
        "make check; exit 0": "exit 0",
        "./probe &": "&",
        "pytest 2>&1 | tee log": "tee",
        "cd web && npm test | tail -n 20": "tail",
        "make lint && pytest | head": "head",
        "pytest | tee log && echo ok": "tee",
        "pytest | tee log || exit 1": "tee",
        "set -e; pytest | cat; echo done": "cat",
        "set -e; pytest || true": "|| true",
        "(pytest || true)": "(pytest || true)",
        "if pytest; then echo ok; else echo no; fi": "if pytest; then echo ok; else echo no; fi",
        "ruff check .\npytest": "ruff check .",
        "cd web\nnpm run lint\nnpm test\n": "npm run lint",
        "pytest; rm -rf tmp": "pytest",
        "bash -c 'pytest | tee log'": "tee",
        ("bash", "-c", "pytest || true"): "|| true",
    },
    "LINT-19": {
        "test $SMLLM_PARAM_SIZE = big": "big",
        "[ smal != $SMLLM_PARAM_SIZE ]": "smal",
        "[ $SMLLM_PARAM_ID = 7 ] && make": "7",
        "case $SMLLM_PARAM_SIZE in small|huge) exit 0;; *) exit 1;; esac": "huge",
        "sleep 60 && make": "60",
        "sleep 30; sleep 1m; make": "1m",
    },
    "LINT-20": {
        "[[ -f a && ( -f b ) ]]": "[[",
        "[ a == b ]": "==",
        "source .env && make": "source",
        "make &> log": "&>",
        "make |& grep -q a": "|&",
        "grep -q a <<< b": "<<<",
        "diff <(a) b": "<(",
        "a=(1 2); make": "a=(",
        "set -euo pipefail; pytest | tee log": "pipefail",
        "for i in {1..3}; do make || exit 1; done": "{1..3}",
        "((1 > 2))": "((",
        "test -n ${HOME/a/b}": "${HOME/a/b}",
        "test -n ${HOME:1}": "${HOME:1}",
        "function f { make; }; f": "function",
        "sh -c '[[ -f a ]]'": "[[",
        ("sh", "-c", "source ./x"): "source",
    },
    "LINT-21": {
        "yaml >\nmake lint\nmake test": "make",
        "yaml cd web\nnpm test": "npm",
        "yaml >-\nruff check .\npytest": "pytest",
        "yaml >\nuv run ruff check\nuv run pytest": "uv",
        "yaml 'npm run lint\n./check.sh'": "./check.sh",
        "yaml >\npytest \\\n-q": "\\",
        "yaml >\n# the tests\npytest": "#",
        "yaml >\nif test -f a\nthen make\nfi": "if",
    },
}
QUIET = [
    "true",
    "echo ok",
    "exit 0",
    "sleep 59; make",
    "make || { sleep 90; make; }",
    "cd web || exit 1; echo ok",
    "sleep 90 & make",
    "[ -f a ] && exit 0; sleep 90; make",
    "pytest && echo ok",
    "pytest || exit 1; echo ok",
    "pytest || { echo no; exit 1; }",
    "pytest && exit 0; exit 1",
    "set -e; pytest; echo ok",
    "set -eu\nruff check\npytest",
    "pytest; rc=$?; rm -f log; exit $rc",
    "! pytest | tail",
    "pytest | tee log; grep -q passed log",
    "pytest > log; grep -q passed log",
    "git log | head -1 | grep -q x",
    "pytest && git log | head -1",
    "echo a | tee -a log",
    "ls | sort -c",
    "x=$(pytest)",
    "rm -f a || true; pytest",
    "cd web\nexport CI=1\nnpm ci\nnpm test",
    "git fetch\ngit diff --quiet",
    "./serve & sleep 1; pytest",
    ": ${A:?}; echo ok",
    "if pytest; then echo ok; else exit 1; fi",
    "ruff check --fix .; pytest",
    "die() { exit 1; }; pytest || die; echo ok",
    "bash -o pipefail -c 'pytest | tee log'",
    "bash -c 'set -o pipefail; pytest | tee log'",
    "bash -c '[[ -f a ]]'",
    'bash -c "source a; make"',
    "docker exec db sh -c 'set -o pipefail; a | b'",
    "grep -q '[[:digit:]]' a",
    "echo source | grep -q =",
    "[ $a = == ]",
    "jq -e '.a == 1' f",
    "test $((1 == 1)) = 1",
    "((a) | b)",
    "git log @{1}..HEAD",
    "find . -exec a {} +",
    "test -n ${A:-a/b}",
    "case $x in done|source) make;; (fi) a;; esac",
    "for do in a; do make; done",
    "grep -q fi then",
    "f() { make; }; f",
    "make &&\n make",
    "{ a; } > log",
    "> log make",
    "while a; do b; done < f",
    "case a in esac; make",
    "test $SMLLM_PARAM_SIZE = large",
    "[ $SMLLM_PARAM_ID = T7 ]",
    "case $SMLLM_PARAM_SIZE in s*) a;; *) b;; esac",
    "yaml >\npytest -q\n--maxfail 1",
    "yaml >\nmake lint &&\nmake test",
    "yaml >\nCI=1\nmake test",
    "yaml >\npython -m\npytest -q",
    "yaml >\ndocker run --rm image\nmake test",
    "yaml >\npip install\nruff\nmypy",
    "yaml >\ncargo\ntest --all",
    "yaml >\nmake\nlint\ntest",
    "yaml |\npytest \\\n-q",
    "yaml >\njq -e '.a and\nmake' f",
    "yaml >\ntimeout 50\n./check.sh",
    "yaml >\nshellcheck\n./a.sh\n./b.sh",
    ("bash", "-eo", "pipefail", "-c", "pytest | tee log; echo ok"),
]


@pytest.mark.parametrize(("rule", "run", "token"), [(rule, *hit) for rule in HITS for hit in HITS[rule].items()])
def test_one_finding_on_its_token_and_fixes_that_remove_it(rule, run, token):
    text, found = findings(run)
    assert [(each.level, each.rule, each.location.source[each.location.span]) for each in found] == [
        ("warning", rule, token)
    ]
    assert "; " in found[0].message
    for fix in found[0].fixes:
        assert not fix.safe
        assert rule not in [each.rule for each in check_text(fix.apply(text)).findings]


@pytest.mark.parametrize("run", QUIET)
def test_look_alikes(run):
    assert [each.text for each in findings(run)[1]] == []


@pytest.mark.parametrize(
    ("run", "mended"),
    [
        ("pytest || true", '"pytest"'),
        ("pytest -q; echo done", '"pytest -q && echo done"'),
        ("ruff check\npytest", '"set -e; ruff check\\npytest"'),
        ("if a; then b", '"if a; then b; fi"'),
        ("[ a == b ] && source ./x", '"[ a = b ] && . ./x"'),
        ("[ $SMLLM_PARAM_SIZE = smal ]", "= small ]"),
        ("yaml >\nmake lint\nmake test", "make lint &&\n"),
    ],
)
def test_what_a_suggestion_writes(run, mended):
    text, [found] = findings(run)
    assert mended in found.fixes[0].apply(text)
