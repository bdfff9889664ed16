"""The calls that only an audit has: refusals and stops."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from smllm_core.project.state_folder import escaped
from smllm_core.runs.records import AuditLine, Damage, Damages, Stamp, read_audit, stamp_of
from smllm_core.runs.trace_lines import refusal_kind
from smllm_core.runs.usage import BLOCKED, RUNAWAY


class Setbacks:
    """Those of one instance in one session."""

    def __init__(self) -> None:
        self.stalls: dict[tuple[str, str], int] = defaultdict(int)
        """By state, and by the kind of refusal or stop."""
        self.refused_steps: list[AuditLine] = []
        """The refused calls in which commands ran."""


class Audits:
    """A session's audit is read once, however many of a machine's instances it drove."""

    def __init__(self, folders: Sequence[Path], machine: str, damages: Damages) -> None:
        self._folders = [folder for folder in folders if stamp_of(str(folder))]
        self._machine, self._damages = machine, damages
        self.files: dict[str, Stamp | None] = {}
        """Each session's audit, as it was before it was read."""
        self._unclaimed: dict[tuple[str, str], Setbacks] = defaultdict(Setbacks)

    def claim(self, session: str, id: str) -> Setbacks | None:
        if session not in self.files:
            self.files[session] = file = audit_file(self._folders, session)
            if file:
                self._read(session, file.path)
        return self._unclaimed.pop((session, id), None)

    def is_missing(self, session: str) -> bool:
        return self.files[session] is None

    def damage(self, session: str) -> Damage | None:
        return self._damages.get(file.path) if (file := self.files[session]) else None

    def _read(self, session: str, path: str) -> None:
        for line in read_audit(path, self._damages, outcomes=("refused", BLOCKED, RUNAWAY)):
            if line.machine == self._machine and line.instance and line.source:
                setbacks = self._unclaimed[session, line.instance]
                kind = refusal_kind(line.reason) if line.outcome == "refused" else line.outcome
                setbacks.stalls[line.source, kind] += 1
                if ran_commands(line):
                    setbacks.refused_steps.append(line)


def audit_file(folders: Sequence[Path], session: str) -> Stamp | None:
    name = f"{escaped(session)}.jsonl"
    return next(filter(None, (stamp_of(os.path.join(folder, name)) for folder in folders)), None)


def lost_race(line: AuditLine) -> bool:
    return refusal_kind(line.reason) == "lost a race"


def ran_commands(line: AuditLine) -> bool:
    """Whether it is a refused call that is still a step of the run."""
    if line.outcome != "refused":
        return False
    return any(one.startswith("Guard: command ") for one in line.trace) or lost_race(line)
