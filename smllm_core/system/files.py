"""How a check reads the disk."""

import codecs
import os
import stat
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from smllm_core.base.spelling import Speller
from smllm_core.syntax.source import Source

T = TypeVar("T")
S = TypeVar("S", bound=Hashable)
Query = tuple[Callable[[Any, "Files"], object], Hashable]
"""A function, and what it is asked about."""
NOT_KNOWN = object()
MAX_BYTES = 8 * 2**20
# In double quotes, YAML has made a tab of the `\t` in `prompts\triage.md`.
_FROM_WINDOWS = str.maketrans(
    {"\\": "/", "\a": "/a", "\b": "/b", "\x1b": "/e", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t", "\v": "/v"}
)
_ENDINGS = ("", ".md", ".json", ".yaml", ".smllm.yaml")
_DEEPEST_TAIL = 3


class Unreadable(NamedTuple):
    """Why a file has no text. `reason` completes a sentence that starts with the file's name."""

    reason: str
    missing: bool = False
    cause: str = ""
    """The reason in the runtime's words, where it has some."""


TOO_LARGE = Unreadable("is larger than the limit of 8 MiB; make it smaller")
MISSING = Unreadable("does not exist; create it, or correct the path", True, "not found")
A_FOLDER = Unreadable("is a folder; name a regular file", cause="is a directory")
_NOT_TEXT = "it isn't UTF-8 text"


class Excerpt(NamedTuple):
    """What one version of a file says on some topic."""

    path: Path
    text: str


class Disk:
    """Where files come from: the file system, or what stands in for it."""

    def read(self, path: Path) -> Source | Unreadable:
        return _read(path)

    def names(self, folder: Path) -> list[str]:
        try:
            return os.listdir(folder)
        except (OSError, ValueError):
            return []

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)

    def is_executable(self, path: Path) -> bool:
        return os.path.isfile(path) and os.access(path, os.X_OK)

    def below(self, folder: Path) -> Iterable[Path] | None:
        """All files below the folder, if they are known without a search."""
        return None


class Files:
    """One look at the disk, with an editor's buffers laid over it. Each question is asked once."""

    is_live = False
    """Whether they follow an editor, so that one version of a file comes after another."""

    def __init__(self, buffers: Mapping[Path, str | bytes] | None = None, disk: Disk | None = None) -> None:
        self.disk, self.buffers = disk or Disk(), dict(buffers or {})
        self._known: dict[Query, object] = {}

    def derived(self, make: Callable[[S, "Files"], T], subject: S) -> T:
        """What is worked out from a file or a folder, once for all the machines that ask."""
        if (found := self._known.get((make, subject), NOT_KNOWN)) is NOT_KNOWN:
            found = self._known[make, subject] = make(subject, self)
        return cast(T, found)

    def carried_over(self, make: Callable[[Excerpt, "Files"], T], excerpt: Excerpt) -> T:
        """Like `derived`, for a result that its caller keeps. Only live files keep it too, for the next version."""
        return make(excerpt, self)

    def read(self, path: Path) -> Source | Unreadable:
        return self.derived(text_at, absolute(path))

    def names(self, folder: Path) -> frozenset[str]:
        """What a folder holds; nothing when it cannot be listed."""
        return self.derived(_names, absolute(folder))

    def speller(self, folder: Path) -> Speller:
        return self.derived(_speller, folder)

    def is_executable(self, path: Path) -> bool:
        return self.derived(_is_executable, absolute(path))

    def is_folder(self, path: Path) -> bool:
        return self.derived(_is_folder, absolute(path))

    def buffer(self, path: Path) -> str | bytes | None:
        """An editor may know a file by the other end of a symlink."""
        own = self.derived(buffer_at, path)
        if own is None and (self.buffers or self.is_live):  # In live files, one may be opened later.
            return self.derived(buffer_at, self.derived(real_path, path))
        return own

    def has_buffer(self, path: Path) -> bool:
        """Unlike the buffer itself, this stays true through an edit."""
        return self.derived(_has_buffer, path) or self.derived(_has_buffer, self.derived(real_path, path))

    @property
    def seen(self) -> set[Path]:
        """Every file and folder that was asked for, found or not."""
        return {subject for make, subject in self._known if make in INPUTS and isinstance(subject, Path)}


def text_at(path: Path, files: Files) -> Source | Unreadable:
    if (buffer := files.buffer(path)) is None:
        return files.derived(_saved_text, path)
    return from_text(path, buffer) if isinstance(buffer, str) else from_bytes(path, buffer)


def buffer_at(path: Path, files: Files) -> str | bytes | None:
    return files.buffers.get(path)


def _has_buffer(path: Path, files: Files) -> bool:
    return path in files.buffers


def real_path(path: Path, files: Files) -> Path:
    """The links on the way to a folder are followed once for all of its files."""
    folder = os.path.dirname(path)
    if not (path.is_absolute() and (real_folder := files.derived(_real_folder, folder))):
        return path
    return files.derived(_link_end, path) or (path if real_folder == folder else Path(real_folder, path.name))


def _real_folder(folder: str, _: Files) -> str | None:
    return os.path.realpath(folder) if os.path.isdir(folder) else None


def _link_end(path: Path, _: Files) -> Path | None:
    """On Windows any name may stand for another, as one in the wrong case does."""
    return Path(identity(path)) if sys.platform == "win32" or os.path.islink(path) else None


def _saved_text(path: Path, files: Files) -> Source | Unreadable:
    return files.disk.read(path)


def _names(folder: Path, files: Files) -> frozenset[str]:
    unsaved = (path.name for path in files.buffers if path.parent == folder)
    return frozenset([*files.disk.names(folder), *unsaved])


def _is_executable(path: Path, files: Files) -> bool:
    return files.disk.is_executable(path)


def _is_folder(path: Path, files: Files) -> bool:
    return files.disk.is_folder(path)


INPUTS = frozenset([buffer_at, _has_buffer, _real_folder, _link_end, _saved_text, _names, _is_executable, _is_folder])
"""The questions that go outside. Every other answer follows from theirs."""


class Folder(NamedTuple):
    """The folder that a machine's or a config's relative paths start from."""

    files: Files
    path: Path

    def read(self, relative: str) -> Source | Unreadable:
        return self.files.read(self.path / relative)

    def read_prompt(self, relative: str) -> Source | Unreadable:
        """The path goes to the system as it is written. Outside Windows, `gone/../p.md` needs the folder `gone`."""
        if ".." in relative and sys.platform != "win32":
            left = (path.parent for path in (Path(relative), *Path(relative).parents) if path.name == "..")
            if not all(self.files.is_folder(self.path / folder) for folder in left):
                return MISSING
        return self.read(relative)

    def has_folder(self, relative: str) -> bool:
        return self.files.is_folder(self.path / relative)

    def nearest(self, relative: str) -> str | None:
        """The path that a missing one was meant as: misspelt, written for Windows, or from a folder further up."""
        steps = relative.translate(_FROM_WINDOWS).removeprefix("./").split("/")
        if meant := self._respelt(steps):
            meant = f"./{meant}" if relative.startswith("./") else meant
            return meant if meant != relative else None
        tails = ("/".join(steps[start:]) for start in range(1, len(steps))[-_DEEPEST_TAIL:])
        return next((tail for tail in tails if tail and isinstance(self.read(tail), Source)), None)

    def _respelt(self, steps: list[str]) -> str | None:
        """Follows a path, taking the nearest name at each step that its folder lacks."""
        folder = ""
        for step in steps[:-1]:
            is_there = step in ("", ".", "..") or self.has_folder(folder + step)
            if not (slips := [step] if is_there else self.files.speller(self.path / folder).slips(step)):
                return None
            folder += f"{slips[0]}/"
        names = self.files.names(self.path / folder)
        name = next((name for ending in _ENDINGS if (name := steps[-1] + ending) in names), None)
        name = name or self.files.speller(self.path / folder).nearest(steps[-1])
        return name and folder + name


def absolute(path: Path) -> Path:
    """The path without `..`, and with its symlinks kept unless a `..` steps out of one."""
    if ".." not in path.parts or "\0" in str(path):
        return path.absolute()
    short, real = os.path.abspath(path), os.path.realpath(path)
    return Path(short if os.path.realpath(short) == real else real)


def shown_path(path: Path) -> str:
    """From the working folder when it is below it, else in full."""
    here = Path.cwd()
    # The shell may know the working folder by a link.
    way = path if path.is_relative_to(here) else Path(identity(path.parent), path.name)
    name = (way.relative_to(here) if way.is_relative_to(here) else path).as_posix()
    return f"./{name}" if name.lstrip().startswith("::") else name  # Or it would be a command to GitHub.


def identity(path: Path) -> str:
    """The same for every name of one file."""
    return str(path) if "\0" in str(path) else os.path.realpath(path)


def from_text(path: Path, text: str) -> Source | Unreadable:
    """Unsaved text, held to the same terms as the file that it would become."""
    return from_bytes(path, text[: MAX_BYTES + 1].encode(errors="surrogatepass"))


def from_bytes(path: Path, data: bytes) -> Source | Unreadable:
    if len(data) > MAX_BYTES:
        return TOO_LARGE
    try:
        return Source(path, data.decode())
    except UnicodeDecodeError as error:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return Unreadable("is UTF-16, which smllm does not read; save it as UTF-8", cause=_NOT_TEXT)
        if b"\0" in data:
            return Unreadable("is binary, not UTF-8 text; check that it is the right file", cause=_NOT_TEXT)
        line = data.count(b"\n", 0, error.start) + 1
        return Unreadable(
            f"is not UTF-8 (byte 0x{data[error.start]:02X} on line {line}); save it as UTF-8", cause=_NOT_TEXT
        )


def _speller(folder: Path, files: Files) -> Speller:
    return Speller(sorted(files.names(folder)), likeness=0.85)  # They all end alike.


def _read(path: Path) -> Source | Unreadable:
    try:
        # Opening a pipe would wait for a writer, and a device may never end.
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return A_FOLDER
        if not stat.S_ISREG(status.st_mode):
            return Unreadable("is a pipe or a device; name a regular file")
        size = min(status.st_size or MAX_BYTES, MAX_BYTES)  # The files of /proc claim to be empty.
        with path.open("rb") as file:
            return from_bytes(path, file.read(size + 1))
    except FileNotFoundError:
        return MISSING
    except NotADirectoryError:
        return MISSING._replace(cause="not a directory")
    except OSError as error:
        cause = (error.strerror or "no reason given").lower()
        return Unreadable(f"cannot be opened ({cause})", cause=cause)
    except ValueError:
        return Unreadable("has a character in its name that no path can hold; correct the path")
