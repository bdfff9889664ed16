"""Every lint of a machine."""

from collections.abc import Iterator

from smllm_core.findings import Finding
from smllm_core.model.machine import Machine
from smllm_core.rules.lints import (
    broken_shell,
    colliding_params,
    dropped_by_yaml,
    misnamed_prompt_file,
    missing_cwd,
    misspelt_event,
    no_way_out,
    prompt_names_wrong_event,
    shadowed_transition,
    shell_syntax_in_list,
    stuck_counter,
    unanchored_pattern,
    unlisted_machine,
    unportable_pattern,
    unsafe_variable,
    unset_variable,
)

_OF_THE_MACHINE = (
    shadowed_transition,
    no_way_out,
    stuck_counter,
    unset_variable,
    unsafe_variable,
    shell_syntax_in_list,
    broken_shell,
    missing_cwd,
    prompt_names_wrong_event,
    misspelt_event,
    misnamed_prompt_file,
    unportable_pattern,
    unanchored_pattern,
    colliding_params,
    dropped_by_yaml,
)

LINT_RULES = tuple(lint.RULE for lint in (*_OF_THE_MACHINE, unlisted_machine))


def check_lints(machine: Machine) -> Iterator[Finding]:
    """A mistake in an anchored value is reported there, and not again at each alias."""
    findings = [finding for lint in _OF_THE_MACHINE for finding in lint.check(machine)]
    aliases = {alias.span for alias in machine.at.document.aliases}
    reported = {(finding.rule, finding.location.span) for finding in findings}
    for finding in findings:
        if finding.location.span not in aliases or (finding.rule, finding.related[0].location.span) not in reported:
            yield finding
