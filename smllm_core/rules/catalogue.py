"""Every rule, by its code or its name."""

from smllm_core.rules.rule import Rule
from smllm_core.rules.runtime_codes import RUNTIME_RULES

RULES = RUNTIME_RULES

_BY_WORD = {word.lower(): rule for rule in RULES for word in (rule.code, rule.name)}


def find_rule(word: str) -> Rule | None:
    return _BY_WORD.get(word.lower())
