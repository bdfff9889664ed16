"""The keywords that judge a value without a subschema, in the order and the words of the runtime's refusals."""

import operator
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from smllm_core.params.json_schema.json_text import compact
from smllm_core.params.json_schema.keywords import TYPES

_BOUNDS = (
    ("minimum", operator.lt, "less than the minimum"),
    ("maximum", operator.gt, "greater than the maximum"),
    ("exclusiveMinimum", operator.le, "less than or equal to the minimum"),
    ("exclusiveMaximum", operator.ge, "greater than or equal to the maximum"),
)
_SIZES: dict[type, tuple[str, str, str, str]] = {
    str: ("Length", "is shorter than", "is longer than", "character"),
    list: ("Items", "has less than", "has more than", "item"),
    dict: ("Properties", "has less than", "has more than", "property"),
}
_TYPE_OF = {type(None): "null", bool: "boolean", int: "number", float: "number", str: "string", list: "array"}


def failed_assertions(keywords: dict[str, Any], value: Any) -> Iterator[str]:
    if "type" in keywords and not types_of(value) & {*(allowed := allowed_types(keywords))}:
        names = ", ".join(f'"{name}"' for name in TYPES if name in allowed)
        yield f"{compact(value)} is not of {'types' if len(allowed) > 1 else 'type'} {names}"
    if "const" in keywords and _identity(value) != _identity(keywords["const"]):
        yield f"{compact(keywords['const'])} was expected"
    if "enum" in keywords and _identity(value) not in map(_identity, keywords["enum"]):
        yield _not_among(keywords["enum"], value)
    if "number" in types_of(value):
        for keyword, breaks, words in _BOUNDS:
            if keyword in keywords and breaks(value, keywords[keyword]):
                yield f"{compact(value)} is {words} of {compact(keywords[keyword])}"
        if "multipleOf" in keywords and Fraction(str(value)) % Fraction(str(keywords["multipleOf"])):
            yield f"{compact(value)} is not a multiple of {compact(keywords['multipleOf'])}"
    if type(value) in _SIZES:
        measure, too_small, too_large, unit = _SIZES[type(value)]
        if len(value) < (least := keywords.get(f"min{measure}", 0)):
            yield f"{compact(value)} {too_small} {counted(least, unit)}"
        if len(value) > (most := keywords.get(f"max{measure}", len(value))):
            yield f"{compact(value)} {too_large} {counted(most, unit)}"
    if isinstance(value, list) and keywords.get("uniqueItems") and len(set(map(_identity, value))) < len(value):
        yield f"{compact(value)} has non-unique elements"
    if isinstance(value, dict):
        yield from missing(keywords.get("required", ()), value)
        for name, others in keywords.get("dependentRequired", {}).items():
            yield from missing(others if name in value else (), value)


def allowed_types(keywords: dict[str, Any]) -> list[str]:
    written = keywords.get("type", [])
    return [written] if isinstance(written, str) else written


def types_of(value: object) -> set[str]:
    whole = type(value) is int or (isinstance(value, float) and value.is_integer())
    return {"number", "integer"} if whole else {_TYPE_OF.get(type(value), "object")}


def missing(names: Sequence[str], value: dict[str, object]) -> Iterator[str]:
    return (f"{compact(name)} is a required property" for name in names if name not in value)


def counted(number: float, unit: str) -> str:
    return f"1 {unit}" if number == 1 else f"{int(number)} {unit.replace('property', 'propertie')}s"


def unexpected(what: str, entries: Sequence[str]) -> str:
    return f"{what} are not allowed ({', '.join(entries)} {'was' if len(entries) == 1 else 'were'} unexpected)"


def _not_among(choices: list[object], value: object) -> str:
    if not choices:
        return f'Empty "enum" does not allow {compact(value)}'
    *first, last = map(compact, choices[:3])
    if len(choices) > 3:
        last = f"{len(choices) - 2} other candidates"
    return f"{compact(value)} is not one of {', '.join(first)}{' or ' if first else ''}{last}"


def _identity(value: object) -> Hashable:
    """Equal for equal JSON values: `1` is `1.0`, but not `true`."""
    if isinstance(value, list):
        return tuple(map(_identity, value))
    if isinstance(value, dict):
        return frozenset((key, _identity(entry)) for key, entry in value.items())
    return (bool, value) if isinstance(value, bool) else value
