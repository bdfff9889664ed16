import pytest

from smllm_core.params.json_schema.json_text import JsonFault, compact, parse_json


@pytest.mark.parametrize(
    ("text", "token", "advice"),
    [
        ("", "", "empty"),
        ('{"a": 1,}', ",", "remove the comma"),
        ('{"a": 1 "b": 2}', '"b"', "`,` or `}`"),
        ("{a: 1}", "a", "double quotes"),
        ("{'a': 1}", "'a'", "double quotes"),
        ('{"a" 1}', "1", "colon"),
        ('{"a": }', "}", "add the value"),
        ("[1, 2", "2", "it ends"),
        ("[1] 2", "2", "remove it"),
        ("[1, // one\n2]", "//", "comment"),
        ("[True]", "True", "lower case"),
        ("[NaN]", "NaN", "write a number"),
        ("-Infinity", "-Infinity", "write a number"),
        ("012", "012", "write a number"),
        ("1e999", "1e999", "too large"),
        ("9" * 5000, "9" * 5000, "too large"),
        ("\ufeff{}", "\ufeff", "BOM"),
        ('["a\n"]', '"a', "not closed"),
        ('"a\tb"', "\t", r"`\t`"),
        (r'"^\d"', r"\d", "backslash"),
        (r'"\ud800"', r"\ud800", "surrogate"),
        ('"\udc80"', "\udc80", "surrogate"),
        ("[" * 128 + "]" * 128, "[", "127 levels"),
        ("[" * 100_000, "[", "127 levels"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_fault_names_its_token_and_how_to_mend_it(text, token, advice):
    fault = parse_json(text)
    assert isinstance(fault, JsonFault)
    assert text[slice(*fault.span)] == token
    assert advice in fault.reason


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (' {"b": 1,\r\n "a": [true, null], "b": 2}\n', '{"b":2,"a":[true,null]}'),
        (r'"\ud83d\ude00\u00e9\/\n"', '"😀é/\\n"'),
        ("[1.0, 1e3, -0, 1e-5, 1.5e-7]", "[1.0,1000.0,-0.0,0.00001,1.5e-7]"),
        ("[18446744073709551615, 18446744073709551616]", "[18446744073709551615,1.8446744073709552e+19]"),
        ('"1e-07"', '"1e-07"'),
        ("[" * 127 + "]" * 127, "[" * 127 + "]" * 127),
    ],
)
def test_a_value_is_written_back_compactly(text, shown):
    assert compact(parse_json(text)) == shown
    assert compact(parse_json(text + " " * 250_000)) == shown  # Python's reader takes only a small text.
