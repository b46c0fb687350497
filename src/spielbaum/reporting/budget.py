"""The time that a report may take."""

import time

from spielbaum.native import WORK_CLOCK

_LEAST_WORK = 0.5  # This share of the time is left for work, however long compiling takes.


class Budget:
    """Seconds from now on. Compiling counts against them, but against no more than half."""

    def __init__(self, seconds: float, least_work: float | None = None) -> None:
        self.seconds = seconds
        self._least_work = _LEAST_WORK * seconds if least_work is None else least_work
        self._began = time.perf_counter()
        self._began_to_work = WORK_CLOCK.now()

    @property
    def spent(self) -> float:
        return time.perf_counter() - self._began

    @property
    def left(self) -> float:
        worked = WORK_CLOCK.now() - self._began_to_work
        return max(self.seconds - self.spent, self._least_work - worked, 0.0)

    def share(self, done: int, count: int) -> "Budget":
        """Return the time for the next of `count` equal jobs, of which some are `done`."""
        least_work = self._least_work / count
        return Budget(max((self.seconds - self.spent) / (count - done), least_work), least_work)
