"""Follows one run from its first line to its last: replays it, judges it, and counts what it did."""

from functools import cached_property
from heapq import heappop, heappush
from itertools import chain, count, pairwise

from smllm_core.engine.session import Instance
from smllm_core.project.state_folder import SavedInstance
from smllm_core.runs import effects
from smllm_core.runs.audits import Audits, lost_race
from smllm_core.runs.effects import GAP
from smllm_core.runs.judging import Judge, Verdicts
from smllm_core.runs.records import HISTORY, LAST_TIME, AuditLine, Damages, HistoryLine
from smllm_core.runs.replay import Replay, Replayer, completes
from smllm_core.runs.results import Mark, Misfit, Run
from smllm_core.runs.usage import Usage

_LOST = "some of its history is lost"


class Follower:
    def __init__(
        self, replayer: Replayer, judge: Judge, audits: Audits, id: str, saved: SavedInstance | None, history: str
    ) -> None:
        self._traces, self._judge, self._audits = replayer.traces, judge, audits
        self._id, self._saved, self._history = id, saved, history
        self._replay, self._verdicts = Replay(replayer, id), Verdicts(judge)
        self.sessions: set[str] = set()
        self._refused: list[tuple[int, int, AuditLine]] = []
        """A heap of the refused steps that are still to come, by time."""
        self._order = count()
        self._steps = self._number = 0
        self._displacements = 0
        """How often another interruption may have paused the instance, which writes it without a line."""
        self._last: HistoryLine | None = None
        self._misfit: Misfit | None = None
        self._has_gap = self._has_yielded = False

    def follow(self, usage: Usage, damages: Damages) -> Run | None:
        """None when there is no record of it at all."""
        saved = self._saved and self._saved.instance
        for (number, line), (_, following) in pairwise(chain(HISTORY.read(self._history, damages), [(0, None)])):
            if line:
                self._take(number, line, completes(line, following, saved), usage)
            elif self._may_have_lost_lines:
                self._skip_gap()
        self._take_refused(LAST_TIME + 1, usage)
        return self._result()

    @cached_property
    def _may_have_lost_lines(self) -> bool:
        """A damaged line hides no step when the others account for each time that the instance was written."""
        return not self._saved or self._saved.version > sum(bool(line) for _, line in HISTORY.read(self._history, {}))

    def _take(self, number: int, line: HistoryLine, ends: bool | None, usage: Usage) -> None:
        replay, verdicts, last = self._replay, self._verdicts, self._last
        state, status, _ = replay.position
        if line.session not in self.sessions:
            self._join(line.session, usage)
        if self._refused:
            self._take_refused(line.at, usage)
        if line.source != state:
            self._skip_gap()
        elif last and last.target and status == "active":
            usage.stayed(last.target, line.at - last.at)
        if status == "interrupted" and line.event == "enter":
            self._displacements += 1
        outline, details = self._traces.read(line.trace)
        effect = replay.step(line, outline, ends)
        change = self._judge.change(verdicts.levels, effect, line.source is None)
        verdicts.levels = change.levels
        if change.is_news:
            verdicts.note(change, Mark(number, line.at, line.event, line.source))
        if replay.misfit and not self._misfit:
            self._misfit = Misfit(Mark(number, line.at, line.event, line.source), replay.misfit)
        if change.approval:
            usage.approvals[change.approval, self._has_yielded] += 1
        self._has_yielded = line.event == "yield" or (self._has_yielded and not effect.entered)
        self._last, self._number, self._steps = line, number, self._steps + 1
        usage.count(effect, details)

    def _join(self, session: str, usage: Usage) -> None:
        self.sessions.add(session)
        if setbacks := self._audits.claim(session, self._id):
            usage.stalled(setbacks.stalls)
            for line in setbacks.refused_steps:
                heappush(self._refused, (line.at, next(self._order), line))

    def _take_refused(self, before: int, usage: Usage) -> None:
        while self._refused and self._refused[0][0] < before:
            *_, line = heappop(self._refused)
            outline, details = self._traces.read(line.trace)
            effect = effects.refusal(line.event or "", line.source, outline, self._traces, lost_race(line))
            change = self._judge.change(self._verdicts.levels, effect, False)
            self._verdicts.levels = change.levels
            self._verdicts.note(change, Mark(self._number, line.at, line.event or "", line.source, refused=True))
            usage.count(effect, details)

    def _skip_gap(self) -> None:
        self._has_gap = True
        self._verdicts.levels = self._judge.change(self._verdicts.levels, GAP, False).levels

    def _result(self) -> Run | None:
        saved, verdicts = self._saved, self._verdicts
        is_ahead = saved is not None and self._is_ahead(saved)
        is_current = saved and (saved.version >= self._steps or is_ahead)
        if not (instance := saved.instance if saved and is_current else self._replay.instance):
            return None
        if is_ahead:  # The lost line may be any that left the state as it was.
            verdicts.doubt([*self._judge.gates], _LOST)
        if is_ahead or instance.state != self._replay.position.state:
            self._skip_gap()
        is_miscounted = self._is_miscounted(instance)
        self._doubt(is_miscounted)
        is_open = instance.status != "completed"
        at_risk = verdicts.risks(instance, not (self._misfit or self._has_gap or is_miscounted)) if is_open else ()
        return Run(
            self._id,
            instance.ref,
            instance.status,
            instance.state,
            self._steps,
            max(self._last.at if self._last else 0, min(saved.updated, LAST_TIME) if saved else 0),
            self._misfit,
            tuple(verdicts.broke.values()),
            tuple(verdicts.trusted.values()),
            tuple(verdicts.owes()) if is_open else (),
            tuple(at_risk),
            tuple(verdicts.unchecked.values()),
            verdicts.levels,
        )

    def _is_ahead(self, saved: SavedInstance) -> bool:
        """An instance is written before its line, so a call that was killed between the two leaves none."""
        is_displaced = (self._replay.position.status, saved.instance.status) == ("interrupted", "paused")
        return not self._steps or saved.version > self._steps + self._displacements + is_displaced

    def _is_miscounted(self, instance: Instance) -> bool:
        """A changed `reenter` shows in no line, but does in the saved visits."""
        visits = {state: instance.visits[state] for state in instance.visits}
        return not self._misfit and bool(visits) and visits != self._replay.visits

    def _doubt(self, is_miscounted: bool) -> None:
        verdicts, judge = self._verdicts, self._judge
        if open_gates := verdicts.open_gates():
            cause = "it does not fit the machine" if self._misfit else "its records leave open what ran"
            verdicts.doubt(open_gates, _LOST if self._has_gap else cause)
        if is_miscounted and not self._has_gap:
            verdicts.doubt([name for name, _ in judge.parts], "its saved visits differ from those of the replay")
        if judge.hurt_by_refusals and any(
            self._audits.is_missing(key) or self._audits.damage(key) for key in self.sessions
        ):
            verdicts.doubt(sorted(judge.hurt_by_refusals), "only an audit shows its refused steps")
        verdicts.doubt(judge.faulty, "the gate has an error")
