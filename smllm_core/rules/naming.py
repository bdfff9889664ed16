"""The words for a name that is not allowed, or that names nothing."""

import re
from collections.abc import Collection

from smllm_core.model.machine import Machine
from smllm_core.model.words import NAME_CHARACTERS
from smllm_core.wording import Speller, listed, quoted


def not_a_name(what: str, text: str) -> str:
    mended = re.sub(r"[^A-Za-z0-9_-]+", "_", text).strip("_")
    example = f", as in {quoted(mended)}" if mended else ""
    return f"{quoted(text)} cannot be {what}; use only {NAME_CHARACTERS}{example}"


def no_such_state(machine: Machine, name: str) -> str:
    problem = f"there is no state {quoted(name)}"
    if name[:1] in ("#", ".") and (plain := name.rpartition(".")[2].lstrip("#")) in machine.states:
        return f"{problem}; smllm has no relative or `#id` targets, so write {quoted(plain)}"
    return f"{problem}; {remedy(name, machine.states, machine.state_speller, 'add it under `states`')}"


def remedy(name: str, known: Collection[str], speller: Speller, create: str) -> str:
    """The nearest of the known names, or else how to create this one and what there is to choose from."""
    if meant := speller.nearest(name):
        return f"did you mean {quoted(meant)}?"
    return f"{create}, or use {listed(known, 'or')}" if known else create
