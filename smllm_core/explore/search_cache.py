"""What searches have found stays true while an author edits only prompts and descriptions."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

from smllm_core.model.machine import Machine
from smllm_core.model.parts import Prompt
from smllm_core.system.files import Files

Cache = dict[Hashable, Any]


def search_cache(machine: Machine) -> Cache:
    """Get it through `machine.derived`. It may outlive this version of the machine, so put no part of one in it."""
    if not (machine.folder and machine.folder.files.is_live) or (wiring := _wiring(machine)) is None:
        return {}
    latest = machine.folder.files.derived(_latest, machine.source.path)
    if wiring not in latest:
        latest.clear()
    return latest.setdefault(wiring, {})


def _latest(path: Path, files: Files) -> dict[Hashable, Cache]:
    return {}


def _wiring(machine: Machine) -> Hashable:
    """All that the machine's runs depend on: its text round the prose, and its schemas, which are carried over."""
    if not machine.is_well_formed or machine.at.document.aliases:  # An alias may repeat prose as a command or a name.
        return None
    return _round_the_prose(machine), tuple(machine.schema(param) for _, param in machine.params())


def _round_the_prose(machine: Machine) -> tuple[str, ...]:
    prose = [action.text for action in machine.actions if isinstance(action, Prompt)]
    for parts in ([machine], machine.events.values(), machine.states.values(), machine.transitions):
        prose += [part.description for part in parts]
    text, pieces, at = machine.source.text, [], 0
    for start, end in sorted([(place.node.start, place.node.end) for place in prose if place]):
        pieces.append(text[at:start])
        at = end
    return (*pieces, text[at:])
