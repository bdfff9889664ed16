"""All that a step learns from outside: the machines, commands' results and prompt files."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from smllm_core.engine.session import Instance, Session, Status
from smllm_core.files import Folder, Unreadable
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command
from smllm_core.syntax.source import Source

UNKNOWN = "?"
"""Stands for a name or a command that a mistake in the file hides."""
SIMULATED_SESSION = Session("sm-000000")


def numbered_id(session: Session) -> str:
    return f"i-{len(session.instances) + 1:06}"


class Setup(NamedTuple):
    """The machines that a session can enter, and who drives them."""

    machines: Mapping[str, Machine]
    hosted: bool
    """Whether a host is there to fire host events."""
    idle_prompt: str = ""
    new_id: Callable[[Session], str] = numbered_id

    def enterable(self) -> dict[str, Machine]:
        return {id: machine for id, machine in self.machines.items() if self.hosted or not machine.host_events}

    def waiting(self, session: Session, status: Status) -> list[Instance]:
        """The instances that were put aside, without those whose machine is gone."""
        return [one for one in session.instances if one.status == status and one.machine in self.machines]

    def title(self, instance: Instance) -> str:
        return f"{self.machines[instance.machine].kind} {instance.label}"

    def whereabouts(self, instance: Instance) -> str:
        return f"{self.title(instance)} ({instance.machine}) at {instance.state}"


def machine_id(machine: Machine) -> str:
    return machine.id.value if machine.id else UNKNOWN


def alone(machine: Machine) -> Setup:
    """One machine under a host, with no config."""
    return Setup({machine_id(machine): machine}, hosted=True)


class Launch(NamedTuple):
    """A command that a step wants run."""

    command: Command
    is_guard: bool
    folder: Folder | None
    variables: Mapping[str, str]


class World(Protocol):
    def run(self, call: Launch) -> str | None:
        """None when the command succeeds, else how it failed."""

    def read(self, folder: Folder, path: str) -> Source | Unreadable:
        """A prompt file."""


class DryRun:
    """Starts no process: `passes` decides each command guard, and command actions succeed."""

    def __init__(self, passes: Callable[[Command], bool] = lambda _: True) -> None:
        self._passes = passes
        self.guards: list[Command] = []
        self.outcomes: list[bool] = []
        self.not_run: list[Command] = []

    def run(self, call: Launch) -> str | None:
        if not call.is_guard:
            self.not_run.append(call.command)
            return None
        self.guards.append(call.command)
        self.outcomes.append(self._passes(call.command))
        return None if self.outcomes[-1] else "exited 1"

    def read(self, folder: Folder, path: str) -> Source | Unreadable:
        return folder.read(path)
