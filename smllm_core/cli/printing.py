"""Prints text that holds a machine's own words: byte for byte into a pipe, and without escapes on a terminal."""

import json
import re
import sys

from smllm_core.engine.text import one_line
from smllm_core.engine.walk import Turn
from smllm_core.report.visible import visible


def show(text: str) -> None:
    if sys.stdout.isatty():
        text = re.sub(r"[^\n\t]+", lambda run: visible(run[0]), text.replace("\r\n", "\n"))
    print(text, flush=True)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=sys.stdout.isatty()))


def show_turn(turn: Turn, written: str) -> None:
    show(f"> {one_line(written)}{' (host)' if turn.host else ''}")
    show(turn.reply.text)
    for run in turn.not_run:
        show(f"not run: {one_line(run)}")


def show_replay(command: str) -> None:
    show(f"\nTo replay this walk:\n{command}")


def note(message: str) -> None:
    print(f"note: {visible(message)}", file=sys.stderr)
