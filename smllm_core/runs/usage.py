"""Counts what runs did. What it keeps is bounded by the machine's size, however many steps there are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from smllm_core.engine.moments import DRY_FAILURE, Ended, Entered, Took
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Transition
from smllm_core.runs.effects import Effect
from smllm_core.runs.results import Approvals, CommandUse, Run, StateUse

BLOCKED, RUNAWAY = "block", "runaway"
_LAST_WORDS = 120
_MOST_ENDINGS, _MOST_EFFECTS = 200, 2_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_DIGITS = b"0123456789"


class _Endings:
    """How a command's failures end. Those that differ only in their numbers, such as a duration, are one."""

    def __init__(self) -> None:
        self.counts, self.examples = Counter[bytes](), dict[bytes, str]()

    def add(self, words: str, count: int = 1) -> None:
        key = words.encode().translate(None, _DIGITS)  # Bytes translate much faster than text.
        self.counts[key] += count
        self.examples.setdefault(key, words)
        if len(self.counts) > _MOST_ENDINGS:
            self.counts = Counter(dict(self.counts.most_common(_MOST_ENDINGS // 2)))
            self.examples = {key: self.examples[key] for key in self.counts}

    def commonest(self) -> str | None:
        return next((self.examples[key] for key, _ in self.counts.most_common(1)), None)


class Usage:
    def __init__(self) -> None:
        self._moments = Counter[Entered | Took | Ended]()
        self._effects: dict[Effect, int] = defaultdict(int)
        """The steps whose moments are not counted yet. Those that are alike are then counted at one go."""
        self._stays: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        """By state and seconds."""
        self._stalls: dict[str, Counter[str]] = defaultdict(Counter)
        """By state, and by the kind of refusal or stop."""
        self.approvals = Counter[tuple[str, bool]]()
        """By event, and by whether a `yield` came first."""
        self._endings = defaultdict[Command, _Endings](_Endings)

    def stayed(self, state: str, milliseconds: int) -> None:
        seconds = (milliseconds + 500) // 1000 if milliseconds > 0 else 0
        self._stays[state][seconds if seconds < 1000 else round(seconds, 3 - len(str(seconds)))] += 1

    def stalled(self, stalls: Mapping[tuple[str, str], int]) -> None:
        for (state, kind), count in stalls.items():
            self._stalls[state][kind] += count

    def count(self, effect: Effect, details: Sequence[str]) -> None:
        """`details` say how each of the step's failures ended."""
        self._effects[effect] += 1
        if len(self._effects) > _MOST_EFFECTS:
            self._count_moments()
        if details:
            for command, detail in zip(effect.failed, details, strict=False):
                if command:
                    self._endings[command].add(_last_words(detail))

    def _count_moments(self) -> Counter[Entered | Took | Ended]:
        for effect, count in self._effects.items():
            for moment in effect.used:
                self._moments[moment] += count
        self._effects.clear()
        return self._moments

    def add(self, other: "Usage") -> None:
        self._moments.update(other._count_moments())
        for state, stays in other._stays.items():
            for seconds, count in stays.items():
                self._stays[state][seconds] += count
        for state, stalls in other._stalls.items():
            self._stalls[state].update(stalls)
        self.approvals.update(other.approvals)
        for command, endings in other._endings.items():
            for key, count in endings.counts.items():
                self._endings[command].add(endings.examples[key], count)

    def states(self, machine: Machine, runs: Iterable[Run]) -> dict[str, StateUse]:
        waiting = Counter(run.state for run in runs if run.status != "completed")
        moments = self._count_moments()
        entered = (moment.state for moment in moments if isinstance(moment, Entered))
        found = {}
        for name in dict.fromkeys([*machine.states, *sorted({*entered, *waiting})]):
            stays, refusals = self._stays[name], dict(self._stalls[name].most_common())
            blocked, runaway = refusals.pop(BLOCKED, 0), refusals.pop(RUNAWAY, 0)
            times = _median(stays), max(stays, default=None)
            found[name] = StateUse(moments[Entered(name)], *times, refusals, blocked, runaway, waiting[name])
        return found

    def transitions(self, machine: Machine) -> dict[Transition, int]:
        moments = self._count_moments()
        return {transition: moments[Took(transition)] for transition in machine.transitions}

    def commands(self, machine: Machine) -> dict[Command, CommandUse]:
        moments = self._count_moments()
        counts = ((one, moments[Ended(one)], moments[Ended(one, DRY_FAILURE)]) for one in machine.commands)
        return {
            command: CommandUse(passes + failures, failures, self._endings[command].commonest())
            for command, passes, failures in counts
            if passes or failures
        }

    def waits(self) -> dict[str, Approvals]:
        counts = self.approvals
        events = sorted({event for event, _ in counts})
        return {event: Approvals(counts[event, True] + counts[event, False], counts[event, False]) for event in events}


def _median(counts: Mapping[int, int]) -> int | None:
    """Of two in the middle, it is their mean."""
    values, total = sorted(counts), sum(counts.values())
    ranks = [*zip(values, accumulate(counts[value] for value in values), strict=True)]
    middle = (next(value for value, rank in ranks if rank > index) for index in ((total - 1) // 2, total // 2))
    return sum(middle) // 2 if total else None


def _last_words(detail: str) -> str:
    words = _COLOUR.sub("", detail)
    return words if len(words) <= _LAST_WORDS else "…" + words[-_LAST_WORDS:].split(" ", 1)[-1]
