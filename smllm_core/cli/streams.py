"""Prints text that holds an author's own words: byte for byte into a pipe, and without escapes on a terminal."""

import os
import re
import sys
from pathlib import Path

from smllm_core.report.report import FileNames
from smllm_core.report.visible import visible
from smllm_core.syntax.source import Source


def show(text: str, end: str = "\n") -> None:
    if sys.stdout.isatty():
        text = re.sub(r"[^\n\t]+", lambda run: visible(run[0]), text.replace("\r\n", "\n"))
    print(text, end=end, flush=True)


def show_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2, ensure_ascii=sys.stdout.isatty()))


def print_patch(before: Source, after: Source) -> None:
    """It names the file that a link leads to, since `patch` refuses a link."""
    from smllm_core.report.patch import unified_diff

    show("".join(unified_diff(FileNames()[Path(os.path.realpath(before.path))], before, after)), end="")


def tell(message: str) -> None:
    print(visible(message), file=sys.stderr)


def note(message: str) -> None:
    tell(f"note: {message}")
