"""When Python's collector runs. A machine is a cycle, so only the collector frees it."""

import gc
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_OBJECTS_OF_THE_LARGEST_MACHINE = 2_000_000


def collect_seldom() -> None:
    """A check makes many objects and hardly any garbage before its end, so a collection during one is wasted."""
    gc.set_threshold(_OBJECTS_OF_THE_LARGEST_MACHINE, 2)


def freeing_each(machines: Iterable[T]) -> Iterator[T]:
    """Collects between two items. A machine costs far less to free while it is in the processor's cache."""
    for index, machine in enumerate(machines):
        if index:
            gc.collect(generation=0)
        yield machine
