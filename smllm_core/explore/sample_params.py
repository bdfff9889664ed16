"""Values that a param accepts, made up for a way."""

from collections.abc import Iterator

from smllm_core.engine.offers import OfferedParam
from smllm_core.engine.params import Refusal, checked_value
from smllm_core.engine.world import DryRun


def sample(param: OfferedParam) -> str | None:
    return next(samples(param), None)


def samples(param: OfferedParam) -> Iterator[str]:
    without_enum = param._replace(enum=())  # Its values are the candidates.
    return (text for text in _candidates(param) if accepted(without_enum, text))


def accepted(param: OfferedParam, text: str) -> bool:
    """Whether a command can get this very text as the param's value."""
    try:
        return checked_value("", param, text, DryRun()).text == text and "\0" not in text
    except Refusal:
        return False


def _candidates(param: OfferedParam) -> Iterator[str]:
    if param.json:
        yield from filter(None, [param.schema.sample() if param.schema else "{}"])
        yield "0"
    elif param.enum:
        yield from param.enum
    else:
        yield "example"
        if param.pattern:
            from smllm_core.params.regex.samples import sample_texts

            yield from sample_texts(param.pattern)
        yield "other"
