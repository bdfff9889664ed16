"""A limit on work. It counts moves, not time, so a verdict is the same on every computer."""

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
