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


class Growth(NamedTuple):
    """Each pair is of a tenth of the input, and of all of it."""

    work: str
    milliseconds: tuple[float, float]
    mebibytes: tuple[float, float]
    start_up: float

    def heading(self) -> list[str]:
        return ["Work", "Time", "Of a tenth", "Growth, less start-up", "Peak memory", "Of a tenth"]

    def cells(self) -> list[str]:
        tenth, whole = self.milliseconds
        times = (_amount(value, "ms") for value in (whole, tenth))
        sizes = (_amount(value, "MiB") for value in reversed(self.mebibytes))
        return [self.work, *times, _times((whole - self.start_up) / (tenth - self.start_up)), *sizes]


def _amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 20 else 1 if value >= 1 else 2}f} {unit}"


def _times(ratio: float) -> str:
    return f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 2 else f"{ratio:.3g}×"
