"""Prints the turns of a walk."""

from smllm_core.cli.streams import show
from smllm_core.engine.text import one_line
from smllm_core.engine.walk import Turn


def show_turn(turn: Turn, written: str) -> None:
    show(f"> {one_line(written)}{' (host)' if turn.host else ''}")
    show(turn.reply.text)
    for run in turn.not_run:
        show(f"not run: {one_line(run)}")


def show_replay(command: str) -> None:
    show(f"\nTo replay this walk:\n{command}")
