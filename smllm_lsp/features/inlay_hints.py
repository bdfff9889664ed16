"""Inlay hints: what the machine does without saying so on that line."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types as lsp

from smllm_core.findings import Location
from smllm_core.model.machine import Machine
from smllm_core.report.visible import visible
from smllm_core.shape.place import Place
from smllm_core.syntax.source import Source, Span
from smllm_lsp.context import Context


def inlay_hints(context: Context, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    start, end = context.positions.span(params.range)
    hints = []
    for place, text, tooltip, file in _hints(context.machine) if context.machine else ():
        if place.key and not place.through and start <= place.key.end <= end:
            link = file and [
                lsp.InlayHintLabelPart(visible(text), location=context.location(Location(file, Span(0, 0))))
            ]
            position = context.positions.position(place.key.end)
            hints.append(lsp.InlayHint(position, link or visible(text), tooltip=tooltip, padding_left=True))
    return hints


def _hints(machine: Machine) -> Iterator[tuple[Place[Any], str, str, Source | None]]:
    ref = machine.ref.param
    for state in machine.states.values():
        if file := machine.implied_prompt(state):
            yield state.at, file.path.name, "This file is the state's prompt, because its entry has none.", file
        for event, choices in state.on.items():
            if machine.is_host_event(event):
                yield choices.at, "(host)", "Only the host fires this event.", None
            if event in machine.ref_events and not (event in machine.events and ref in machine.events[event].params):
                yield (
                    choices.at,
                    f"({ref})",
                    "The event needs the ref param, because a transition on it has setRef.",
                    None,
                )
