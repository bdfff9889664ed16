"""A step of a walk, and how a command line spells it."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from smllm_core.engine.params import Params
from smllm_core.model.parts import Command
from smllm_core.wording import quoted

Outcomes = Sequence[bool] | Mapping[str, bool]
"""Whether command guards pass: in the order in which they are met, or by each guard's path. The others pass."""


class Step(NamedTuple):
    event: str
    params: Params = ()
    guards: Outcomes = ()

    def __str__(self) -> str:
        return " ".join([_word(self.event), *(f"{_word(name)}={_word(value)}" for name, value in self.params)])


def parse_step(text: str) -> Step:
    """Reads `EVENT NAME=VALUE…`, or raises a ValueError that says what is wrong."""
    try:
        words = shlex.split(text)
    except ValueError:
        raise ValueError(f"the step {quoted(text)} has a quote or a backslash that nothing closes") from None
    if not words:
        raise ValueError("a step is empty; write an event, then its params as NAME=VALUE")
    return Step(words[0], tuple(map(parse_param, words[1:])))


def parse_param(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ValueError(f"{quoted(text)} is not a param; write NAME=VALUE, and quote a value that holds a space")
    if re.search("[\ud800-\udfff]", text):
        raise ValueError(f"the param {quoted(name)} is not UTF-8 text; convert it")
    return name, value


def with_enter(steps: list[Step]) -> list[Step]:
    return steps if steps and steps[0].event == "enter" else [Step("enter"), *steps]


def decider(outcomes: Outcomes | Iterator[bool]) -> Callable[[Command], bool]:
    if isinstance(outcomes, Mapping):
        return lambda guard: outcomes.get(guard.at.path, True)
    left = iter(outcomes)
    return lambda _: next(left, True)


def simulate_command(file: str, steps: Iterable[Step], *options: str) -> str:
    """The shell command that plays these steps, whose `guards` list every outcome in order."""
    steps = list(steps)
    outcomes = [passed for step in steps for passed in step.guards]
    while outcomes and outcomes[-1]:
        outcomes.pop()
    guards = ["--guards", ",".join("pass" if passed else "fail" for passed in outcomes)] if outcomes else []
    words = [str(step) for step in steps]
    if words[:1] == ["enter"] and len(words) > 1 and steps[1].event != "enter":
        del words[0]
    words = [f" {word}" if word.startswith("-") else word for word in words]  # Else it would be an option.
    file = f"./{file}" if file.startswith("-") else file
    return shlex.join(["smllm", "simulate", file, *options, *guards, *words])


def _word(text: str) -> str:
    """Double quotes, since the shell's single ones go round the whole step."""
    if shlex.quote(text) == text:
        return text
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
