"""A change to a file, as a patch."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from smllm_core.syntax.source import Source

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class _LineByLine(SequenceMatcher[str]):
    """For texts of as many lines, in linear time: difflib's search is quadratic in the number of changes."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._same = [one == other for one, other in zip(old, new, strict=True)]

    def get_opcodes(self) -> list[tuple[Literal["replace", "delete", "insert", "equal"], int, int, int, int]]:
        runs = [list(run) for _, run in groupby(range(len(self._same)), self._same.__getitem__)]
        return [("equal" if self._same[r[0]] else "replace", r[0], r[-1] + 1, r[0], r[-1] + 1) for r in runs]


def unified_diff(name: str, before: Source, after: Source) -> Iterator[str]:
    """Each line with its line end."""
    old, new = (_LINE.findall(source.bom + source.text) for source in (before, after))
    matcher = _LineByLine(old, new) if len(old) == len(new) else SequenceMatcher(None, old, new)
    tab = "\t" * (" " in name)  # It tells `patch` where the name ends.
    yield from (f"--- {name}{tab}\n", f"+++ {name}{tab}\n")
    for hunk in matcher.get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@\n"
        for kind, old_start, old_end, new_start, new_end in hunk:
            yield from _marked(" " if kind == "equal" else "-", old[old_start:old_end])
            yield from _marked("+", [] if kind == "equal" else new[new_start:new_end])


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield from [mark + line] if line.endswith("\n") else [f"{mark}{line}\n", "\\ No newline at end of file\n"]
