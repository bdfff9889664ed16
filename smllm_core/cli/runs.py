"""`runs`: what real agents did, from the runtime's records."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path

from smllm_core.base.wording import listed, quoted
from smllm_core.cli.arguments import configs
from smllm_core.cli.output import print_report, progress_before_text, show, show_json, tell
from smllm_core.findings.finding import Finding
from smllm_core.report import json_form
from smllm_core.report.report import Report
from smllm_core.report.runs_json import machine_json, timeline_json
from smllm_core.report.runs_page import runs_page
from smllm_core.runs.as_walk import NoSample, as_walk
from smllm_core.runs.folders import Finder, Recorded
from smllm_core.runs.reader import RunReader
from smllm_core.runs.results import MachineRuns
from smllm_core.runs.timeline import Timeline, timeline
from smllm_core.system.files import Files, shown_path
from smllm_core.system.programs import command_line
from smllm_core.system.usage import UsageError

EXAMPLES = [
    ("runs", "hold the project's real runs to its gates, and see where agents struggle"),
    ("runs --since 7d --format markdown", "write a page on the last week"),
    ("runs show BUG-7 --text", "show one run, with what the agent read"),
    ("runs show BUG-7 --save 'the untested release'", "turn it into a scenario"),
]
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_NOT_JUDGED = 2


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] [PATH ...]\n       %(prog)s show ID-OR-REF [OPTION ...] [PATH ...]"
    status = "1 when a run broke a gate or is at risk; else 2 when a machine\nor a gate has an error; else 0"
    parser.epilog = f"{parser.epilog}\n\nexit status: {status}"
    add("paths", nargs="*", metavar="PATH", help="a machine, a .toml config or a folder")
    add("--records", metavar="DIR", help="another state folder, or that of a host that uses the npm package")
    add("--since", type=_time, default=0, metavar="WHEN", help="only runs with a step since a date, or in a span: 7d")
    add("--format", choices=("text", "json", "markdown"), help="the report's form (default: text)")
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    add("--exclude", action="append", default=[], metavar="GLOB", help="skip this in folders; may be repeated")
    add("--text", action="store_true", help="with show: add what the agent read")
    add("--save", metavar="NAME", help="with show: add the run to the checks file as a scenario")


def _time(text: str) -> int:
    """A date without a zone is in UTC, as the report's times are."""
    try:
        if span := re.fullmatch(r"(\d+) ?([mhdw])", text):
            time = datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])})
        else:
            time = datetime.fromisoformat(text.removesuffix(" UTC"))
        return round(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"{quoted(text)} is no date such as 2026-03-01, nor a span such as 12h or 7d") from None


def run(options: Namespace) -> int:
    name, paths = _operands(options)
    finder = Finder(files := Files(), options.records and Path(options.records))
    if paths:
        finder.add_paths([*map(Path, paths)], options.exclude)
    else:
        finder.add_project(configs(options, files))
    errors = Report(finder.errors).errors
    if errors and (name is not None or options.format != "json"):
        with redirect_stdout(sys.stderr):
            print_report(Report(errors), ["error"])
    if not (finder.found or errors):
        raise UsageError("there is no machine here, and so no run; name a machine, or a folder that holds one")
    ok = _summarise(finder.found, errors, options) if name is None else _show(finder.found, name, options)
    return 1 if not ok else _NOT_JUDGED if errors else 0


def _operands(options: Namespace) -> tuple[str | None, list[str]]:
    """The run to show, if any, and the paths."""
    is_show = options.paths[:1] == ["show"]
    paths = options.paths[2:] if is_show else options.paths
    if "" in (*paths, options.records):
        raise UsageError("a path is empty; name a file or a folder")
    if not is_show and (options.text or options.save is not None):
        raise UsageError("`--text` and `--save` are about one run; name it, as in `runs show BUG-7`")
    if is_show and len(options.paths) == 1:
        raise UsageError("`show` needs a run; give its id or its ref")
    if is_show and (options.since or options.format == "markdown"):
        raise UsageError("`show` gives one whole run, as text or JSON; drop `--since` and `--format markdown`")
    return options.paths[1] if is_show else None, paths


def _summarise(machines: Sequence[Recorded], errors: Sequence[Finding], options: Namespace) -> bool:
    with progress_before_text(options.format, "Replaying") as track:
        everything = [RunReader(recorded).read(options.since, track) for recorded in machines]
    ok = all(found.ok for found in everything)
    if options.format == "json":
        verdict = {"ok": ok and not errors, "sure": all(found.is_sure for found in everything) and not errors}
        show_json({**verdict, "machines": [*map(machine_json, everything)], "errors": json_form.entries(errors)})
    elif options.format == "markdown":
        show(runs_page(everything, len(errors)))
    else:
        from smllm_core.report.runs_terminal import print_runs

        print_runs(everything, len(errors), _hint(everything, options))
    return ok


def _hint(everything: Sequence[MachineRuns], options: Namespace) -> str | None:
    """The command that shows the gravest run."""
    troubled = (run for found in everything for run in found.runs if not run.ok)
    if not (gravest := min(troubled, key=lambda run: not run.broke, default=None)):
        return None
    name = gravest.label if re.fullmatch(r"\w[\w.#/-]*", gravest.label) else gravest.id
    given = {"--config": options.config, "--records": options.records}
    flags = (word for flag, value in given.items() if value for word in (flag, value))
    return command_line("runs show", name, *options.paths, *flags)


def _show(machines: Sequence[Recorded], name: str, options: Namespace) -> bool:
    found = _only_run(machines, name)
    if options.save is not None:
        tell(f"Added the scenario {quoted(options.save)} to {shown_path(_save(found, options.save))}.")
        return True
    if options.format == "json":
        show_json(timeline_json(found, options.text))
    else:
        from smllm_core.report.runs_terminal import print_timeline

        print_timeline(found, options.text)
    return found.run.ok


def _only_run(machines: Sequence[Recorded], name: str) -> Timeline:
    found = [one for recorded in machines if (one := timeline(RunReader(recorded), name))]
    if len(found) > 1:
        files = listed([shown_path(one.machine.source.path) for one in found])
        raise UsageError(f"{files} each have a run {quoted(name)}; name one of these files after it")
    if not found:
        folders = [shown_path(folder.path) for recorded in machines if (folder := recorded.folder)]
        where = f" in {listed(dict.fromkeys(folders), 'or')}" if folders else ""
        raise UsageError(f"no instance{where} has the id or the ref {quoted(name)}; `runs --json` lists them")
    return found[0]


def _save(found: Timeline, name: str) -> Path:
    from smllm_core.cli.generate import save_walk

    if misfit := found.run.misfit:
        raise UsageError(
            f"the run does not fit from line {misfit.step.line}, as {misfit.why}; no scenario can repeat it"
        )
    try:
        return save_walk(as_walk(found), name)
    except NoSample as why:
        raise UsageError(f"{why}; write this scenario by hand") from None
