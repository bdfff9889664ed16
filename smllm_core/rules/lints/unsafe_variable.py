from collections.abc import Iterator
from itertools import chain

from smllm_core.base.wording import quoted
from smllm_core.edit.edits import replace_parts, suggestion
from smllm_core.embedded.script import Expansion, Script, script_index
from smllm_core.embedded.shell import scan
from smllm_core.findings.finding import Finding
from smllm_core.findings.rule import Rule, example
from smllm_core.model.event_flow import ALL_EVENTS
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Param, Text
from smllm_core.model.variables import Origin, Variables
from smllm_core.rules.lints.earlier_errors import is_damaged
from smllm_core.rules.lints.shell_scripts import scripts_with_variables
from smllm_core.syntax.source import Edit, Span

_META = "events:\n  done: { params: { type: object, properties: { file: {} }, required: [file] } }"
_STATES = """
    WORK:
      on:
        done:
          - target: DONE
            guard: { type: command, params: { run: 'git add -- %s' } }
          - WORK"""

RULE = Rule(
    "LINT-5",
    "unsafe-variable",
    "The shell splits, or runs, text that the agent chooses freely.",
    """\
The agent may give any text for a param without `enum` or `pattern`, and for a ref without `pattern`. Unquoted in a
command's argument, that text is split at spaces and its `*` matches files. Put the variable in double quotes.

Inside the script of `eval` or `sh -c` the text runs as shell code, even in double quotes. Put that script in single
quotes, so that it expands the variable itself: `sh -c 'git add -- "$SMLLM_PARAM_FILE"'`. This is a warning.""",
    example(_STATES % "$SMLLM_PARAM_FILE", _META),
    example(_STATES % '"$SMLLM_PARAM_FILE"', _META),
)


def check(machine: Machine) -> Iterator[Finding]:
    free = _FreeText(machine)
    for command, run, script in chain(scripts_with_variables(machine), _scripts_in_lists(machine)):
        for (name, as_code), uses in script.derived(_exposed).items():
            if free.is_in(command, name):
                limit = "give the ref a `pattern`" if name == "SMLLM_REF" else "give the param an `enum` or a `pattern`"
                if as_code:
                    harm, remedy = "here it runs as shell code", "put the script in single quotes"
                else:
                    harm, remedy = "unquoted it is split at spaces and globbed", "put it in double quotes"
                message = f"the agent chooses {quoted(name)} freely, and {harm}; {remedy}, or {limit}"
                token = run.inside(uses[0].opened_at, uses[0].closed_at)
                fixes = () if as_code else suggestion("Quote the variable", replace_parts(run, *_quote(script, uses)))
                yield command.at.warning(RULE, message, token, fixes=fixes)


def _scripts_in_lists(machine: Machine) -> Iterator[tuple[Command, Text, Script]]:
    """Yields the script of each `[sh, -c, …]`, unless the runtime warns of its variables already."""
    for command in machine.commands:
        words = [item.value for item in command.arguments.value] if command.arguments else []
        if command.arguments and (index := script_index(words)) and not any("$SMLLM_" in word for word in words):
            script = scan(words[index])
            if not script.unclosed:
                yield command, command.arguments.value[index], script


def _quote(script: Script, uses: list[Expansion]) -> Iterator[Edit]:
    done = 0
    for use in uses:
        if use.opened_at >= done:
            yield Edit(Span(use.opened_at, use.closed_at), f'"{script.text[use.opened_at : use.closed_at]}"')
            done = use.closed_at


def _exposed(script: Script) -> dict[tuple[str, bool], list[Expansion]]:
    """Returns the uses that are split or run, by their name and whether they are run."""
    assigned = script.assigned()
    exposed: dict[tuple[str, bool], list[Expansion]] = {}
    for call in script.calls:
        code = {word.start for word in call.code}
        for word in call.arguments:
            for use in word.expansions:
                as_code = word.start in code
                if (as_code or not use.quoted) and use.operator not in ("+", "length") and use.name not in assigned:
                    exposed.setdefault((use.name, as_code), []).append(use)
    return {key: sorted(uses, key=lambda use: use.start) for key, uses in exposed.items()}


class _FreeText:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._variables = machine, machine.derived(Variables)
        self._events: dict[str, tuple[int, int]] = {}

    def is_in(self, command: Command, name: str) -> bool:
        if name == "SMLLM_REF":
            return self._ref_is_free()
        if name not in self._variables.all_origins:
            return False
        if name not in self._events:
            origins = self._variables.all_origins[name]
            free = self._variables.flow.set_of(origin.event for origin in origins if self._is_free(origin))
            self._events[name] = free, self._variables.flow.set_of(origin.event for origin in origins)
        free, every = self._events[name]
        leading = self._variables.flow.leading_to(command)
        return free == every if leading == ALL_EVENTS else bool(free & leading)

    def _is_free(self, origin: Origin) -> bool:
        machine = self._machine
        is_ref = origin.param == machine.ref.param and (origin.event == "enter" or origin.event in machine.ref_events)
        if machine.is_host_event(origin.event) or (is_ref and not self._ref_is_free()):
            return False
        return _takes_any_text(origin.declaration) if origin.declaration else is_ref

    def _ref_is_free(self) -> bool:
        machine = self._machine
        misplaced = "pattern" in machine.strays.keys
        return not (machine.ref.pattern or machine.at.unsure("meta", "instance", "ref", "pattern") or misplaced)


def _takes_any_text(param: Param) -> bool:
    if param.enum or param.pattern or is_damaged(param.at) or any(map(param.at.unsure, ("enum", "pattern", "schema"))):
        return False
    if param.type and param.type.value not in ("string", "json"):
        return False
    schema = param.schema.value if param.schema else {}
    if isinstance(schema, str):
        return True
    return schema.get("type") not in ("integer", "number", "boolean") and not schema.keys() & {
        "enum",
        "const",
        "pattern",
    }
