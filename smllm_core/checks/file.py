"""A checks file, read and held to its shape and to its machine's names."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

from smllm_core.analysis import syntax_errors, with_suggestions_only
from smllm_core.base.spelling import Speller
from smllm_core.base.wording import listed, quoted
from smllm_core.checks.matching import CommandTexts
from smllm_core.edit import common_fixes
from smllm_core.engine.offers import declared_offer
from smllm_core.engine.steps import parse_step
from smllm_core.explore.gates import FORMS
from smllm_core.explore.selectors import Kind
from smllm_core.findings.check_rules import FAULTY_CHECKS
from smllm_core.findings.finding import Finding, Location, ordered
from smllm_core.model.machine import Machine
from smllm_core.model.names import BUILT_IN_EVENTS, POLICY, checks_path
from smllm_core.model.parts import Text
from smllm_core.places import shapes
from smllm_core.places.place import Place
from smllm_core.shape.check import check_shape
from smllm_core.shape.checks import CHECKS, GATE, MOMENTS, NEEDS, STEP, TRUSTED_WAYS, VERSION
from smllm_core.syntax.parser import parse
from smllm_core.syntax.source import Source
from smllm_core.syntax.tree import Mapping
from smllm_core.system.files import Files, Unreadable


class ChecksFile:
    def __init__(self, source: Source) -> None:
        self.source, self.document = source, parse(source)
        self.root, shape_errors = check_shape(self.document, CHECKS)
        errors = syntax_errors(self.document, FAULTY_CHECKS)
        errors += (error._replace(rule=FAULTY_CHECKS.code) for error in shape_errors)
        self.is_policy = source.path.name == POLICY
        if self.root:
            errors += _faults(self.root)
            errors += _scenarios_of_policy(self.root) if self.is_policy else ()
        elif not errors:
            message = f"the file is empty; start it with `version: {VERSION}`, or let `smllm test --generate` write it"
            errors.append(Finding.of("error", FAULTY_CHECKS, message, Location(source)))
        self._own_errors = errors
        self._set_errors(errors)
        places = list(self.root.walk()) if self.root else []
        self._texts = [place for place in places if isinstance(place.shape, shapes.Text) and place.value is not None]
        self._unsure = {outer for place in places if place.unsure() for outer in place.lineage()}

    def against(self, machine: Machine) -> "ChecksFile":
        """The file, with an error for each name that the machine lacks too. To a policy, that only never happens."""
        if self.is_policy:
            return self
        held = copy(self)
        held._set_errors(ordered([*self._own_errors, *_unknown_names(self._texts, machine)]))
        return held

    def _set_errors(self, errors: list[Finding]) -> None:
        self.errors = [with_suggestions_only(error) for error in errors]
        spans = [*(error.location.span for error in self.errors if error.path or error.line), *self.document.dropped]
        self._error_starts = sorted(span.start for span in spans if span)

    @property
    def gates(self) -> list[Place[Any]]:
        return list(self.root.under("gates")) if self.root else []

    @property
    def scenarios(self) -> list[Place[Any]]:
        return list(self.root.under("scenarios")) if self.root and not self.is_policy else []

    def is_sound(self, check: Place[Any]) -> bool:
        """Whether the gate or scenario has no error, and none beside it that may have taken a part of it."""
        following = bisect_left(self._starts, check.extent.end)
        end = self._starts[following] if following < len(self._starts) else len(self.source.text) + 1
        is_touched = bisect_left(self._error_starts, check.extent.start) < bisect_left(self._error_starts, end)
        return not is_touched and check not in self._unsure

    @cached_property
    def _starts(self) -> list[int]:
        """Of the checks that could be read. A key that has slipped out of a gate stands among them, unread."""
        sections = self.root.children() if self.root else ()
        places = (*sections, *self.gates, *self.scenarios)
        return sorted(place.extent.start for place in places if place.value is not None and place.name not in GATE.keys)


def read_checks(path: Path, files: Files) -> ChecksFile | Unreadable:
    return files.derived(_read, path)


def _read(path: Path, files: Files) -> ChecksFile | Unreadable:
    return source if isinstance(source := files.read(path), Unreadable) else ChecksFile(source)


def checks_beside(machine: Machine) -> ChecksFile | None:
    path = checks_path(machine.source.path)
    file = read_checks(path, machine.folder.files) if path and machine.folder else None
    return file if isinstance(file, ChecksFile) else None


def has_key(place: Place[Any], key: str) -> bool:
    return isinstance(place.node, Mapping) and key in place.node.entries


def at_key(place: Place[Any], key: str) -> Place[Any]:
    """The place of a key that is written, be its value null."""
    assert isinstance(place.node, Mapping)
    entry = place.node.entries[key]
    found: Place[Any] | None = place.value.get(key)
    return found or Place(place.document, entry.value, place, key, entry.key, place.alias or entry.merged_by)


def _faults(root: Place[Any]) -> Iterator[Finding]:
    if (version := root.get("version")) and version.value != VERSION:
        message = f"this smllm-lsp reads only version {VERSION} of a checks file; write that, or upgrade smllm-lsp"
        yield version.error(FAULTY_CHECKS, message, fixes=common_fixes.write(version, VERSION))
    for place in root.walk():
        if place.value is not None and place.shape in (GATE, MOMENTS, NEEDS, STEP):
            yield from _empty_values(place)
        if place.value is not None and place.shape in (MOMENTS, NEEDS):
            yield from _misfit_moments(place)
        if place.value is not None and place.shape is GATE:
            yield from _misfit_keys(place)
        if place.shape == shapes.Text("match") and place.value is not None and not place.value.strip():
            yield place.error(FAULTY_CHECKS, "the text is empty, so it means no command; write some words of a `run`")
    for scenario in root.under("scenarios"):
        if scenario.value == [] and not scenario.unsure():
            yield scenario.error(
                FAULTY_CHECKS, "the scenario has no step; add one, such as `- fire: enter`", scenario.label
            )


def _scenarios_of_policy(root: Place[Any]) -> Iterator[Finding]:
    if scenarios := root.get("scenarios"):
        message = (
            "a policy has only gates, since a scenario walks one machine; move these to that machine's checks file"
        )
        yield scenarios.error(FAULTY_CHECKS, message, scenarios.label)


def _empty_values(place: Place[Any]) -> Iterator[Finding]:
    """A key that says nothing would make a check weaker than it looks."""
    assert isinstance(place.node, Mapping) and isinstance(place.shape, shapes.Record)
    if place.shape in (MOMENTS, NEEDS) and not place.node.entries and not place.unsure():
        yield place.error(FAULTY_CHECKS, f"`{place.name}` names no moment; give it {listed(get_args(Kind), 'or')}")
    may_be_empty = ("description", "without", *FORMS, *(("state", "fire") if place.shape is STEP else ()))
    for key in place.shape.keys:
        if key in place.node.entries and key not in may_be_empty and not place.unsure(key):
            inner = at_key(place, key)
            if (
                key not in place.value
                or (inner.value == [] and key != "ranOnly")
                or (key == "with" and not inner.value and not inner.unsure())
            ):
                yield inner.error(FAULTY_CHECKS, f"`{key}` is empty; give it a value, or remove it", inner.label)
    for item in (item for key in ("reads", "notReads") for item in place.under(key)):
        if item.value == "":
            yield item.error(FAULTY_CHECKS, "every text holds the empty one, so this checks nothing; write the words")


def _misfit_moments(moments: Place[Any]) -> Iterator[Finding]:
    if (params := moments.get("with")) and not has_key(moments, "event") and not moments.unsure("event"):
        yield params.error(FAULTY_CHECKS, "`with` gives the params of an event; add `event` beside it", params.label)
    elif (parts := moments.get("all")) and len(moments.value) > 1:
        yield parts.error(FAULTY_CHECKS, "`all` stands alone; move the keys beside it into its list", parts.label)
    for param in moments.under("with"):
        if param.value == []:
            yield param.error(
                FAULTY_CHECKS, f"{quoted(param.name)} has no value; give it one, or remove it", param.label
            )


def _misfit_keys(gate: Place[Any]) -> Iterator[Finding]:
    forms = [form for form in FORMS if form in gate.value]
    if len(forms) != 1:
        return  # The shape check has asked for one.
    form, taken = forms[0], FORMS[forms[0]].other_keys()
    for key, place in gate.value.items():
        if key not in (form, *taken, "description", "without"):
            message = f"a gate with `{form}` has no `{key}`; it takes {listed(taken)}"
            yield place.error(FAULTY_CHECKS, message, place.label, fixes=common_fixes.remove(place))
    for key in FORMS[form].required:
        if not has_key(gate, key) and not gate.unsure(key):
            example = "1" if key == "atMost" else "{ passes: … }"
            yield gate.error(FAULTY_CHECKS, f"a gate with `{form}` needs `{key}`; add `{key}: {example}`", gate.label)


def _unknown_names(texts: list[Text], machine: Machine) -> Iterator[Finding]:
    events = dict.fromkeys([*machine.handled_events, *machine.events, *BUILT_IN_EVENTS])
    speller, trusted = Speller(events), Speller([*TRUSTED_WAYS, *events])
    for place in texts:
        assert isinstance(place.shape, shapes.Text)
        text, role = place.value, place.shape.role
        if role == "state" and text not in machine.states:
            yield _unknown(place, "state", machine.state_speller.nearest(text), machine.states)
        elif role == "event" and text not in events and not (text in TRUSTED_WAYS and place.name == "without"):
            yield _unknown(place, "event", (trusted if place.name == "without" else speller).nearest(text), events)
        elif role == "match" and _must_match(place) and not machine.derived(CommandTexts).matching(text):
            yield _unmatched(place, machine.derived(CommandTexts))
        elif role == "value":
            yield from _unknown_value(place, machine, events)
        elif role == "step":
            yield from _bad_step(place, events, speller)


def _must_match(text: Text) -> bool:
    return bool(text.value.strip()) and not (is_ban(text) or is_visits_guard(text))


def is_visits_guard(text: Text) -> bool:
    return text.name == "ranOnly" and re.fullmatch(r"visits .+ ≥ \d+", text.value) is not None


def is_ban(text: Text) -> bool:
    """Whether it is under `never: { runs: … }`, which is meant to match nothing."""
    return text.name == "runs" and (moments := text.around(MOMENTS)) is not None and moments.name == "never"


def _unknown_value(value: Text, machine: Machine, events: Container[str]) -> Iterator[Finding]:
    """A value under `with` must be in the `enum` of that param, for each event beside it."""
    param, moments = value.parent, value.around(MOMENTS) or value.around(NEEDS)
    assert param and moments
    for event in (item.value for item in moments.under("event") if item.value in events):
        enums = {one.name: one.enum for one in declared_offer(machine, event).params if one.enum}
        if param.name not in enums:
            meant = Speller(enums).nearest(param.name)
            remedy = f"use {listed(enums, 'or')}" if enums else "give the param an `enum`, or remove `with`"
            message = f"{quoted(event)} has no `enum` param {quoted(param.name)}; "
            message += f"did you mean {quoted(meant)}?" if meant else remedy
            yield param.error(FAULTY_CHECKS, message, param.label, fixes=common_fixes.rename(param, meant))
            return
        if value.value not in (values := enums[param.name]):
            meant = Speller(values).nearest(value.value)
            remedy = f"did you mean {quoted(meant)}?" if meant else f"use {listed(values, 'or')}"
            message = f"{quoted(param.name)} of {quoted(event)} is never {quoted(value.value)}; {remedy}"
            yield value.error(FAULTY_CHECKS, message, fixes=common_fixes.write(value, meant))
            return


def _unknown(place: Text, kind: str, meant: str | None, known: dict[str, Any]) -> Finding:
    remedy = f"did you mean {quoted(meant)}?" if meant else f"use {listed(known, 'or')}"
    message = f"the machine has no {kind} {quoted(place.value)}; {remedy}"
    return place.error(FAULTY_CHECKS, message, fixes=common_fixes.write(place, meant))


def _unmatched(place: Text, commands: CommandTexts) -> Finding:
    meant = commands.nearest(place.value)
    others = f"its commands are {listed(commands.lines)}" if commands.lines else "it has no commands"
    message = f"no command of the machine holds {quoted(place.value)} as whole words; "
    message += f"did you mean {quoted(meant)}?" if meant else others
    return place.error(FAULTY_CHECKS, message)  # The slip may be in the command, and a gate must not follow it.


def _bad_step(place: Text, events: dict[str, Any], speller: Speller) -> Iterator[Finding]:
    try:
        event = parse_step(place.value).event
    except ValueError as error:
        yield place.error(FAULTY_CHECKS, str(error))
        return
    if event not in events:
        meant = speller.nearest(event)
        remedy = f"did you mean {quoted(meant)}?" if meant else f"use {listed(events, 'or')}"
        fixes = common_fixes.write(place, meant and place.value.replace(event, meant, 1))
        yield place.error(FAULTY_CHECKS, f"the machine has no event {quoted(event)}; {remedy}", fixes=fixes)
