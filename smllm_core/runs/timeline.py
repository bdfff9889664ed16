"""One run across its sessions: each call, and what the agent read in reply."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import islice, permutations, zip_longest
from typing import Literal, NamedTuple

from smllm_core.engine import text
from smllm_core.engine.reply import Response
from smllm_core.engine.session import Session
from smllm_core.engine.step import view
from smllm_core.engine.world import DryRun, alone, machine_id
from smllm_core.model.machine import Machine
from smllm_core.project.state_folder import utf8
from smllm_core.runs.audits import audit_file
from smllm_core.runs.effects import MOST_COURSES
from smllm_core.runs.following import Follower
from smllm_core.runs.reader import Record, RunReader, records_in
from smllm_core.runs.records import HISTORY, AuditLine, Damage, Damages, HistoryLine, read_audit
from smllm_core.runs.replay import Replay, completes
from smllm_core.runs.results import Mark, Run
from smllm_core.runs.trace_lines import Outline
from smllm_core.runs.usage import Usage

Match = Literal["exact", "differs", "unchecked", "not rebuilt"]
"""How a rebuilt text compares with the audit's hash. It is `unchecked` when there is no hash."""

_MOST_PARAMS_OF_ENTER = 3


class Reading(NamedTuple):
    match: Match
    text: str | None = None
    """Of a reply that completes the run and so is not rebuilt, it is the part before the idle list."""


class Call(NamedTuple):
    at: int
    session: str
    kind: str
    """`fire`, `bind`, `view`, `menu` or `stop`."""
    event: str | None
    params: dict[str, str]
    source: str | None
    target: str | None
    outcome: str
    reason: str | None
    trace: Sequence[str]
    reading: Reading
    line: int | None = None
    """Its line in the history. Only an accepted event has one."""
    reply: Response | None = None
    """The engine's own, if it can give that line."""

    def is_at(self, step: Mark) -> bool:
        if step.refused:
            return (self.outcome, self.at, self.event) == ("refused", step.at, step.event)
        return (self.line, self.at) == (step.line, step.at)


class Timeline(NamedTuple):
    machine: Machine
    run: Run
    calls: list[Call]
    damaged: list[Damage]
    unaudited: list[str]
    """The sessions whose audit is missing."""


def timeline(reader: RunReader, id_or_ref: str) -> Timeline | None:
    """Like the runtime, it takes the name first for an id, and then for a ref."""
    folder, damages = reader.recorded.folder, Damages()
    named = [one for one in records_in(folder, {}) if id_or_ref in (one.id, _ref_of(one))] if folder else []
    if not (record := min(named, key=lambda one: one.id != id_or_ref, default=None)):
        return None
    audits = reader.audits(damages)
    if not (run := Follower(reader.replayer, reader.judge, audits, *record).follow(Usage(), damages)):
        return None
    calls = [*_calls(reader, record)]
    return Timeline(
        reader.recorded.machine, run, calls, [*damages.values()], [*filter(audits.is_missing, audits.files)]
    )


def _ref_of(record: Record) -> str | None:
    return record.saved.instance.ref if record.saved else None


class _Audited(NamedTuple):
    line: AuditLine
    is_step: bool
    """Whether the history has it too."""


def _calls(reader: RunReader, record: Record) -> Iterator[Call]:
    machine, saved = reader.recorded.machine, record.saved and record.saved.instance
    history = [(number, line) for number, line in HISTORY.read(record.history, {}) if line]
    unpaired = Counter((line.session, line.at, line.event) for _, line in history)
    sessions = dict.fromkeys(line.session for _, line in history)
    queues = {session: deque(_audited(reader, session, record.id, unpaired)) for session in sessions}
    replay = Replay(reader.replayer, record.id)
    for (number, line), following in zip_longest(history, (line for _, line in history[1:])):
        earlier, own = _up_to(line, queues)
        yield from (_other_call(machine, replay, one) for one in earlier)
        outline, details = reader.replayer.traces.read(line.trace)
        reply, reading = _rebuilt(replay, line, outline, details, own.reply if own else None)
        fields = line.at, line.session, "fire", line.event, line.params, line.source, line.target, "accepted", None
        yield Call(*fields, line.trace, reading, number, reply)
        replay.step(line, outline, completes(line, following, saved))
    rest = sorted((one.line for queue in queues.values() for one in queue), key=lambda line: line.at)
    yield from (_other_call(machine, replay, line) for line in rest)


def _audited(reader: RunReader, session: str, id: str, unpaired: Counter[tuple[str, int, str]]) -> Iterator[_Audited]:
    """The session's calls while it held the instance, and those in idle that led up to each time that it took it."""
    file, in_idle = audit_file(reader.recorded.audit_folders, session), list[_Audited]()
    held = machine_id(reader.recorded.machine), id
    for line in read_audit(file.path, {}) if file else ():
        is_event, key = (line.call, line.outcome) == ("fire", "accepted"), (session, line.at, line.event or "")
        is_own = (line.machine, line.instance) == held
        # The audit may name no instance for an `enter` or a `resume`, or the one that the session held before.
        if is_event and unpaired[key] and (is_own or not line.instance or (line.event == "enter" and line.source)):
            unpaired[key] -= 1
            yield from (*in_idle, _Audited(line, True))
        elif not line.instance:
            in_idle.append(_Audited(line, False))
            continue
        elif is_own and not (is_event and line.event == "enter"):
            yield _Audited(line, False)
        in_idle.clear()


def _up_to(step: HistoryLine, queues: dict[str, deque[_Audited]]) -> tuple[list[AuditLine], AuditLine | None]:
    """Takes the calls that came before the step, and its own. Within a session the audit's order counts, not time."""
    own_queue, earlier, own = queues[step.session], list[AuditLine](), None
    next_step = next((one.line for one in own_queue if one.is_step), None)
    if next_step and (next_step.at, next_step.event) == (step.at, step.event):
        while (own := own_queue.popleft().line) is not next_step:
            earlier.append(own)
    for queue in queues.values():
        while queue and not queue[0].is_step and queue[0].line.at < step.at and not (own and queue is own_queue):
            earlier.append(queue.popleft().line)
    return sorted(earlier, key=lambda line: (line.at, line.session == step.session)), own


def _rebuilt(
    replay: Replay, line: HistoryLine, outline: Outline, details: Sequence[str], digest: str | None
) -> tuple[Response | None, Reading]:
    """A record sorts the params, while the reply to `enter` has them in the caller's order. So each order is tried."""
    params = [*line.params.items()]
    orders = permutations(params) if line.event == "enter" and len(params) <= _MOST_PARAMS_OF_ENTER else [params]
    played = (
        reply for order in orders for reply in islice(replay.replies(line, outline, order, details), MOST_COURSES)
    )
    replies = [reply for reply in played if replay.fits(line, outline, reply)]
    if not replies:
        return None, Reading("not rebuilt")
    if not (first := replies[0]).session.active:
        completion = text.completed(first.setup, first.instance) if first.instance else []
        start = "".join(first.text.rpartition(f"\n{completion[0]}")[:2]) if completion else None
        return first, Reading("not rebuilt", start)
    readings = [_compared(reply.text, digest) for reply in replies]
    return first, next((one for one in readings if one.match == "exact"), readings[0])


def _other_call(machine: Machine, replay: Replay, line: AuditLine) -> Call:
    words = _reply_in_place(machine, replay, line)
    reading = _compared(words, line.reply) if words else Reading("not rebuilt")
    fields = line.at, line.session, line.call, line.event, line.params, line.source, line.target
    return Call(*fields, line.outcome, line.reason, line.trace, reading)


def _reply_in_place(machine: Machine, replay: Replay, line: AuditLine) -> str | None:
    """The reply to a call that leaves the instance where it is."""
    instance = replay.instance
    if not instance or instance.status != "active" or not (line.source == line.target == instance.state):
        return None
    setup, session = alone(machine), Session(line.session, (instance,))
    if line.call in ("bind", "view"):
        return view(setup, session, DryRun()).text
    if line.call == "fire" and line.outcome != "refused":
        return None
    remarks = text.lines(*line.trace, *([f"error: {line.reason}"] if line.reason else []))
    return text.block(text.header(setup, session, instance), remarks, text.events(setup, session))


def _compared(words: str, digest: str | None) -> Reading:
    if not digest:
        return Reading("unchecked", words)
    is_exact = digest == "sha256:" + sha256(utf8(f"{words}\n")).hexdigest()
    return Reading("exact" if is_exact else "differs", words)
