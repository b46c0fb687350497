"""Nim with what is hard for WebAssembly: constants that hold pointers, wide integers and guards."""

import math

TAKES = {"few": [1, 2], "many": [1, 2, 3, 5]}


class Awkward:
    def start(self):
        return [23, 0]

    def to_move(self, state):
        return state[1]

    def moves(self, state):
        return [take for take in TAKES["many" if state[0] % 3 else "few"] if take <= state[0]]

    def play(self, state, move):
        return [state[0] - move, 1 - state[1]]

    def result(self, state):
        return 1 if state[1] else -1

    def evaluate(self, state):
        wide = (state[0] + 2**70) * 3**30 % 11
        beyond = 7 ** (state[0] == 9 and 900) % 5  # This fails a guard, and calls back to Python.
        return wide + beyond + int(math.log(state[0] + 1))
