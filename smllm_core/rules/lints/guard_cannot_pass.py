import re
from collections import Counter
from collections.abc import Iterator

from smllm_core.base.spelling import Speller
from smllm_core.base.wording import listed, quoted
from smllm_core.edit.edits import replace_part, suggestion
from smllm_core.embedded.comparisons import comparison_in
from smllm_core.embedded.grammar import Compound, pipelines_in, tree_of
from smllm_core.embedded.programs import seconds_slept
from smllm_core.embedded.script import Script, Word
from smllm_core.findings.finding import Finding
from smllm_core.findings.rule import Rule, guarded
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Param
from smllm_core.model.variables import Variables
from smllm_core.params.regex.pattern import matches, pattern_fault
from smllm_core.rules import typos
from smllm_core.rules.lints.shell_scripts import Shell, shell_scripts, timeout_of

_META = "events:\n  done: { params: { type: object, properties: { size: { enum: [small, large] } } } }"

RULE = Rule(
    "LINT-19",
    "guard-cannot-pass",
    "A guard waits for a value that its param refuses, or sleeps until it is stopped.",
    """\
smllm refuses an event whose param fails its `enum` or `pattern`, so a guard never sees such a value: in `[ … ]`, `test`
or a `case`. And it stops a command after `timeoutSecs`, 60 by default, so a guard that sleeps that long always fails.
This is a warning.""",
    guarded('test "$SMLLM_PARAM_SIZE" = big', _META),
    guarded('test "$SMLLM_PARAM_SIZE" = large', _META),
)


def check(machine: Machine) -> Iterator[Finding]:
    for shell in (shell for shell in shell_scripts(machine) if shell.command.is_guard):
        yield from _refused_values(machine, shell)
        yield from _long_sleep(shell)


def _refused_values(machine: Machine, shell: Shell) -> Iterator[Finding]:
    assigned = shell.script.assigned()
    for variable, literal, word in shell.script.derived(_compared):
        params = [origin.declaration for origin in machine.derived(Variables).origins(shell.command, variable)]
        if not (param := next(iter(params), None)) or variable in assigned or param.name == machine.ref.param:
            continue
        if all(each and _refuses(each, literal) for each in params):
            values = [item.value for item in param.enum.value] if param.enum else []
            meant = Speller(values).nearest(literal)
            remedy = f"use {listed(values, 'or')}" if values else "compare it with a value that matches"
            remedy = f"did you mean {quoted(meant)}?" if meant and meant != literal else remedy
            key = param.enum if param.enum and literal not in values else param.pattern
            assert key
            message = f"{quoted(param.name)} is never {quoted(literal)}, which its `{key.name}` refuses; {remedy}"
            start = word.start + max(word.head.find(literal), 0)
            spellings = typos.Spellings(machine, Counter([*values, literal]))
            is_right = meant and meant != literal and spellings.right_one(literal, meant) == meant
            can_write = meant and is_right and re.fullmatch(r"[\w.-]+", meant) and literal in word.head
            edits = replace_part(shell.run, start, start + len(literal), meant or "") if can_write else ()
            fixes, related = suggestion(f"Change to {quoted(meant or '')}", edits), [key.related("what it takes")]
            yield shell.command.at.warning(RULE, message, shell.run.inside(word.start, word.end), related, fixes)


def _compared(script: Script) -> list[tuple[str, str, Word]]:
    return list(_comparisons(script))


def _comparisons(script: Script) -> Iterator[tuple[str, str, Word]]:
    """Yields each variable that is compared with a literal, that literal, and its word."""
    for call in (call for call in script.calls if call.program in ("[", "test")):
        comparison = comparison_in(script.text[call.command[0].start : call.words[-1].end])
        if comparison and (literal := comparison.equal_value) and literal != comparison.default:
            words = (
                word for word in reversed(call.command[1:]) if comparison.literal in word.head and "$" not in word.head
            )
            yield comparison.variable, literal, next(words, call.command[0])
    for pipeline in pipelines_in(tree_of(script).commands):
        if isinstance(case := pipeline.stages[0], Compound) and case.keyword == "case" and case.words:
            subject = re.fullmatch(r'"?\$\{?(SMLLM_PARAM_\w+)\}?"?', case.words[0].head)
            plain = (word for word in case.words[1:] if re.fullmatch(r"""(["']?)[\w.-]+\1""", word.head))
            yield from ((subject[1], word.head.strip("\"'"), word) for word in plain) if subject else ()


def _refuses(param: Param, text: str) -> bool:
    if param.is_json or any(place.unsure() for place in param.at.walk()):
        return False
    if param.enum and param.enum.value and text not in (item.value for item in param.enum.value):
        return True
    return bool(param.pattern and not pattern_fault(param.pattern.value) and not matches(param.pattern.value, text))


def _long_sleep(shell: Shell) -> Iterator[Finding]:
    limit, slept = timeout_of(shell.command), 0.0
    for word, seconds in _sure_sleeps(shell.script) if "sleep" in shell.script.text else ():
        if limit and (slept := slept + seconds) >= limit:
            given = "its `timeoutSecs` is" if shell.command.timeout else "smllm stops it after"
            message = (
                f"this guard sleeps for {slept:g} seconds, and {given} {limit}, so it never passes; raise `timeoutSecs`"
            )
            yield shell.command.at.warning(RULE, message, shell.run.inside(word.start, word.end))
            return


def _sure_sleeps(script: Script) -> Iterator[tuple[Word, float]]:
    """Yields the sleeps that every run which passes must make."""
    commands = tree_of(script).commands
    for chain in commands:
        is_needed = chain is commands[-1] and not any(pipeline.follows_failure for pipeline in chain.pipelines)
        for pipeline in () if chain.in_background else chain.pipelines if is_needed else chain.pipelines[:1]:
            if pipeline.call and (seconds := seconds_slept(pipeline.call)):
                yield pipeline.call.command[1], seconds
        if any(pipeline.call and pipeline.call.program in ("exit", "exec") for pipeline in pipelines_in([chain])):
            return
