"""The standard streams of a process that was started without some."""

import os
import sys


def open_closed_streams() -> None:
    """After `<&-` or `>&-` a stream is None. Treat it as the null device, as the runtime does."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115 (it stays open)
