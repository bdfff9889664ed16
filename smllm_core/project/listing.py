"""Whether the config in `.smllm/` lists a machine that lies under it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from smllm_core.files import Files, identity
from smllm_core.findings import Finding, Location
from smllm_core.model.machine import Machine
from smllm_core.model.words import PROJECT_CONFIG
from smllm_core.project.config import usable_config
from smllm_core.rules.lints.unlisted_machine import unlisted
from smllm_core.wording import Speller

_HOME = PROJECT_CONFIG.parent.name


class _Listing(NamedTuple):
    config: Location
    paths: set[str]
    missing: Speller
    """The names of listed files that do not exist: each has its error, and may be meant for an unlisted one."""


def check_listed(machine: Machine) -> Iterator[Finding]:
    """Of a machine that has `.smllm` in its path."""
    path = machine.source.path
    if machine.folder and path.name.endswith(".smllm.yaml"):
        home = next(folder for folder in path.parents if folder.name == _HOME)
        listing = machine.folder.files.derived(_listing, home / PROJECT_CONFIG.name)
        if listing and identity(path) not in listing.paths and not listing.missing.nearest(_stem(path)):
            yield unlisted(machine, listing.config)


def _listing(path: Path, files: Files) -> _Listing | None:
    if not (config := usable_config(path, files)):
        return None
    paths = [entry.path for entry in config.machines]
    missing = (_stem(path) for path in paths if path.name not in files.names(path.parent))
    return _Listing(Location(config.source), set(map(identity, paths)), Speller(missing))


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]
