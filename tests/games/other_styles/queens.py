"""Place as many queens as you can. It prints, and it counts its calls."""

import math
from typing import TypedDict

DEBUG = False


class State(TypedDict):
    queens: list[int]


def attacks(a, b):
    (r1, c1), (r2, c2) = a, b
    return c1 == c2 or math.isclose(abs(r1 - r2), abs(c1 - c2))


class Queens:
    def __init__(self, n=6, verbose=False):
        self.n, self.verbose = n, verbose

    def start(self) -> State:
        return State(queens=[])

    def moves(self, state):
        placed = list(enumerate(state["queens"]))
        row = len(placed)
        if DEBUG or self.verbose:
            print("row", row)
        columns = iter(range(self.n))
        free = []
        while (col := next(columns, None)) is not None:
            if row < self.n and not any(attacks(queen, (row, col)) for queen in placed):
                free += (col,)
        return free

    def play(self, state, col):
        return State(queens=[*state["queens"], col])

    def score(self, state):
        return len(state["queens"])
