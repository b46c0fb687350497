"""Lights Out: switch off all the lights, pressing each at most once."""

import numpy as np

CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], dtype=bool)


class LightsOut:
    def __init__(self, n: int = 3):
        self.n = n

    def start(self):
        return {"lights": np.ones((self.n, self.n), bool), "pressed": np.zeros((self.n, self.n), bool)}

    def moves(self, state):
        if not state["lights"].any():
            return []
        return [tuple(cell) for cell in np.argwhere(~state["pressed"])]

    def play(self, state, move):
        r, c = move
        padded = np.pad(state["lights"], 1)
        padded[r : r + 3, c : c + 3] ^= CROSS
        state["lights"] = padded[1:-1, 1:-1]
        state["pressed"][move] = True

    def score(self, state):
        return -10 * np.sum(state["lights"]) - state["pressed"].sum()
