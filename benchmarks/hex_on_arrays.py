"""Hex in the fast form, with which `plain_form.py` compares the plain one."""

from typing import NamedTuple

import numpy as np

import spielbaum as sb

WALL = 3


class HexOnArrays(NamedTuple):
    """The board is one row of cells, with a wall round it, so that no step needs a test."""

    size: int = 7

    def start(self):
        board = np.pad(np.zeros((self.size, self.size), np.int8), 1, constant_values=WALL)
        return sb.record(cells=board.ravel(), side=0, winner=-1)

    def moves(self, state, out):
        count = 0
        if state.winner < 0:
            for cell in range(len(state.cells)):
                out[count] = cell
                count += int(state.cells[cell] == 0)
        return count

    def play(self, state, move):
        width = self.size + 2
        stone = state.side + 1
        state.cells[move] = stone
        is_seen = np.zeros(len(state.cells), np.bool_)
        waiting = np.zeros(len(state.cells), np.int16)
        is_seen[move] = True
        waiting[0] = move
        count = 1
        lines = 0
        while count:
            count -= 1
            cell = int(waiting[count])
            lines |= 1 << (cell % width if state.side else cell // width)
            for step in (-width, 1 - width, -1, 1, width - 1, width):
                if state.cells[cell + step] == stone and not is_seen[cell + step]:
                    is_seen[cell + step] = True
                    waiting[count] = cell + step
                    count += 1
        if lines >> 1 & lines >> self.size & 1:
            state.winner = state.side
        state.side = 1 - state.side

    def to_move(self, state):
        return state.side

    def result(self, state):
        return 1 if state.winner == 0 else -1
