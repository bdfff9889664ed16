"""The configs and machines below a folder."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from smllm_core.project.discovery import PROJECT_CONFIG
from smllm_core.project.globs import Globs, gitignore


def walk(root: Path, exclude: Sequence[str]) -> Iterator[Path]:
    """A glob of `exclude` may start from the root, from the working folder, or be absolute."""
    lines = [glob[1:] if glob.startswith("./") else glob for glob in exclude]
    excluded = [Globs(base, lines) for base in {root, Path.cwd(), Path(root.anchor)} if lines]
    # The root was asked for, so a file that ignores it has no say about what is in it.
    above = (globs for folder in _repository_above(root) for globs in gitignore(folder))
    outer = [globs for globs in above if not globs.verdict(str(root), is_folder=True)]
    followed: set[str] = set()
    pending = [(root, outer)]
    while pending:
        folder, ignored = pending.pop()
        entries = _entries(folder)
        if ".git" in entries:
            ignored = []
        if ".gitignore" in entries:
            ignored = [*gitignore(folder), *ignored]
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
