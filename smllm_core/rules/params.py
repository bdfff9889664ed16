"""An event's params, and the values that they take."""

from collections.abc import Iterator

from smllm_core.findings import Finding
from smllm_core.model.machine import Machine
from smllm_core.model.parts import State
from smllm_core.model.words import BUILT_IN_EVENTS, ENTER_PARAMS, is_name
from smllm_core.rules.naming import not_a_name, remedy
from smllm_core.wording import Speller, quoted


def params_not_an_object(machine: Machine) -> Iterator[Finding]:
    for event in machine.events.values():
        kind = event.at.get("params", "type")
        if kind and kind.value != "object" and event.name not in BUILT_IN_EVENTS:
            message = f"`params` cannot have the type {quoted(kind.value)}; write `type: object`"
            yield event.at.value["params"].error("FMT-4", message, kind.token)


def undeclared_required_param(machine: Machine) -> Iterator[Finding]:
    for event in machine.events.values():
        if (required := event.at.get("params", "required")) and event.name not in BUILT_IN_EVENTS:
            speller = Speller(event.params)
            for item in required.children():
                if (name := item.value) is not None and machine.lacks_param(event.name, name):
                    mend = remedy(name, event.params, speller, "add it under `properties`")
                    yield required.error("FMT-4", f"the event has no param {quoted(name)}; {mend}", item.token)


def illegal_param_name(machine: Machine) -> Iterator[Finding]:
    for _, param in machine.params():
        if not is_name(param.name):
            yield param.at.error("FMT-4", not_a_name("a param's name", param.name), param.at.label)
        elif param.name in ENTER_PARAMS:
            message = f"`enter` has a param `{param.name}` too, and the agent may mix them up; rename this one"
            yield param.at.warning("FMT-2", message, param.at.label)


def unknown_param_type(machine: Machine) -> Iterator[Finding]:
    for _, param in machine.params():
        if param.type and param.type.value not in ("string", "json"):
            meant = Speller(["string", "json"]).nearest(param.type.value)
            mend = "use `string` with an `enum` or a `pattern`, or `json` with a `schema`"
            message = f"a param cannot have the type {quoted(param.type.value)}; "
            yield param.at.error("MCP-1", message + (f"did you mean `{meant}`?" if meant else mend), param.type.token)


def empty_enum(machine: Machine) -> Iterator[Finding]:
    for _, param in machine.params():
        if param.enum and not param.enum.value and not param.enum.unsure():
            message = "an empty `enum` lets no value pass; list the values, or remove it"
            yield param.at.error("FMT-4", message, param.enum.token)


def key_of_the_other_type(machine: Machine) -> Iterator[Finding]:
    for _, param in machine.params():
        if param.is_json:
            for key in filter(None, map(param.at.get, ("enum", "pattern"))):
                yield key.error("FMT-10", f"a `json` param has no `{key.name}`; move it into `schema`", key.label)
        elif param.schema and not param.at.unsure("type"):
            message = "only a `json` param has a `schema`; write `type: json`, or use `enum` or `pattern`"
            yield param.schema.error("FMT-10", message, param.schema.label)


def described_but_absent(machine: Machine) -> Iterator[Finding]:
    spellers: dict[str, Speller] = {}
    for state in machine.states.values():
        if not (descriptions := state.at.get("meta", "paramDescriptions")):
            continue
        handled = Speller(state.on)
        for described in descriptions.children():
            event = described.name
            if not (event in state.on or state.at.unsure("on", event)):
                mend = remedy(event, state.on, handled, "add it under `on`")
                yield described.warning("FMT-4", f"this state does not handle {quoted(event)}; {mend}", described.label)
            params = machine.events[event].params if event in machine.events else {}
            for text in described.children():
                if machine.lacks_param(event, text.name) and not _may_be_implied(machine, state, event, text.name):
                    speller = spellers.get(event) or spellers.setdefault(event, Speller(params))
                    mend = remedy(text.name, params, speller, "declare it under `meta.events`")
                    yield text.error("FMT-4", f"{quoted(event)} has no param {quoted(text.name)}; {mend}", text.label)


def _may_be_implied(machine: Machine, state: State, event: str, param: str) -> bool:
    return (param == machine.ref.param or machine.ref_unsure) and state.may_set_ref_on(event)


CHECKS = (
    params_not_an_object,
    undeclared_required_param,
    illegal_param_name,
    unknown_param_type,
    empty_enum,
    key_of_the_other_type,
    described_but_absent,
)
