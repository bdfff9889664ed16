"""What the commands share that play a machine. They need one without errors."""

import sys
from argparse import Namespace
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from smllm_core.analysis import analyse_file
from smllm_core.cli.arguments import STDIN, STDIN_NAME
from smllm_core.cli.output import print_report
from smllm_core.findings.finding import HasErrors
from smllm_core.model.machine import Machine
from smllm_core.report.report import Report
from smllm_core.system.files import MAX_BYTES, Files, absolute
from smllm_core.system.signals import ended_gently

Run = Callable[[Namespace], int]


def simulator_command(run: Run) -> Run:
    """Prints a machine's errors in place of a run, and lets a signal end running commands as Ctrl-C does."""

    @wraps(run)
    def guarded(options: Namespace) -> int:
        try:
            with ended_gently():
                return run(options)
        except HasErrors as errors:
            print_report(Report(errors.findings), ["error"], "json" if options.format == "json" else None)
            return 1

    return guarded


def machine_named(name: str) -> Machine:
    path = absolute(Path(STDIN_NAME)) if name == STDIN else Path(name)
    analysis = analyse_file(path, Files({path: sys.stdin.buffer.read(MAX_BYTES + 1)} if name == STDIN else None))
    if not (analysis.ok and analysis.machine):
        raise HasErrors(analysis.findings)
    return analysis.machine
