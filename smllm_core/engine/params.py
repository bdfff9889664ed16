"""Checks an event's params against its offer."""

from collections.abc import Sequence
from typing import NamedTuple

from smllm_core.engine.offers import Offer, OfferedParam
from smllm_core.engine.world import World
from smllm_core.params.json_schema.json_text import JsonFault, compacted, parse_json
from smllm_core.params.regex.pattern import matches, pattern_fault

Params = Sequence[tuple[str, str]]
"""Names and values as the caller gave them. A JSON param's value is its text."""

_MOST_REASONS = 10
_LONGEST_REASON = 200


class Refusal(Exception):
    """Ends a step. Its message is the agent's `error:` line."""


class Value(NamedTuple):
    """A param that passed its checks."""

    name: str
    text: str
    json: bool = False


def checked(offer: Offer, params: Params, world: World) -> list[Value]:
    """The params in declared order. Of a repeated one, the first value counts."""
    if not (params or offer.params):
        return []
    names = {param.name: param for param in offer.params}
    for name, _ in params:
        if not names:
            raise Refusal(f"{offer.event} takes no params, but got {name}")
        if name not in names:
            raise Refusal(f"{offer.event} has no param {name} (params: {', '.join(names)})")
    given, values = dict(reversed(params)), []
    for param in offer.params:
        if param.name in given:
            values.append(checked_value(offer.event, param, given[param.name], world))
        elif param.required:
            raise Refusal(f"{offer.event} needs param {param.name}")
    return values


def checked_value(event: str, param: OfferedParam, text: str, world: World) -> Value:
    subject = f"{event} param {param.name}"
    if param.json:
        _check_json(subject, param, text, world)
        return Value(param.name, compacted(text), json=True)
    if param.enum and text not in param.enum:
        raise Refusal(f'{subject} must be one of: {", ".join(param.enum)} (got "{text}")')
    if param.pattern and not matches(param.pattern, text) and not pattern_fault(param.pattern):
        raise Refusal(f'{subject} must match {param.pattern} (got "{text}")')
    return Value(param.name, text)


def _check_json(subject: str, param: OfferedParam, text: str, world: World) -> None:
    value = parse_json(text)
    if isinstance(value, JsonFault):
        raise Refusal(f"{subject} must be a JSON value: {value.reason}")
    if refusals := world.refusals(param.schema, value) if param.schema else []:
        reasons = [f"At {pointer or 'the root'}: {_cut(reason)}" for pointer, reason in refusals[:_MOST_REASONS]]
        if len(refusals) > _MOST_REASONS:
            reasons.append(f"And {len(refusals) - _MOST_REASONS} more")
        raise Refusal(f"{subject} doesn't match its schema. {'. '.join(reasons)}")


def _cut(reason: str) -> str:
    return reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "…"
