import re
from collections.abc import Iterator

from smllm_core.base.wording import quoted
from smllm_core.edit.edits import replace_part, suggestion
from smllm_core.embedded.bashisms import bashisms
from smllm_core.embedded.grammar import tree_of
from smllm_core.embedded.script import Script
from smllm_core.embedded.shell import scan
from smllm_core.embedded.slips import slips
from smllm_core.embedded.status import Mask, hidden_failure
from smllm_core.findings.finding import Finding, Fixes
from smllm_core.findings.rule import Rule, guarded
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command, Text
from smllm_core.rules.lints.shell_scripts import Shell, shell_scripts, timeout_of

RULE = Rule(
    "LINT-18",
    "guard-cannot-fail",
    "A guard's exit status does not come from its check.",
    """\
A guard passes when its command exits with 0, and a script's status is that of its last command. So the guard passes
though the check has failed when it:

- ends in `|| true`, `; echo …`, `exit 0` or `&`;
- pipes the check into `tee`, `head`, `tail`, a filter such as `sort` or a formatter, without `pipefail`;
- has a command after the check, or runs it in a `for` loop, while `set -e` is not in force;
- has a command after a check that `set -e` ignores: one that starts with `!`, or stands before `&&`;
- only lists what it finds, as `gofmt -l`, `git status --porcelain` and `find` do.

Join checks with `&&`. smllm itself shows the agent the end of a failed command's output. A loop that waits until its
check passes is fine: it fails when smllm stops it. This is a warning.""",
    guarded("make test; echo done"),
    guarded("make test && echo done"),
)


def check(machine: Machine) -> Iterator[Finding]:
    for shell in shell_scripts(machine):
        if shell.command.is_guard and (mask := _mask(shell)):
            problem, remedy, fixes = _explain(shell.run, mask)
            token = shell.run.inside(mask.start, mask.end)
            yield shell.command.at.warning(RULE, f"{problem}; {remedy}", token, fixes=fixes)
    for command in machine.commands:
        if command.is_guard and command.arguments and not command.at.unsure("params", "run"):
            yield from _listing(command)


def _listing(command: Command) -> Iterator[Finding]:
    """A list runs without a shell, so only its program can hide a failure."""
    if (mask := hidden_failure(scan(command.as_script))) and mask.kind == "listing":
        problem = f"{quoted(command.line)} succeeds whatever it finds, so that never makes the guard fail"
        yield command.at.warning(RULE, f"{problem}; {mask.remedy}", command.texts()[0].token)


def _mask(shell: Shell) -> Mask | None:
    script = shell.script
    timeout = timeout_of(shell.command) or 0
    mask = hidden_failure(script, shell.options, timeout) or _inner_mask(script, timeout)
    if mask and ((shell.program == "sh" and bashisms(script)) or slips(script, shell.is_sh)):
        return None  # The tree is not what the author meant.
    return mask


def _inner_mask(script: Script, timeout: float) -> Mask | None:
    """Looks at a script in single quotes that the last command hands to a shell."""
    commands = tree_of(script).commands
    last = commands[-1].pipelines[-1] if commands else None
    if not (last and (call := last.call) and len(call.code) == 1) or last.negated or last.follows_failure:
        return None
    word = call.code[0]
    text, start = script.text[word.start + 1 : word.end - 1], word.start + 1
    if (
        not word.head.startswith("'")
        or "'" in text
        or (call.program == "eval" and last is not commands[0].pipelines[0])
    ):
        return None
    options = " ".join(call.heads[1 : call.command.index(word)])
    inner = hidden_failure(scan(text), options, 0 if call.program == "timeout" else timeout)
    return inner and inner._replace(start=inner.start + start, end=inner.end + start, before=inner.before + start)


def _explain(run: Text, mask: Mask) -> tuple[str, str, Fixes]:
    text = run.value[mask.start : mask.end]
    shown, always = quoted(" ".join(text.split())), "so the guard passes even when its check fails"
    remove = suggestion(f"Remove {shown}", replace_part(run, mask.before, mask.end, ""))
    if mask.kind == "pipe":
        return (
            f"a pipeline has the status of its last command, {shown}, {always}",
            "drop the pipe, or write to a file",
            (),
        )
    if mask.kind == "background":
        return f"nothing waits for a command that ends in `&`, {always}", "remove the `&`", remove
    if mask.kind == "fallback" and text.startswith("||"):
        return f"{shown} succeeds, {always}", "remove it, or end it with `exit 1`", remove
    if mask.kind == "fallback":
        return f"every branch of {shown} succeeds, {always}", "end the failing one with `exit 1`", ()
    if mask.kind == "ending" and text.startswith("exit"):
        return f"the script always ends with {shown}, {always}", "remove that", remove
    if mask.kind == "ending":
        is_last = not run.value[mask.end :].strip("; \n") and "#" not in run.value[mask.before : mask.start]
        joined = (
            suggestion("Join them with `&&`", replace_part(run, mask.before, mask.start, " && ")) if is_last else ()
        )
        return f"the status is that of {shown}, {always}", "put `&&` before it, or start with `set -e`", joined
    if mask.kind == "listing":
        return f"{shown} succeeds whatever it finds, so that never makes the guard fail", mask.remedy, ()
    if mask.kind == "exempt":
        ignored = "a command that starts with `!`" if text.startswith("!") else "what `&&`, `||` or `if` tests"
        return f"`set -e` ignores {ignored}, so the guard can pass though {shown} fails", "add `|| exit 1` to it", ()
    if mask.kind == "repeated":
        problem = f"only the loop's last round counts, so the guard can pass though {shown} fails"
        return problem, "add `|| exit 1` to it", ()
    first = len(run.value) - len(run.value.lstrip())
    prefixed = replace_part(run, first, first + 1, f"set -e; {run.value[first]}")
    # `set -e` at the start is no help where the script sets options itself, or where a failure is exempt from it.
    may_be_idle = re.search(r"^\s*#|sh -|\bset [^-]|&&|\|\||!", run.value)
    fixes = () if may_be_idle else suggestion("Start with `set -e`", prefixed)
    problem = f"only the last command's status counts, so the guard can pass though {shown} fails"
    is_exempt = text.startswith("!") or run.value[mask.end :].lstrip().startswith("&&")
    return problem, "join the commands with `&&`" + ("" if is_exempt else ", or put `set -e` before them"), fixes
