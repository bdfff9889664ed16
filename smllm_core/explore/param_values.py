"""Values that a param accepts: samples for a way, and those that the machine's comparisons can tell apart."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from itertools import product
from math import prod
from typing import NamedTuple

from smllm_core.base.derived import cached_by_text
from smllm_core.engine.offers import OfferedParam, declared_offer, ref_param
from smllm_core.engine.params import Refusal, checked_value
from smllm_core.engine.world import FIRST_ID, DryRun
from smllm_core.explore.budget import OutOfWork
from smllm_core.model.machine import Machine
from smllm_core.model.names import param_variable
from smllm_core.params.regex.samples import sample_texts

UNNAMED = "\0"
"""Stands for a value that equals no literal, when one may exist but none could be made up."""

_WORDS_ONLY = r"\^\((?:\?:)?[\w-]+(?:\|[\w-]+)*\)\$|\^[\w-]+\$"
_MOST_COMBINATIONS = 1000


class ParamValue(NamedTuple):
    """The step's param has this value. None leaves it out."""

    event: str
    param: str
    value: str | None


class ParamValues:
    """`watched` has each event, param and value that a gate tells apart, whether or not a guard does."""

    def __init__(self, machine: Machine, watched: Iterable[tuple[str, str, str]] = ()) -> None:
        self._machine = machine
        self._compared: dict[str, set[str]] = {}
        for comparison in filter(None, (command.comparison for command in machine.commands)):
            self._compared.setdefault(comparison.variable, {""}).update(comparison.special_values)
        self._watched: dict[str, dict[str, set[str]]] = {}
        for event, param, value in watched:
            self._watched.setdefault(event, {}).setdefault(param, set()).add(value)
        self._known: dict[Hashable, list[ParamValue]] = {}

    def when_fired(self, event: str) -> list[tuple[ParamValue, ...]]:
        """Each way to give the event's watched params."""
        if not (watched := self._watched.get(event)):
            return [()]
        choices = [
            [ParamValue(event, param.name, value) for value in self._choices(param, watched[param.name])]
            for param in declared_offer(self._machine, event).params
            if param.name in watched
        ]
        if prod(map(len, choices)) > _MOST_COMBINATIONS:
            raise OutOfWork
        return list(product(*choices))

    def of(self, event: str, variable: str, returning: bool, fixed: tuple[ParamValue, ...]) -> list[ParamValue]:
        """One value of each kind, given those that are `fixed`. `returning` is for an `enter` that continues."""
        if (key := (event, variable, returning, fixed)) not in self._known:
            self._known[key] = list(self._find(event, variable, returning, {one.param: one.value for one in fixed}))
        return self._known[key]

    def _find(self, event: str, variable: str, returning: bool, fixed: dict[str, str | None]) -> Iterator[ParamValue]:
        setting = [param for param in self._params(event, returning) if param_variable(param.name) == variable]
        for param in reversed(setting):  # Of those that share a variable, the last one given counts.
            values = [fixed[param.name]] if param.name in fixed else self._choices(param)
            if returning:
                yield ParamValue(event, param.name, FIRST_ID)
            yield from (ParamValue(event, param.name, value) for value in values if value is not None)
            if None not in values:
                return
        yield ParamValue(event, "", None)

    def _params(self, event: str, returning: bool) -> Sequence[OfferedParam]:
        if event == "enter":
            return [ref_param(self._machine, None)._replace(required=returning)]
        return declared_offer(self._machine, event).params

    def _choices(self, param: OfferedParam, watched: Set[str] = frozenset()) -> list[str | None]:
        """The values that something tells apart, one that stands for the rest, and None if it may be left out."""
        special = self._compared.get(param_variable(param.name), set()) | watched
        if (listed := _all_values(param)) is not None:
            plain = next((value for value in listed if value not in special), None)
            values = [value for value in listed if value in special or value == plain]
        else:
            plain = next((value for value in samples(param) if value not in special), UNNAMED)
            values = [plain, *(value for value in sorted(special, reverse=True) if accepted(param, value))]
        return [*values] if param.required else [*values, None]


def _all_values(param: OfferedParam) -> list[str] | None:
    """When the param lists them: in its `enum`, or in a pattern such as `^(small|large)$`."""
    if param.enum:
        return list(samples(param))
    if param.pattern and not param.json and re.fullmatch(_WORDS_ONLY, param.pattern):
        return re.findall(r"[\w-]+", param.pattern)
    return None


def sample(param: OfferedParam) -> str | None:
    if param.pattern and not (param.json or param.enum):
        return _sample_for(param.pattern)
    return next(samples(param), None)


@cached_by_text
def _sample_for(pattern: str) -> str | None:
    return next(samples(OfferedParam("", pattern=pattern)), None)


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
            yield from sample_texts(param.pattern)
        yield from ("other", "another")
