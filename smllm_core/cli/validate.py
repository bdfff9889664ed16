"""`validate`: check machines, configs and folders."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from smllm_core.cli.arguments import named_config
from smllm_core.cli.output import FORMATS, print_report, progress
from smllm_core.files import MAX_BYTES, Files, absolute
from smllm_core.findings import Finding, Level
from smllm_core.program import UsageError
from smllm_core.project.check import check_paths, load_project
from smllm_core.project.discovery import NoConfig, configs_in_use
from smllm_core.project.settings import BadSettings, refuse_bad_settings
from smllm_core.report.report import Report
from smllm_core.rules.catalogue import codes_of, no_such_rule
from smllm_core.rules.suppression.silence import Silence

EXAMPLES = [
    ("validate", "check your own config and the project's, with their machines"),
    ("validate --warnings --info fix.smllm.yaml", "check one machine, and list every finding"),
    ("validate . --exclude 'tests/'", "check all configs and machines below this folder"),
    ("validate --fix", "make the safe fixes, and list what is left"),
    ("validate . --strict --ignore LINT-5 --format github", "annotate a pull request, and fail on warnings too"),
    ("validate - --stdin-filename .smllm/fix.smllm.yaml < draft.yaml", "check unsaved text"),
]

_STDIN = "-"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] [PATH ...]"
    parser.epilog = f"{parser.epilog}\n\nexit status: 0 without errors, 1 with errors, 2 when the check could not run"
    add("paths", nargs="*", metavar="PATH", help="a machine, a .toml config, a folder, or - for standard input")
    add("--warnings", action="store_true", help="list warnings too")
    add("--info", action="store_true", help="list info too")
    add("--strict", action="store_true", help="list warnings, and exit with 1 when there is one")
    add("--ignore", action="append", default=[], metavar="RULE", help="silence a rule, but no error; may be repeated")
    add("--fix", action="store_true", help="make the safe fixes, and report what is left")
    add("--diff", action="store_true", help="print the safe fixes as a patch, and write nothing")
    add("--format", choices=FORMATS, help="the report's form (default: full on a terminal, else text)")
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    add("--exclude", action="append", default=[], metavar="GLOB", help="skip this in folders; may be repeated")
    add("--stdin-filename", metavar="FILE", help="the file that standard input stands for")


def run(options: Namespace) -> int:
    ignored = _ignored(options.ignore)
    paths, stdin = _inputs(options)
    files = Files(stdin)
    findings = _findings(options, paths, files)
    saved = True
    if options.diff or options.fix:
        from smllm_core.cli import fix

        changes = fix.plan(findings, files, ignored)
        if options.diff:
            fix.print_diff(changes)
        else:
            saved = fix.save(changes, next(iter(stdin), None))
            stdin = fix.print_unsaved(stdin, changes)
            findings = _findings(options, paths, Files(stdin)) if changes else findings
    report = Report(Silence(ignored).spare(findings))
    asked: dict[Level, bool] = {"error": True, "warning": options.warnings or options.strict, "info": options.info}
    stdout_is_taken = options.diff or (options.fix and stdin)
    with redirect_stdout(sys.stderr if stdout_is_taken else sys.stdout):
        print_report(report, [level for level in asked if asked[level]], options.format)
    if not saved:
        return 2
    return 0 if report.ok and not (options.strict and report.warnings) else 1


def _ignored(lists: list[str]) -> set[str]:
    words = [word.strip() for words in lists for word in words.split(",")]
    for word in words:
        if not codes_of(word):
            raise UsageError(f"`--ignore`: {no_such_rule(word)}")
    return {code for word in words for code in codes_of(word)}


def _findings(options: Namespace, paths: list[Path], files: Files) -> list[Finding]:
    try:
        if options.config is not None or not paths:
            configs = configs_in_use(Path.cwd(), files, named_config(options))
    except NoConfig as error:
        is_from_environment = options.config is None and named_config(options)
        raise UsageError(f"{error}, or unset SMLLM_CONFIG" if is_from_environment else str(error)) from None
    with progress(options.format) as track:
        if paths:
            findings = check_paths(paths, files, options.exclude, track)
        else:
            findings = load_project(configs, files, track).findings
    try:
        refuse_bad_settings(files)
    except BadSettings as error:
        raise UsageError(str(error)) from None
    return findings


def _inputs(options: Namespace) -> tuple[list[Path], dict[Path, bytes]]:
    """The paths to check, and standard input under the one that it stands for."""
    names = options.paths or ([_STDIN] if options.stdin_filename else [])
    if "" in names:
        raise UsageError("a path is empty; name a file or a folder")
    if _STDIN not in names:
        if options.stdin_filename:
            raise UsageError("`--stdin-filename` names standard input, which is not among the paths; add `-`")
        return [Path(name) for name in names], {}
    unsaved = absolute(Path(options.stdin_filename or "<stdin>"))
    stdin = {unsaved: sys.stdin.buffer.read(MAX_BYTES + 1)}
    if os.path.isdir(unsaved):
        raise UsageError("`--stdin-filename` names a folder; name the file that the text stands for")
    return [unsaved if name == _STDIN else Path(name) for name in names], stdin
