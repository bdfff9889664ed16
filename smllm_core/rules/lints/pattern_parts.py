"""A valid pattern, taken apart far enough to tell its classes and anchors from look-alikes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from smllm_core.model.machine import Machine
from smllm_core.model.parts import Text
from smllm_core.params.regex.pattern import pattern_fault


class Part(NamedTuple):
    """An escape or a character."""

    text: str
    start: int
    in_class: bool


def valid_patterns(machine: Machine) -> Iterator[Text]:
    return (pattern for pattern in machine.patterns() if not pattern_fault(pattern.value))


def parts(pattern: str) -> Iterator[Part]:
    depth = 0  # Rust's classes nest, and a `]` that comes first in one is a literal.
    for found in re.finditer(r"(?s)\\[pPxuU]\{[^}]*\}|\\.|\[\^?\]?|.", pattern):
        depth += found[0].startswith("[")
        yield Part(found[0], found.start(), depth > 0)
        depth -= found[0] == "]" and depth > 0
