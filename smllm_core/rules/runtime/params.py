"""An event's params, the ref param among them, and the values that they take."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from smllm_core.base.spelling import Speller
from smllm_core.base.wording import quoted
from smllm_core.edit import common_fixes
from smllm_core.findings.finding import Finding, Fixes
from smllm_core.findings.runtime_rules import BAD_EVENT_OR_PARAM, BAD_JSON_PARAM, UNKNOWN_PARAM_TYPE, UNSOUND_STATE
from smllm_core.model.machine import Machine
from smllm_core.model.names import BUILT_IN_EVENTS, ENTER_PARAMS, is_name
from smllm_core.model.parts import State
from smllm_core.params.regex.pattern import pattern_fault
from smllm_core.places.place import Place
from smllm_core.rules import additions, naming, typos


def params_not_an_object(machine: Machine) -> Iterator[Finding]:
    for event in machine.events.values():
        kind = event.at.get("params", "type")
        if kind and kind.value != "object" and event.name not in BUILT_IN_EVENTS:
            message = f"`params` cannot have the type {quoted(kind.value)}; write `type: object`"
            fixes = common_fixes.write_word(kind, kind.value, "object")
            yield event.at.value["params"].error(BAD_EVENT_OR_PARAM, message, kind.token, fixes=fixes)


def undeclared_required_param(machine: Machine) -> Iterator[Finding]:
    for event in machine.events.values():
        if (required := event.at.get("params", "required")) and event.name not in BUILT_IN_EVENTS:
            speller = Speller(event.params)
            for item in required.children():
                if (name := item.value) is not None and machine.lacks_param(event.name, name):
                    meant = speller.nearest(name)
                    remedy = naming.remedy(meant, event.params, "add it under `properties`")
                    message = f"the event has no param {quoted(name)}; {remedy}"
                    fixes = _unknown_param_fixes(machine, event.name, name, meant, common_fixes.write(item, meant))
                    yield required.error(BAD_EVENT_OR_PARAM, message, item.token, fixes=fixes)


def _unknown_param_fixes(machine: Machine, event: str, used: str, meant: str | None, at_use: Fixes) -> Fixes:
    """The typo may be in the declaration, unless `required` spells it so too."""
    declare = additions.declare_param(machine, event, used)
    param = machine.events[event].params[meant] if meant else None
    if not param or param.required or not is_name(used) or not typos.is_slip(used, param.name):
        return at_use + declare
    right = machine.derived(typos.param_spellings).right_one(used, param.name) if is_name(param.name) else used
    fixes = typos.toward(right, {param.name: at_use, used: common_fixes.rename(param.at, used)})
    return fixes and fixes + declare


def illegal_param_name(machine: Machine) -> Iterator[Finding]:
    for _, param in machine.params():
        if not is_name(param.name):
            yield naming.illegal_key(param.at, "a param's name", machine.derived(typos.param_spellings))
        elif param.name in ENTER_PARAMS:
            message = f"`enter` has a param `{param.name}` too, and the agent may mix them up; rename this one"
            yield param.at.warning(UNSOUND_STATE, message, param.at.label)


def unknown_param_type(machine: Machine) -> Iterator[Finding]:
    for _, param in machine.params():
        if param.type and param.type.value not in ("string", "json"):
            meant = Speller(["string", "json"]).nearest(param.type.value)
            remedy = "use `string` with an `enum` or a `pattern`, or `json` with a `schema`"
            message = f"a param cannot have the type {quoted(param.type.value)}; "
            message += f"did you mean `{meant}`?" if meant else remedy
            fixes = common_fixes.write_word(param.type, param.type.value, meant) or (
                common_fixes.write(param.type, "string") + common_fixes.write(param.type, "json")
            )
            yield param.at.error(UNKNOWN_PARAM_TYPE, message, param.type.token, fixes=fixes)


def empty_enum(machine: Machine) -> Iterator[Finding]:
    for _, param in machine.params():
        if param.enum and not param.enum.value and not param.enum.unsure():
            message = "an empty `enum` lets no value pass; list the values, or remove it"
            yield param.at.error(BAD_EVENT_OR_PARAM, message, param.enum.token, fixes=common_fixes.remove(param.enum))


def key_of_the_other_type(machine: Machine) -> Iterator[Finding]:
    for _, param in machine.params():
        if param.is_json:
            for key in filter(None, map(param.at.get, ("enum", "pattern"))):
                message = f"a `json` param has no `{key.name}`; move it into `schema`"
                yield key.error(BAD_JSON_PARAM, message, key.label, fixes=common_fixes.remove(key))
        elif param.schema and not param.at.unsure("type"):
            message = "only a `json` param has a `schema`; write `type: json`, or use `enum` or `pattern`"
            fixes = common_fixes.write(param.type, "json") if param.type else common_fixes.add(param.at, "type", "json")
            yield param.schema.error(BAD_JSON_PARAM, message, param.schema.label, fixes=fixes)


def described_but_absent(machine: Machine) -> Iterator[Finding]:
    params = cache(lambda event: Speller(machine.events[event].params if event in machine.events else ()))
    for state in (state for state in machine.states.values() if state.param_descriptions):
        handled = Speller(state.on)
        for described in state.at.under("meta", "paramDescriptions"):
            event, meant = described.name, None
            if not (event in state.on or state.at.unsure("on", event)):
                meant = handled.nearest(event)
                yield _describes_unhandled_event(machine, state, described, meant)
            may_set_ref = state.may_set_ref_on(event)
            for text in described.children():
                may_be_implied = may_set_ref and (text.name == machine.ref.param or machine.ref_unsure)
                if machine.lacks_param(event, text.name) and not may_be_implied:
                    yield _describes_unknown_param(machine, text, event, meant, params(event))


def _describes_unhandled_event(machine: Machine, state: State, described: Place[Any], meant: str | None) -> Finding:
    event, fixes = described.name, common_fixes.rename(described, meant)
    if meant and meant not in machine.events and typos.is_slip(event, meant):  # The typo may be under `on`.
        right = machine.derived(typos.event_spellings).right_one(event, meant)
        fixes = typos.toward(right, {meant: fixes, event: common_fixes.rename(state.on[meant].at, event)})
    if fixes or not meant:
        fixes += common_fixes.remove(described)
    message = f"this state does not handle {quoted(event)}; {naming.remedy(meant, state.on, 'add it under `on`')}"
    return described.warning(BAD_EVENT_OR_PARAM, message, described.label, fixes=fixes)


def _describes_unknown_param(
    machine: Machine, text: Place[Any], event: str, meant_event: str | None, params: Speller
) -> Finding:
    name, fixes = text.name, Fixes()
    if meant_event and not machine.lacks_param(meant_event, name):
        remedy = f"{quoted(meant_event)} has it, so correct the event's name"
    elif meant := params.nearest(name):
        remedy = f"did you mean {quoted(meant)}?"
        fixes = _unknown_param_fixes(machine, event, name, meant, common_fixes.rename(text, meant))
    else:
        known = machine.events[event].params if event in machine.events else {}
        remedy = naming.remedy(None, known, "declare it under `meta.events`")
        may_be_typo = (
            meant_event or event in machine.derived(_misspelt_handlers) or typos.is_slip(name, machine.ref.param)
        )
        fixes = () if may_be_typo else additions.declare_param(machine, event, name)
    return text.error(
        BAD_EVENT_OR_PARAM, f"{quoted(event)} has no param {quoted(name)}; {remedy}", text.label, (), fixes
    )


def _misspelt_handlers(machine: Machine) -> set[str]:
    return set(machine.derived(typos.misspelt_declarations).values())


def ref_param_without_set_ref(machine: Machine) -> Iterator[Finding]:
    name = machine.ref.param
    idle = [event for event in machine.events.values() if name in event.params and event.name not in machine.ref_events]
    if not idle or machine.ref_unsure or machine.handlers_unsure:
        return
    unsure = {event for state in machine.states.values() for event in state.on if state.may_set_ref_on(event)}
    first = {choices.event: choices for choices in reversed(machine.transition_lists)}
    for event in idle:
        if event.name not in unsure and "setRef" not in machine.strays.words:
            message = (
                f"{quoted(name)} is the ref param, but nothing sets the ref; add `actions: setRef` to a transition"
            )
            yield event.at.warning(
                UNSOUND_STATE, message, event.params[name].at.label, fixes=additions.set_ref(first.get(event.name))
            )


def ref_param_unlike_the_ref(machine: Machine) -> Iterator[Finding]:
    ref = machine.ref
    for event, param in machine.params():
        if param.name != ref.param or event.name not in machine.ref_events or machine.ref_unsure:
            continue
        if param.is_json and param.type:
            message = "this param becomes the ref, which is a string; remove `type: json`"
            yield param.at.error(BAD_JSON_PARAM, message, param.type.token, fixes=common_fixes.remove(param.type))
        elif param.pattern and ref.pattern and _valid_but_different(param.pattern.value, ref.pattern.value):
            message = f"the ref has another pattern, {quoted(ref.pattern.value)}; remove this one"
            related = [ref.pattern.related("the ref's pattern")]
            yield param.at.warning(
                BAD_EVENT_OR_PARAM, message, param.pattern.token, related, common_fixes.remove(param.pattern)
            )


def _valid_but_different(one: str, other: str) -> bool:
    return one != other and not (pattern_fault(one) or pattern_fault(other))


CHECKS = (
    params_not_an_object,
    undeclared_required_param,
    illegal_param_name,
    unknown_param_type,
    empty_enum,
    key_of_the_other_type,
    described_but_absent,
    ref_param_without_set_ref,
    ref_param_unlike_the_ref,
)
