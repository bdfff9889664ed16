"""The moments that a gate speaks of, and how they are put into words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from smllm_core.base.wording import listed
from smllm_core.engine.moments import DRY_FAILURE, Course, Ended, Entered, Fired, FiredWith, Started
from smllm_core.model.parts import Command

Moments = frozenset[object]
Kind = Literal["event", "state", "runs", "passes", "fails"]
COMMAND_KINDS: tuple[Kind, ...] = ("runs", "passes", "fails")
Tense = Literal["does", "never", "can", "has", "was", "last", "doing"]

_VERBS: dict[Kind, tuple[str, ...]] = {
    "event": ("is fired", "is never fired", "can be fired", "has been fired", "was fired", "was last fired", "firing"),
    "state": (
        "is entered",
        "is never entered",
        "can be entered",
        "has been entered",
        "was entered",
        "was last entered",
        "entering",
    ),
    "runs": ("runs", "never runs", "can run", "has run", "ran", "last ran", "running"),
    "passes": ("passes", "never passes", "can pass", "has passed", "passed", "last passed", "passing"),
    "fails": ("fails", "never fails", "can fail", "has failed", "failed", "last failed", "failing"),
}
"""In the order of `Tense`."""


class Term(NamedTuple):
    """Moments as a checks file names them. A command goes by its line, wherever it stands."""

    kind: Kind
    name: str
    params: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """An event's `with`: each param, and the values of which it must have one."""

    def __str__(self) -> str:
        return " ".join([self.name, *(f"{param}={'|'.join(values)}" for param, values in self.params)])

    def covers(self, other: "Term") -> bool:
        """Whether it has every moment that the other has."""
        narrowed = dict(other.params)
        is_as_wide = all(param in narrowed and set(narrowed[param]) <= set(values) for param, values in self.params)
        return (self.kind, self.name) == (other.kind, other.name) and is_as_wide


Translation = Callable[[Term], Term | None]
"""A term of one version of a machine as another has it; None when that has no such thing."""


class Selector:
    """What one key of a gate means in one machine."""

    def __init__(
        self,
        moments: Moments = frozenset(),
        written: tuple[Term, ...] = (),
        terms: tuple[Term, ...] = (),
        unmatched: tuple[Term, ...] = (),
        rejected: Mapping[object, str] | None = None,
        all_of: tuple["Selector", ...] = (),
    ) -> None:
        self.moments = moments
        """An event with `with` is among them, though it matches only with those params."""
        self.written = written
        self.terms = terms
        """As written, but with each command that a text means in place of that text."""
        self.unmatched = unmatched
        """The texts that mean no command, and the names that the machine lacks."""
        self.rejected = rejected or {}
        """The moments of commands that hold a text but do not count, each with why."""
        self.all_of = all_of
        """Those that it joins with `all`."""

    @cached_property
    def with_params(self) -> dict[str, Term]:
        return {term.name: term for term in self.terms if term.params}

    def matches(self, moment: object) -> bool:
        if moment not in self.moments:
            return False
        if isinstance(moment, Fired) and (term := self.with_params.get(moment.event)):
            given = moment.params if isinstance(moment, FiredWith) else {}
            return all(given.get(param) in values for param, values in term.params)
        return True

    def words(self, tense: Tense) -> str:
        """As the author has put it."""
        return phrase(self.written, tense)

    def spelt_out(self, tense: Tense) -> str:
        """With the commands that it means."""
        return " and ".join(dict.fromkeys(phrase([*one.terms, *one.unmatched], tense) for one in self.all_of or [self]))

    def meanings(self, translate: Translation = lambda term: term) -> set[Term]:
        """Its terms in a form that can be compared. To run is to pass or to fail."""
        found: set[Term] = set()
        for term in filter(None, map(translate, self.terms)):
            found |= {Term("passes", term.name), Term("fails", term.name)} if term.kind == "runs" else {term}
        return found


def all_of(parts: Sequence[Selector]) -> Selector:
    return Selector(
        frozenset().union(*(part.moments for part in parts)),
        tuple(term for part in parts for term in part.written),
        tuple(term for part in parts for term in part.terms),
        all_of=tuple(parts),
    )


def uncovered(terms: set[Term], by: set[Term]) -> set[Term]:
    events = {term.name: term for term in by if term.kind == "event"}
    return {term for term in terms - by if term.name not in events or not events[term.name].covers(term)}


def any_of(moments: Iterable[object]) -> Selector:
    return Selector(frozenset(moments))


def command_moment(kind: Kind, command: Command) -> Started | Ended:
    return Started(command) if kind == "runs" else Ended(command, DRY_FAILURE if kind == "fails" else None)


def term_of(moment: Course) -> Term:
    match moment:
        case Fired():
            return Term("event", moment.event)
        case Entered():
            return Term("state", moment.state)
        case Started():
            return Term("runs", moment.command.line)
    assert isinstance(moment, Ended)
    return Term("passes" if moment.passed else "fails", moment.command.line)


def phrase(terms: Iterable[Term], tense: Tense) -> str:
    """As in "`pytest` or `tox` has passed"."""
    names: dict[Kind, list[str]] = {}
    for term in terms:
        names.setdefault(term.kind, []).append(str(term))
    form = "{verb} {names}" if tense == "doing" else "{names} {verb}"
    verbs = {kind: _VERBS[kind][get_args(Tense).index(tense)] for kind in names}
    joint = " and " if tense == "never" else " or "
    return joint.join(form.format(names=listed(each, "or"), verb=verbs[kind]) for kind, each in names.items())
