"""Which findings are silenced."""

from bisect import bisect_right
from collections.abc import Iterable, Set
from itertools import accumulate

from smllm_core.findings import Finding
from smllm_core.rules.catalogue import codes_of
from smllm_core.rules.suppression.comments import Ignore
from smllm_core.rules.suppression.reach import Lines
from smllm_core.rules.suppression.unused_rule import RULE as UNUSED_IGNORE


class Silence:
    """What one file's comments silence, beside the rules that are `ignored` everywhere. An error never is."""

    def __init__(self, ignored: Set[str] = frozenset(), comments: Iterable[Ignore] = ()) -> None:
        self._ignored = set(ignored)
        stretches: dict[str, list[Lines]] = {}
        for comment in comments:
            for code in codes_in(comment):
                if comment.lines:
                    stretches.setdefault(code, []).append(comment.lines)
                else:
                    self._ignored.add(code)
        # For each rule: the first lines in order, and how far the comments up to each one reach.
        self._stretches: dict[str, tuple[list[int], list[int]]] = {}
        for code, lines in stretches.items():
            lines.sort()
            self._stretches[code] = [first for first, _ in lines], list(accumulate((last for _, last in lines), max))

    def covers(self, finding: Finding) -> bool:
        if finding.level == "error":
            return False
        if finding.rule in self._ignored:
            return True
        firsts, lasts = self._stretches.get(finding.rule, ([], []))
        return bool(firsts) and any(
            (above := bisect_right(firsts, line)) and lasts[above - 1] >= line for line in lines_of(finding)
        )

    def spare(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if not self.covers(finding)]


def codes_in(comment: Ignore) -> set[str]:
    codes = {code for word, _ in comment.words for code in codes_of(word)}
    # Else `ignore[LINT]` would hide that it is of no use.
    hides_itself = comment.lines and not any(codes_of(word) == {UNUSED_IGNORE.code} for word, _ in comment.words)
    return codes - {UNUSED_IGNORE.code} if hides_itself else codes


def lines_of(finding: Finding) -> list[int]:
    """The line that a report names, and the one that an editor marks."""
    start = finding.location.start
    return [line for line in (finding.line, start and start.line) if line]
