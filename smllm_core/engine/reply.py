"""What a step gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from smllm_core.engine import text
from smllm_core.engine.session import Instance, Session
from smllm_core.engine.world import Setup
from smllm_core.model.parts import Transition


@dataclass(slots=True)
class Trace:
    """What happened in a step, in order."""

    how: str = ""
    via: list[str] = field(default_factory=list)
    params: list[text.Value] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)
    entered: list[str] = field(default_factory=list)
    taken: list[Transition] = field(default_factory=list)


@dataclass
class Response:
    setup: Setup
    kind: Literal["arrival", "view", "yield", "paused list"]
    session: Session
    """As the step leaves it."""
    instance: Instance | None
    """The one that the header names: the active one, or one that has just completed."""
    trace: Trace
    error: str | None = None

    @property
    def ok(self) -> bool:
        return self.error is None

    @cached_property
    def text(self) -> str:
        """The block that the agent reads. A search takes thousands of steps and never asks for it."""
        return text.block(text.header(self.setup, self.session, self.instance), self._body())

    def as_json(self) -> dict[str, object]:
        at = self.session.active
        values = (at.machine, at.state, at.id, at.ref) if at else (None,) * 4
        location = dict(zip(("machine", "state", "instance", "ref"), values, strict=True))
        return {"ok": self.ok, "session": self.session.key, "location": location, "text": self.text}

    def _body(self) -> list[str]:
        setup, session, instance, trace = self.setup, self.session, self.instance, self.trace
        remarks = text.lines(*trace.notes, *trace.guards, *trace.failures)
        if self.kind == "yield":
            return remarks
        if self.kind == "paused list":
            return text.paused_list(setup, session) + text.events(setup, session)
        if self.kind == "view":
            error = [] if self.ok else text.lines(f"error: {self.error}")
            shown = text.instructions(*trace.prompts) if instance else text.idle_list(setup, session, *trace.prompts)
            return remarks + error + shown + text.events(setup, session)
        via = f" via {', '.join(trace.via)}" if trace.via else ""
        body = text.lines(f"Arrived by: {trace.how}{via}") + text.params_line(trace.params)
        body += remarks + text.instructions(*trace.prompts)
        if instance and instance.status == "completed":
            body += text.completed(setup, instance) + text.idle_list(setup, session) + text.events(setup, session)
        return body
