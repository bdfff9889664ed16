"""A change to a file, as a patch."""

import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from smllm_core.syntax.source import Source

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CONTEXT = 3


class _Run(NamedTuple):
    """Lines of the old text, and the new lines in their place."""

    old: range
    new: range


def unified_diff(name: str, before: Source, after: Source, new_name: str | None = None) -> Iterator[str]:
    """Each line with its line end."""
    old, new = (_LINE.findall(source.bom + source.text) for source in (before, after))
    yield from (f"--- {header_name(name)}\n", f"+++ {header_name(new_name or name)}\n")
    for hunk in _hunks(_changed_runs(old, new)):
        lead, tail = min(hunk[0].old.start, _CONTEXT), min(len(old) - hunk[-1].old.stop, _CONTEXT)
        old_lines, new_lines = (
            range(first.start - lead, last.stop + tail) for first, last in zip(hunk[0], hunk[-1], strict=True)
        )
        yield f"@@ -{old_lines.start + 1},{len(old_lines)} +{new_lines.start + 1},{len(new_lines)} @@\n"
        at = old_lines.start
        for run in hunk:
            yield from _marked(" ", old[at : run.old.start])
            yield from _marked("-", old[run.old.start : run.old.stop])
            yield from _marked("+", new[run.new.start : run.new.stop])
            at = run.old.stop
        yield from _marked(" ", old[at : old_lines.stop])


def moving_diff(old: str, new: str, change: tuple[Source, Source] | None) -> Iterator[str]:
    """Git's own form, which `patch` reads too. Git takes a file's move and its change only as one entry."""
    source, target = (header_name(name).rstrip("\t") for name in (old, new))
    yield f"diff --git {source} {target}\nrename from {source}\nrename to {target}\n"
    if change:
        yield from unified_diff(old, *change, new)


def header_name(name: str) -> str:
    """As `patch` and git read it: in C's quotes when it is odd, and ended by a tab when it holds a space."""
    if name.isprintable() and not re.search(r'["\\]|^ | $', name):
        return name + "\t" * (" " in name)
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in os.fsencode(name))
    return f'"{"".join(escaped)}"'


def _changed_runs(old: list[str], new: list[str]) -> Iterator[_Run]:
    if len(old) != len(new):
        opcodes = SequenceMatcher(None, old, new).get_opcodes()
        yield from (_Run(range(*bounds[:2]), range(*bounds[2:])) for kind, *bounds in opcodes if kind != "equal")
        return
    # Line by line, because difflib's search is quadratic in the number of changes.
    for is_changed, run in groupby(range(len(old)), lambda index: old[index] != new[index]):
        if is_changed:
            indexes = list(run)
            yield _Run(lines := range(indexes[0], indexes[-1] + 1), lines)


def _hunks(runs: Iterator[_Run]) -> list[list[_Run]]:
    hunks: list[list[_Run]] = []
    for run in runs:
        if not hunks or run.old.start - hunks[-1][-1].old.stop > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(run)
    return hunks


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield from [mark + line] if line.endswith("\n") else [f"{mark}{line}\n", "\\ No newline at end of file\n"]
