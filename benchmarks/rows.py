"""The rows of the two tables."""

from dataclasses import dataclass


@dataclass
class AgainstPeer:
    work: str
    ours: float
    peer: str
    theirs: float
    floor: float
    unit: str = "ms"

    HEADING = ("Work", "smllm-lsp", "Peer", "Peer's", "Peer's ÷ ours", "Goal")

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        ours, theirs = (_amount(value, self.unit) for value in (self.ours, self.theirs))
        return [self.work, ours, self.peer, theirs, _times(ratio), f"≥ {self.floor:g}×{_missed(ratio < self.floor)}"]


@dataclass
class AgainstBase:
    work: str
    ours: float
    base: str
    theirs: float
    ceiling: float | None = None
    unit: str = "ms"

    HEADING = ("Work", "Cost", "Base", "Base's", "Cost ÷ base's", "Goal")

    def cells(self) -> list[str]:
        ratio = self.ours / self.theirs
        ours, theirs = (_amount(value, self.unit) for value in (self.ours, self.theirs))
        goal = f"≤ {self.ceiling:g}×{_missed(ratio > self.ceiling)}" if self.ceiling else ""
        return [self.work, ours, self.base, theirs, _times(ratio), goal]


def _amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 20 else 1 if value >= 1 else 2}f} {unit}"


def _times(ratio: float) -> str:
    return f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 2 else f"{ratio:.3g}×"


def _missed(missed: bool) -> str:
    return " **missed**" * missed
