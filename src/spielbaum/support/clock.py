"""Doing something now and then, in the middle of other work."""

import time


class Every:
    """A timer that is due at most once in `seconds`, and for the first time after that long."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._last = time.monotonic()

    def is_due(self) -> bool:
        now = time.monotonic()
        if now < self._last + self._seconds:
            return False
        self._last = now
        return True
