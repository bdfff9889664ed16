"""A limit on work. It counts moves, not time, so a verdict is the same on every computer."""

from collections.abc import Callable

_WORK_BETWEEN_QUESTIONS = 500
WORK_LIMIT = 500_000
"""For one search. It also bounds the memory that the search takes."""


class OutOfWork(Exception):
    pass


class Budget:
    def __init__(self, limit: int = WORK_LIMIT, within: "Budget | None" = None) -> None:
        self.limit = self.left = limit
        self.within = within

    def spend(self, work: int) -> None:
        self.left -= work
        if self.within:
            self.within.spend(work)
        if self.left < 0:
            raise OutOfWork


class Interrupted(Exception):
    pass


class Clock(Budget):
    """No limit, but it asks now and then whether to stop, and tells how much work was done."""

    def __init__(self, must_stop: Callable[[int], bool]) -> None:
        super().__init__(0)
        self._must_stop, self._done = must_stop, 0

    def spend(self, work: int) -> None:
        self._done += work
        if self._done > self.limit:
            self.limit = self._done + _WORK_BETWEEN_QUESTIONS
            if self._must_stop(self._done):
                raise Interrupted
