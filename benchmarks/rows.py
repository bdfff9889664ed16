"""The rows of the two tables."""

from typing import NamedTuple


class AgainstPeer(NamedTuple):
    work: str
    ours: float
    peer: str
    theirs: float
    unit: str = "ms"

    def heading(self) -> list[str]:
        return ["Work", "smllm-lsp", "Peer", "Peer's", "Peer's ÷ ours"]

    def cells(self) -> list[str]:
        ours, theirs = (_amount(value, self.unit) for value in (self.ours, self.theirs))
        return [self.work, ours, self.peer, theirs, _times(self.theirs / self.ours)]


class AgainstBase(NamedTuple):
    work: str
    ours: float
    base: str
    theirs: float
    unit: str = "ms"

    def heading(self) -> list[str]:
        return ["Work", "Cost", "Base", "Base's", "Cost ÷ base's"]

    def cells(self) -> list[str]:
        ours, theirs = (_amount(value, self.unit) for value in (self.ours, self.theirs))
        return [self.work, ours, self.base, theirs, _times(self.ours / self.theirs)]


def _amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 20 else 1 if value >= 1 else 2}f} {unit}"


def _times(ratio: float) -> str:
    return f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 2 else f"{ratio:.3g}×"
