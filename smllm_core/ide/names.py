"""The name index: where each state, event, param, anchor and file is defined and used."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, Literal, NamedTuple

from smllm_core.embedded.mentions import mentions
from smllm_core.findings import Location
from smllm_core.model.machine import Machine
from smllm_core.model.prompts import PromptText, own_prompts, prompt_texts
from smllm_core.model.variables import PARAM_PREFIX, Variables
from smllm_core.model.words import ENTER_PARAMS
from smllm_core.shape.place import Place
from smllm_core.shape.shapes import MapOf, Text
from smllm_core.syntax.source import Source, Span

# Not only the shell's expansions: a script may read `os.environ["…"]`, or hand a quoted `$…` to another shell.
_PARAM_VARIABLE = re.compile(rf"\b{PARAM_PREFIX}\w+", re.ASCII)


class Name(NamedTuple):
    kind: Literal["state", "event", "param", "anchor", "file"]
    text: str
    scope: str = ""
    """A param's event, but nothing for the ref param, which all events share. An anchor's offset."""


class Use(NamedTuple):
    name: Name
    source: Source
    span: Span
    form: Literal["key", "value", "variable", "prose", "anchor"]
    place: Place[Any] | None = None
    defines: bool = False

    @property
    def location(self) -> Location:
        return Location(self.source, self.span)


class NameIndex:
    def __init__(self, machine: Machine) -> None:
        self.uses = [*_in_tree(machine), *_in_commands(machine), *_in_prose(machine), *_anchors(machine)]
        own = {use.span: use for use in reversed(self.uses) if use.source is machine.source}
        self.in_own_file = [own[span] for span in sorted(own)]
        """One use for each token of the machine's file, in order."""
        self._by_name: dict[Name, dict[Location, Use]] = {}
        self._by_location: dict[Location, list[Name]] = {}
        for use in self.uses:
            self._by_name.setdefault(use.name, {}).setdefault(use.location, use)
            self._by_location.setdefault(use.location, []).append(use.name)

    def at(self, offset: int) -> Use | None:
        """The name that the cursor is in or directly after."""
        return next((use for use in self.in_own_file if use.span.start <= offset <= use.span.end), None)

    def uses_of(self, name: Name) -> list[Use]:
        """With those of each name that shares a token with it, as two events' params do in one `$SMLLM_PARAM_…`."""
        names, seen, uses = [name], {name}, dict[Location, Use]()
        for each in names:
            for location, use in self._by_name.get(each, {}).items():
                if uses.setdefault(location, use) is use:
                    linked = {other for other in self._by_location[location] if other.kind == name.kind} - seen
                    names += sorted(linked)
                    seen |= linked
        return list(uses.values())

    def has(self, name: Name) -> bool:
        return name in self._by_name


@lru_cache(maxsize=2)
def name_index(machine: Machine) -> NameIndex:
    return NameIndex(machine)


def name_in_key(machine: Machine, place: Place[Any]) -> Name | None:
    if place.parent and isinstance(place.parent.shape, MapOf):
        return _name(machine, place.parent.shape.role, place.name, place)
    return None


def name_in_value(machine: Machine, place: Place[Any]) -> Name | None:
    if isinstance(place.shape, Text) and place.value is not None:
        return _name(machine, place.shape.role, place.value, place)
    return None


def event_above(place: Place[Any]) -> str:
    """The event under whose key the place stands, if any."""
    for outer in place.lineage():
        if outer.parent and isinstance(outer.parent.shape, MapOf) and outer.parent.shape.role == "event":
            return outer.name
    return ""


def param_name(machine: Machine, event: str, param: str) -> Name:
    return Name("param", param, "" if param == machine.ref.param else event)


def _name(machine: Machine, role: str | None, text: str, place: Place[Any]) -> Name | None:
    match role:
        case "state":
            return Name("state", text)
        case "event":
            return Name("event", text)
        case "param":
            return param_name(machine, event_above(place), text)
        case "prompt" | "schema":
            return Name("file", posixpath.normpath(text))
    return None


def _in_tree(machine: Machine) -> Iterator[Use]:
    source, ref = machine.source, machine.at.get("meta", "instance", "ref", "param")
    for place in machine.at.walk():
        if isinstance(shape := place.shape, MapOf):
            for child in place.children():
                if child.key and (name := name_in_key(machine, child)):
                    yield Use(name, source, child.key.span, "key", child, shape.defines)
        elif name := name_in_value(machine, place):
            yield Use(name, source, place.node.span, "value", place, place is ref)


def _in_commands(machine: Machine) -> Iterator[Use]:
    variables = Variables(machine)
    for command in machine.commands:
        for text in command.texts():
            for found in _PARAM_VARIABLE.finditer(text.value):
                span = text.inside(*found.span()).span
                for event, param, _ in variables.linking_origins(command, found[0]):
                    if event != "enter" or param not in ENTER_PARAMS:
                        yield Use(param_name(machine, event, param), machine.source, span, "variable", text)


def _in_prose(machine: Machine) -> Iterator[Use]:
    """Each *fire X* that the agent reads in a state that handles X, or is told to do in one that does not."""
    handlers: dict[str, set[str]] = {event: set() for event in machine.events}
    for state in machine.states.values():
        for event in state.on:
            handlers.setdefault(event, set()).add(state.name)
    unfinished = {name for name, state in machine.states.items() if not state.final}
    for prompt, readers in _prompts_with_readers(machine):
        is_obeyed = not readers.isdisjoint(unfinished)
        for mention in mentions(prompt.text):
            name, span = mention.name, Span(mention.start, mention.end)
            is_order = is_obeyed and not (mention.negated or mention.by_host)
            if name in handlers and (is_order or not readers.isdisjoint(handlers[name])):
                where = (prompt.file, span) if prompt.file else (machine.source, prompt.at.inside(*span).span)
                yield Use(Name("event", name), *where, "prose")


def _prompts_with_readers(machine: Machine) -> Iterator[tuple[PromptText, set[str]]]:
    """A file comes once, with all the states in which it is read."""
    files: dict[Source, tuple[PromptText, set[str]]] = {}
    for prompts, readers in _prompt_lists(machine):
        for prompt in prompts:
            if prompt.file:
                files.setdefault(prompt.file, (prompt, set()))[1].update(readers)
            else:
                yield prompt, readers
    yield from files.values()


def _prompt_lists(machine: Machine) -> Iterator[tuple[Iterator[PromptText], set[str]]]:
    for shared in machine.shared:
        yield prompt_texts(machine, shared.entry + shared.exit), {state.value for state in shared.states}
    for state in machine.states.values():
        yield chain(own_prompts(machine, state), prompt_texts(machine, state.exit)), {state.name}
        for transition in state.transitions():
            if transition.actions:
                arrival = transition.target.value if transition.target else state.name
                yield prompt_texts(machine, transition.actions), {arrival}


def _anchors(machine: Machine) -> Iterator[Use]:
    document, source = machine.at.document, machine.source
    names = {node: Name("anchor", source[span][1:], str(span.start)) for node, span in document.anchors.items()}
    for node, span in document.anchors.items():
        yield Use(names[node], source, span, "anchor", defines=True)
    for alias in document.aliases:
        if alias.target in names:
            yield Use(names[alias.target], source, alias.span, "anchor")
