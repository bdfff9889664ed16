import re
from collections.abc import Iterator

from smllm_core.edit.edits import replace_parts, suggestion
from smllm_core.findings.finding import Finding
from smllm_core.findings.rule import Rule, example
from smllm_core.model.machine import Machine
from smllm_core.rules.lints.pattern_parts import Part, parts, valid_patterns
from smllm_core.syntax.source import Edit, Span

_IN_ASCII = {r"\d": "0-9", r"\w": "A-Za-z0-9_", r"\s": r" \t\n\r\f\v"}
_META = "instance: { ref: { pattern: '^GH-%s+$' } }\nevents:\n  checked: { source: host }"
_STATES = "WORK: { on: { checked: DONE } }"

RULE = Rule(
    "LINT-13",
    "unportable-pattern",
    "A JavaScript host matches this pattern differently.",
    """\
In smllm, `\\d`, `\\w` and `\\s` match Unicode, so `\\d` takes the digits of every script. A host written in JavaScript
reads them its own way, and the same value can pass in one and fail in the other. Write the class out, as in `[0-9]`.
This is info, and only for a machine that has host events.""",
    example(_STATES, _META % r"\d"),
    example(_STATES, _META % "[0-9]"),
)


def check(machine: Machine) -> Iterator[Finding]:
    for pattern in valid_patterns(machine) if machine.host_events else ():
        if not any(escape in pattern.value for escape in _IN_ASCII):
            continue
        # `[\s\S]` is any character everywhere, and `(?-u)` asks for ASCII.
        text = re.sub(r"\[\\([dws])\\(?!\1)(?i:\1)\]|\[\\([DWS])\\(?!\2)(?i:\2)\]", "......", pattern.value)
        classes = [part for part in parts(text) if part.text in _IN_ASCII]
        if classes and "(?-u" not in text:
            edits = [_write_out(part) for part in classes]
            problem = f"`{classes[0].text}` matches other characters in a JavaScript host than in smllm"
            fixes = suggestion("Write the classes out", replace_parts(pattern, *edits))
            token = pattern.inside(*edits[0].span)
            yield pattern.finding("info", RULE, f"{problem}; write `{edits[0].text}`", token, fixes=fixes)


def _write_out(part: Part) -> Edit:
    characters = _IN_ASCII[part.text]
    return Edit(Span(part.start, part.start + len(part.text)), characters if part.in_class else f"[{characters}]")
