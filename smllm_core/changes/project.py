"""Finds the machines and configs of two sides of a repository, pairs them, and compares one pair at a time."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from smllm_core.changes.compare import compare
from smllm_core.changes.difference import Difference, FileDiff, changed_lines
from smllm_core.changes.policies import policy_changes
from smllm_core.changes.sides import Side, Version, changed_lacks
from smllm_core.changes.texts import lines_of
from smllm_core.model.names import POLICY, machine_path
from smllm_core.project.globs import Globs
from smllm_core.project.snapshot import Snapshot
from smllm_core.rules.runtime.config import usable_config
from smllm_core.syntax.source import Source
from smllm_core.system.files import Folder, identity
from smllm_core.system.garbage import freeing_each

_Pair = tuple[Path | None, Path | None]


class _Found(NamedTuple):
    machines: set[Path]
    configs: set[Path]
    closed: list[FileDiff]
    """These are the folders that could not be listed."""


class Change(NamedTuple):
    """The step from a revision to the staged files or the work tree."""

    old: Side
    new: Side
    staged: Snapshot
    exclude: Sequence[str] = ()

    def diffs(self, paths: Sequence[Path], track: Callable[[Sequence[_Pair]], Iterable[_Pair]]) -> list[FileDiff]:
        """`track` hands out the pairs of machines one by one, and so can show progress."""
        before, now = self._find(self.old, paths), self._find(self.new, paths)
        # A machine that one side lacks may only have left its config, or have come from elsewhere.
        wanted = before.machines | now.machines
        old, new = set(filter(self.old.has, wanted)), set(filter(self.new.has, wanted))
        if old != new:
            old |= {path for path in self._find(self.old, [self.staged.top]).machines if not self.new.has(path)}
            new |= {path for path in self._find(self.new, [self.staged.top]).machines if not self.old.has(path)}
        pairs = [pair for pair in self._paired(old, new) if not wanted.isdisjoint(pair)]
        diffs = [*now.closed, *self._submodules(paths), *self._configs(before.configs | now.configs, wanted)]
        diffs += filter(None, (self._compare(*pair) for pair in freeing_each(track(pairs))))
        # Two configs in one folder have the same policy.
        return sorted({each.path: each for each in diffs}.values(), key=lambda each: each.path)

    def _find(self, side: Side, paths: Sequence[Path]) -> _Found:
        found, errors = side.search(paths, self.exclude)
        configs = {path for path in found if path.suffix == ".toml"}
        machines = {path for path in found - configs if not machine_path(path) and path.name != POLICY}
        machines.update(filterfalse(self._excluded(paths), side.listed_by(configs)))
        return _Found(machines, configs, [FileDiff("", error.file).failing_now([error]) for error in errors])

    def _excluded(self, paths: Sequence[Path], is_folder: bool = False) -> Callable[[Path], bool]:
        """A search of folders obeys the globs itself. This is for what is found in another way."""
        lines = [glob.removeprefix("./") for glob in self.exclude]
        globs = [Globs(base, lines) for base in {*paths, Path.cwd(), Path(Path.cwd().anchor)} if lines]
        return lambda path: any(each.verdict(path, is_folder) for each in globs)

    def _paired(self, old: set[Path], new: set[Path]) -> Iterator[_Pair]:
        """Pairs machines by path, and a moved one by its id or else by its states."""
        yield from ((path, path) for path in old & new)
        gone, added = sorted(old - new), sorted(new - old)
        for key in (_id_of, _states_of):
            waiting = {key(Version(path, self.old)): path for path in reversed(gone)} if added else {}
            moves = {path: waiting.pop(key(Version(path, self.new)), None) if waiting else None for path in added}
            yield from ((source, path) for path, source in moves.items() if source)
            gone, added = sorted(set(gone) - set(moves.values())), [path for path in added if not moves[path]]
        yield from ((path, None) for path in gone)
        yield from ((None, path) for path in added)

    def _compare(self, before: Path | None, now: Path | None) -> FileDiff | None:
        old = Version(before, self.old) if before else None
        new = Version(now, self.new) if now else None
        if new and self._has_no_history(old, new):
            if self.new.disk is self.staged:
                return None  # No commit holds it.
            reason = "git does not track it, so there is no old version; add it to this repository, or use `--exclude`"
            return FileDiff(new.id, new.path, not_compared=[reason])
        return compare(old, new, is_history=True)

    def _has_no_history(self, old: Version | None, new: Version) -> bool:
        """It lies outside the repository, or the old config lists it though git has never had it."""
        if not self.staged.resolved(new.path).is_relative_to(self.staged.top):
            return old is not None and self.old.object_id(old.path) is None
        return not old and self.old.state_dir(new.path) is not None and not self.staged.object_id(new.path)

    def _submodules(self, paths: Sequence[Path]) -> Iterator[FileDiff]:
        """One that has moved on may hold machines that only its missing commit knows of."""
        for folder, why in changed_lacks(self.old, self.new).items():
            is_wanted = any(folder.is_relative_to(identity(path)) for path in paths)
            if is_wanted and not self._excluded(paths, is_folder=True)(folder):
                yield FileDiff("", folder, not_compared=[f"it {why.reason}, or use `--exclude`"])

    def _configs(self, asked: set[Path], machines: set[Path]) -> Iterator[FileDiff]:
        """Of any other config above the machines, only its policy counts, and an error that hides what it lists."""
        above = {path for side in (self.old, self.new) for one in machines for path in side.configs_about(one)}
        for path in asked | {path for path in above if path.is_relative_to(self.staged.top)}:
            yield FileDiff("", path.with_name(POLICY)).adding(policy_changes(path, self.old, self.new))
            diff = FileDiff("", path)
            before, now = (
                side.config_errors(path) if path in asked or not usable_config(path, side.files) else []
                for side in (self.old, self.new)
            )
            if now or before:
                yield diff.failing_now(now) if now else diff.failing_before(before)
            elif path in asked and (lines := changed_lines(_idle_text(self.old, path), _idle_text(self.new, path))):
                yield diff.adding(
                    [Difference("text", "idle.on-enter", "what the agent reads when idle changes", lines)]
                )


def _id_of(version: Version) -> Hashable:
    return version.id


def _states_of(version: Version) -> Hashable:
    return frozenset(machine.states if (machine := version.analysis.machine) else [version.path])


def _idle_text(side: Side, path: Path) -> list[str]:
    config = usable_config(path, side.files)
    if not (config and (idle := config.idle)):
        return []
    file = Folder(side.files, idle.folder).read_prompt(idle.file) if idle.file else None
    return lines_of(file.text if isinstance(file, Source) else idle.text)
