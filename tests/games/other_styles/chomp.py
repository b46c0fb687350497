"""Chomp: bite off a corner of the chocolate bar, and do not eat the poisoned square."""

from functools import lru_cache
from types import SimpleNamespace


@lru_cache(maxsize=None)
def bite(rows, row, col):
    return tuple(length if i < row else min(length, col) for i, length in enumerate(rows))


class Chomp:
    def __init__(self, height=3, width=5):
        self.height, self.width = height, width

    def start(self):
        return SimpleNamespace(rows=(self.width,) * self.height, turn=False)

    def moves(self, state):
        return ["{}{}".format("abcdefgh"[c], r + 1) for r, n in enumerate(state.rows) for c in range(n)]

    def play(self, state, move):
        col, row = move
        state.rows = bite(state.rows, int(row) - 1, ord(col) - 97)
        state.turn = not state.turn

    def to_move(self, state):
        return state.turn

    def result(self, state):
        return -1 if state.turn else +1
