"""The typed machine, and what can be asked of it as a whole."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, KeysView
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from smllm_core.base.derived import Derives
from smllm_core.base.spelling import Speller
from smllm_core.model import strays
from smllm_core.model.graph import components, reachable
from smllm_core.model.parts import (
    Action,
    Choices,
    Command,
    Event,
    Param,
    Ref,
    SharedActions,
    State,
    Text,
    Transition,
    Visits,
)
from smllm_core.params.json_schema import loader
from smllm_core.places.place import Place
from smllm_core.shape.machine import STATE
from smllm_core.syntax.source import Source
from smllm_core.syntax.tree import Node
from smllm_core.system.files import Files, Folder

if TYPE_CHECKING:
    from smllm_core.model.strays import Strays

_LONG_NAME = 64


class Machine(Derives):
    def __init__(
        self,
        at: Place[Any],
        folder: Folder | None,
        id: Text | None,
        description: Text | None,
        initial: Text | None,
        kind: str,
        ref: Ref,
        events: dict[str, Event],
        shared: list[SharedActions],
        states: dict[str, State],
    ) -> None:
        self.at = at
        self.folder = folder
        """None for text that has no place on disk; then nothing is said about the files that it names."""
        self.id, self.description, self.initial = id, description, initial
        self.kind, self.ref, self.events = kind, ref, events
        self.shared, self.states = shared, states
        self.is_well_formed = False
        """True once its syntax and its shape are known to have no error."""

    @property
    def source(self) -> Source:
        return self.at.document.source

    # Its parts

    @cached_property
    def transition_lists(self) -> list[Choices]:
        return [choices for state in self.states.values() for choices in state.choices()]

    @cached_property
    def transitions(self) -> list[Transition]:
        return [transition for choices in self.transition_lists for transition in choices.transitions]

    @cached_property
    def actions(self) -> list[Action]:
        owners: list[State | SharedActions] = [*self.shared, *self.states.values()]
        around_states = [action for owner in owners for action in (*owner.entry, *owner.exit)]
        return around_states + [action for transition in self.transitions for action in transition.actions]

    @cached_property
    def commands(self) -> list[Command]:
        steps = [*self.actions, *(transition.guard for transition in self.transitions)]
        return [step for step in steps if isinstance(step, Command)]

    @cached_property
    def handled_events(self) -> KeysView[str]:
        """Those under some state's `on`, in the file's order."""
        return dict.fromkeys(event for state in self.states.values() for event in state.on).keys()

    def params(self) -> Iterator[tuple[Event, Param]]:
        for event in self.events.values():
            for param in event.params.values():
                yield event, param

    def patterns(self) -> Iterator[Text]:
        """The ref's pattern and those of string params."""
        of_params = (param.pattern for _, param in self.params() if not param.is_json)
        return filter(None, (self.ref.pattern, *of_params))

    def schema(self, param: Param) -> loader.Schema | loader.SchemaFault | None:
        """A `json` param's schema, loaded once."""
        return self._schemas[_schema_key(param.schema)] if param.is_json and param.schema else None

    @cached_property
    def _schemas(self) -> dict[str | Node, loader.Schema | loader.SchemaFault | None]:
        places = (param.schema for _, param in self.params() if param.is_json and param.schema)
        written = {_schema_key(place): place.value for place in places}
        loaded = loader.load_all(list(written.values()), self.source.path, self.folder.files if self.folder else None)
        return dict(zip(written, loaded, strict=True))

    # Its graph

    @property
    def has_start(self) -> bool:
        return self.initial is not None and self.initial.value in self.states

    @cached_property
    def graph(self) -> dict[str, list[str]]:
        """The states that each state's transitions name as targets."""
        graph: dict[str, list[str]] = {name: [] for name in self.states}
        for transition in self.transitions:
            if transition.target and transition.target.value in graph:
                graph[transition.source].append(transition.target.value)
        return graph

    @cached_property
    def component_of(self) -> dict[str, int]:
        """States have the same number when each can reach the other."""
        return {name: index for index, names in enumerate(components(self.graph)) for name in names}

    @cached_property
    def always_graph(self) -> dict[str, list[str]]:
        """For each state that is left at once, those of its `always` targets that are left at once too."""
        transient = {name: state.always for name, state in self.states.items() if state.always and state.transient}
        return {
            name: [one.destination for one in always.transitions if one.destination in transient]
            for name, always in transient.items()
        }

    @cached_property
    def reachable_states(self) -> set[str] | None:
        """The states that a path may lead to, or None when a mistake hides too much to tell."""
        if not (self.initial and self.has_start) or self.at.unsure("states"):
            return None
        reached = reachable(self.graph, [self.initial.value])
        if len(reached) < len(self.states):
            reached = reachable(self.graph, reached | {name for name, one in self.states.items() if one.may_be_way_in})
        if len(reached) < len(self.states):
            reached = reachable(self.graph, reached | (self.strays.words & self.states.keys()))
        if len(reached) < len(self.states) and any(self.states[name].ways_out_unsure for name in reached):
            return None
        return reached

    @cached_property
    def resting_state_before(self) -> dict[str, str]:
        """For a state, one in which the agent rests and that has a transition to it."""
        return {to: name for name in reversed(self.graph) if self.states[name].resting for to in self.graph[name]}

    @cached_property
    def state_uses(self) -> dict[str, list[Text]]:
        """The values that name a state, by that name."""
        guards = (transition.guard for transition in self.transitions)
        places = [self.initial, *(transition.target for transition in self.transitions)]
        places += [guard.state for guard in guards if isinstance(guard, Visits)]
        places += [state for shared in self.shared for state in shared.states]
        uses: dict[str, list[Text]] = {}
        for place in filter(None, places):
            uses.setdefault(place.value, []).append(place)
        return uses

    # What follows from its parts

    @cached_property
    def entry_points(self) -> list[str]:
        return [name for name, state in self.states.items() if state.entry_point]

    @cached_property
    def fallback(self) -> State | None:
        return next((state for state in self.states.values() if state.fallback), None)

    @cached_property
    def shared_by_state(self) -> dict[str, list[SharedActions]]:
        found: dict[str, list[SharedActions]] = {}
        for shared in self.shared:
            for name in dict.fromkeys(name.value for name in shared.states):
                found.setdefault(name, []).append(shared)
        return found

    @cached_property
    def host_events(self) -> list[str]:
        return sorted(name for name, event in self.events.items() if event.host)

    def roles(self, state: State) -> list[str]:
        """What sets the state apart, in words."""
        initial = self.initial is not None and self.initial.value == state.name
        roles = {"initial": initial, "entry point": state.entry_point, "fallback": state.fallback, "final": state.final}
        return [role for role, has in roles.items() if has]

    def fired_by(self, transition: Transition) -> Literal["agent", "host", "always"]:
        return "always" if transition.event is None else "host" if self.is_host_event(transition.event) else "agent"

    def is_host_event(self, name: str) -> bool:
        return name in self.events and self.events[name].host

    @cached_property
    def ref_events(self) -> set[str]:
        """The events on which some transition sets the ref. They all require the ref param."""
        return {one.event for one in self.transitions if one.actions and one.event and one.sets_ref}

    def implied_prompt(self, state: State) -> Source | None:
        """The state's `enter-<STATE>.md`, when it exists and the state's own `entry` has no prompt."""
        if self.folder is None or not self.has_implied_prompts or not state.implies_prompt:
            return None
        found = self.folder.read(implied_prompt_name(state.name))
        return found if isinstance(found, Source) else None

    @cached_property
    def has_implied_prompts(self) -> bool:
        """Whether it may have. One listing spares most machines a look-up for each state."""
        return bool(self.folder and self.folder.files.derived(may_be_implied, self.folder.path))

    @cached_property
    def state_speller(self) -> Speller:
        return Speller(self.states)

    # What it could not read

    @cached_property
    def has_unread_parts(self) -> bool:
        if self.is_well_formed:
            return False
        return bool(self.at.document.problems) or any(place.unsure() or place.unsure_keys for place in self.at.walk())

    def lacks_state(self, name: str) -> bool:
        """Whether there is surely no such state, not even in a broken or misplaced part of the file."""
        if name in self.states or not self.at.get("states") or name in self.strays.keys:
            return False
        # A line that was lost among the states may be this one's name, half typed.
        return not (self.at.unsure("states") and any(name[:end] in self.strays.keys for end in range(1, _LONG_NAME)))

    def lacks_param(self, event: str, name: str) -> bool:
        """Whether the event surely declares no such param."""
        if (event in self.events and name in self.events[event].params) or name in self.strays.keys:
            return False
        return not self.declaration_unsure(event, "params", "properties", name)

    def declaration_unsure(self, event: str, *keys: str) -> bool:
        """Whether a mistake may hide the event's declaration, or what it has at these keys."""
        misplaced = event not in self.events and event in self.strays.keys
        return misplaced or self.at.unsure("meta", "events", event, *keys)

    @cached_property
    def partial_states(self) -> set[str]:
        """The states that may have lost a part: to a syntax error, or to a key that is indented like a state."""
        namesakes = (self.states[key] for key in STATE.keys.keys() & self.states.keys())
        reached = self.reachable_states or ()
        misplaced = (one.at.label.span for one in namesakes if one.name not in reached or one.at.unsure())
        losses = [*misplaced, *self.at.document.dropped]
        starts = sorted((state.at.label.span.start, name) for name, state in self.states.items()) if losses else []
        return {starts[index - 1][1] for loss in losses if (index := bisect_left(starts, (loss.start, "")))}

    @cached_property
    def handlers_unsure(self) -> bool:
        """Whether a mistake may hide that some state handles some event."""
        return self.at.unsure("states") or any(state.at.unsure("on") for state in self.states.values())

    @property
    def ref_unsure(self) -> bool:
        return self.at.unsure("meta", "instance", "ref", "param")

    @cached_property
    def strays(self) -> Strays:
        return strays.find_strays(self.at)


def _schema_key(schema: Place[Any]) -> str | Node:
    """Params share a schema by its file's name, or through an alias."""
    return schema.value if isinstance(schema.value, str) else schema.node


def implied_prompt_name(state: str) -> str:
    return f"enter-{state}.md"


def may_be_implied(folder: Path, files: Files) -> list[str]:
    return [name for name in files.names(folder) if name.lower().startswith("enter-")]
