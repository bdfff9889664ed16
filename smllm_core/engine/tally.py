"""Counts by name that are never changed in place."""

from collections.abc import Iterator, Mapping

_FEW = 32


class Tally(Mapping[str, int]):
    """Adding one copies only the latest changes, so a walk through thousands of states is not quadratic."""

    __slots__ = ("_latest", "_settled")

    def __init__(self, counts: Mapping[str, int] | None = None, latest: Mapping[str, int] | None = None) -> None:
        self._settled, self._latest = counts or {}, latest or {}

    def plus_one(self, name: str) -> "Tally":
        latest = {**self._latest, name: self.of(name) + 1}
        if len(latest) > _FEW and len(latest) ** 2 > len(self._settled):
            return Tally({**self._settled, **latest})
        return Tally(self._settled, latest)

    def of(self, name: str) -> int:
        return self._latest.get(name) or self._settled.get(name, 0)

    def __getitem__(self, name: str) -> int:
        return self._latest[name] if name in self._latest else self._settled[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**self._settled, **self._latest})

    def __len__(self) -> int:
        return len(self._settled.keys() | self._latest.keys())

    def __repr__(self) -> str:
        return f"Tally({dict(self)})"
