"""What the simulator's commands share: they run only machines without errors."""

import signal
from argparse import Namespace
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from smllm_core.analysis import analyse_file
from smllm_core.cli.output import print_report
from smllm_core.files import Files
from smllm_core.model.machine import Machine
from smllm_core.report.report import Report

Run = Callable[[Namespace], int]


class HasErrors(Exception):
    def __init__(self, report: Report) -> None:
        self.report = report


def simulator_command(run: Run) -> Run:
    """Prints a machine's errors in place of a run, and lets SIGTERM end running commands as Ctrl-C does."""

    @wraps(run)
    def guarded(options: Namespace) -> int:
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return run(options)
        except HasErrors as errors:
            print_report(errors.report, ["error"], "json" if options.format == "json" else None)
            return 1
        finally:
            signal.signal(signal.SIGTERM, before)

    return guarded


def machine_at(path: Path) -> Machine:
    analysis = analyse_file(path, Files())
    if not (analysis.ok and analysis.machine):
        raise HasErrors(Report(analysis.findings))
    return analysis.machine
