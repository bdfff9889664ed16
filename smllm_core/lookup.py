"""Finds other programs on PATH."""

import os
import sys
from collections.abc import Iterator


def on_path(name: str) -> Iterator[str]:
    """Never in the working folder, where Windows and `shutil.which` would look first: anyone may have put it there."""
    endings = os.environ.get("PATHEXT", ".EXE").split(";") if sys.platform == "win32" else [""]
    for folder in filter(os.path.isabs, dict.fromkeys(os.get_exec_path())):
        for path in (os.path.join(folder, name + ending) for ending in endings):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                yield path
