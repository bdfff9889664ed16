"""The forms of gate. Each is a monitor: it reads a run's moments and keeps a level, of which more is never safer."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

from smllm_core.base.wording import listed
from smllm_core.engine.moments import Completed, Fired, TookOver
from smllm_core.explore.selectors import COMMAND_KINDS, Moments, Selector, Term, Translation, any_of, phrase, uncovered
from smllm_core.model.names import BUILT_IN_EVENTS

SAFE = -1
"""Nothing that follows can break the gate."""
BROKEN = sys.maxsize
_NOTHING = Selector()
_WAITING: Moments = frozenset(map(Fired, BUILT_IN_EVENTS))
_TAKEOVER: Moments = frozenset([Fired("enter"), TookOver()])


class Gate(ABC):
    """A subclass takes and keeps a field for each of its keys: `at_most` for `atMost`."""

    key: ClassVar[str]
    """The key that names the form, and holds its `subject`."""
    broken_when: ClassVar[str]
    required: ClassVar[tuple[str, ...]] = ()
    optional: ClassVar[tuple[str, ...]] = ()
    relaxing: ClassVar[tuple[str, ...]] = ()
    """The keys whose moments satisfy or relax the gate. Those of the others can only make it stricter."""
    levels: ClassVar[tuple[int, ...]] = ()
    """All that it can have but `SAFE` and `BROKEN`, if they are few. Only then can it be proved backwards."""

    def __init__(self, subject: Selector, without: Moments = frozenset()) -> None:
        self.subject = subject
        self.without = without
        """Runs that hold one of these moments are left out. A run's first `enter` is always allowed."""

    # What it does

    @property
    @abstractmethod
    def start(self) -> int:
        """The level of a new instance."""

    @abstractmethod
    def step(self, level: int, moment: object, /) -> int:
        """The level after one moment."""

    def after(self, level: int, moments: Iterable[object]) -> int:
        for moment in moments:
            if level in (SAFE, BROKEN):
                break
            level = self.step(level, moment)
        return level

    def at_rest(self, level: int) -> int:
        """The level between two steps, when the first has ended at this one."""
        return level

    def after_step(self, level: int, moments: Iterable[object]) -> int:
        level = self.after(level, moments)
        return level if level == BROKEN else self.at_rest(level)

    @cached_property
    def parts(self) -> list[Self]:
        """It holds when each of these does. Only they can be stepped, for each has a level of its own."""
        needs = self.selectors.get("needs")
        return [self.replacing(needs=one) for one in needs.all_of] if needs and needs.all_of else [self]

    def replacing(self, **fields: Any) -> Self:
        own = {field: getattr(self, field) for field in ("subject", "without", *map(field_of, self.other_keys()))}
        return type(self)(**own | fields)

    @cached_property
    def selectors(self) -> dict[str, Selector]:
        """Each key that names moments, with those."""
        values = {self.key: self.subject} | {key: getattr(self, field_of(key)) for key in self.other_keys()}
        return {key: value for key, value in values.items() if isinstance(value, Selector)}

    @cached_property
    def watched(self) -> Moments:
        """No other moment changes the level."""
        return frozenset().union(*(selector.moments for selector in self.selectors.values()))

    @property
    def heeds_waiting(self) -> bool:
        """Whether a takeover cannot stand in for a pause and a return, so that its graph needs `View.waits`."""
        return not (self.watched.isdisjoint(_WAITING) and self.without.isdisjoint(_TAKEOVER))

    def preconditions(self) -> Iterator[tuple[str, "Gate"]]:
        """What some run must do for the gate to say anything: each in words, and as a gate that such a run breaks."""
        yield f"gets as far as {self.subject.words('doing')}", Never(self.subject, self.without)

    @property
    def relaxed_by(self) -> Moments:
        return frozenset().union(*(self.selectors[key].moments for key in self.relaxing))

    @property
    def watched_values(self) -> frozenset[tuple[str, str, str]]:
        """Each event, param and value that a `with` names."""
        terms = (term for selector in self.selectors.values() for term in selector.with_params.values())
        return frozenset(
            (term.name, param, value) for term in terms for param, values in term.params for value in values
        )

    @property
    def has_gap(self) -> bool:
        """Whether a run may rest between what the gate needs and its subject."""
        return False

    @property
    def has_duty(self) -> bool:
        """Whether a run may rest with something owed."""
        return False

    @classmethod
    def other_keys(cls) -> tuple[str, ...]:
        return (*cls.required, *cls.optional)

    def leaving_out(self, *moments: object) -> Self:
        return self.replacing(without=self.without.union(moments))

    # What it says

    @abstractmethod
    def sentence(self) -> str:
        """What is true when it holds."""

    @abstractmethod
    def violation(self, last: Term | None, cause: Term | None) -> str:
        """What is wrong with a way. It breaks the gate at `last`, and `cause` is what last raised the level from 0."""

    # What loosens it

    def loosenings(self, old: "Gate", translate: Translation) -> Iterator[str]:
        """How it asks for less than the old one did, apart from `without`."""
        if old.key != self.key:
            yield f"it has `{self.key}` in place of `{old.key}`"
            return
        for part in old.parts:  # Each that the old one asked for must still be asked for.
            yield from min((list(own._widenings(part, translate)) for own in self.parts), key=len)

    def _widenings(self, old: "Gate", translate: Translation) -> Iterator[str]:
        for key, selector in self.selectors.items():
            earlier = old.selectors.get(key, _NOTHING)
            before, now = earlier.meanings(translate), selector.meanings()
            if key in self.relaxing:
                verb, changed = "now has", uncovered(now, before) | (set(selector.unmatched) - set(earlier.written))
            else:
                verb, changed = "no longer has", uncovered(before, now) | _lifted_bans(earlier, selector)
            if changed and set(earlier.written) != set(selector.written):
                yield f"`{key}` {verb} {listed(sorted(set(map(str, changed))))}"


class Before(Gate):
    """Its level is 1 while it is closed."""

    key = "before"
    broken_when = "`before` comes with no `needs` earlier: in the run, since `since`, or with `fresh` in its step."
    required = relaxing = ("needs",)
    optional = ("since", "fresh")
    levels = (0, 1)

    def __init__(
        self,
        subject: Selector,
        without: Moments = frozenset(),
        needs: Selector = _NOTHING,
        since: Selector = _NOTHING,
        fresh: bool = False,
    ) -> None:
        super().__init__(subject, without)
        self.needs, self.since, self.fresh = needs, since, fresh

    @property
    def start(self) -> int:
        return 1

    def step(self, closed: int, moment: object, /) -> int:
        if closed and self.subject.matches(moment):
            return BROKEN
        if self.needs.matches(moment):
            return 0 if self.fresh or self.since.moments else SAFE
        return 1 if self.since.matches(moment) else closed

    def at_rest(self, closed: int) -> int:
        return 1 if self.fresh else closed

    @property
    def has_gap(self) -> bool:
        return not self.fresh

    def sentence(self) -> str:
        when = "" if not self.fresh else ", each in the same step" if self.needs.all_of else " in the same step"
        return f"{self.subject.spelt_out('does')} only after {_met(self.needs, when + _since(self.since))}"

    def violation(self, last: Term | None, cause: Term | None) -> str:
        needed = f"before {self.needs.words('has')}"
        if cause:
            return f"{_can(last)}{_after(cause)}, {needed} again"
        return f"{_can(last)} {needed}{' in the same step' if self.fresh else ''}"

    def loosenings(self, old: Gate, translate: Translation) -> Iterator[str]:
        if isinstance(old, Before) and old.fresh and not self.fresh:
            yield "it is no longer `fresh`"
        yield from super().loosenings(old, translate)


class After(Gate):
    """Its level is 1 while something is owed."""

    key = "after"
    broken_when = "A step ends in a final state with no `needs` since the last `after`."
    required = relaxing = ("needs",)
    levels = (0, 1)

    def __init__(self, subject: Selector, without: Moments = frozenset(), needs: Selector = _NOTHING) -> None:
        super().__init__(subject, without)
        self.needs = needs

    @property
    def start(self) -> int:
        return 0

    def step(self, owed: int, moment: object, /) -> int:
        if owed and isinstance(moment, Completed):
            return BROKEN
        if self.subject.matches(moment):
            return 1
        return 0 if self.needs.matches(moment) else owed

    @cached_property
    def watched(self) -> Moments:
        return super().watched | {Completed()}

    @property
    def has_duty(self) -> bool:
        return True

    def preconditions(self) -> Iterator[tuple[str, Gate]]:
        yield from super().preconditions()
        yield f"completes after {self.subject.words('doing')}", After(self.subject, self.without)

    def sentence(self) -> str:
        return f"once {self.subject.spelt_out('has')}, it completes only after {_met(self.needs)}"

    def violation(self, last: Term | None, cause: Term | None) -> str:
        return f"the instance can complete{_after(cause)}, before {self.needs.words('has')}"


class Never(Gate):
    """Its level is 1 while it is armed."""

    key = "never"
    broken_when = "`never` comes. With `once`, only after that; `until` lifts the ban until the next `once`."
    optional = ("once", "until")
    relaxing = ("until",)
    levels = (0, 1)

    def __init__(
        self,
        subject: Selector,
        without: Moments = frozenset(),
        once: Selector | None = None,
        until: Selector = _NOTHING,
    ) -> None:
        super().__init__(subject, without)
        self.once, self.until = once, until

    @property
    def start(self) -> int:
        return 0 if self.once else 1

    def step(self, armed: int, moment: object, /) -> int:
        if armed and self.subject.matches(moment):
            return BROKEN
        if self.once and self.once.matches(moment):
            return 1
        if self.until.matches(moment):
            return 0 if self.once else SAFE
        return armed

    def preconditions(self) -> Iterator[tuple[str, Gate]]:
        if self.once:
            yield f"gets as far as {self.once.words('doing')}", Never(self.once, self.without)
        if self.subject.moments and self.subject.moments <= self.without:
            yield f"gets as far as {self.subject.words('doing')}", Never(self.subject, self.without)

    def sentence(self) -> str:
        once = f" once {self.once.spelt_out('has')}" if self.once else ""
        until = f", until {self.until.spelt_out('has')}" if self.until.written else ""
        return f"{self.subject.spelt_out('never')}{once}{until}"

    def violation(self, last: Term | None, cause: Term | None) -> str:
        return _can(last) + _after(cause)

    def loosenings(self, old: Gate, translate: Translation) -> Iterator[str]:
        if isinstance(old, Never) and self.once and not old.once:
            yield "it now waits for `once`"
        yield from super().loosenings(old, translate)


class Limit(Gate):
    """Its level is the count."""

    key = "limit"
    broken_when = "`limit` comes more than `atMost` times, counted from the last `since`."
    required = ("atMost",)
    optional = relaxing = ("since",)

    def __init__(
        self, subject: Selector, without: Moments = frozenset(), at_most: int = 0, since: Selector = _NOTHING
    ) -> None:
        super().__init__(subject, without)
        self.at_most, self.since = at_most, since

    @property
    def start(self) -> int:
        return 0

    def step(self, count: int, moment: object, /) -> int:
        count += self.subject.matches(moment)
        if count > self.at_most:
            return BROKEN
        return 0 if self.since.matches(moment) else count

    def sentence(self) -> str:
        return f"{self.subject.spelt_out('does')} at most {_times(self.at_most)}{_since(self.since)}"

    def violation(self, last: Term | None, cause: Term | None) -> str:
        happens = self.subject.words("can") if len(self.subject.written) > 1 else _can(last)
        return f"{happens} {_times(self.at_most + 1)}, and the limit is {self.at_most:,}"

    def loosenings(self, old: Gate, translate: Translation) -> Iterator[str]:
        if isinstance(old, Limit) and self.at_most > old.at_most:
            yield f"`atMost` rises from {old.at_most} to {self.at_most}"
        yield from super().loosenings(old, translate)


FORMS: dict[str, type[Gate]] = {form.key: form for form in (Before, After, Never, Limit)}


def field_of(key: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key)


def never(*moments: object, without: Iterable[object] = ()) -> Gate:
    """The ways that break it are the ways to one of the moments."""
    return Never(any_of(moments), frozenset(without))


def _can(term: Term | None) -> str:
    return phrase(filter(None, [term]), "can")


def _after(cause: Term | None) -> str:
    return f" after {phrase([cause], 'was')}" if cause else ""


def _met(needs: Selector, when: str = "") -> str:
    outcome = ", whether it passed or not" if any(term.kind == "runs" for term in needs.terms) else ""
    return f"{needs.spelt_out('has')}{when}{outcome}"


def _since(since: Selector) -> str:
    return f" since {since.spelt_out('last')}" if since.written else ""


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _has_fewer_words(term: Term, other: Term) -> bool:
    return other.kind in COMMAND_KINDS and term.kind in ("runs", other.kind) and f" {term.name} " in f" {other.name} "


def _lifted_bans(old: Selector, new: Selector) -> set[Term]:
    """A text that matches no command today still bans tomorrow's. Fewer of its words ban more."""
    return {
        ban
        for ban in set(old.unmatched).difference(new.written)
        if not any(term.covers(ban) or _has_fewer_words(term, ban) for term in new.written)
    }
