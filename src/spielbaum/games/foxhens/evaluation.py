"""The evaluation of Fox and Hens, in points for the hens."""

from typing import Any

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.foxhens.board import BOARD, NAMES, STALL, neighbours
from spielbaum.native import kernel, popcount

DECISIVE_LEAD = 500
_HEN = 68
_RANK = 25  # For each rank that a hen has advanced.
_FILE_ASTRAY = 4  # A hen loses this for each file that she stands beside the stall's.
_STALL_RANKS = {4: 14, 5: 35, 6: 50}
_FOX_IN_STALL = -25
_FOX_STEP = -4  # For each point that a fox can step to.
_FOX_OFF_THE_BOARD = 150
_FADING_MOVES = 200  # A lead would fade to 0 in so many quiet moves, so the leader presses on.


def _worth(point: int) -> int:
    rank, file = divmod(point, 8)
    bonus = _STALL_RANKS[rank] if STALL >> point & 1 else 0
    return _HEN + _RANK * rank + bonus - _FILE_ASTRAY * max(abs(file - 3) - 1, 0)


# What the hens of one rank are worth, by the rank and its byte.
_BY_RANK = np.array(
    [
        [
            sum(_worth(point) for point in NAMES if byte << 8 * rank >> point & 1)
            for byte in range(128)
        ]
        for rank in range(7)
    ],
    np.int16,
)
_EVEN = sum(_worth(point) for point in NAMES if point < 32) - 70


@kernel
def evaluate(game: Any, state: State) -> int:
    hens, foxes = int(state.hens), int(state.foxes)
    lead = _FOX_IN_STALL * popcount(foxes & game.stall) - _EVEN
    lead += _FOX_STEP * popcount(neighbours(foxes, 8) & BOARD & ~(hens | foxes))
    lead += _FOX_OFF_THE_BOARD * (2 - popcount(foxes) - int(state.returning))
    for rank in range(7):
        lead += int(_BY_RANK[rank, hens >> 8 * rank & 127])
    return int(lead * (1 - int(state.quiet) / _FADING_MOVES))


@kernel
def material(state: State) -> int:
    return _HEN * (popcount(state.hens) - 20)
