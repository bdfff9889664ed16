"""What can be written at the cursor."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from smllm_core.editing import snippets
from smllm_core.editing.candidates import Kind, key_candidates, value_candidates, variable_candidates
from smllm_core.editing.cursor import KeySlot, ValueSlot, cursor_at
from smllm_core.format.edits import in_flow
from smllm_core.format.machine import MACHINE
from smllm_core.format.place import Place
from smllm_core.format.shapes import Text
from smllm_core.model.machine import Machine
from smllm_core.syntax import layout
from smllm_core.syntax.source import Source, Span
from smllm_core.syntax.tree import Mapping, Scalar
from smllm_core.syntax.writing import escaped, write_key, write_string

_VARIABLE_START = re.compile(r"\$\{?([A-Za-z_]\w*|)\Z", re.ASCII)
_VARIABLE_END = re.compile(r"\w*", re.ASCII)


class Completion(NamedTuple):
    """`text` replaces `span`. A snippet's later lines are indented from where its first line is."""

    label: str
    kind: Kind
    doc: str
    span: Span
    text: str


def complete(source: Source, machine: Machine | None, offset: int) -> list[Completion]:
    cursor = cursor_at(source, offset, broken=machine is None or bool(machine.at.document.problems))
    found: list[Completion] = []
    if cursor.key:
        found += _keys(machine, cursor.key, cursor.word)
    if cursor.value and isinstance(shape := cursor.value.place.shape, Text) and shape.role == "command":
        found += _variables(source, machine, cursor.value.place, offset)
    elif cursor.value and cursor.value.whole:
        found += _values(machine, cursor.value, cursor.word, source.text[cursor.word.start : offset])
    return found


def _keys(machine: Machine | None, slot: KeySlot, word: Span) -> Iterator[Completion]:
    place, node = slot.map, slot.map.node
    assert isinstance(node, Mapping)
    is_new = not (slot.has_colon or slot.key.style)
    for name, kind, doc in key_candidates(machine, place):
        text = escaped(name, slot.key.style) if slot.key.style else write_key(name, node.flow)
        if text is not None and name not in node.entries:
            yield Completion(name, kind, doc, word, f"{text}: {slot.comma}" if is_new else text)

    # A snippet brings its own value, so the lines below must not be one.
    value = node.entries[slot.key.text].value
    if is_new and value.start == value.end:
        is_empty_file = place.shape is MACHINE and len(node.entries) == 1
        offered = snippets.entry_snippets(place.shape, place.name, _state(place))
        width = layout.indent_width(machine.at.document) if machine else 2
        for label, doc, template in [snippets.MACHINE_SNIPPET] if is_empty_file else offered:
            text = snippets.flow_text(template)[2:-2] if node.flow else "\n".join(snippets.block_lines(template, width))
            yield Completion(label, "snippet", doc, word, text + slot.comma)


def _values(machine: Machine | None, slot: ValueSlot, word: Span, typed: str) -> Iterator[Completion]:
    place, node = slot.place, slot.place.node
    assert isinstance(node, Scalar)
    for name, kind, doc in value_candidates(machine, place, typed):
        if node.style:
            text = None if kind == "constant" else escaped(name, node.style)
        else:
            text = name if kind == "constant" else write_string(name, in_flow(place))
        if text is not None:
            yield Completion(name, kind, doc, word, slot.space + text + slot.comma)
    for label, doc, template in () if node.style else snippets.value_snippets(place.shape, _state(place)):
        yield Completion(label, "snippet", doc, word, slot.space + snippets.flow_text(template) + slot.comma)


def _variables(source: Source, machine: Machine | None, run: Place[Any], offset: int) -> Iterable[Completion]:
    start = _VARIABLE_START.search(source.text, max(offset - 100, 0), offset)
    end = _VARIABLE_END.match(source.text, offset)
    if not (start and end):
        return ()
    span = Span(start.start(1), end.end())
    return (Completion(name, kind, doc, span, name) for name, kind, doc in variable_candidates(machine, run))


def _state(place: Place[Any]) -> str:
    """The state that the place is in, as a value in flow style."""
    return write_string([*place.lineage()][-3:][0].name, flow=True)
