"""Which checks files apply to a machine, and which files were meant to. This needs no explorer, so all may ask."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from smllm_core.base.spelling import folded
from smllm_core.base.wording import quoted
from smllm_core.findings.check_rules import FAULTY_CHECKS
from smllm_core.findings.finding import Finding, Location
from smllm_core.model.names import MACHINE_ENDING, POLICY, PROJECT_CONFIG, checks_path, machine_path
from smllm_core.rules.runtime.config import usable_config, user_config
from smllm_core.syntax.source import Source
from smllm_core.system.files import Files, Folder, Unreadable, identity, real_path

_LIKE_CHECKS = r"(?:s[lm]{2,5})?(?:[checks]{4,7}|gates|policy)ya?ml"
"""The end of a name such as `.smllm-check.yml`, once it is folded and has lost its dots."""


def own_checks(machine: Path, files: Files) -> list[Path]:
    """The checks file beside the machine, and the one beside the file that it is a link to."""
    beside = filter(None, map(checks_path, _names_of(machine, files)))
    found = [path for path in beside if path.name in files.names(path.parent)]
    return found[:1] if len(found) > 1 and len(set(map(identity, found))) == 1 else found


def policies(machine: Path, files: Files, configs: Iterable[Path] = ()) -> list[Path]:
    """The policy of each config that lists the machine: of these, the user's, and those above the machine."""
    if not machine.is_absolute():
        return []
    candidates = [
        *(path for path in configs if has_policy(path, files)),
        *files.derived(_guarded_above, machine.parent),
    ]
    listing = (path for path in candidates if identity(machine) in files.derived(_listed, path))
    return list({identity(policy): policy for policy in (path.with_name(POLICY) for path in listing)}.values())


def has_policy(config: Path, files: Files) -> bool:
    policy = files.read(config.with_name(POLICY))
    return not (isinstance(policy, Unreadable) and policy.missing)


def _guarded_above(folder: Path, files: Files) -> list[Path]:
    """The configs that have a policy, the nearest first."""
    further = files.derived(_guarded_above, folder.parent) if folder.parent != folder else user_config()
    here = (folder / PROJECT_CONFIG.name, folder / PROJECT_CONFIG)
    return [path for path in (*here, *further) if has_policy(path, files)]


def _listed(config: Path, files: Files) -> set[str]:
    usable = usable_config(config, files)
    return {identity(entry.path) for entry in usable.machines} if usable else set()


def _names_of(machine: Path, files: Files) -> list[Path]:
    return list(dict.fromkeys([machine, files.derived(real_path, machine)]))


def misnamed_checks(machine: Path, files: Files) -> Iterator[Finding]:
    """An error for each file that was meant as the machine's checks, but is not read as such."""
    for path in _names_of(machine, files) if machine.is_absolute() else ():
        stem = re.sub(r"(?:\.smllm)?\.[^.]*$", "", path.name)
        right = checks_path(path)
        remedy = f"name it {quoted(right.name)}" if right else f"name the machine {quoted(stem + MACHINE_ENDING)}"
        for unread in _meant_for(stem, path.parent, files):
            is_orphan = machine_path(unread) and without_machine(unread, files)
            yield is_orphan or about_file(unread, f"this file is not read, so nothing in it is checked; {remedy}")


def misnamed_policies(config: Path, files: Files) -> Iterator[Finding]:
    for unread in _meant_for("", config.parent, files):
        yield about_file(unread, f"this file is not read, so nothing in it is checked; name it `{POLICY}`")


def _meant_for(stem: str, folder: Path, files: Files) -> list[Path]:
    unread = files.derived(_unread_checks, folder)
    return [path for path in unread if re.fullmatch(re.escape(_plain(stem)) + _LIKE_CHECKS, _plain(path.name))]


def _unread_checks(folder: Path, files: Files) -> list[Path]:
    """The files in the folder that are named much like a checks file, and that hold checks."""
    names, found = files.names(folder), []
    for name in sorted(name for name in names if not name.endswith(MACHINE_ENDING) and name != POLICY):
        machine = machine_path(Path(name))
        if (machine and machine.name in names) or not re.search(f"{_LIKE_CHECKS}$", _plain(name)):
            continue
        if isinstance(source := files.read(folder / name), Source) and re.search(
            r"\b(?:gates|scenarios)\W?:", source.text
        ):
            found.append(folder / name)
    return found


def _plain(name: str) -> str:
    return folded(name).replace(".", "")


def without_machine(path: Path, files: Files) -> Finding | None:
    """The error of a checks file that cannot be read, or whose machine does not exist."""
    machine = machine_path(path)
    assert machine
    if isinstance(source := files.read(path), Unreadable):
        return about_file(path, f"the checks file {source.reason}")
    if machine.name in files.names(machine.parent):
        return None
    near = Folder(files, path.parent).nearest(machine.name)
    meant = checks_path(Path(near)) if near else None
    remedy = f"should it be named {quoted(meant.name)}?" if meant else "move it beside its machine, or delete it"
    return about_file(
        path, f"there is no machine {quoted(machine.name)} beside this file, so nothing is checked; {remedy}"
    )


def lone_policy(path: Path, files: Files) -> Finding:
    """The error of a policy that cannot be read, or has no config beside it."""
    if isinstance(source := files.read(path), Unreadable):
        return about_file(path, f"the checks file {source.reason}")
    return about_file(path, "there is no `config.toml` beside this policy, so nothing is checked; move it to `.smllm/`")


def about_file(path: Path, message: str) -> Finding:
    return Finding.of("error", FAULTY_CHECKS, message, Location(Source(path, "")))
