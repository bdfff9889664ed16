"""`validate --fix` and `--diff`."""

import os
import shutil
import sys
from collections.abc import Iterable, Set
from pathlib import Path
from typing import NamedTuple

from smllm_core.analysis import analyse
from smllm_core.files import Files
from smllm_core.findings import Finding
from smllm_core.project.fixing import fix_all
from smllm_core.project.saving import NotSaved, replace_file
from smllm_core.report.diff import unified_diff
from smllm_core.report.report import FileNames
from smllm_core.report.visible import visible
from smllm_core.syntax.source import Source


class Change(NamedTuple):
    before: Source
    after: Source
    fixes: int


def plan(findings: Iterable[Finding], files: Files, ignored: Set[str]) -> list[Change]:
    """A change for each file that has a safe fix, by however many names it was reached."""
    sources = {found.location.source: None for found in findings if found.safe_fix}
    changes = []
    for source in {os.path.realpath(source.path): source for source in sources}.values():
        after, fixes = fix_all(analyse(source, files), files, ignored)
        if fixes:
            changes.append(Change(source, after, fixes))
        else:
            _tell(f"warning: {FileNames()[source.path]} would not load after its fixes, and is left as it was")
    return changes


def print_diff(changes: list[Change]) -> None:
    names = FileNames()
    for before, after, _ in changes:
        for line in unified_diff(visible(names[before.path]), before, after):
            sys.stdout.write(_for_terminal(line) if sys.stdout.isatty() else line)


def save(changes: list[Change], unsaved: Path | None) -> bool:
    """Whether every change could be made. The one to standard input has no file to go to."""
    made = []
    for change in changes:
        try:
            if change.before.path != unsaved:
                replace_file(change.before, change.after)
            made.append(change)
        except NotSaved as why:
            _tell(f"error: {FileNames()[change.before.path]} {why}")
    if fixes := sum(change.fixes for change in made):
        _tell(f"Made {fixes} fix{'es' * (fixes != 1)} in {len(made)} file{'s' * (len(made) != 1)}.")
    return len(made) == len(changes)


def print_unsaved(stdin: dict[Path, bytes], changes: list[Change]) -> dict[Path, bytes]:
    """Pass standard input on, whole even if it has no fix, because the caller will save what we print."""
    after = {new.path: (new.bom + new.text).encode() for _, new, _ in changes if new.path in stdin}
    for text in (stdin | after).values():
        sys.stdout.buffer.write(text)
        shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)  # What is past the size limit.
    return stdin | after


def _for_terminal(line: str) -> str:
    return "\t".join(map(visible, line.removesuffix("\n").removesuffix("\r").split("\t"))) + "\n"


def _tell(message: str) -> None:
    print(visible(message), file=sys.stderr)
