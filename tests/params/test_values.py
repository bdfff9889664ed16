import pytest

from smllm_core.params.json_schema.json_text import parse_json
from smllm_core.params.json_schema.loader import SchemaLoader

ENDLESS = r"^(a|aa)+\1(?=c)$"
NEAR_MISS = "a" * 80 + "b"


def refusals(schema, value):
    return SchemaLoader(None).load(schema).refusals(value)


def chain(length, link, last=True):
    levels = {str(n): link({"$ref": f"#/$defs/{n + 1}"}) for n in range(length)}
    return {"$ref": "#/$defs/0", "$defs": levels | {str(length): last}}


def nested(depth, value):
    return [nested(depth - 1, value)] if depth else value


def wrapped(depth, wrap):
    return wrap(wrapped(depth - 1, wrap)) if depth else {}


def test_a_reason_quotes_the_value_in_its_own_order():
    assert refusals({"type": "null"}, {"z": 1, "a": 2}) == [("", '{"z":1,"a":2} is not of type "null"')]


def test_a_refusal_has_a_json_pointer_and_the_runtimes_reason():
    schema = {"properties": {"a/b~": {"items": {"minItems": 1}}}, "required": ["c"]}
    assert refusals(schema, {"a/b~": [[]]}) == [
        ("", '"c" is a required property'),
        ("/a~1b~0/0", "[] has less than 1 item"),
    ]


def test_format_is_not_asserted():
    assert refusals({"format": "email"}, "nobody") == []


def test_a_dynamic_reference_leads_to_the_roots_anchor():
    tree = {"$id": "urn:tree", "$dynamicAnchor": "node", "items": {"$dynamicRef": "#node"}}
    schema = {"$dynamicAnchor": "node", "$ref": "#/$defs/tree", "maxItems": 1, "$defs": {"tree": tree}}
    assert refusals(schema, [[1, 2]]) == [("/0", "[1,2] has more than 1 item")]


def test_a_cycle_of_references_ends():
    schema = {"$ref": "#/$defs/a", "$defs": {"a": {"allOf": [{"$ref": "#"}], "type": "string"}}}
    assert refusals(schema, "a") == []
    assert set(refusals(schema, 1)) == {("", '1 is not of type "string"')}


TWICE = {"type": "array", "allOf": [{"items": {"$ref": "#"}}] * 2}
ALL_TO_ALL = {"anyOf": [{"$ref": f"#/$defs/{n}"} for n in range(14)]}
TOO_COSTLY = {
    "doubling allOf": (chain(60, lambda next: {"allOf": [next] * 2}), 1, "too large"),
    "doubling anyOf": (chain(60, lambda next: {"anyOf": [next] * 2}), 1, "too large"),
    "cycles": (ALL_TO_ALL | {"$defs": {str(n): ALL_TO_ALL for n in range(14)}}, 1, "too large"),
    "long chain": (chain(3000, lambda next: {"allOf": [next], "unevaluatedProperties": False}), {}, "too deep"),
    "chain at each level": (chain(200, dict, {"items": {"$ref": "#"}}), nested(120, []), "inside one another"),
    "reasons that double": (TWICE, nested(60, 1), "too long to list the reasons"),
    "unevaluated": (
        wrapped(35, lambda inner: {"allOf": [{"items": inner}], "unevaluatedItems": False}),
        nested(35, 1),
        "takes too long",
    ),
    "long enum": ({"items": {"enum": [[n] for n in range(10_000)]}}, [[9999]] * 10_000, "takes too long"),
    "look-ahead at each character": ({"pattern": "(?=a*b)c|(?=a*c)d"}, "a" * 50_000, "takes too long"),
}


@pytest.mark.parametrize(("schema", "value", "words"), TOO_COSTLY.values(), ids=TOO_COSTLY)
def test_work_without_bound_refuses_the_value(schema, value, words):
    [(pointer, reason)] = refusals(schema, value)
    assert pointer == "" and words in reason


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (TWICE, nested(60, [])),
        (chain(60, lambda next: {"allOf": [{"items": next}] * 2}), nested(60, 1)),
        ({"allOf": [{"items": {"$ref": "#"}}], "unevaluatedItems": False}, nested(60, 1)),
        ({"$dynamicAnchor": "a", "allOf": [{"items": {"$dynamicRef": "#a"}}] * 2}, nested(60, 1)),
        ({"items": {"type": "integer"}}, [1] * 20_000),
        ({"pattern": r"^(?!\s*$).+"}, "a" * 100_000),
    ],
    ids=["recursion", "levels", "unevaluated", "dynamic", "long list", "long text"],
)
def test_a_large_or_recursive_value_passes(schema, value):
    assert refusals(schema, value) == []


def test_the_deepest_value_is_checked():
    schema = {"anyOf": [{"allOf": [{"type": "array", "items": {"$ref": "#"}}]}], "uniqueItems": True}
    assert refusals(schema, parse_json("[" * 127 + "]" * 127)) == []


def test_a_pattern_without_look_around_is_run_in_linear_time():
    assert "does not match" in refusals({"pattern": "^(a|aa)+$"}, NEAR_MISS)[0][1]


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": ENDLESS}, NEAR_MISS),
        ({"not": {"pattern": ENDLESS}}, NEAR_MISS),
        ({"patternProperties": {ENDLESS: {}}, "additionalProperties": False}, {NEAR_MISS: 1}),
        ({"patternProperties": {ENDLESS: {}}, "unevaluatedProperties": False}, {NEAR_MISS: 1}),
    ],
)
def test_a_pattern_that_would_not_end_refuses_the_value(schema, value):
    [(_, reason)] = refusals(schema, value)
    assert "backtracking" in reason


@pytest.mark.parametrize(
    ("schema", "sample"),
    [
        ({"enum": [1, "b"], "type": "string"}, '"b"'),
        ({"type": "integer", "default": "wrong", "examples": [7]}, "7"),
        ({"type": "integer", "exclusiveMinimum": 10, "multipleOf": 4}, "12"),
        ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, "0.5"),
        ({"type": "string", "pattern": r"^GH-\d+$", "minLength": 4}, '"GH-1"'),
        ({"type": "string", "pattern": r"^id-\w{1,255}$"}, '"id-a"'),
        ({"type": "string", "format": "date"}, '"2026-01-05"'),
        ({"items": {"enum": [1, 2, 3]}, "minItems": 2, "uniqueItems": True}, "[1,2]"),
        (
            {"properties": {"steps": {"items": {"type": "string"}, "minItems": 1}}, "required": ["steps"]},
            '{"steps":["a"]}',
        ),
        ({"allOf": [{"required": ["a"]}, {"properties": {"a": {"type": "boolean"}}}]}, '{"a":true}'),
        ({"type": "object", "required": ["next"], "properties": {"next": {"$ref": "#"}}}, None),
        ({"type": "array", "minItems": 10**9}, None),
        ({"type": "number", "minimum": 1.7e308, "multipleOf": 1e308}, None),
        ({"not": {}}, None),
    ],
)
def test_a_sample_is_small_and_passes(schema, sample):
    assert SchemaLoader(None).load(schema).sample() == sample


def test_dependencies_evaluates_no_property():
    schema = {"dependencies": {"a": {"properties": {"a": True}}}, "unevaluatedProperties": False}
    assert refusals(schema, {"a": 1}) == [("", "Unevaluated properties are not allowed ('a' was unexpected)")]


def test_a_value_that_has_passed_stands_for_no_other():
    schema = SchemaLoader(None).load({"items": {"const": 1}})
    assert [not schema.refusals(value) for value in ([1], [True], [1], ["1"], [True])] == [
        True,
        False,
        True,
        False,
        False,
    ]
