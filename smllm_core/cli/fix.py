"""`validate --fix` and `--diff`."""

import os
import shutil
import sys
from collections.abc import Iterable, Set
from pathlib import Path
from typing import NamedTuple

from smllm_core.analysis import analyse
from smllm_core.base.wording import counted
from smllm_core.cli.output import print_patch, tell
from smllm_core.findings.finding import Finding
from smllm_core.project import saving
from smllm_core.project.fixing import fix_all
from smllm_core.project.git import repository_of
from smllm_core.report.report import FileNames
from smllm_core.syntax.source import Source
from smllm_core.system.files import Files
from smllm_core.system.garbage import freeing_each


class Planned(NamedTuple):
    before: Source
    after: Source
    fixes: int


def plan(findings: Iterable[Finding], files: Files, ignored: Set[str], named: list[Path]) -> list[Planned]:
    """A change for each file that has a safe fix, by however many names it was reached."""
    sources = {found.location.source: None for found in findings if found.safe_fix}
    own = {None, *(repository_of(Path(os.path.realpath(path))) for path in named)}
    planned = []
    for real, source in freeing_each({os.path.realpath(source.path): source for source in sources}.items()):
        name = FileNames()[source.path]
        if repository_of(Path(real)) not in own:
            tell(f"note: {name} belongs to another repository, and is left as it is; name it to fix it")
            continue
        after, fixes = fix_all(analyse(source, files), files, ignored)
        if fixes:
            planned.append(Planned(source, after, fixes))
        else:
            tell(f"warning: {name} would not load after its fixes, and is left as it was")
    return planned


def print_diff(planned: list[Planned]) -> None:
    for before, after, _ in planned:
        print_patch(before, after)


def save(planned: list[Planned], unsaved: Path | None) -> bool:
    """Whether every change could be made. The one to standard input has no file to go to."""
    made = []
    for before, after, fixes in planned:
        try:
            if before.path != unsaved:
                saving.save([saving.Change(before, after)])
            made.append(fixes)
        except saving.NotSaved as why:
            tell(f"error: {FileNames()[why.path]} {why}")
    if made:
        tell(f"Made {counted(sum(made), 'fix', 'fixes')} in {counted(len(made), 'file')}.")
    return len(made) == len(planned)


def print_unsaved(stdin: dict[Path, bytes], planned: list[Planned]) -> dict[Path, bytes]:
    """Pass standard input on, whole even if it has no fix, because the caller will save what we print."""
    after = {new.path: (new.bom + new.text).encode() for _, new, _ in planned if new.path in stdin}
    for text in (stdin | after).values():
        sys.stdout.buffer.write(text)
        shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)  # What is past the size limit.
    return stdin | after
