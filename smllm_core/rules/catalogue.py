"""Every rule, by its code or its name."""

from functools import lru_cache

from smllm_core.check_rules import CHECK_RULES
from smllm_core.rule import Rule
from smllm_core.rules.lints.all import LINT_RULES
from smllm_core.rules.suppression import unused_rule
from smllm_core.runtime_rules import RUNTIME_RULES
from smllm_core.wording import Speller, quoted

RULES = (
    *RUNTIME_RULES,
    *sorted((*LINT_RULES, unused_rule.RULE), key=lambda rule: int(rule.code.removeprefix("LINT-"))),
    *CHECK_RULES,
)

_BY_WORD = {word.lower(): rule for rule in RULES for word in (rule.code, rule.name)}


def find_rule(word: str) -> Rule | None:
    return _BY_WORD.get(word.lower())


def codes_of(word: str) -> set[str]:
    """What a word in a list of rules to ignore stands for; nothing when it is unknown."""
    if word.upper() == "LINT":
        return {rule.code for rule in RULES if rule.code.startswith("LINT-")}
    return {rule.code} if (rule := find_rule(word)) else set()


@lru_cache(maxsize=256)
def nearest_rule(word: str) -> str | None:
    return Speller(known for rule in RULES for known in (rule.code, rule.name)).nearest(word)


def no_such_rule(word: str) -> str:
    remedy = f"did you mean `{meant}`?" if (meant := nearest_rule(word)) else "`smllm info rules` lists them"
    return f"there is no rule {quoted(word)}; {remedy}"
