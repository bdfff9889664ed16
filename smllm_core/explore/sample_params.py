"""Params that an event accepts, made up for a search."""

from collections.abc import Iterator, Mapping

from smllm_core.engine.offers import Offer, OfferedParam
from smllm_core.engine.params import Params, Refusal, checked_value


class Sampler:
    """Makes up each value of one machine once."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, str], str | None] = {}

    def params(self, offer: Offer, fixed: Mapping[str, str]) -> Params | str:
        """A value for each required param, or the name of one for which none passes."""
        found = []
        for param in offer.params:
            if param.required:
                key = offer.event, param.name
                if key not in self._values:
                    self._values[key] = sample(param)
                value = fixed.get(param.name, self._values[key])
                if value is None:
                    return param.name
                found.append((param.name, value))
        return tuple(found)


def sample(param: OfferedParam) -> str | None:
    without_enum = param._replace(enum=())  # Its values are the candidates.
    return next((text for text in _candidates(param) if _passes(without_enum, text)), None)


def _candidates(param: OfferedParam) -> Iterator[str]:
    if param.json:
        yield from filter(None, [param.schema.sample() if param.schema else "{}"])
    elif param.enum:
        yield from param.enum
    else:
        yield "example"
        if param.pattern:
            from smllm_core.params.regex.samples import sample_texts

            yield from sample_texts(param.pattern)


def _passes(param: OfferedParam, text: str) -> bool:
    try:
        checked_value("", param, text)
    except Refusal:
        return False
    return "\0" not in text  # No command line can hold one.
