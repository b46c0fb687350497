"""The flag by which one thread ends another's kernel."""

import numpy as np

from spielbaum.native.memory import CACHE_LINE, Array


class StopFlag:
    """Pass `cell` to a kernel, which polls it with `stopped`."""

    def __init__(self) -> None:
        self.cell = np.zeros(2 * CACHE_LINE, np.uint8)[CACHE_LINE:]

    def set(self) -> None:
        self.cell[0] = 1

    def clear(self) -> None:
        self.cell[0] = 0

    def __bool__(self) -> bool:
        return stopped(self.cell)


def stopped(cell: Array) -> bool:
    """Compiles to an atomic load. A plain one may be hoisted out of a loop and never read again."""
    return bool(cell[0])
