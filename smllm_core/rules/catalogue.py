"""Every rule, by its code or its name."""

from smllm_core.rules.lints.all import LINT_RULES
from smllm_core.rules.rule import Rule
from smllm_core.rules.runtime_codes import RUNTIME_RULES
from smllm_core.wording import Speller, quoted

RULES = (*RUNTIME_RULES, *sorted(LINT_RULES, key=lambda rule: int(rule.code.removeprefix("LINT-"))))

_BY_WORD = {word.lower(): rule for rule in RULES for word in (rule.code, rule.name)}


def find_rule(word: str) -> Rule | None:
    return _BY_WORD.get(word.lower())


def no_such_rule(word: str) -> str:
    meant = Speller(known for rule in RULES for known in (rule.code, rule.name)).nearest(word)
    return f"there is no rule {quoted(word)}; " + (
        f"did you mean `{meant}`?" if meant else "`smllm info rules` lists them"
    )
