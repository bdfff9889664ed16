"""The only way in which a check sees the disk."""

import codecs
import os
import stat
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from smllm_core.syntax.source import Source
from smllm_core.wording import Speller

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


TOO_LARGE = Unreadable("is larger than the limit of 8 MiB; make it smaller")


class Files:
    """One look at the disk, with an editor's buffers laid over it.

    `seen` holds every file and folder that was asked for, found or not: a result can change only when one of
    those files does, or an entry of one of those folders. With buffers, `real` holds where those paths lead, since
    an editor may know a file by the other end of a symlink.
    """

    def __init__(self, buffers: Mapping[Path, str | bytes] | None = None) -> None:
        self.seen: set[Path] = set()
        self.real: dict[Path, Path] = {}
        self._buffers = buffers or {}
        self._texts: dict[Path, Source | Unreadable] = {}
        self._names: dict[Path, frozenset[str]] = {}
        self._chosen: dict[tuple[Path, Callable[[str], bool]], frozenset[str]] = {}
        self._folders: dict[Path, bool] = {}
        self._spellers: dict[Path, Speller] = {}

    def read(self, path: Path) -> Source | Unreadable:
        path = self._note(path)
        if path not in self._texts:
            buffer = self._buffers.get(path, self._buffers.get(self.real.get(path, path)))
            if buffer is None:
                self._texts[path] = _read(path)
            else:
                self._texts[path] = from_text(path, buffer) if isinstance(buffer, str) else from_bytes(path, buffer)
        return self._texts[path]

    def names(self, folder: Path) -> frozenset[str]:
        """What a folder holds; nothing when it cannot be listed."""
        folder = self._note(folder)
        if folder not in self._names:
            try:
                on_disk = os.listdir(folder)
            except (OSError, ValueError):
                on_disk = []
            self._names[folder] = frozenset([*on_disk, *(p.name for p in self._buffers if p.parent == folder)])
        return self._names[folder]

    def names_where(self, folder: Path, test: Callable[[str], bool]) -> frozenset[str]:
        """Kept for each test, because all the machines in a folder ask the same."""
        if (folder, test) not in self._chosen:
            self._chosen[folder, test] = frozenset(filter(test, self.names(folder)))
        return self._chosen[folder, test]

    def speller(self, folder: Path) -> Speller:
        if folder not in self._spellers:
            self._spellers[folder] = Speller(sorted(self.names(folder)), likeness=0.85)  # They all end alike.
        return self._spellers[folder]

    def is_folder(self, path: Path) -> bool:
        path = self._note(path)
        if path not in self._folders:
            self._folders[path] = os.path.isdir(path)
        return self._folders[path]

    def agrees_with(self, later: "Files") -> bool:
        """Whether a later look gives every answer that this one gave."""
        return (
            all(_content(found) == _content(later.read(path)) for path, found in self._texts.items())
            and all(names == later.names(folder) for folder, names in self._names.items())
            and all(is_folder == later.is_folder(path) for path, is_folder in self._folders.items())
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
            return Unreadable("is UTF-16, which smllm does not read; save it as UTF-8")
        if b"\0" in data:
            return Unreadable("is binary, not UTF-8 text; check that it is the right file")
        line = data.count(b"\n", 0, error.start) + 1
        return Unreadable(f"is not UTF-8 (byte 0x{data[error.start]:02X} on line {line}); save it as UTF-8")


def _content(found: Source | Unreadable) -> tuple[object, ...]:
    return (found.bom, found.text) if isinstance(found, Source) else found


def _read(path: Path) -> Source | Unreadable:
    try:
        # Opening a pipe would wait for a writer, and a device may never end.
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
            return Unreadable(f"is {kind}; name a regular file")
        with path.open("rb") as file:
            return from_bytes(path, file.read(MAX_BYTES + 1))
    except (FileNotFoundError, NotADirectoryError):
        return Unreadable("does not exist; create it, or correct the path", missing=True)
    except OSError as error:
        return Unreadable(f"cannot be opened ({(error.strerror or 'no reason given').lower()})")
    except ValueError:
        return Unreadable("has a character in its name that no path can hold; correct the path")
