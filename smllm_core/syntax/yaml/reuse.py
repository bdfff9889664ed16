"""Builds an edited file's tree without reading again the entries that the edit did not touch.

Each stretch of such entries is blanked down to its first key, and what is left is read as usual. If the keys at both
ends of the stretch come out where they were, what lies between them reads as it did, and is taken from the old tree.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from smllm_core.syntax.recovery.dropped import Dropped
from smllm_core.syntax.source import Edit, Source, Span, edited
from smllm_core.syntax.tree import Document, Entry, Mapping, Node, Scalar, Sequence
from smllm_core.syntax.yaml.builder import MOST_NODES, Builder
from smllm_core.syntax.yaml.errors import BadSyntax, PastLimit

_FAR_REACHING = ("\t", "<<", "\n%")  # Tabs, merges and directives change how other lines are read.
_LEAST_SHARE = 0.1  # Of the text. A smaller map saves little, and an edit may well move its entries to another.


class _Change(NamedTuple):
    """The two texts differ only from `start` to `end` of the old one. What follows has moved by `shift` characters."""

    start: int
    end: int
    shift: int


class _Stretch(NamedTuple):
    """Entries of the old tree's map at `path`, and the one after them. They have moved by `shift` characters."""

    path: tuple[str, ...]
    entries: list[Entry]
    after: Entry
    shift: int

    @property
    def span(self) -> Span:
        return Span(self.entries[0].key.start + self.shift, self.after.key.end + self.shift)


def rebuild(old: Document, source: Source, text: str, drops: list[Dropped]) -> Document | None:
    """What `Builder` would give or raise, or None where it cannot be sure."""
    if old.problems or old.anchors or old.tags or not _is_block_map(old.root):
        return None
    if any(mark in whole for whole in (f"\n{old.source.text}", f"\n{text}") for mark in _FAR_REACHING):
        return None
    change = _change_between(old.source.text, text)
    stretches = [each for each in _stretches(old.source.text, change, old.root, ()) if _is_clear_of(drops, each.span)]
    rest = _blanked(text, stretches)
    # Whether an alias lost its anchor with dropped text depends on all the text.
    if not stretches or (drops and "*" in rest):
        return None
    try:
        new = Builder(source, rest, drops).build()
    except BadSyntax as refusal:
        if _is_whole_texts_too(refusal, text, change, stretches):
            raise
        return None
    except PastLimit:
        return None
    new.nodes += old.nodes
    if new.problems or new.anchors or new.nodes > MOST_NODES:
        return None
    return new if all(_put_back(stretch, old, new) for stretch in stretches) else None


def _is_whole_texts_too(refusal: BadSyntax, text: str, change: _Change, stretches: list[_Stretch]) -> bool:
    """A parser looks to the end of the line that it refuses, and further only through a quote."""
    line_end = text.find("\n", refusal.offset)
    rest_of_line = text[refusal.offset : line_end]
    if refusal.problem or refusal.start != refusal.offset or line_end < 0 or "'" in rest_of_line or '"' in rest_of_line:
        return False
    return all(
        each.span.end < refusal.offset if each.after.key.end < change.start else line_end < each.span.start
        for each in stretches
    )


def _is_block_map(node: Node | None) -> TypeGuard[Mapping]:
    return isinstance(node, Mapping) and not node.flow


def _change_between(old: str, new: str) -> _Change:
    shortest = min(len(old), len(new))
    head = bisect_left(range(shortest), True, key=lambda at: not new.startswith(old[: at + 1]))
    tail = bisect_left(range(shortest - head), True, key=lambda back: not new.endswith(old[-back - 1 :]))
    return _Change(head, len(old) - tail, len(new) - len(old))


def _stretches(old: str, change: _Change, mapping: Mapping, path: tuple[str, ...]) -> Iterator[_Stretch]:
    """Those before and after the edit, and those inside the entries that end them, in the order of the text."""
    entries = list(mapping.entries.values())
    line_start = "\n" + " " * _column(old, mapping)
    if not all(old.endswith(line_start, 0, entry.key.start) for entry in entries if entry.key.start):
        return  # `? key`, or lines that end in CR.
    before = bisect_left(entries, change.start, key=lambda entry: entry.key.end)
    after = bisect_left(entries, change.end, before, key=lambda entry: entry.key.start - len(line_start))

    def inside(ends: list[Entry]) -> Iterator[_Stretch]:
        for key, value, _ in ends:
            if _is_block_map(value) and value.end - value.start > _LEAST_SHARE * len(old):
                yield from _stretches(old, change, value, (*path, key.text))

    if before > 1:
        yield _Stretch(path, entries[: before - 1], entries[before - 1], 0)
    yield from inside(entries[:before][-1:])
    if len(entries) - after > 1:
        yield _Stretch(path, entries[after:-1], entries[-1], change.shift)
    yield from inside(entries[after:][-1:])


def _column(text: str, node: Node) -> int:
    return node.start - text.rfind("\n", 0, node.start) - 1


def _is_clear_of(drops: list[Dropped], span: Span) -> bool:
    return all(dropped.span.end < span.start or span.end < dropped.span.start for dropped in drops)


def _blanked(text: str, stretches: list[_Stretch]) -> str:
    blanks = []
    for _, entries, after, shift in stretches:
        start, end = entries[0].key.end + shift, text.rfind("\n", 0, after.key.start + shift)
        blanks.append(Edit(Span(start, end), ":".ljust(end - start)))
    return edited(text, blanks)


def _put_back(stretch: _Stretch, old: Document, new: Document) -> bool:
    path, entries, after, shift = stretch
    section = new.root
    for name in path:
        section = section.entries[name].value if _is_block_map(section) and name in section.entries else None
    if not _is_block_map(section):
        return False
    for key in (entries[0].key, after.key):
        if (found := section.entries.get(key.text)) is None or found.key.span != (key.start + shift, key.end + shift):
            return False
    if any(entry.key.text in section.entries for entry in entries[1:]):
        return False  # A duplicate, to be reported.
    whole = section.entries | {entry.key.text: _moved_entry(entry, shift) if shift else entry for entry in entries}
    section.entries = dict(sorted(whole.items(), key=lambda item: item[1].key.start))
    texts = (text for text in old.texts if entries[0].key.end <= text.start < after.key.start)
    new.texts += (Span(start + shift, end + shift) for start, end in texts)
    return True


def _moved_entry(entry: Entry, shift: int) -> Entry:
    key = entry.key
    return Entry(Scalar(key.start + shift, key.end + shift, key.text, key.value, key.style), _moved(entry.value, shift))


def _moved(node: Node, shift: int) -> Node:
    start, end = node.start + shift, node.end + shift
    if isinstance(node, Scalar):
        return Scalar(start, end, node.text, node.value, node.style)
    if isinstance(node, Mapping):
        mapping = Mapping(start, end, node.flow)
        for name, entry in node.entries.items():
            mapping.entries[name] = _moved_entry(entry, shift)
        return mapping
    assert isinstance(node, Sequence)  # The old tree has no anchors and no problems.
    sequence = Sequence(start, end, node.flow)
    sequence.items = [_moved(item, shift) for item in node.items]
    return sequence
