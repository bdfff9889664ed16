"""A progress bar that appears only once a run turns out to be long."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic

from smllm_core.project.check import Track

_PATIENCE_SECONDS = 0.5


@contextmanager
def progress_bar() -> Iterator[Track]:
    """The bar is wiped when the block ends, however it ends."""
    due = monotonic() + _PATIENCE_SECONDS

    def track(paths: Sequence[Path]) -> Iterator[Path]:
        done = 0
        while done < len(paths) and monotonic() < due:
            yield paths[done]
            done += 1
        if done < len(paths):
            yield from _with_bar(paths, done, cleanup)

    with ExitStack() as cleanup:
        yield track


def _with_bar(paths: Sequence[Path], done: int, cleanup: ExitStack) -> Iterator[Path]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    from smllm_core.report.terminal import open_console

    bar = Progress("Checking", BarColumn(), MofNCompleteColumn(), console=open_console(stderr=True), transient=True)
    task = bar.add_task("", total=len(paths), completed=done)
    cleanup.callback(bar.stop)
    bar.start()
    for path in paths[done:]:
        yield path
        bar.advance(task)
