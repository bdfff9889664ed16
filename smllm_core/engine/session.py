"""What a step reads and gives back. Nothing here is ever changed in place, so going back costs nothing."""

from typing import Literal, NamedTuple

from smllm_core.engine.tally import Tally

Status = Literal["active", "interrupted", "paused", "completed"]


class Instance(NamedTuple):
    id: str
    machine: str
    state: str
    visits: Tally = Tally()
    status: Status = "active"
    ref: str | None = None
    way_back: str | None = None
    """The state that `resume` returns to from the fallback."""
    let_go: bool = False
    """The session left it as it was, when its machine was no longer configured."""

    @property
    def label(self) -> str:
        return self.id if self.ref is None else self.ref

    def entering(self, state: str) -> "Instance":
        return Instance(self.id, self.machine, state, self.visits.plus_one(state), "active", self.ref, self.way_back)


class Session(NamedTuple):
    key: str | None
    """None until an `enter` starts the session."""
    instances: tuple[Instance, ...] = ()
    """The last updated comes first."""

    @property
    def active(self) -> Instance | None:
        return self.first("active")

    def first(self, status: Status) -> Instance | None:
        for instance in self.instances:
            if instance.status == status and not instance.let_go:
                return instance
        return None

    def find(self, machine: str, id_or_ref: str) -> Instance | None:
        return next((one for one in self.instances if one.machine == machine and id_or_ref in (one.id, one.ref)), None)

    def updated(self, instance: Instance) -> "Session":
        return Session(self.key, (instance, *[other for other in self.instances if other.id != instance.id]))
