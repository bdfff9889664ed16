import pytest

from smllm_core.params.json_schema import loader
from smllm_core.params.json_schema.json_text import parse_json
from smllm_core.params.json_schema.loader import SchemaLoader

ENDLESS = "^(?=a)(a|aa)+$"
NEAR_MISS = "a" * 80 + "b"


def refusals(schema, value):
    return SchemaLoader(None).load(schema).refusals(value)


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
    assert refusals(schema, 1) == [("", '1 is not of type "string"')]


@pytest.mark.parametrize("keyword", ["allOf", "anyOf"])
def test_references_that_fan_out_are_followed_once(keyword):
    steps = {str(n): {keyword: [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(60)}
    schema = SchemaLoader(None).load({"$ref": "#/$defs/0", "$defs": steps | {"60": {"type": "null"}}})
    assert schema.refusals(None) == []
    assert schema.refusals(1)[0][1].startswith("1 is not")
    assert schema.sample() == "null"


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
        ({"pattern": "(?=a)((a{999}){999}){999}"}, "a"),
    ],
)
def test_a_pattern_that_would_not_end_refuses_the_value(monkeypatch, schema, value):
    monkeypatch.setattr(loader, "_SECONDS", 0.1)
    [(pointer, reason)] = refusals(schema, value)
    assert pointer == "" and "takes too long" in reason


@pytest.mark.parametrize(
    ("schema", "sample"),
    [
        ({"enum": [1, "b"], "type": "string"}, '"b"'),
        ({"type": "integer", "default": "wrong", "examples": [7]}, "7"),
        ({"type": "integer", "exclusiveMinimum": 10, "multipleOf": 4}, "12"),
        ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, "0.5"),
        ({"type": "string", "pattern": r"^GH-\d+$", "minLength": 4}, '"GH-1"'),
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
