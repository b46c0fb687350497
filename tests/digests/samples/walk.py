from typing import NamedTuple

import spielbaum as sb


class Walk(NamedTuple):
    def start(self):
        return sb.record(steps=0, total=0)

    def moves(self, state, out):
        out[0] = 0
        out[1] = 1
        return 2 if state.steps < 6 else 0

    def play(self, state, move):
        state.steps += 1
        state.total += move

    def score(self, state):
        return state.total
