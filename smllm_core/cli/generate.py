"""`test --generate`, and saving a walk as a scenario."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from smllm_core.base.wording import counted
from smllm_core.checks.file import ChecksFile
from smllm_core.checks.generate import Generated, generate
from smllm_core.checks.tours import PAST_THE_LIMIT
from smllm_core.checks.writing import NotWritten, checks_text, with_walk
from smllm_core.cli.arguments import configs, named_config
from smllm_core.cli.output import progress, show
from smllm_core.cli.simulator import machine_named, simulator_command
from smllm_core.engine.walk import Walk
from smllm_core.findings.finding import Finding, HasErrors
from smllm_core.model.machine import Machine
from smllm_core.model.names import POLICY, PROJECT_CONFIG, machine_path
from smllm_core.project.check import find_files
from smllm_core.project.loading import listed_files
from smllm_core.project.saving import Change, NotSaved, save
from smllm_core.report.results import transition_line
from smllm_core.report.visible import as_log_line
from smllm_core.rules.runtime.config import read_config, user_config
from smllm_core.syntax.source import Source
from smllm_core.system.files import Files, absolute, identity, shown_path
from smllm_core.system.garbage import freeing_each
from smllm_core.system.usage import UsageError


class _Addition(NamedTuple):
    existing: Source | None
    after: Source | None
    """None when there is nothing to add."""
    summary: list[str]


@simulator_command
def generate_all(options: Namespace) -> int:
    """A machine with an error is reported, and the others still get their checks."""
    if options.only or options.fail_under or options.format not in (None, "text"):
        raise UsageError("`--generate` runs no checks; drop `-k`, `--fail-under` and `--format`")
    paths, errors = _machines(options, Files())
    additions = []
    with progress(options.format) as track:
        for path in freeing_each(track(paths)):
            try:
                additions.append(_addition(machine_named(str(path))))
            except HasErrors as faulty:
                errors += faulty.findings
    for existing, after, summary in additions:
        if after:
            _save(existing, after)
        show("\n".join(map(as_log_line, summary)))
    if errors:
        raise HasErrors(errors)
    if not paths:
        raise UsageError("there is no machine here to write checks for; name a machine, or a folder that holds one")
    return 0


def _machines(options: Namespace, files: Files) -> tuple[list[Path], list[Finding]]:
    """Each machine once, and the errors of the folders and configs that may hide more."""
    named = [absolute(Path(path)) for path in options.paths] or _project_config(options, files)
    found, errors = find_files(named, files, options.exclude)
    tomls = [path for path in found if path.suffix == ".toml"]
    for config in (read_config(path, files) for path in tomls):
        errors += [config] if isinstance(config, Finding) else [] if config.usable else config.findings
    others = (machine_path(path) or path for path in found if path.suffix != ".toml" and path.name != POLICY)
    machines: dict[str, Path] = {}
    for path in (*listed_files(tomls, files), *others):
        machines.setdefault(identity(path), path)
    return list(machines.values()), errors


def _project_config(options: Namespace, files: Files) -> list[Path]:
    """The user's own machines belong to no project, so nothing is written beside them unasked."""
    found = configs(options, files)
    if own := [path for path in found if named_config(options) or path not in user_config()]:
        return own
    raise UsageError(f"there is no `{PROJECT_CONFIG.as_posix()}` here or above; name a machine, a folder or a config")


def _addition(machine: Machine) -> _Addition:
    try:
        existing, source = checks_text(machine, Files())
        if errors := ChecksFile(source).against(machine).errors:
            raise HasErrors(errors)
        generated = generate(machine, source)
    except NotWritten as why:
        raise UsageError(str(why)) from None
    name = shown_path(source.path)
    if not (generated.gates or generated.scenarios):
        return _Addition(existing, None, [f"There is nothing to add to {name}.", *_reach(machine, generated)])
    checks = f"{counted(generated.gates, 'gate')} and {counted(generated.scenarios, 'scenario')}"
    done = f"Added {checks} to {name}." if existing else f"Wrote {name}, with {checks}."
    return _Addition(existing, generated.source, [done, *_reach(machine, generated)])


def _reach(machine: Machine, generated: Generated) -> Iterator[str]:
    """How far the checks go, and what they leave out."""
    yield from filter(None, [generated.facts_left_out])
    all_of = len(machine.transitions)
    yield f"The scenarios take {all_of - len(generated.untaken):,} of {counted(all_of, 'transition')}."
    past_the_limit = [transition for transition, reason in generated.untaken.items() if reason == PAST_THE_LIMIT]
    for transition, reason in generated.untaken.items():
        if reason != PAST_THE_LIMIT:
            yield f"  not taken  {transition_line(transition)}: {reason}"
    if past_the_limit:
        yield f"  not taken  {counted(len(past_the_limit), 'transition')}, since {PAST_THE_LIMIT}; the first is"
        yield f"             {transition_line(past_the_limit[0])}"


def save_walk(walk: Walk, name: str) -> Path:
    """Raises `UsageError` when it cannot be saved."""
    try:
        before, after = with_walk(walk, name, Files())
    except NotWritten as why:
        raise UsageError(str(why)) from None
    _save(before, after)
    return after.path


def _save(existing: Source | None, source: Source) -> None:
    try:
        save([Change(existing, source)])
    except NotSaved as why:
        raise UsageError(f"{shown_path(why.path)} {why}") from None
