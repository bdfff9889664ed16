from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from smllm_core.base.derived import cached_by_text
from smllm_core.base.wording import quoted
from smllm_core.embedded.mentions import mentions
from smllm_core.embedded.shell import scan
from smllm_core.embedded.status import only_talks
from smllm_core.engine.moments import Fired, Jumped, Took
from smllm_core.findings.finding import Finding, Level
from smllm_core.findings.rule import Rule, example
from smllm_core.model.graph import reachable, reverse
from smllm_core.model.machine import Machine
from smllm_core.model.parts import Command
from smllm_core.model.prompts import own_prompts
from smllm_core.places.place import Place

if TYPE_CHECKING:
    from smllm_core.explore.facts import Fact
    from smllm_core.explore.selectors import Kind
    from smllm_core.rules.lints.ways import Ways

_CONDITIONAL_YIELD = r"(?is)\b(?:if|unless|whenever)\b.*\byield|\byield\W+(?:only )?(?:if|when|whenever)\b"
_STATES = """
    WORK:
      on:
        done:
          - { target: READY, guard: { type: command, params: { run: make test } } }
          - WORK
    READY:
      on:
        ship: { target: WATCH, actions: { type: command, params: { run: make release } } }
    WATCH: { on: { watched: DONE } }
    HELP: { meta: { fallback: true }, on: { carryOn: %s } }"""

RULE = Rule(
    "LINT-25",
    "bypassed-check",
    "The fallback or an entry point leads round a check that all the arrows pass.",
    """\
Along the arrows from `initial`, every way to a command action, or to a command guard whose passing completes the
instance, passes a certain check: another command guard, a host event, or a person's decision, which is an event of a
state whose prompt says to fire `yield`. But the agent can fire `unmatched` in any state and leave the fallback by its
own events, and it can start at any entry point.

It is a warning on each transition of the fallback that leads there without the check, and info on each such entry
point. The finding has the way. If the short cut is meant, say so in a [gate](checks.md) and ignore this.""",
    example(_STATES % "READY"),
    example(_STATES % "WORK"),
)


class _Shortcut(NamedTuple):
    """An entry point, or a transition of the fallback."""

    level: Level
    at: Place[Any]
    description: str
    remedy: str
    others: frozenset[object]
    """A search that leaves these moments out can take no other shortcut."""


def check(machine: Machine) -> Iterator[Finding]:
    has_shortcut = machine.entry_points or (machine.fallback and any(machine.fallback.transitions()))
    if not (has_shortcut and machine.commands and _may_have_checks(machine)):
        return
    from smllm_core.rules.lints.ways import Ways

    ways, jumps = Ways(machine), frozenset[object](map(Jumped, machine.entry_points))
    decisions = [*machine.host_events, *machine.derived(_decisions_of_people)]
    checks = ways.checks(_commands_that_matter(machine), decisions, without=jumps | {Fired("unmatched")})
    if not any(checks.lost()):
        return
    for shortcut in _shortcuts(machine, ways, jumps):
        if ways.budget.left <= 0:
            return
        for fact in checks.lost(shortcut.others):
            if (way := ways.counterexample(fact, shortcut.others)) is not None:
                message = _message(machine, shortcut, fact)
                yield shortcut.at.finding(shortcut.level, RULE, message, shortcut.at.label, way)
                break


def _may_have_checks(machine: Machine) -> bool:
    has_guard = any(command.is_guard for command in machine.commands)
    return has_guard or bool(machine.host_events or machine.derived(_decisions_of_people))


def _message(machine: Machine, shortcut: _Shortcut, fact: Fact) -> str:
    action, need = quoted(fact.before.name), quoted(fact.needs.name)
    if fact.needs.kind == "passes":
        check = f"{need} has passed"
    else:
        check = (
            f"the host has fired {need}" if machine.is_host_event(fact.needs.name) else f"the user has chosen {need}"
        )
    return f"{shortcut.description}, {action} can run before {check}, which all the arrows ask for; {shortcut.remedy}"


def _commands_that_matter(machine: Machine) -> list[tuple[Kind, str]]:
    """Returns each command action that runs, and each guard whose passing completes the instance."""
    commands: list[tuple[Kind, str]] = [("runs", one.line) for one in machine.commands if not one.is_guard]
    commands += (("passes", line) for line in _completing_guards(machine))
    return [(kind, line) for kind, line in commands if not only_talks(scan(line))]


def _completing_guards(machine: Machine) -> list[str]:
    """Returns the line of each command guard whose passing completes the instance, wherever it stands."""
    onward = {name: machine.graph[name] if state.transient else [] for name, state in machine.states.items()}
    may_rest = reachable(reverse(onward), (name for name, state in machine.states.items() if state.resting))
    guards = [(one.guard.line, one.destination) for one in machine.transitions if isinstance(one.guard, Command)]
    elsewhere = {line for line, destination in guards if destination in may_rest}
    return list(dict.fromkeys(line for line, _ in guards if line not in elsewhere))


def _decisions_of_people(machine: Machine) -> set[str]:
    """Returns the events that are offered only where the prompt has the agent hand over to the user."""
    yields = cache(_says_to_yield)  # Thousands of states may share a long prompt.
    asked, others = set[str](), set[str]()
    for state in machine.states.values():
        if any(yields(prompt.text) for prompt in own_prompts(machine, state)):
            asked.update(state.on)
        elif not state.fallback:
            others.update(state.on)
    return asked - others


@cached_by_text
def _says_to_yield(text: str) -> bool:
    """With "if you are unsure, fire yield", the agent may well go on alone."""
    if "yield" not in text:
        return False
    orders = (mention for mention in mentions(text) if mention.name == "yield" and not mention.negated)
    return any(not re.search(_CONDITIONAL_YIELD, order.sentence) for order in orders)


def _shortcuts(machine: Machine, ways: Ways, jumps: frozenset[object]) -> Iterator[_Shortcut]:
    fallback = machine.fallback
    ways_out = [one for one in fallback.transitions() if one.destination != fallback.name] if fallback else []
    for transition in ways_out:
        others = jumps.union(Took(other) for other in ways_out if other is not transition)
        description = "through this way out of the fallback, which `unmatched` reaches from any state"
        yield _Shortcut(
            "warning", ways.place_of(transition), description, "lead it to a state before the check", others
        )
    for name in machine.entry_points:
        flag = machine.states[name].at.value["meta"].value["entryPoint"]
        remedy = f"take `entryPoint` off {name}, or check again after it"
        yield _Shortcut("info", flag, "from this entry point", remedy, jumps - {Jumped(name)} | {Fired("unmatched")})
