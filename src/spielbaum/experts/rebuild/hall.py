"""The best game of each of the best eras, and which of them deserves more work.

Most eras end in a poor family of grids that no walk can leave, and a few in a rich one. So new eras
keep coming, and the work on an old one is in inverse proportion to its rank.
"""

import numpy as np

from spielbaum.games.protocols import MOVE
from spielbaum.native import Array, Record, blank

_SIZE = 16


def new_hall(longest: int) -> Record:
    return blank(
        eras=np.int64,
        lengths=(np.int64, _SIZE),
        spent=(np.int64, _SIZE),  # Work since its last gain, in units of a new era's patience.
        turns=(np.int64, _SIZE),
        games=(MOVE, (_SIZE, longest)),
    )


def admit(hall: Record, game: Array) -> None:
    """The result of a new era takes the place of the weakest, if it is as good."""
    hall.eras += 1
    weakest = int(np.argmin(hall.lengths))
    if len(game) >= hall.lengths[weakest]:
        hall.lengths[weakest] = hall.spent[weakest] = hall.turns[weakest] = 0
        improve(hall, weakest, game)


def improve(hall: Record, member: int, game: Array) -> bool:
    """True if the game is a gain. One that is just as good replaces the old one too."""
    gain = len(game) - int(hall.lengths[member])
    if gain >= 0:
        hall.lengths[member], hall.games[member, : len(game)] = len(game), game
    if gain > 0:
        hall.spent[member] = hall.turns[member] = 0
    return gain > 0


def most_deserving(hall: Record, focus: float) -> int | None:
    """The best member that has not had its share. None calls for a new era."""
    for member in np.argsort(-hall.lengths, kind="stable"):
        rank = np.count_nonzero(hall.lengths >= hall.lengths[member])
        if hall.lengths[member] and (hall.spent[member] + 1) * rank <= focus * hall.eras:
            return int(member)
    return None
