"""Caches: one that has an owner, and a bounded one for pure functions of a text."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Self, TypeVar

T = TypeVar("T")
_MOST_TEXTS, _LONGEST_TEXT = 1024, 2000


class Derives:
    _derived: dict[object, Any] | None = None

    def derived(self, make: Callable[[Self], T]) -> T:
        """What a later layer works out from this object. It is made once, and lives as long as the object."""
        if self._derived is None:
            self._derived = {}
        if make not in self._derived:
            self._derived[make] = make(self)
        made: T = self._derived[make]
        return made


def cached_by_text(function: Callable[[str], T]) -> Callable[[str], T]:
    """An edit leaves most of a machine's texts as they were. Only short ones are kept."""
    cached = lru_cache(_MOST_TEXTS)(function)

    @wraps(function)
    def of(text: str) -> T:
        return cached(text) if len(text) <= _LONGEST_TEXT else function(text)

    return of
