"""The parts of a machine. Each knows its place in the file.

An optional field is None when it is absent, and also when it could not be read: `at.unsure(…)` tells which.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from smllm_core.format.place import Place

Text = Place[str]


@dataclass(slots=True, eq=False)
class Prompt:
    at: Place[Any]
    text: Text | None
    file: Text | None


@dataclass(slots=True, eq=False)
class Command:
    """An action or a guard. Its `run` is either a `script` for a shell or a list of `arguments`."""

    at: Place[Any]
    script: Text | None
    arguments: Place[list[Text]] | None
    timeout: Place[int] | None
    cwd: Text | None

    def texts(self) -> list[Text]:
        return [self.script] if self.script else self.arguments.value if self.arguments else []


@dataclass(slots=True, eq=False)
class SetRef:
    at: Place[Any]


@dataclass(slots=True, eq=False)
class Visits:
    at: Place[Any]
    state: Text | None
    at_least: Place[int] | None


@dataclass(slots=True, eq=False)
class Unread:
    """An action or a guard of which not even the type could be read."""

    at: Place[Any]


Action = Prompt | Command | SetRef | Unread
Guard = Command | Visits | Unread


@dataclass(slots=True, eq=False)
class Transition:
    at: Place[Any]
    target: Text | None
    guard: Guard | None
    actions: list[Action]
    reenter: bool
    description: Text | None

    @property
    def sets_ref(self) -> bool:
        return any(type(action) is SetRef for action in self.actions)

    @property
    def target_unsure(self) -> bool:
        return self.target is None and self.at.unsure("target")


@dataclass(slots=True, eq=False)
class Choices:
    """The transitions on one event, or a state's `always`. The first whose guard passes is taken."""

    at: Place[Any]
    event: str | None
    transitions: list[Transition]


@dataclass(slots=True, eq=False)
class State:
    name: str
    at: Place[Any]
    description: Text | None
    final: bool
    entry_point: bool
    fallback: bool
    entry: list[Action]
    exit: list[Action]
    on: dict[str, Choices]
    """Without the keys that the runtime refuses: built-in events, and those that are no names."""
    always: Choices | None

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
    def may_be_way_in(self) -> bool:
        """Whether it is, or a mistake may hide that it is, an entry point or the fallback."""
        return (
            self.entry_point or self.fallback or any(self.at.unsure("meta", key) for key in ("entryPoint", "fallback"))
        )

    def may_set_ref_on(self, event: str) -> bool:
        return self.at.unsure("on", event) or any(
            transition.at.unsure("actions") or any(isinstance(action, SetRef | Unread) for action in transition.actions)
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


@dataclass(slots=True, eq=False)
class Param:
    name: str
    at: Place[Any]
    type: Text | None
    description: Text | None
    enum: Place[list[Text]] | None
    pattern: Text | None
    schema: Place[str | dict[str, object]] | None
    required: bool

    @property
    def is_json(self) -> bool:
        return self.type is not None and self.type.value == "json"


@dataclass(slots=True, eq=False)
class Event:
    """A declaration under `meta.events`. An event under `on` needs none."""

    name: str
    at: Place[Any]
    description: Text | None
    host: bool
    params: dict[str, Param]


@dataclass(slots=True, eq=False)
class SharedActions:
    at: Place[Any]
    states: list[Text]
    before: bool
    entry: list[Action]
    exit: list[Action]


@dataclass(slots=True, eq=False)
class Ref:
    """The instance's name in the outside world."""

    param: str
    description: Text | None
    pattern: Text | None
