"""What the commands print. An author's words go byte for byte into a pipe, and without escapes to a terminal."""

import json
import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path

from smllm_core.findings.finding import Level
from smllm_core.report.patch import unified_diff
from smllm_core.report.progress import Track, progress_bar
from smllm_core.report.report import FileNames, Report
from smllm_core.report.visible import visible
from smllm_core.syntax.source import Source

FORMATS = ("full", "text", "json", "sarif", "github")


def print_report(report: Report, levels: Collection[Level], form: str | None = None) -> None:
    match chosen_form(form):
        case "full":
            from smllm_core.report.terminal import print_frames

            print_frames(report, levels)
        case "json":
            from smllm_core.report.json_form import as_json

            _print_pieces(as_json(report))
        case "sarif":
            from smllm_core.report.sarif import as_sarif

            _print_pieces(as_sarif(report))
        case "github":
            from smllm_core.report.ci import as_annotations

            print(as_annotations(report, levels))
        case _:
            print(report.text(levels))


def progress(form: str | None, work: str = "Checking") -> AbstractContextManager[Track]:
    if chosen_form(form) != "full" or not sys.stderr.isatty():
        return nullcontext(iter)
    return progress_bar(work)


def progress_before_text(form: str | None, work: str = "Checking") -> AbstractContextManager[Track]:
    """For a command whose `text` form is the one for people."""
    return progress(None if form == "text" else form, work)


def _print_pieces(pieces: Iterator[str]) -> None:
    while text := "".join(islice(pieces, 10_000)):
        sys.stdout.write(text)
    print()


def chosen_form(asked: str | None) -> str:
    return asked or ("full" if sys.stdout.isatty() else "text")


def show(text: str, end: str = "\n") -> None:
    if sys.stdout.isatty():
        text = re.sub(r"[^\n\t]+", lambda run: visible(run[0]), text.replace("\r\n", "\n"))
    print(text, end=end, flush=True)


def show_json(value: object) -> None:
    _print_pieces(json.JSONEncoder(indent=2, ensure_ascii=sys.stdout.isatty()).iterencode(value))


def print_patch(before: Source, after: Source) -> None:
    """It names the file that a link leads to, since `patch` refuses a link."""
    show("".join(unified_diff(FileNames()[Path(os.path.realpath(before.path))], before, after)), end="")


def tell(message: str) -> None:
    print(visible(message), file=sys.stderr)


def note(message: str) -> None:
    tell(f"note: {message}")
