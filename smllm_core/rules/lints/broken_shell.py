"""LINT-7."""

import re
from collections.abc import Iterator

from smllm_core.edit.edits import replace_part, suggestion
from smllm_core.embedded.script import Opener
from smllm_core.embedded.shell import scan
from smllm_core.findings import Finding, Fix
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Text
from smllm_core.rule import Rule, example
from smllm_core.rules.lints.dropped_by_yaml import dropped_end, quote_whole, trailing_comment
from smllm_core.rules.lints.unsure import is_unsure_map

_OPENERS = {
    '"': ("double quote", '"'),
    "'": ("single quote", "'"),
    "$'": ("single quote", "'"),
    "`": ("backtick", "`"),
    "$(": ("`$(`", ")"),
    "${": ("`${`", "}"),
}
_STATES = "WORK:\n  entry:\n    type: command\n    params:\n      run: %s\n  on: { done: DONE }"

RULE = Rule(
    "LINT-7",
    "broken-shell",
    "A command leaves a quote, a backtick, `$(` or `${` unclosed.",
    """\
The shell stops at the syntax error, so a guard with this command never passes and an action always fails. A lone
apostrophe, as in `echo it's done`, opens a quote too. This is a warning.""",
    example(_STATES % 'git commit -am "Start the work'),
    example(_STATES % 'git commit -am "Start the work"'),
)


def check(machine: Machine) -> Iterator[Finding]:
    for command in machine.commands:
        run = command.script
        if not (run and re.search("[\"'`$]", run.value) and (opener := scan(run.value).unclosed)):
            continue
        # The rest of the command may be what a comma or a `#` cut off.
        if (run.parent and is_unsure_map(run.parent)) or dropped_end(run):
            continue
        name, closer = _OPENERS[opener.text]
        remedy = f"close it with {'another' if closer == opener.text else f'`{closer}`'}"
        comment = trailing_comment(run)
        if comment and not scan(run.value + machine.source[comment]).unclosed:
            remedy = "YAML takes the rest of the line from ` #` on for a comment, so put the whole value in quotes"
            fixes = quote_whole(run)
        elif closer == "'" and re.fullmatch("[a-z]'[a-z]", run.value[max(opener.start - 1, 0) : opener.start + 2]):
            remedy, fixes = "put the words around the apostrophe in double quotes", ()
        else:
            fixes = _close(run, opener, closer)
        message = f"this {name} is never closed, so the shell refuses the command; {remedy}"
        yield command.at.warning(RULE, message, run.inside(opener.start, opener.start + len(opener.text)), fixes=fixes)


def _close(run: Text, opener: Opener, closer: str) -> tuple[Fix, ...]:
    """A `${` ends after its name, a `$(` before a quote that it stands in, and all else where its line does."""
    rest = {"${": r"\$\{\w*", "$(": r'(?<=")[^"\n]*(?=")|.*'}.get(opener.text, ".*")
    found = re.compile(rest).match(run.value, opener.start)
    assert found
    end = opener.start + len(found[0].rstrip())
    if closer in found[0][len(opener.text) :] or scan(run.value[:end] + closer + run.value[end:]).unclosed:
        return ()
    return suggestion("Close it", replace_part(run, end - 1, end, run.value[end - 1] + closer))
