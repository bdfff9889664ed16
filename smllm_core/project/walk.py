"""The configs and machines below a folder."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from smllm_core.project.discovery import PROJECT_CONFIG


class _Globs:
    """Patterns as in a `.gitignore` that lies in `base`."""

    def __init__(self, base: Path, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        patterns: list[Any] = []
        with warnings.catch_warnings(action="ignore"):  # Python warns of some sets, such as `[[]`.
            for line in lines:
                try:
                    patterns += GitIgnoreSpec.from_lines([line]).patterns
                except (ValueError, re.error):
                    continue  # As in git, a malformed pattern matches nothing.
        self._base = os.path.join(base, "")
        self._spec = GitIgnoreSpec(patterns)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True to skip, False when a `!` pattern takes it back, None when no pattern matches."""
        if not path.startswith(self._base) or path == self._base:
            return None
        return self._spec.check_file(path.removeprefix(self._base) + "/" * is_folder).include


def walk(root: Path, exclude: Sequence[str]) -> Iterator[Path]:
    """A folder that is named is searched even when it is ignored or excluded itself."""

    def about_the_inside(globs: Iterable[_Globs]) -> list[_Globs]:
        return [each for each in globs if not each.verdict(str(root), is_folder=True)]

    excluded = about_the_inside(_Globs(base, exclude) for base in {root, Path.cwd()} if exclude)
    outer = about_the_inside(globs for folder in _repository_above(root) for globs in _gitignore(folder))
    followed: set[str] = set()
    pending = [(root, outer)]
    while pending:
        folder, ignored = pending.pop()
        entries = _entries(folder)
        if ".git" in entries:
            ignored = []
        if ".gitignore" in entries:
            ignored = [*_gitignore(folder), *ignored]
        for name, entry in entries.items():
            is_folder = _is_folder(entry, followed)
            if name == ".git" or not (is_folder or _is_ours(folder, name)):
                continue
            verdicts = (globs.verdict(entry.path, is_folder) for globs in ignored)
            if next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if any(globs.verdict(entry.path, is_folder) for globs in excluded):
                continue
            if is_folder:
                pending.append((folder / name, ignored))
            else:
                yield folder / name


def _is_ours(folder: Path, name: str) -> bool:
    is_lock = name.startswith(".#")  # Emacs keeps such a dangling link beside a file with unsaved changes.
    return (name.endswith(".smllm.yaml") and not is_lock) or (folder.name, name) == PROJECT_CONFIG.parts


def _entries(folder: Path) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.name)}
    except OSError:
        return {}


def _is_folder(entry: os.DirEntry[str], followed: set[str]) -> bool:
    """The only link to a folder that we follow is a `.smllm`, as the runtime does, and only once."""
    if entry.name != PROJECT_CONFIG.parent.name or not entry.is_symlink():
        return entry.is_dir(follow_symlinks=False)
    target = os.path.realpath(entry)
    is_new = target not in followed
    followed.add(target)
    return is_new and os.path.isdir(target)


def _repository_above(folder: Path) -> Sequence[Path]:
    """The folders from this one's parent up to the root of its repository, if it is in one."""
    depth = next((n for n, above in enumerate((folder, *folder.parents)) if os.path.exists(above / ".git")), 0)
    return folder.parents[:depth]


def _gitignore(folder: Path) -> list[_Globs]:
    path = folder / ".gitignore"
    try:
        return [_Globs(folder, path.read_text("utf-8-sig", "surrogateescape").split("\n"))] if path.is_file() else []
    except OSError:
        return []
