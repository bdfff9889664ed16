"""Seeded comparisons with the Rust crates that the runtime is built on, and with Python's jsonschema."""

import json
import random

import jsonschema
import jsonschema_rs
from helpers.fuzzing import rounds
from pydantic_core import SchemaError, SchemaValidator

from smllm_core.params.json_schema.json_text import JsonFault, compact, parse_json
from smllm_core.params.json_schema.loader import Schema, SchemaLoader
from smllm_core.params.regex.pattern import is_plain, matches, pattern_fault
from smllm_core.params.regex.samples import sample_texts

DRAFT_07 = "http://json-schema.org/draft-07/schema#"
NAMES = ["a", "b", "enum", "x/y"]
SCALARS = [None, True, False, 0, 1, 2, -3, 1.0, 2.5, "", "a", "ab", "b1", "é", "e30=", "YQ==", "YR==", "ME======", "6a"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
RUST_TOKENS = r"""(?: [^ a-z z-a 0-9 A-Z \d \w \S \. \- \/ \] \b \z \Z \1 \p{L} {2} {1,3} {3,1} {2,} {,2} (?i) (?= && --
    [a-z] [\w.-] [^/] (a|b)"""
RUST_PIECES = [*"ab1-^$.|()[]{}*+?\\,&~ :<é", *RUST_TOKENS.split()]
ECMA_TOKENS = r"""(a) (?:b|1) (?<x>a) (?=a) (?!b) (?<=a) [a-c] [^a] [\d_] [\w-.] [^\W] [[] [a&&b] [+--] \d \w \s \S \b
    \. \1 \k<x> \cA \u0061 \u{61} \x61 \p{L} \z \Z \q (?>a) {2} {1,2} (?i) [^] \0"""
ECMA_PIECES = [*"ab1^$.|()*+?", *ECMA_TOKENS.split()]


def oracle(schema):
    try:
        return jsonschema_rs.validator_for(schema, offline=True, validate_formats=False)
    except (ValueError, jsonschema_rs.ReferencingError):
        return None


def rust_accepts(pattern):
    try:
        SchemaValidator({"type": "str", "pattern": pattern, "regex_engine": "rust-regex"})
    except SchemaError:
        return False
    return True


def patterns(seed, pieces, count, longest=6):
    rng = random.Random(seed)
    return ["".join(rng.choices(pieces, k=rng.randint(1, longest))) for _ in rounds(count)]


def random_value(rng, depth=2):
    kind = rng.random() if depth else 1
    if kind < 0.25:
        return [random_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    if kind < 0.5:
        return {name: random_value(rng, depth - 1) for name in sorted(rng.sample(NAMES, rng.randint(0, 3)))}
    return rng.choice(SCALARS)


def random_schema(rng, old, depth=2, refer=True):
    if rng.random() < 0.1:
        return rng.random() < 0.6

    def sub():
        return random_schema(rng, old, depth - 1, refer)

    def subs():
        return [sub() for _ in range(rng.randint(1, 3))]

    def names():
        return sorted(rng.sample(NAMES, rng.randint(1, 2)))

    makers = {
        "type": lambda: rng.choice([rng.choice(TYPES), rng.sample(TYPES, 2)]),
        "const": lambda: random_value(rng, 1),
        "enum": lambda: rng.sample(["a", 1, None, 2.5, [], "ab"], rng.randint(1, 5)),
        "pattern": lambda: rng.choice(["^a", r"\d$", "^(?!a)"]),
        "multipleOf": lambda: rng.choice([2, 0.5]),
        "uniqueItems": lambda: True,
        "contentEncoding": lambda: rng.choice(["base64", "base64url", "base32", "base32hex", "base16", "7bit"]),
        "format": lambda: "email",
        "required": names,
        "dependentRequired": lambda: {"a": names()},
    }
    for limit in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"):
        makers[limit] = lambda: rng.choice([0, 1, 2.5])
    for size in ("Length", "Items", "Properties", "Contains"):
        makers[f"min{size}"] = makers[f"max{size}"] = lambda: rng.randint(0, 2)
    if refer:
        makers["$ref"] = lambda: "#/definitions/shared"
    if depth:
        single = "not if then else contains propertyNames additionalProperties additionalItems unevaluatedItems"
        makers |= dict.fromkeys([*single.split(), "unevaluatedProperties"], sub)
        makers |= dict.fromkeys(["allOf", "anyOf", "oneOf", "prefixItems"], subs)
        makers |= dict.fromkeys(["properties", "dependentSchemas"], lambda: {name: sub() for name in names()})
        makers["items"] = subs if old and rng.random() < 0.5 else sub
        makers["patternProperties"] = lambda: {"^[ab]": sub()}
        makers["dependencies"] = lambda: {"a": rng.choice([names, sub])()}
    return {keyword: makers[keyword]() for keyword in sorted(rng.sample(sorted(makers), rng.randint(1, 4)))}


def random_roots(seed, count):
    rng = random.Random(seed)
    for _ in rounds(count):
        old = rng.random() < 0.3
        if isinstance(root := random_schema(rng, old), dict):
            root["definitions"] = {"shared": random_schema(rng, old, 1, refer=False)}
            yield rng, root | ({"$schema": DRAFT_07} if old else {})


def test_a_plain_pattern_is_one_that_the_engine_accepts():
    plain = [pattern for pattern in patterns(1, RUST_PIECES, 8000) if is_plain(pattern)]
    assert len(plain) > 500
    assert [pattern for pattern in plain if not rust_accepts(pattern)] == []


def test_the_largest_plain_patterns_are_within_the_engines_limits():
    for atom in (".", r"\w", r"\W", r"[^\w\d\s]", r"[\S\W]", "[^a]", "[^acegikmoqsuwy02468]"):
        count = max(n for n in range(1, 10_000) if is_plain(f"{atom}{{0,{n}}}"))
        assert rust_accepts(f"{atom}{{0,{count}}}") and rust_accepts(f"({atom}{{{count},}})+"), atom
        groups = max(n for n in range(1, 5000) if is_plain(f"(({atom}){{0,3}}){{0,{n}}}"))
        assert rust_accepts(f"(({atom}){{0,3}}){{0,{groups}}}"), atom
    assert not is_plain("((a{99}){99}){99}") and not is_plain("(((){999}){999}){999}")
    for pattern in ("(" * 100 + ")" * 100, "(a|a" * 33 + ")*" * 33, "(" * 66 + ")*" * 66):
        assert is_plain(pattern) and rust_accepts(pattern)


def test_each_refused_pattern_has_advice_and_a_range_inside_it():
    for pattern in patterns(2, [*RUST_PIECES, "\n"], 1500):
        fault = pattern_fault(pattern)
        assert (fault is None) == rust_accepts(pattern), pattern
        if fault:
            assert 0 <= fault.start < fault.end <= len(pattern), pattern
            assert "; " in fault.message and "not valid Rust regex" not in fault.message, pattern


def test_nearly_every_pattern_gets_a_sample_that_it_matches():
    pieces = [piece for piece in RUST_PIECES if piece not in ("^", "$", r"\z", r"\b")]
    valid = [f"^(?:{pattern})$" for pattern in patterns(3, pieces, 400) if rust_accepts(pattern)]
    samples = {pattern: text for pattern in valid if (text := next(sample_texts(pattern), None)) is not None}
    assert len(samples) > 0.95 * len(set(valid))
    assert all(matches(pattern, text) for pattern, text in samples.items())


def test_nearly_every_refused_pattern_of_a_schema_gets_advice_of_its_own():
    loaded = [SchemaLoader(None).load({"pattern": pattern}) for pattern in patterns(4, ECMA_PIECES, 500, longest=4)]
    messages = [fault.message for fault in loaded if not isinstance(fault, Schema)]
    assert sum("not valid ECMA-262" in message for message in messages) < len(messages) / 10


def test_a_schema_loads_keyword_by_keyword_as_the_crate_compiles_it_whole():
    keywords = """type enum const multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength
        pattern items prefixItems additionalItems unevaluatedItems minItems maxItems uniqueItems contains minContains
        maxContains minProperties maxProperties required properties patternProperties additionalProperties
        unevaluatedProperties propertyNames dependencies dependentRequired dependentSchemas allOf anyOf oneOf not if
        then else definitions $defs $id $anchor $dynamicAnchor $recursiveAnchor $recursiveRef $vocabulary $comment title
        description default examples deprecated readOnly writeOnly format contentEncoding contentMediaType
        contentSchema unknown"""
    values = [None, True, 0, -1, 2.0, 2.5, "string", "1a", [], ["null"], ["null", "null"], [1], [{}], [True], [[]], {}]
    values += [{"a": entry} for entry in (1, True, {}, {"type": 1}, [], ["b"], ["b", "b"], [1])]
    differences = [
        schema
        for draft in ({}, {"$schema": DRAFT_07})
        for keyword in keywords.split()
        for value in values
        if isinstance(SchemaLoader(None).load(schema := draft | {keyword: value}), Schema) != bool(oracle(schema))
    ]
    assert differences == []


def test_pythons_jsonschema_gives_the_same_verdicts():
    for rng, root in random_roots(5, 600):
        # The runtime asserts `contentEncoding` in draft-07, and keeps `dependencies` in 2020-12.
        if ("contentEncoding" if "$schema" in root else "'dependencies'") in str(root):
            continue
        theirs, ours = jsonschema.validators.validator_for(root)(root), SchemaLoader(None).load(root)
        for value in (random_value(rng) for _ in range(8)):
            try:
                expected = theirs.is_valid(value)
            except TypeError:  # It fails on `additionalItems` beside `items: true`.
                continue
            assert (not ours.refusals(value)) == expected, (root, value)


def test_a_sample_passes_and_is_nearly_always_found_when_a_value_exists():
    found = missed = 0
    for rng, root in random_roots(6, 300):
        theirs, sample = oracle(root), SchemaLoader(None).load(root).sample()
        if sample is None:
            missed += any(theirs.is_valid(random_value(rng)) for _ in range(30))
        else:
            found += 1
            assert theirs.is_valid(json.loads(sample)), root
    assert missed < found / 50


def test_json_is_refused_when_serde_refuses_it():
    rng = random.Random(7)
    pieces = [*'{}[]",:\\ \t\n-+.e01a\x01\ufeff', "\\ud800", "\\udc00", "\\u00e9", "\\ud83d\\ude00", "NaN", "null"]
    for _ in rounds(2000):
        text = compact({"default": random_value(rng)})
        at = rng.randrange(len('{"default":'), len(text) + 1)
        text = text[:at] + rng.choice(pieces) + text[at + rng.randint(0, 1) :]
        value = parse_json(text)
        if isinstance(value, JsonFault):
            assert oracle(text) is None, text
            assert 0 <= value.span.start <= value.span.end <= len(text)
        else:
            assert oracle(text) and value == json.loads(text), text
