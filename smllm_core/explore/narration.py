"""A way, told a line a step in the author's words."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

from smllm_core.base.wording import counted, quoted
from smllm_core.engine.moments import Arrived, Counted, Ended, Entered, Jumped, Moment, Noted, Started, Stopped
from smllm_core.engine.walk import Turn, simulate_command
from smllm_core.findings.finding import Location, Related, Replay, Waypoint
from smllm_core.model.machine import Machine
from smllm_core.model.names import BUILT_IN_EVENTS, MOST_ALWAYS
from smllm_core.model.parts import Transition
from smllm_core.places.place import Place
from smllm_core.system.files import shown_path

_ENDS_SHOWN = 15
_MOST_PARTS = 8
_PUT_ASIDE = {"paused": "pauses in {}", "interrupted": "interrupts the work in {}", "yielded": "stays in {}"}


def narrate(machine: Machine, turns: Sequence[Turn], watched: Container[object] = ()) -> list[Related]:
    """The steps, each followed by its `always` transitions, and then the replay. A long way loses its middle.

    Of the command actions that succeed, only the `watched` ones are named.
    """
    related: list[Related] = []
    for number, turn in enumerate(turns, 1):
        if number <= _ENDS_SHOWN or number > len(turns) - _ENDS_SHOWN:
            effect = ", ".join(_shortened(list(_effects(machine, turn, watched))))
            related.append(
                Waypoint.of(_location(machine, turn), number, str(turn.step), effect, is_unseen(machine, turn))
            )
            onward = (transition for transition in turn.reply.trace.taken if transition.event is None)
            related += (Related(where(one), f"then at once from {one.source} to {one.destination}") for one in onward)
    return [*related, replay(machine, turns)]


def replay(machine: Machine, turns: Sequence[Turn]) -> Replay:
    source = machine.source
    command = simulate_command(machine.derived(_shown_path), turns)
    return Replay(Location(source, machine.id.token.span if machine.id else None), command)


def _shown_path(machine: Machine) -> str:
    return shown_path(machine.source.path)


def is_unseen(machine: Machine, turn: Turn) -> bool:
    """Whether the step is one that no arrow shows."""
    ways = [arrived.way for arrived in turn.reply.trace.each(Arrived)]
    if ways == ["new"] and machine.initial:
        return turn.reply.trace.entered[0] != machine.initial.value
    return turn.step.event in BUILT_IN_EVENTS or not turn.reply.ok


def written_at(transition: Transition) -> Place[Any]:
    """Its event, when it is the only transition on that."""
    return transition.at.parent if transition.at.step is None and transition.at.parent else transition.at


def where(transition: Transition) -> Location:
    return label_of(written_at(transition))


def label_of(place: Place[Any]) -> Location:
    token = place.label
    return Location(place.document.source, token.alias.span if token.alias else token.span)


def _location(machine: Machine, turn: Turn) -> Location:
    trace = turn.reply.trace
    if not turn.reply.ok and turn.reply.state:
        return label_of(machine.states[turn.reply.state].on[turn.step.event].at)
    if (taken := trace.taken) and taken[0].event:
        return where(taken[0])
    names = [*trace.entered, *(noted.instance.state for noted in trace.each(Noted))]
    state = machine.states[names[0]]
    flag = "entryPoint" if trace.each(Jumped) else "fallback" if turn.step.event == "unmatched" else ""
    return label_of(state.at.get("meta", flag) or state.at)


def _effects(machine: Machine, turn: Turn, watched: Container[object]) -> Iterator[str]:
    trace, is_first_state = turn.reply.trace, turn.step.event in BUILT_IN_EVENTS
    for moment in trace.moments:
        if isinstance(moment, Entered):
            yield _arrival(machine, turn, moment.state) if is_first_state else f"→ {moment.state}"
            is_first_state = False
        elif isinstance(moment, Ended) and moment.command in trace.not_started:
            yield f"{quoted(moment.command.line)} fails to start, as with an oversized param"
        elif effect := _effect(moment, watched):
            yield effect
    if trace.taken and not trace.entered:
        yield f"stays in {turn.reply.state}"
    if not turn.reply.ok:
        yield "and only then is the event refused for its ref"
    if turn.host:
        yield "fired by the host"


def _effect(moment: Moment, watched: Container[object]) -> str | None:
    match moment:
        case Ended(command, failure) if command.is_guard:
            is_plain = command.comparison and Started(command) not in watched and moment not in watched
            return None if is_plain else f"{quoted(command.line)} {'fails' if failure else 'passes'}"
        case Ended(command, failure) if failure:
            return f"{quoted(command.line)} fails, which stops nothing"
        case Ended(command) if Started(command) in watched or moment in watched:
            return f"runs {quoted(command.line)}"
        case Counted(guard, visits, True) if guard.state:
            return f"{guard.state.value} has had {counted(visits, 'visit')}"
        case Noted(change, instance) if change in _PUT_ASIDE:
            return _PUT_ASIDE[change].format(instance.state)
        case Stopped():
            return f"stops after {MOST_ALWAYS} always transitions"
    return None


def _arrival(machine: Machine, turn: Turn, state: str) -> str:
    (arrived,) = turn.reply.trace.each(Arrived)
    match arrived.way:
        case "continued" | "jump" if turn.step.takeover:
            moved = "" if state == arrived.source else f" at {state}"
            return f"a new conversation takes over{moved}, with no exit from {arrived.source}"
        case "new" if machine.initial and state != machine.initial.value:
            return f"starts at an entry point, past {machine.initial.value}"
        case "new":
            return f"starts at {state}"
        case "jump":
            return f"jumps from {arrived.source} to the entry point {state}"
        case "reopened":
            return f"reopens the completed instance at {state}"
        case "event":
            return f"leaves {arrived.source} for the fallback {state}"
    return f"returns to {state}"


def _shortened(parts: list[str]) -> list[str]:
    half = _MOST_PARTS // 2
    return parts if len(parts) <= _MOST_PARTS else [*parts[:half], "…", *parts[-half:]]
