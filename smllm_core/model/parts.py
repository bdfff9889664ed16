"""The parts of a machine. Each knows its place in the file.

An optional field is None when it is absent, and also when it could not be read: `at.unsure(…)` tells which.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from smllm_core.base.wording import on_one_line
from smllm_core.embedded.comparisons import Case, Comparison, pure_comparison
from smllm_core.places.place import Place
from smllm_core.syntax.source import Span
from smllm_core.syntax.tree import Mapping

Text = Place[str]
Phase = Literal["guard", "exit", "transition", "entry"]
_SHELLS = (["sh", "-c"], ["bash", "-c"])


def text_of(place: Text | None) -> str | None:
    return place.value if place else None


class Prompt:
    def __init__(self, at: Place[Any], text: Text | None, file: Text | None) -> None:
        self.at, self.text, self.file = at, text, file


class Command:
    """An action or a guard. Its `run` is either a `script` for a shell or a list of `arguments`."""

    def __init__(
        self,
        at: Place[Any],
        owner: Owner,
        phase: Phase,
        script: Text | None,
        arguments: Place[list[Text]] | None,
        timeout: Place[int] | None,
        cwd: Text | None,
    ) -> None:
        self.at, self.owner, self.phase = at, owner, phase
        self.script, self.arguments = script, arguments
        self.timeout, self.cwd = timeout, cwd

    @property
    def is_guard(self) -> bool:
        return self.phase == "guard"

    def texts(self) -> list[Text]:
        return [self.script] if self.script else self.arguments.value if self.arguments else []

    @cached_property
    def line(self) -> str:
        """Its `run` for people: a list joined by spaces, white space collapsed, and line breaks marked."""
        return on_one_line(" ".join(text.value for text in self.texts()))

    @property
    def as_script(self) -> str:
        """Its `run` as a shell would have to be given it."""
        return self.script.value if self.script else shlex.join(text.value for text in self.texts())

    @property
    def words(self) -> str:
        """Its `run` with one space for each stretch of white space, a line break too."""
        return " ".join(word for text in self.texts() for word in text.value.split())

    @cached_property
    def comparison(self) -> Comparison | Case | None:
        """What a guard compares, if it does nothing else."""
        words = [text.value for text in self.texts()]
        script = words[0] if self.script else words[2] if len(words) == 3 and words[:2] in _SHELLS else ""
        return pure_comparison(script) if self.is_guard and "SMLLM_" in script else None


class SetRef:
    def __init__(self, at: Place[Any]) -> None:
        self.at = at


class Visits:
    def __init__(self, at: Place[Any], state: Text | None, at_least: Place[int] | None) -> None:
        self.at, self.state, self.at_least = at, state, at_least


class UnknownPart:
    """An action or a guard of which not even the type could be read."""

    def __init__(self, at: Place[Any]) -> None:
        self.at = at


Action = Prompt | Command | SetRef | UnknownPart
Guard = Command | Visits | UnknownPart
_MAY_BE_PROMPTS = {Prompt, UnknownPart}


class Transition:
    """The choice at `index` of those that the state `source` has on `event`, or under `always` when that is None."""

    def __init__(self, at: Place[Any], source: str, event: str | None, index: int) -> None:
        self.at, self.source, self.event, self.index = at, source, event, index
        self.target: Text | None = None
        self.guard: Guard | None = None
        self.actions: list[Action] = []
        self.reenter = False
        self.description: Text | None = None

    @property
    def destination(self) -> str:
        """The state that the instance is in afterwards."""
        return self.target.value if self.target else self.source

    @property
    def leaves(self) -> bool:
        """Whether it exits its state and enters one, be it the same."""
        return self.target is not None and (self.reenter or self.target.value != self.source)

    @property
    def may_leave(self) -> bool:
        """Whether it leaves, or a mistake may hide that it does."""
        return self.leaves or self.at.unsure("reenter" if self.target else "target")

    @property
    def sets_ref(self) -> bool:
        return SetRef in map(type, self.actions)

    @property
    def commented_target(self) -> Span | None:
        """XState's `#DONE` after `target:`, which YAML takes for a comment."""
        entry = self.at.node.entries.get("target") if not self.target and isinstance(self.at.node, Mapping) else None
        if not entry or entry.value.start < entry.value.end:
            return None
        found = re.compile(r"[ \t]+(#[\w.-]+)(?=[ \t]*(?:[\r\n#,}]|$))").match(
            self.at.document.source.text, entry.value.end
        )
        return Span(*found.span(1)) if found else None

    @property
    def target_unsure(self) -> bool:
        return self.target is None and self.at.unsure("target")


class Choices:
    """The transitions on one event, or a state's `always`. The first whose guard passes is taken."""

    def __init__(self, at: Place[Any], source: str, event: str | None, transitions: list[Transition]) -> None:
        self.at, self.source, self.event, self.transitions = at, source, event, transitions

    @property
    def default(self) -> Transition | None:
        """The first that surely has no guard."""
        return next((one for one in self.transitions if not one.guard and not one.at.unsure("guard")), None)


class Invoke:
    """Work for the host."""

    def __init__(self, at: Place[Any], src: Text | None, input: Place[dict[str, object]] | None) -> None:
        self.at, self.src, self.input = at, src, input


class State:
    def __init__(
        self, name: str, at: Place[Any], description: Text | None, final: bool, entry_point: bool, fallback: bool
    ) -> None:
        self.name, self.at, self.description = name, at, description
        self.final, self.entry_point, self.fallback = final, entry_point, fallback
        self.entry: list[Action] = []
        self.exit: list[Action] = []
        self.on: dict[str, Choices] = {}
        """Without the keys that the runtime refuses: built-in events, and those that are no names."""
        self.always: Choices | None = None
        self.invoke: list[Invoke] = []
        self.param_descriptions: dict[str, dict[str, Text]] = {}
        """The state's own words for params: by event, then by param."""

    def choices(self) -> Iterator[Choices]:
        yield from self.on.values()
        if self.always:
            yield self.always

    def transitions(self) -> Iterator[Transition]:
        for choices in self.choices():
            yield from choices.transitions

    @property
    def transient(self) -> bool:
        """Whether the state is left at once, so that the agent never rests in it."""
        return bool(self.always and self.always.transitions)

    @property
    def resting(self) -> bool:
        """Whether the agent stays in the state until an event is fired."""
        return not self.final and not self.transient

    @property
    def implies_prompt(self) -> bool:
        """Whether its own `entry` surely has no prompt, so that `enter-<STATE>.md` stands in."""
        return _MAY_BE_PROMPTS.isdisjoint(map(type, self.entry)) and not self.at.unsure("entry")

    @property
    def may_be_way_in(self) -> bool:
        """Whether it is, or a mistake may hide that it is, an entry point or the fallback."""
        unsure = self.at.unsure
        return self.entry_point or self.fallback or unsure("meta", "entryPoint") or unsure("meta", "fallback")

    def may_set_ref_on(self, event: str) -> bool:
        return self.at.unsure("on", event) or any(
            transition.at.unsure("actions")
            or any(isinstance(action, SetRef | UnknownPart) for action in transition.actions)
            for transition in (self.on[event].transitions if event in self.on else ())
        )

    @property
    def ways_out_unsure(self) -> bool:
        return (
            self.at.unsure("on")
            or self.at.unsure("always")
            or any(choices.at.unsure() for choices in self.choices())
            or any(transition.target_unsure for transition in self.transitions())
        )


class Param:
    def __init__(
        self,
        name: str,
        at: Place[Any],
        type: Text | None,
        description: Text | None,
        enum: Place[list[Text]] | None,
        pattern: Text | None,
        schema: Place[str | dict[str, object]] | None,
        required: bool,
    ) -> None:
        self.name, self.at, self.type = name, at, type
        self.description, self.enum, self.pattern = description, enum, pattern
        self.schema, self.required = schema, required

    @property
    def is_json(self) -> bool:
        return self.type is not None and self.type.value == "json"


class Event:
    """A declaration under `meta.events`. An event under `on` needs none."""

    def __init__(
        self, name: str, at: Place[Any], description: Text | None, host: bool, params: dict[str, Param]
    ) -> None:
        self.name, self.at, self.description = name, at, description
        self.host, self.params = host, params


class SharedActions:
    def __init__(self, at: Place[Any], index: int, states: list[Text], before: bool) -> None:
        self.at, self.index, self.states, self.before = at, index, states, before
        self.entry: list[Action] = []
        self.exit: list[Action] = []


Owner = State | Transition | SharedActions


class Ref:
    """The instance's name in the outside world."""

    def __init__(self, param: str, description: Text | None, pattern: Text | None) -> None:
        self.param, self.description, self.pattern = param, description, pattern
