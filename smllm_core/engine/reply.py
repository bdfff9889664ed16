"""What a step gives back."""

from typing import Literal, NamedTuple

from smllm_core.engine import text
from smllm_core.engine.session import Instance, Session
from smllm_core.engine.trace import Trace
from smllm_core.engine.world import Setup


class Response(NamedTuple):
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

    @property
    def state(self) -> str | None:
        """Be it a final one; None when the reply is from idle."""
        return self.instance.state if self.instance else None

    @property
    def completed(self) -> bool:
        return self.instance is not None and self.instance.status == "completed"

    @property
    def text(self) -> str:
        """The block that the agent reads."""
        return text.block(text.header(self.setup, self.session, self.instance), self._body())

    def as_json(self) -> dict[str, object]:
        at = self.setup.held(self.session)
        values = (at.machine, at.state, at.id, at.ref) if at else (None,) * 4
        location = dict(zip(("machine", "state", "instance", "ref"), values, strict=True))
        return {"ok": self.ok, "session": self.session.key, "location": location, "text": self.text}

    def _body(self) -> list[str]:
        setup, session, instance, trace = self.setup, self.session, self.instance, self.trace
        remarks = text.lines(*trace.notes(setup), *trace.guard_results(), *trace.failures())
        if self.kind == "yield":
            return remarks
        if self.kind == "paused list":
            return text.paused_list(setup, session) + text.events(setup, session)
        if self.kind == "arrival" and instance:
            arrival = text.lines(trace.arrival(setup.machines[instance.machine].kind))
            body = arrival + text.params_line(trace.params) + remarks + text.instructions(*trace.prompts)
            if self.completed:
                body += text.completed(setup, instance) + text.idle_list(setup, session) + text.events(setup, session)
            return body
        lost = text.lost_state(setup, instance) if instance else []
        error = [] if self.ok else text.lines(f"error: {self.error}")
        shown = text.instructions(*trace.prompts) if instance else text.idle_list(setup, session, *trace.prompts)
        return lost + remarks + error + shown + text.events(setup, session)
