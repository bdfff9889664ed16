"""Checks an event's params against its offer."""

from collections import Counter
from collections.abc import Sequence

from smllm_core.engine.offers import Offer, OfferedParam
from smllm_core.engine.text import Value, string_literal
from smllm_core.params.json_schema.json_text import JsonFault, compact, parse_json
from smllm_core.params.regex.pattern import matches, pattern_fault

Params = Sequence[tuple[str, str]]
"""Names and values as the caller gave them. A JSON param's value is its text."""

_MOST_REASONS = 10
_LONGEST_REASON = 200


class Refusal(Exception):
    """Ends a step. Its message is the agent's `error:` line."""


def checked(offer: Offer, params: Params) -> list[Value]:
    """The params in declared order."""
    names = dict.fromkeys(param.name for param in offer.params)
    for name, _ in params:
        if not names:
            raise Refusal(f"{offer.event} takes no params, but got {name}")
        if name not in names:
            raise Refusal(f"{offer.event} has no param {name} (params: {', '.join(names)})")
    given, values = each_once(offer.event, params), []
    for param in offer.params:
        if param.name in given:
            values.append(checked_value(offer.event, param, given[param.name]))
        elif param.required:
            raise Refusal(f"{offer.event} needs param {param.name}")
    return values


def each_once(event: str, params: Params) -> dict[str, str]:
    given = dict(params)
    if len(given) < len(params):
        repeated = next(name for name, count in Counter(name for name, _ in params).items() if count > 1)
        raise Refusal(f"{event} got param {repeated} more than once")
    return given


def checked_value(event: str, param: OfferedParam, text: str) -> Value:
    subject = f"{event} param {param.name}"
    if param.json:
        return Value(param.name, _checked_json(subject, param, text), json=True)
    if param.enum and text not in param.enum:
        raise Refusal(f"{subject} must be one of: {', '.join(param.enum)} (got {string_literal(text)})")
    if param.pattern and not matches(param.pattern, text) and not pattern_fault(param.pattern):
        raise Refusal(f"{subject} must match {param.pattern} (got {string_literal(text)})")
    return Value(param.name, text)


def _checked_json(subject: str, param: OfferedParam, text: str) -> str:
    value = parse_json(text)
    if isinstance(value, JsonFault):
        raise Refusal(f"{subject} must be a JSON value: {value.reason}")
    if refusals := param.schema.refusals(value) if param.schema else []:
        reasons = [f"At {pointer or 'the root'}: {_cut(reason)}" for pointer, reason in refusals[:_MOST_REASONS]]
        if len(refusals) > _MOST_REASONS:
            reasons.append(f"And {len(refusals) - _MOST_REASONS} more")
        raise Refusal(f"{subject} doesn't match its schema. {'. '.join(reasons)}")
    return compact(value)


def _cut(reason: str) -> str:
    return reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "…"
