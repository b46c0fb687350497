"""Ataxx on 5 by 5 squares."""

import numpy as np
from collections import deque


class State:
    def __init__(self, n):
        self.grid = np.full((n, n), ".")
        self.grid[0, 0] = self.grid[-1, -1] = "R"
        self.grid[0, -1] = self.grid[-1, 0] = "B"
        self.players = deque("RB")
        self.recent = deque(maxlen=6)


class Ataxx:
    def __init__(self, n=5):
        self.n = n

    def start(self):
        return State(self.n)

    def moves(self, s):
        if len(s.recent) == 6 and not any(s.recent):
            return []
        own = list(zip(*np.where(s.grid == s.players[0])))
        free = list(zip(*np.where(s.grid == ".")))
        return [(a, b) for a in own for b in free if max(abs(a[0] - b[0]), abs(a[1] - b[1])) <= 2]

    def play(self, s, move):
        (r0, c0), (r, c) = move
        is_clone = max(abs(r - r0), abs(c - c0)) == 1
        s.recent.append(is_clone)
        if not is_clone:
            s.grid[r0, c0] = "."
        s.grid[r, c] = s.players[0]
        near = s.grid[max(r - 1, 0) : r + 2, max(c - 1, 0) : c + 2]
        near[near != "."] = s.players[0]
        s.players.rotate()

    def to_move(self, s):
        return s.players[0] == "B"

    def result(self, s):
        return np.sign((s.grid == "R").sum() - (s.grid == "B").sum())
