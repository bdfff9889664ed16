"""Plays a history on another version of its machine, to see whether each event still leads where it led."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence

from smllm_core.engine.moments import Ended
from smllm_core.engine.params import Params
from smllm_core.engine.reply import Response
from smllm_core.engine.world import DryRun, Launch
from smllm_core.model.names import param_variable
from smllm_core.runs.records import HistoryLine
from smllm_core.runs.replay import Replay, Replayer, StepKind, other_way
from smllm_core.runs.trace_lines import Outline

UNKNOWN_GUARD = "a guard that the run did not meet"
"""The misfit of a step that may only have gone another way because such a guard was taken to pass."""


class LooseReplay(Replay):
    """Guards may have moved, so an outline names each by its command's `line`. Actions make no difference."""

    def __init__(self, replayer: Replayer, id: str) -> None:
        super().__init__(replayer, id)
        self._comparisons = [one.comparison for one in self._machine.commands if one.comparison]

    def replies(
        self, line: HistoryLine, outline: Outline, params: Params, details: Sequence[str] = ()
    ) -> Iterator[Response]:
        results = defaultdict[str, deque[bool]](deque)
        for command, passed in outline.guards:
            results[command].append(passed)

        def passes(launch: Launch) -> bool:
            left = results[launch.command.line] if launch.command.is_guard else None
            return left.popleft() if left else launch.passes_by_default

        yield self._fire(line, params, DryRun(passes))

    def _params_kind(self, line: HistoryLine) -> Hashable:
        """A comparison that the run did not meet goes by the value."""
        results = tuple(
            one.passes(value)
            for name, value in line.params.items()
            for one in self._comparisons
            if one.variable == param_variable(name)
        )
        return super()._params_kind(line), results

    def _misfit(self, kind: StepKind, reply: Response) -> str | None:
        why = other_way(kind, reply)
        return UNKNOWN_GUARD if why and has_unknown_guard(reply.trace.moments, kind.outline) else why


def has_unknown_guard(moments: Sequence[object], outline: Outline) -> bool:
    recorded = {command for command, _ in outline.guards}
    guards = (moment.command for moment in moments if isinstance(moment, Ended) and moment.command.is_guard)
    return any(guard.line not in recorded and not guard.comparison for guard in guards)
