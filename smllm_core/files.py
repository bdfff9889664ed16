"""How a check reads the disk."""

import codecs
import os
import stat
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from smllm_core.syntax.source import Source
from smllm_core.wording import Speller

T = TypeVar("T")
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
    """One look at the disk, with an editor's buffers laid over it.

    `seen` holds every file and folder that was asked for, found or not: a result can change only when one of
    those files does, or an entry of one of those folders. With buffers, `real` holds where those paths lead, since
    an editor may know a file by the other end of a symlink.
    """

    def __init__(self, buffers: Mapping[Path, str | bytes] | None = None, disk: Disk | None = None) -> None:
        self.disk = disk or Disk()
        self.seen: set[Path] = set()
        self.real: dict[Path, Path] = {}
        self._buffers = buffers or {}
        self._texts: dict[Path, Source | Unreadable] = {}
        self._names: dict[Path, frozenset[str]] = {}
        self._folders: dict[Path, bool] = {}
        self._executables: dict[Path, bool] = {}
        self._derived: dict[tuple[object, Path], object] = {}

    def read(self, path: Path) -> Source | Unreadable:
        path = self._note(path)
        if path not in self._texts:
            buffer = self._buffers.get(path, self._buffers.get(self.real.get(path, path)))
            if buffer is None:
                self._texts[path] = self.disk.read(path)
            else:
                self._texts[path] = from_text(path, buffer) if isinstance(buffer, str) else from_bytes(path, buffer)
        return self._texts[path]

    def names(self, folder: Path) -> frozenset[str]:
        """What a folder holds; nothing when it cannot be listed."""
        folder = self._note(folder)
        if folder not in self._names:
            unsaved = (path.name for path in self._buffers if path.parent == folder)
            self._names[folder] = frozenset([*self.disk.names(folder), *unsaved])
        return self._names[folder]

    def derived(self, make: Callable[[Path, "Files"], T], path: Path) -> T:
        """What is worked out from a file or a folder, once for all the machines that ask."""
        if (make, path) not in self._derived:
            self._derived[make, path] = make(path, self)
        return cast(T, self._derived[make, path])

    def speller(self, folder: Path) -> Speller:
        return self.derived(_speller, folder)

    def is_executable(self, path: Path) -> bool:
        path = self._note(path)
        if path not in self._executables:
            self._executables[path] = self.disk.is_executable(path)
        return self._executables[path]

    def is_folder(self, path: Path) -> bool:
        path = self._note(path)
        if path not in self._folders:
            self._folders[path] = self.disk.is_folder(path)
        return self._folders[path]

    def agrees_with(self, later: "Files") -> bool:
        """Whether a later look gives every answer that this one gave."""
        return (
            all(_content(found) == _content(later.read(path)) for path, found in self._texts.items())
            and all(names == later.names(folder) for folder, names in self._names.items())
            and all(is_folder == later.is_folder(path) for path, is_folder in self._folders.items())
            and all(runs == later.is_executable(path) for path, runs in self._executables.items())
        )

    def _note(self, path: Path) -> Path:
        path = absolute(path)
        # Most looks are for a `.smllm` folder that is not there, and following links is the dear part of one.
        if self._buffers and path not in self.seen and os.path.isdir(os.path.dirname(path)):
            self.real[path] = Path(identity(path))
        self.seen.add(path)
        return path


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
        folder = "".join(f"{step}/" for step in steps[:-1])
        names = self.files.names(self.path / folder)
        meant = next((name for ending in _ENDINGS if (name := steps[-1] + ending) in names), None)
        if meant := meant or self.files.speller(self.path / folder).nearest(steps[-1]):
            return folder + meant if folder + meant != relative.removeprefix("./") else None
        tails = ("/".join(steps[start:]) for start in range(1, len(steps))[-_DEEPEST_TAIL:])
        return next((tail for tail in tails if tail and isinstance(self.read(tail), Source)), None)


def absolute(path: Path) -> Path:
    """The path without `..`, and with its symlinks kept unless a `..` steps out of one."""
    if ".." not in path.parts or "\0" in str(path):
        return path.absolute()
    short, real = os.path.abspath(path), os.path.realpath(path)
    return Path(short if os.path.realpath(short) == real else real)


def shown_path(path: Path) -> str:
    """From the working folder when it is below it, else in full."""
    here = Path.cwd()
    ways = (path, Path(identity(path.parent), path.name))  # The shell may know the working folder by a link.
    name = next((way.relative_to(here) for way in ways if way.is_relative_to(here)), path).as_posix()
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


def _content(found: Source | Unreadable) -> tuple[object, ...]:
    return (found.bom, found.text) if isinstance(found, Source) else found


def _read(path: Path) -> Source | Unreadable:
    try:
        # Opening a pipe would wait for a writer, and a device may never end.
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            return A_FOLDER
        if not stat.S_ISREG(mode):
            return Unreadable("is a pipe or a device; name a regular file")
        with path.open("rb") as file:
            return from_bytes(path, file.read(MAX_BYTES + 1))
    except FileNotFoundError:
        return MISSING
    except NotADirectoryError:
        return MISSING._replace(cause="not a directory")
    except OSError as error:
        cause = (error.strerror or "no reason given").lower()
        return Unreadable(f"cannot be opened ({cause})", cause=cause)
    except ValueError:
        return Unreadable("has a character in its name that no path can hold; correct the path")
