"""Finds the parts of a valid schema that check nothing, or that let nothing pass."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from smllm_core.base.spelling import Speller
from smllm_core.base.wording import quoted
from smllm_core.edit import common_fixes
from smllm_core.findings.finding import Finding, Location, Related
from smllm_core.findings.rule import Rule, example
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Param
from smllm_core.params.json_schema.documents import SchemaDocument
from smllm_core.params.json_schema.json_text import Pointer, locate
from smllm_core.params.json_schema.keywords import KEYWORDS
from smllm_core.params.json_schema.loader import Schema, SchemaLoader
from smllm_core.params.regex.pattern import matches, pattern_fault
from smllm_core.places.place import Place
from smllm_core.rules.runtime.schemas import place_at

_MOST_IN_A_SCHEMA = 20
_MOST_ENUM_VALUES = 100
_KNOWN = KEYWORDS | {"example"}  # OpenAPI's `example` is meant to check nothing.
_SPELLER = Speller(sorted(_KNOWN))
_RANGES = (
    *((low, high) for low in ("minimum", "exclusiveMinimum") for high in ("maximum", "exclusiveMaximum")),
    *((f"min{what}", f"max{what}") for what in ("Length", "Items", "Properties", "Contains")),
)
_META = """
    events:
      done:
        params:
          type: object
          properties:
            report: { type: json, schema: { type: object, %s: [title] } }"""
_STATES = "WORK: { on: { done: DONE } }"

RULE = Rule(
    "LINT-28",
    "ineffective-schema",
    "A param's schema has a misspelt keyword, or a part that nothing can pass.",
    """\
JSON Schema ignores a keyword that it does not know, so a near miss of one checks nothing. And nothing can pass:

- a `required` name that `additionalProperties: false` forbids;
- a minimum above its maximum;
- an `enum` value that the `pattern` beside it refuses, in a string param too.

This is a warning. For a schema file it stands in the machine, with a related location in the file.""",
    example(_STATES, _META % "requried"),
    example(_STATES, _META % "required"),
)


class _Contradiction(NamedTuple):
    pointer: Pointer
    message: str


def check(machine: Machine) -> Iterator[Finding]:
    seen: set[object] = set()
    for _, param in machine.params():
        yield from _refused_values(param)
        schema = machine.schema(param)
        if param.schema and isinstance(schema, Schema) and schema not in seen:
            seen.add(schema)
            for document in schema.documents:
                if (key := document.source or document) not in seen:
                    seen.add(key)
                    yield from islice(_ineffective_parts(param.schema, document), _MOST_IN_A_SCHEMA)


def _refused_values(param: Param) -> Iterator[Finding]:
    if param.enum and param.pattern and not param.is_json and not pattern_fault(param.pattern.value):
        for item in param.enum.value:
            if item.value is not None and not matches(param.pattern.value, item.value):
                yield item.warning(
                    RULE, _refused_by_pattern(item.value), related=[param.pattern.related("the pattern")]
                )


def _ineffective_parts(at: Place[Any], document: SchemaDocument) -> Iterator[Finding]:
    for pointer, schema in _subschemas(document):
        for key in (key for key in schema if key not in _KNOWN):
            swapped = (known for known in ("type", "enum", "items", "const") if sorted(known) == sorted(key))
            meant = next(iter(_SPELLER.near_misses(key)), None) or next(swapped, None)
            if meant and meant not in schema and not key.startswith("x-"):
                message = f"JSON Schema has no keyword {quoted(key)}, so it checks nothing; did you mean `{meant}`?"
                yield _finding(at, document, (*pointer, key), message, meant)
        for way, message in _contradictions(schema):
            yield _finding(at, document, (*pointer, *way), message)


def _finding(
    at: Place[Any], document: SchemaDocument, pointer: Pointer, message: str, meant: str | None = None
) -> Finding:
    if not (source := document.source):
        place = place_at(at, pointer)
        return at.warning(RULE, message, place.label if meant else place.token, fixes=common_fixes.rename(place, meant))
    related = [Related(Location(source, locate(source.text, pointer, key=bool(meant))), "it stands here")]
    return at.warning(RULE, f"in the schema {quoted(document.name)}, {message}", related=related)


def _subschemas(document: SchemaDocument) -> Iterator[tuple[Pointer, dict[str, Any]]]:
    pending: list[tuple[Pointer, object]] = [((), document.root)]
    while pending:
        pointer, schema = pending.pop()
        if isinstance(schema, dict):
            yield pointer, schema
            inner = (each for keyword, value in schema.items() for each in document.draft.subschemas(keyword, value))
            pending += reversed([((*pointer, *way), part) for way, part in inner])


def _contradictions(schema: dict[str, Any]) -> Iterator[_Contradiction]:
    for low, high in _RANGES:
        least, most = schema.get(low), schema.get(high)
        if not (isinstance(least, int | float) and isinstance(most, int | float)):
            continue
        if least > most or (least == most and "exclusive" in low + high):
            yield _Contradiction((low,), f"`{low}` is {least} and `{high}` is {most}, so nothing fits; correct one")
    if schema.get("additionalProperties") is False and not schema.get("patternProperties"):
        for index, name in enumerate(_list(schema, "required")):
            if isinstance(name, str) and name not in schema.get("properties", ()):
                problem = (
                    f"{quoted(name)} is required, but `additionalProperties: false` forbids it, so no object passes"
                )
                yield _Contradiction(("required", index), f"{problem}; add it under `properties`")
    if "pattern" in schema and (values := _list(schema, "enum")[:_MOST_ENUM_VALUES]):
        each_matches = SchemaLoader(None).load({"items": {"pattern": schema["pattern"]}})
        for pointer, reason in each_matches.refusals(values) if isinstance(each_matches, Schema) else ():
            if pointer and " does not match " in reason:  # Any other reason says that the check gave up.
                index = int(pointer.removeprefix("/"))
                yield _Contradiction(("enum", index), _refused_by_pattern(values[index]))


def _refused_by_pattern(value: str) -> str:
    return f"the `pattern` refuses the `enum` value {quoted(value)}, so it never passes; change one of the two"


def _list(schema: dict[str, Any], keyword: str) -> list[Any]:
    return value if isinstance(value := schema.get(keyword), list) else []
