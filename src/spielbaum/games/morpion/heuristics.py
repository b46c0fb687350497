"""What we know about good Morpion moves: which are dominated, and which playouts should favour."""

from typing import TYPE_CHECKING

import numpy as np

from spielbaum.games.morpion.tracks import track_and_bit
from spielbaum.games.protocols import State
from spielbaum.native import kernel, lowest_bit, popcount

if TYPE_CHECKING:
    from spielbaum.games.morpion.rules import Morpion

# A move's weight, by the number of lines that it rules out for good.
_THRIFT = np.exp(-np.arange(16.0))


@kernel
def dominant(game: "Morpion", state: State, move: int) -> int:
    """Of the lines that add this dot in this direction, one that blocks only what `move` does."""
    track, first = move >> 6 & 255, move & 63
    _, hole = track_and_bit(int(state.hole[move]), move >> 12)
    rivals = int(state.legal[track]) & game.through(hole)
    if rivals == 1 << first:
        return move
    # The rivals lose their hole whichever is drawn, so blocking them costs nothing.
    possible = ~(int(state.blocked[track]) | rivals)
    least = game.shadow(first) & possible
    while rivals:
        rival = lowest_bit(rivals)
        rivals &= rivals - 1
        blocks = game.shadow(rival) & possible
        if blocks & ~least == 0 and (blocks != least or rival < first):
            first, least = rival, blocks
    return move & ~63 | first


@kernel
def weight(game: "Morpion", state: State, move: int) -> float:
    """Favour lines that sit snugly against others, since they spoil the fewest.

    Favouring moves that leave more moves makes playouts better still, but too slow to pay.
    """
    return float(_THRIFT[popcount(game.shadow(move & 63) & ~int(state.blocked[move >> 6]))])
