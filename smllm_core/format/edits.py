"""Minimal edits to a place, in the style that the file has there.

Each function gives no edits when it cannot be sure of the result, above all in a value that an alias repeats.
`suggestion` and `safe_fix` then give no fix.
"""

import re
from collections import abc
from itertools import pairwise
from typing import Any

from smllm_core.findings import Edit, Fix, edited
from smllm_core.format.place import Place
from smllm_core.syntax import layout
from smllm_core.syntax.source import LINE_END, Source, Span
from smllm_core.syntax.tree import Alias, Document, Entry, Mapping, Node, Scalar, Sequence
from smllm_core.syntax.writing import (
    Data,
    escaped,
    in_quotes,
    is_plain,
    write_block,
    write_entry,
    write_key,
    write_string,
    write_value,
)

Edits = tuple[Edit, ...]

_LONG_TEXT = 2000
_REST_OF_FLOW_LINE = re.compile(r"[ \t]*(,?)[ \t]*(?:#[^\r\n]*)?(?=[\r\n])")
_COMMA_AFTER = re.compile(r"[ \t\r\n]*,[ \t]*")
_COMMA_AFTER_COMMENT = re.compile(r"(?:\s*+#[^\r\n]*+)++\s*,")
_SPACE = re.compile(r"[ \t\r\n]*")
_BLANKS = " \t\r\n"


def suggestion(title: str, *parts: Edits, safe: bool = False) -> tuple[Fix, ...]:
    """A finding's `fixes`: one that makes all these edits, or none if a part was declined."""
    edits = sorted((edit for part in parts for edit in part), key=lambda edit: edit.span)
    apart = all(one.span.end <= other.span.start for one, other in pairwise(edits))
    return (Fix(title, tuple(edits), safe),) if parts and all(parts) and apart else ()


def safe_fix(title: str, *parts: Edits) -> tuple[Fix, ...]:
    return suggestion(title, *parts, safe=True)


def editable(place: Place[Any]) -> bool:
    """Whether the value is written at this path, and stands for no other."""
    return not place.alias and not _is_shared(place)


def is_replaceable(place: Place[Any]) -> bool:
    """Whether the whole value can be written anew without losing a comment or an anchor."""
    node, source = place.node, place.document.source
    one_line = isinstance(node, Mapping | Sequence) and node.flow and source.line(node.start) == source.line(node.end)
    whole = isinstance(node, Scalar) or (one_line and not layout.holds_repeated(place.document, node.span))
    return whole and editable(place)


def in_flow(place: Place[Any]) -> bool:
    """Whether the value is written inside brackets or braces."""
    holder = _holder(place)
    return holder is not None and isinstance(holder.node, Mapping | Sequence) and holder.node.flow


# Values


def set_value(place: Place[Any], value: Data) -> Edits:
    """Write another value in place of a scalar, of nothing, or of brackets on one line. A string keeps its quotes."""
    node = place.node
    if not is_replaceable(place):
        return ()
    if not (isinstance(value, str) and isinstance(node, Scalar)):
        return _overwrite(place, write_value(value, in_flow(place)))
    return _overwrite(place, write_string(value, in_flow(place), node.style))


def replace_parts(place: Place[Any], *parts: Edit) -> Edits:
    """Edit a string. The spans count in its text, not in the file, and are in order."""
    node = place.node
    if not isinstance(node, Scalar) or not editable(place):
        return ()
    written = [escaped(part.text, node.style) for part in parts]
    if None not in written and (node.style or _stays_plain(node.text, parts, in_flow(place))):
        return tuple(Edit(place.inside(*part.span).span, new or "") for part, new in zip(parts, written, strict=True))
    if node.style in ("|", ">") or len(node.text) > _LONG_TEXT:
        return ()
    return _overwrite(place, in_quotes(edited(node.text, parts), node.style))


def replace_part(place: Place[Any], start: int, end: int, text: str) -> Edits:
    return replace_parts(place, Edit(Span(start, end), text))


def bare_to_map(place: Place[Any], key: str, more: abc.Mapping[str, Data]) -> Edits:
    """Turn `DONE` into `{ target: DONE, reenter: true }`."""
    entries = "".join(f", {write_entry(name, value, True)}" for name, value in more.items())
    return wrap(place, f"{{ {key}: ", f"{entries} }}")


def wrap(place: Place[Any], opening: str, closing: str) -> Edits:
    """Put a value that is not in block style between brackets or braces."""
    node = place.written
    if place.through or _is_shared(place) or node.start == node.end:
        return ()
    if isinstance(node, Scalar) and not node.style and isinstance(node.value, str) and not is_plain(node.text, True):
        return _overwrite(place, opening + in_quotes(node.text) + closing)
    if isinstance(node, Scalar) and node.style not in ("|", ">"):
        return _insert(layout.written_start(place.document, node), opening) + _insert(node.end, closing)
    if isinstance(node, Alias) or (isinstance(node, Mapping | Sequence) and node.flow):
        return _insert(node.start, opening) + _insert(node.end, closing)
    return ()


# Maps and lists


def rename_key(place: Place[Any], name: str) -> Edits:
    """Rename the key that the value stands under, unless the map has that name already."""
    key, holder = place.key, _holder(place)
    if not (key and holder and isinstance(holder.node, Mapping)) or name in holder.node.entries:
        return ()
    if place.through or _is_shared(holder) or layout.is_repeated(place.document, key):
        return ()
    return (Edit(key.span, write_key(name, holder.node.flow, key.style)),)


def add_entry(place: Place[Any], keys: abc.Sequence[str], value: Data) -> Edits:
    """Give a map a value at these keys, with the maps that are missing on the way. A null counts as missing."""
    node = place.node
    if not isinstance(node, Mapping) or node.partial or not editable(place):
        return ()
    if node.start == node.end and place.parent:  # An action's absent `params`.
        return add_entry(place.parent, [place.name, *keys], value)
    entry = node.entries.get(keys[0])
    child = entry and Place[Any](place.document, entry.value, place, keys[0], entry.key, entry.merged_by)
    if child and not (isinstance(child.node, Scalar) and child.node.value is None):
        return add_entry(child, keys[1:], value) if keys[1:] else ()
    for key in reversed(keys[1:]):
        value = {key: value}
    source, width = place.document.source, layout.indent_width(place.document)
    if child and (node.flow or child.alias or source[child.node.span]):
        return set_value(child, value)
    if child and isinstance(value, abc.Mapping) and value:
        return _add_lines(source, child.node, layout.column(source, node.start) + width, write_block(value, width))
    if child:
        return set_value(child, value)
    if node.flow:
        return _add_in_flow(place.document, node, write_entry(keys[0], value, True))
    return _add_lines(source, node, layout.column(source, node.start), write_block({keys[0]: value}, width))


def append_item(place: Place[Any], value: Data) -> Edits:
    """Add an item to a list. A lone item becomes a list of two."""
    node, source = place.node, place.document.source
    if isinstance(node, Sequence) and (node.partial or not editable(place)):
        return ()
    if isinstance(node, Sequence) and node.flow:
        return _add_in_flow(place.document, node, write_value(value, True))
    last = _add_lines(source, node, layout.column(source, node.start), [f"- {write_value(value, False)}"])
    if isinstance(node, Sequence):
        return last
    if isinstance(node, Mapping) and not node.flow and (first := as_list(place)):
        return first + last
    return wrap(place, "[", f", {write_value(value, True)}]")


def as_list(place: Place[Any]) -> Edits:
    """Make a value the only item of a list."""
    node, source = place.node, place.document.source
    if not (isinstance(node, Mapping) and not node.flow and not node.partial and editable(place)):
        return wrap(place, "[", "]")
    later_lines = map(source.line_span, range(source.line(node.start) + 1, source.line(node.end) + 1))
    return _insert(node.start, "- ") + tuple(Edit(Span(at, at), "  ") for at, end in later_lines if at < end)


def remove(place: Place[Any]) -> Edits:
    """Take an entry out of its map, or an item out of its list. A comment after it stays."""
    document, source, holder = place.document, place.document.source, _holder(place)
    if not (holder and isinstance(node := holder.node, Mapping | Sequence)) or place.through or _is_shared(holder):
        return ()
    start = layout.written_start(document, place.key or place.written)
    if isinstance(node, Sequence) and not node.flow:
        start = _dash(source, node, start)
    span = Span(start, place.written.end)
    before = _space_before(source, start)
    explicit_key = source.text[before - 1 : before] == "?" and source.line(before) == source.line(start)
    if node.partial or explicit_key or span.start >= span.end or layout.holds_repeated(document, span):
        return ()
    if node.flow:
        return _remove_in_flow(source, node, span)
    if span == node.span:
        joined = holder.key and before == holder.key.end + 1
        empty = "{}" if isinstance(node, Mapping) else "[]"
        indent = "  " if isinstance(node, Sequence) else ""  # Dashes may stand level with their key.
        return (Edit(Span(before, span.end), f" {empty}") if joined else Edit(span, indent + empty),)
    return (Edit(with_its_line(source, span), ""),)


def with_its_line(source: Source, span: Span) -> Span:
    """What to delete so that the span leaves no blank line or stray space."""
    text, indent = source.text, layout.margin(source, span.start)
    space = _SPACE.match(text, span.end)
    after, line_end = space.end() if space else span.end, layout.line_around(source, span.end).end
    if after < line_end or (indent.end < span.start and not text.startswith("#", after)):
        return Span(span.start, after)
    if indent.end < span.start:
        return span
    if line_break := LINE_END.match(text, line_end):
        return Span(indent.start, line_break.end())
    return Span(layout.line_around(source, max(indent.start - 1, 0)).end if indent.start else 0, line_end)


def _holder(place: Place[Any]) -> Place[Any] | None:
    """The map or list that the value is written in."""
    parent = place.parent
    return _holder(parent) if parent and parent.written is place.written else parent


def _is_shared(place: Place[Any]) -> bool:
    if not place.document.aliases:
        return False
    return layout.is_repeated(place.document, place.written) or bool(place.parent and _is_shared(place.parent))


def _insert(offset: int, text: str) -> Edits:
    return (Edit(Span(offset, offset), text),)


def _overwrite(place: Place[Any], written: str) -> Edits:
    node, source = place.node, place.document.source
    if node.start == node.end:
        if node in place.document.tags or node in place.document.anchors:
            return ()
        return _insert(node.start, (": " if place.key and place.key.end == node.start else " ") + written)
    if isinstance(node, Scalar) and node.style in ("|", ">"):
        header = source.text[node.start : layout.line_around(source, node.start).end]
        if node.end > node.start + len(header):
            written += header.lstrip("|>+-0123456789")  # Its comment.
    return (Edit(node.span, written),)


def _stays_plain(text: str, parts: abc.Sequence[Edit], flow: bool) -> bool:
    if len(text) <= _LONG_TEXT:
        return is_plain(edited(text, parts), flow)
    # Only the neighbours matter, and a long text may have thousands of findings.
    return all(
        is_plain(f"{'x' * (start > 0)}{text[max(start - 1, 0) : start]}{new}{text[end : end + 1]}x", flow)
        for (start, end), new in parts
    )


def _add_lines(source: Source, after: Node, column: int, lines: list[str]) -> Edits:
    return _insert(layout.end_of_block(source, after), "".join(source.newline + " " * column + line for line in lines))


def _add_in_flow(document: Document, node: Mapping | Sequence, written: str) -> Edits:
    source, last = document.source, layout.last_child(node)
    if source.text[node.start] not in "[{" or (isinstance(node, Mapping) and source.text[node.end - 1] != "}"):
        return ()  # `[a: b]` holds a map without braces.
    if last is None:
        pad = " " if isinstance(node, Mapping) else ""
        inside = source.text[node.start + 1 : node.end - 1]
        return _insert(node.start + 1, pad + written + ("," if "<<" in inside else "" if inside else pad))
    own: abc.Iterator[Entry] = reversed(node.entries.values()) if isinstance(node, Mapping) else iter(())
    start = next((entry.key for entry in own if entry.value is last), last).start
    indent, rest = layout.margin(source, start), _REST_OF_FLOW_LINE.match(source.text, last.end)
    comma = "," if last.start < last.end else " ,"
    if indent.end != start or not rest or _COMMA_AFTER_COMMENT.match(source.text, last.end):
        return _insert(last.end, f"{comma} {written}")
    line = _insert(rest.end(), source.newline + source[indent] + written + rest[1])
    return line if rest[1] else _insert(last.end, comma) + line


def _remove_in_flow(source: Source, node: Mapping | Sequence, span: Span) -> Edits:
    text, before = source.text, _space_before(source, span.start)
    if span.start == node.start or _COMMA_AFTER_COMMENT.match(text, span.end):
        return ()
    if comma := _COMMA_AFTER.match(text, span.end):
        return (Edit(with_its_line(source, Span(span.start, comma.end())), ""),)
    same_line = source.line(before) == source.line(span.start)
    if same_line and text[before - 1] == ",":
        return (Edit(Span(before - 1, span.end), ""),)
    if before == node.start + 1 and _space_before(source, node.end - 1) == span.end:
        return (Edit(Span(before, node.end - 1), ""),)
    return (Edit(with_its_line(source, span), ""),)


def _space_before(source: Source, offset: int) -> int:
    while offset and source.text[offset - 1] in _BLANKS:
        offset -= 1
    return offset


def _dash(source: Source, sequence: Sequence, item_start: int) -> int:
    """Where the dash of a block list's item is."""
    column, line = layout.column(source, sequence.start), source.line(item_start)
    while line > source.line(sequence.start):
        indent = layout.margin(source, source.line_starts[line - 1])
        if indent.end - indent.start == column and source.text.startswith("-", indent.end):
            return indent.end
        line -= 1
    return sequence.start
