"""`diff`: what a change to machines means."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

from smllm_core.base.wording import quoted
from smllm_core.changes.compare import compare
from smllm_core.changes.difference import LEVELS, FileDiff
from smllm_core.changes.project import Change
from smllm_core.changes.sides import Side, Version
from smllm_core.cli.arguments import named_config
from smllm_core.cli.output import note, print_report, progress_before_text, show, show_json
from smllm_core.model.names import POLICY, PROJECT_CONFIG, machine_path
from smllm_core.project import git
from smllm_core.project.discovery import NoConfig, configs_in_use
from smllm_core.project.revisions import NoCommit, UnknownRevision, tree_of
from smllm_core.project.snapshot import WorkTree, snapshot
from smllm_core.report import changes
from smllm_core.report.report import Report
from smllm_core.system.files import Disk, absolute, shown_path
from smllm_core.system.usage import UsageError

EXAMPLES = [
    ("diff", "compare the project's machines with the last commit"),
    ("diff . --base origin/main... --fail-on weaker --format markdown", "review a branch, from where it left main"),
    ("diff . --staged --fail-on weaker", "review what the next commit will hold"),
    ("diff --base old.smllm.yaml new.smllm.yaml", "compare two files"),
]
_NOT_COMPARED = 2


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = "%(prog)s [OPTION ...] [PATH ...]"
    parser.epilog = f"{parser.epilog}\n\nexit status: 0; 1 with --fail-on; 2 when something could not be compared"
    add("paths", nargs="*", metavar="PATH", help="a machine, a .toml config or a folder")
    add(
        "--base",
        default="HEAD",
        metavar="REV|FILE",
        help="a git revision, REV... for its merge base with HEAD, or another machine file (default: HEAD)",
    )
    add("--staged", action="store_true", help="compare the files as git has them staged, not as they are on disk")
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="GLOB",
        help="skip this in folders and configs; may be repeated",
    )
    add(
        "--fail-on", choices=LEVELS, metavar="LEVEL", help=f"exit with 1 for this level or a worse: {', '.join(LEVELS)}"
    )
    add("--format", choices=("text", "json", "markdown"), help="the report's form (default: text)")
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")


def run(options: Namespace) -> int:
    if "" in options.paths:
        raise UsageError("a path is empty; name a file or a folder")
    paths = [_subject_of(absolute(Path(name))) for name in options.paths]
    diffs = _with_file(options, paths) if os.path.isfile(options.base) else _with_revision(options, paths)
    _print(diffs, options)
    if any(each.not_compared for each in diffs):
        return _NOT_COMPARED
    failing = LEVELS[: LEVELS.index(options.fail_on) + 1] if options.fail_on else ()
    return int(any(difference.level in failing for each in diffs for difference in each.differences))


def _subject_of(path: Path) -> Path:
    """A checks file stands for its machine, and a policy for its config."""
    return path.with_name(PROJECT_CONFIG.name) if path.name == POLICY else machine_path(path) or path


def _print(diffs: list[FileDiff], options: Namespace) -> None:
    if options.format == "json":
        show_json(changes.as_json(diffs))
    elif options.format == "markdown":
        show(changes.as_markdown(diffs, options.base))
    else:
        changes.print_changes(diffs, options.base)
    sys.stdout.flush()
    for each in diffs:
        # These two forms are seldom printed where a person looks for the cause of an exit status.
        reasons = each.not_compared if options.format in ("json", "markdown") else ()
        notes = each.notes if options.format == "json" else ()
        for text in (*notes, *(f"not compared: {reason}" for reason in reasons)):
            note(f"{shown_path(each.path)}: {text}")
    if errors := [error for each in diffs for error in each.errors]:
        with redirect_stdout(sys.stderr):
            print_report(Report(errors), ["error"])


def _with_file(options: Namespace, paths: list[Path]) -> list[FileDiff]:
    if len(paths) != 1 or paths[0].is_dir() or paths[0].suffix == ".toml":
        raise UsageError(f"`--base` names the file {quoted(options.base)}, so name one machine to compare with it")
    if options.staged:
        raise UsageError(f"`--staged` compares with a revision, but {quoted(options.base)} is a file; drop one of them")
    side = Side(Disk())
    old, new = Version(absolute(Path(options.base)), side), Version(paths[0], side)
    diff = compare(old, new, is_history=False)
    return [diff._replace(errors=[*old.errors, *diff.errors])]


def _with_revision(options: Namespace, paths: list[Path]) -> list[FileDiff]:
    top = _repository(paths or [Path.cwd()])
    try:
        tree = tree_of(top, options.base)
        with ExitStack() as stack:
            earlier, staged = (stack.enter_context(snapshot(top, revision)) for revision in (tree, None))
            new = Side(staged if options.staged else WorkTree(staged))
            change = Change(Side(earlier), new, staged, options.exclude)
            for path in paths:
                if not (change.old.has(path) or new.has(path)):
                    where = "staged" if options.staged else "here"
                    raise UsageError(
                        f"there is no {quoted(shown_path(path))}, {where} or in that revision; correct the path"
                    )
            track = stack.enter_context(progress_before_text(options.format, "Comparing"))
            return change.diffs(paths or [_default(options, change)], track)
    except NoCommit:
        if not options.staged:
            raise UsageError(
                "this repository has no commit yet to compare with; commit first, or use `--base FILE`"
            ) from None
        note("this repository has no commit yet, so there is nothing to compare with")
        return []
    except UnknownRevision as error:
        raise UsageError(str(error)) from None
    except git.GitFailed as error:
        raise UsageError(f"git cannot read {quoted(options.base)} ({error}); fetch it, or clone in full") from None


def _repository(paths: list[Path]) -> Path:
    tops = {git.repository_of(Path(os.path.realpath(path))) for path in paths}
    if None in tops:
        raise UsageError("there is no git repository here to compare with; name another file with `--base FILE`")
    if len(tops) > 1 or not (top := tops.pop()):
        raise UsageError("the paths lie in several git repositories; compare each by itself")
    return top


def _default(options: Namespace, change: Change) -> Path:
    """Gives the project's config, or else this folder."""
    try:
        config = configs_in_use(Path.cwd(), change.new.files, named_config(options))[-1]
    except NoConfig as error:
        if named_config(options):
            raise UsageError(str(error)) from None
        return Path.cwd()
    return config if git.repository_of(config) == git.repository_of(Path.cwd()) else Path.cwd()
