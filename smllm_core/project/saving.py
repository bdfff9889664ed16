"""The only way in which a fix reaches the disk."""

import os
import stat
import tempfile
from contextlib import suppress

from smllm_core.syntax.source import Source


class NotSaved(Exception):
    """The file is as it was. The message completes a sentence that starts with its name."""


def replace_file(old: Source, new: Source) -> None:
    """At once or not at all, keeping the file's mode and any link to it."""
    try:
        _replace(os.path.realpath(old.path), (old.bom + old.text).encode(), (new.bom + new.text).encode())
    except OSError as error:
        reason = (error.strerror or "no reason given").lower()
        raise NotSaved(f"could not be written ({reason}), and is left as it was") from None


def _replace(path: str, old: bytes, new: bytes) -> None:
    status = os.stat(path)
    # Renaming over a file needs no right to write it.
    if not (os.access(path, os.W_OK) and status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)):
        raise NotSaved("is read-only, and is left as it was; make it writable")
    handle, draft = tempfile.mkstemp(".tmp", ".smllm-fix-", os.path.dirname(path))
    try:
        with open(handle, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(handle)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, status.st_uid, status.st_gid)
        os.chmod(draft, stat.S_IMODE(status.st_mode))
        with open(path, "rb") as file:
            if file.read(len(old) + 1) != old:
                raise NotSaved("changed while it was checked, and is left as it is; run the command again")
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
