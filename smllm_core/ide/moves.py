"""Keeps a project whole when files or folders move: paths are written anew, and a machine takes its own files along."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from smllm_core.edit import edits
from smllm_core.ide.listing import relative_path, toml_string
from smllm_core.model.machine import Machine
from smllm_core.model.names import checks_path
from smllm_core.model.parts import State
from smllm_core.params.json_schema.json_text import compact, locate
from smllm_core.params.json_schema.loader import Schema
from smllm_core.places.place import Place
from smllm_core.places.shapes import Text
from smllm_core.rules.runtime.schemas import place_at
from smllm_core.shape.check import check_shape
from smllm_core.shape.config import CONFIG
from smllm_core.syntax.source import Edit, Edits, Source
from smllm_core.syntax.toml.parser import parse_toml
from smllm_core.syntax.tree import Scalar
from smllm_core.syntax.yaml.writing import Data, write_string
from smllm_core.system.files import absolute

Moves = Mapping[Path, Path]
"""Each file or folder, with the path that it gets."""

_PATH_ROLES = ("prompt", "schema", "folder", "machine")


class FollowUp(NamedTuple):
    edits: dict[Source, list[Edit]]
    """They apply before anything has moved."""
    moves: Moves


def follow_up(moves: Moves, machines: Iterable[Machine], configs: Iterable[Source], may_move_more: bool) -> FollowUp:
    machines = [machine for machine in machines if machine.folder]
    further = _companions(moves, machines) if may_move_more else {}
    moves = {**moves, **further}
    found = {machine.source: list(_in_machine(machine, moves)) for machine in machines}
    found |= {config: list(_in_config(config, moves)) for config in configs}
    sources: dict[Path, Source] = {}  # Machines may share a schema file, each with its own reading of it.
    for source, edit in (each for machine in machines for each in _in_schemas(machine, moves)):
        found.setdefault(sources.setdefault(source.path, source), []).append(edit)
    return FollowUp({source: sorted(set(each)) for source, each in found.items() if each}, further)


def _moved(path: Path, moves: Moves) -> Path:
    holder = next((each for each in (path, *path.parents) if each in moves), None)
    return moves[holder] / path.relative_to(holder) if holder else path


def _companions(moves: Moves, machines: list[Machine]) -> Moves:
    """These are found by their name alone: a checks file, and the implied prompts that no other machine shares."""
    readers = Counter(path for machine in machines for _, path in _implied_prompts(machine))
    further: dict[Path, Path] = {}
    for machine in machines:
        if not (new := moves.get(machine.source.path)):
            continue
        wanted = {path: new.with_name(path.name) for _, path in _implied_prompts(machine) if readers[path] == 1}
        if (checks := checks_path(machine.source.path)) and (new_checks := checks_path(new)):
            wanted[checks] = new_checks
        for path, target in wanted.items():
            is_free = not os.path.lexists(target) and target not in (*moves.values(), *further.values())
            if is_free and path not in moves and os.path.lexists(path):
                further[path] = target
    return further


def _implied_prompts(machine: Machine) -> Iterator[tuple[State, Path]]:
    for state in machine.states.values():
        if prompt := machine.implied_prompt(state):
            yield state, prompt.path


def _in_machine(machine: Machine, moves: Moves) -> Iterator[Edit]:
    for place, path in _outdated_paths(machine.at, moves):
        yield from _rewritten(place, path)
    folder = _moved(machine.source.path, moves).parent
    for state, prompt in _implied_prompts(machine):
        if (new := _moved(prompt, moves)) != folder / prompt.name:
            yield from _name_prompt(state, relative_path(new, folder))


def _rewritten(place: Place[Any], path: str) -> Iterator[Edit]:
    if isinstance(node := place.node, Scalar) and node.style in ("|", ">"):
        yield Edit(place.inside(0, len(node.text)).span, path)
    elif isinstance(node, Scalar):
        # An alias repeats the text, maybe in another style, so it is written as brackets need it.
        yield Edit(node.span, write_string(path, flow=True, style=node.style))


def _in_schemas(machine: Machine, moves: Moves) -> Iterator[tuple[Source, Edit]]:
    """Gives the edits of each `$ref`, in an inline schema or in a schema's file."""
    for _, param in machine.params():
        if param.schema and isinstance(schema := machine.schema(param), Schema):
            for document, pointer, reference in schema.references_by_path():
                source, old = document.source or machine.source, reference.partition("#")[0]
                if not (new := _new_path(old, source.path, moves)):
                    continue
                moved = new + reference.removeprefix(old)
                if document.source:
                    yield source, Edit(locate(source.text, pointer), compact(moved))
                else:
                    yield from ((source, edit) for edit in _rewritten(place_at(param.schema, pointer), moved))


def _name_prompt(state: State, path: str) -> Edits:
    """An implied prompt comes after the state's own entry actions, so that is where it is written."""
    action: Data = {"type": "prompt", "params": {"file": path}}
    if entry := state.at.get("entry"):
        return edits.append_item(entry, action)
    return edits.add_entry(state.at, ["entry"], action)


def _in_config(config: Source, moves: Moves) -> Iterator[Edit]:
    root, _ = check_shape(parse_toml(config), CONFIG)
    for place, path in _outdated_paths(root, moves) if root else ():
        in_triple_quotes = isinstance(place.node, Scalar) and not place.node.style  # Its span leaves them out.
        yield Edit(place.node.span, path if in_triple_quotes else toml_string(path))


def _outdated_paths(root: Place[Any], moves: Moves) -> Iterator[tuple[Place[Any], str]]:
    """Gives each path that would lead elsewhere after the moves, with what it must become."""
    for place in root.walk():
        is_path = isinstance(place.shape, Text) and place.shape.role in _PATH_ROLES and place.value
        if is_path and (path := _new_path(place.value, root.document.source.path, moves)):
            yield place, path


def _new_path(written: str, file: Path, moves: Moves) -> str | None:
    """Gives None when the path, which the file holds, still leads to the same."""
    folder, target = _moved(file, moves).parent, _moved(absolute(file.parent / written), moves)
    if absolute(folder / written) == target:
        return None
    return target.as_posix() if os.path.isabs(written) else relative_path(target, folder)
