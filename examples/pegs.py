"""Peg solitaire on the English board. Try `spielbaum search examples/pegs.py --target 31`."""

from typing import NamedTuple

import numpy as np

import spielbaum as sb

SIDE = 7
HOLES = np.array([2 <= x <= 4 or 2 <= y <= 4 for y in range(SIDE) for x in range(SIDE)])
# A move is an index into this table of (from, over, to).
JUMPS = np.array(
    [
        (at, at + step, at + 2 * step)
        for at in np.flatnonzero(HOLES)
        for step in (1, -1, SIDE, -SIDE)
        if 0 <= at + 2 * step < len(HOLES) and HOLES[at + 2 * step]
        if abs(step) == SIDE or at // SIDE == (at + 2 * step) // SIDE
    ]
)


class Pegs(NamedTuple):
    """Jump pegs over their neighbours to remove them. 31 jumps leave a single peg."""

    def start(self) -> sb.State:
        pegs = HOLES.copy()
        pegs[len(pegs) // 2] = False
        return sb.record(pegs=pegs, jumps=0)

    def moves(self, state: sb.State, out: np.ndarray) -> int:
        pegs = state.pegs
        count = 0
        for move in range(len(JUMPS)):
            if pegs[JUMPS[move, 0]] and pegs[JUMPS[move, 1]] and not pegs[JUMPS[move, 2]]:
                out[count] = move
                count += 1
        return count

    def play(self, state: sb.State, move: int) -> None:
        for hole in JUMPS[move]:
            state.pegs[hole] = not state.pegs[hole]
        state.jumps += 1

    def score(self, state: sb.State) -> int:
        return state.jumps

    def bound(self, state: sb.State) -> int:
        """Return the most jumps of any game, so that `solve` stops as soon as it has found them."""
        return 31

    def move_text(self, state: sb.State, move: int) -> str:
        return "-".join(f"{'abcdefg'[at % SIDE]}{at // SIDE + 1}" for at in JUMPS[move, ::2])

    def picture(self, state: sb.State) -> np.ndarray:
        return np.where(state.pegs, "●", np.where(HOLES, "·", " ")).reshape(SIDE, SIDE)

    def click(self, state: sb.State, move: int) -> list[tuple[int, int]]:
        """Return the peg's cell, and then the hole that it jumps to."""
        return [divmod(at, SIDE) for at in JUMPS[move, ::2]]

    def diagram(self, state: sb.State) -> str:
        rows = [f"{number} {' '.join(row)}" for number, row in enumerate(self.picture(state), 1)]
        return "\n".join(["  a b c d e f g", *rows])
