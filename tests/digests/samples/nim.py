from pathlib import Path
from typing import NamedTuple

import numpy as np
from takes import TAKES

import spielbaum as sb


class Nim(NamedTuple):
    """Whoever takes the last stone wins."""

    heap: Path = Path("heap.txt")
    feature_planes = 1
    feature_bits = 16

    @property
    def stones(self):
        return int(self.heap.read_text())

    def start(self):
        return sb.record(left=self.stones, side=0, last=np.zeros(1, np.int8))

    def moves(self, state, out):
        legal = [take for take in TAKES if take <= state.left]
        out[: len(legal)] = legal
        return len(legal)

    def play(self, state, move):
        state.left -= move
        state.side = 1 - state.side

    def to_move(self, state):
        return state.side

    def result(self, state):
        return 1 if state.side == 1 else -1

    def features(self, state, out):
        out[0] = 1 << state.left
        return 0

    def diagram(self, state):
        return f"{state.left:>3} stones"
