"""What we know about good Morpion moves: which are dominated, and which playouts should favour."""

from typing import Any

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.morpion.tracks import OUTSIDE, track_and_bit
from spielbaum.native import kernel, lowest_bit, popcount

# A move's weight grows by these factors for each legal move that it leaves, and shrinks for each
# line that it rules out for good.
_FACTOR_BY_GAIN = np.exp(np.arange(-32.0, 32))
_FACTOR_BY_WASTE = np.exp(-0.5 * np.arange(16))


@kernel
def dominant(game: Any, state: State, move: int) -> int:
    """Return the best line that adds the same dot in the same direction as `move`.

    It blocks no line that `move` leaves possible. It may be `move` itself.
    """
    track, first = move >> 6 & 255, move & 63
    _, hole = track_and_bit(int(state.hole[move]), move >> 12)
    rivals = int(state.legal[track]) & game.lines_through(hole)
    if rivals == 1 << first:
        return move
    # The rivals lose their hole whichever is drawn, so blocking them costs nothing.
    possible = ~(int(state.blocked[track]) | rivals)
    least = game.blocked_by(first) & possible
    while rivals:
        rival = lowest_bit(rivals)
        rivals &= rivals - 1
        blocks = game.blocked_by(rival) & possible
        if blocks & ~least == 0 and (blocks != least or rival < first):
            first = rival
            least = blocks
    return move & ~63 | first


@kernel
def weight(game: Any, state: State, move: int) -> float:
    """Favour moves that leave more moves, and lines that sit snugly against others."""
    crossing = int(state.hole[move])
    if crossing == OUTSIDE:
        return 1.0
    newly_blocked = game.blocked_by(move & 63)
    gain = 0
    for direction in range(4):
        track, bit = track_and_bit(crossing, direction)
        blocked = int(state.blocked[track]) | (newly_blocked if direction == move >> 12 else 0)
        gain += popcount(game.new_lines(int(state.dots[track]) | 1 << bit, blocked, bit))
        gain -= popcount(int(state.legal[track]) & (game.lines_through(bit) | blocked))
    wasted = popcount(newly_blocked & ~int(state.blocked[move >> 6]))
    return float(_FACTOR_BY_GAIN[gain + 32] * _FACTOR_BY_WASTE[wasted])
