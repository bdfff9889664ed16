"""`test`: prove machines' gates, and play their scenarios."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path

from smllm_core.base.wording import counted, listed, quoted
from smllm_core.checks.run import Results
from smllm_core.cli.arguments import findings_for, named_config
from smllm_core.cli.output import note, progress_before_text, show_json
from smllm_core.findings.check_rules import BROKEN_GATE, CHECK_RULES, FAILED_SCENARIO
from smllm_core.findings.finding import Finding
from smllm_core.project.check import Checker
from smllm_core.report import json_form, results
from smllm_core.report.report import Report
from smllm_core.runs.folders import Recorded, state_dir_of
from smllm_core.system.files import Files, absolute, shown_path
from smllm_core.system.programs import command_line
from smllm_core.system.usage import UsageError

EXAMPLES = [
    ("test", "run the checks of the project's machines"),
    ("test --generate ship.smllm.yaml", "write scenarios for every transition, and the machine's facts as gates"),
    ("test ship.smllm.yaml -k deploy", "run the checks whose name holds `deploy`"),
    ("test . --fail-under 100 --format junit > junit.xml", "report to CI, and fail on a missed transition"),
]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] [PATH ...]"
    failure = "1 for an error, an undecided gate or low coverage"
    parser.epilog = f"{parser.epilog}\n\nexit status: {failure};\n2 when there is no check; else 0"
    add("paths", nargs="*", metavar="PATH", help="a machine, its checks file, a .toml config or a folder")
    add("--generate", action="store_true", help="start or extend the machines' checks files")
    add("-k", dest="only", default="", metavar="TEXT", help="run only the checks whose name holds this")
    add("--fail-under", type=_percent, default=0, metavar="PERCENT", help="fail when a machine's coverage is lower")
    add("--format", choices=("text", "json", "junit"), help="the report's form (default: text)")
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    add("--exclude", action="append", default=[], metavar="GLOB", help="skip this in folders; may be repeated")


def _percent(text: str) -> float:
    try:
        if 0 <= (number := float(text.removesuffix("%"))) <= 100:
            return number
    except ValueError:
        pass
    raise ArgumentTypeError(f"{quoted(text)} is no number from 0 to 100")


def run(options: Namespace) -> int:
    if "" in options.paths:
        raise UsageError("a path is empty; name a file or a folder")
    if options.generate:
        from smllm_core.cli.generate import generate_all

        return generate_all(options)
    files, everything = Files(), list[Results]()
    with progress_before_text(options.format) as track:
        found = findings_for(
            options, [*map(Path, options.paths)], files, Checker(files, track, everything, options.only)
        )
    codes = {rule.code for rule in CHECK_RULES}
    report = Report(finding for finding in found if finding.level == "error" or finding.rule in codes)
    if report.ok and not any(each.gates or each.scenarios for each in everything):
        raise UsageError(_no_checks(everything, options.only))
    complaints = [
        f"the coverage of {shown_path(each.path)} is below {options.fail_under:g}%"
        for each in everything
        if each.machine and each.coverage.percent < options.fail_under
    ]
    ok = report.ok and not complaints and all(each.passed for each in everything)
    risks = [*_at_risk(everything, options, files)]
    if options.format in (None, "text"):
        complaints += risks
    else:
        for line in risks:
            note(line)
    _print(everything, report, complaints, ok, options.format)
    return 0 if ok else 1


def _at_risk(everything: list[Results], options: Namespace, files: Files) -> Iterator[str]:
    """A proof is about new instances. This is a line for each machine of which a saved one can get round it."""
    named = [Path(path) for path in options.paths if path.endswith(".toml")] or filter(None, [named_config(options)])
    in_use = [*map(absolute, named)]
    for each in everything:
        state_dir = state_dir_of(each.path, files, in_use) if each.gates else None
        if each.machine and state_dir and files.is_folder(state_dir):
            from smllm_core.runs.reader import RunReader

            runs = RunReader(Recorded(each.machine, each.gates, state_dir)).read(only_unfinished=True).runs
            if risks := [run.at_risk for run in runs if run.at_risk]:
                gates = listed(dict.fromkeys(risk.gate for some in risks for risk in some), "or")
                command = command_line("runs", shown_path(each.path))
                yield f"at risk: {counted(len(risks), 'unfinished instance')} can get round {gates}; see `{command}`"


def _no_checks(everything: list[Results], only: str) -> str:
    if only and any(each.file for each in everything):
        return f"no gate or scenario has {quoted(only)} in its name; try another `-k`"
    if not everything:
        return "there is no machine here, and so no check; name a machine, or a folder that holds one"
    return f"there is no gate or scenario to run; `{results.generate_command(everything[0].path)}` writes some"


def _print(everything: list[Results], report: Report, complaints: list[str], ok: bool, form: str | None) -> None:
    of_files: list[Finding] = [one for one in report.errors if one.rule not in (BROKEN_GATE.code, FAILED_SCENARIO.code)]
    if form == "json":
        errors = json_form.entries(of_files)
        show_json({"ok": ok, "machines": [*map(results.as_json, everything)], "errors": errors})
    elif form == "junit":
        from smllm_core.report.junit import as_junit

        print(as_junit(everything, of_files, complaints))
    else:
        from smllm_core.report.runner import print_run

        print_run(everything, report.findings, complaints, ok)
