"""The best game of each of the best restarts, and which of them deserves more work.

Most restarts end in a poor family of grids that no walk can leave, and a few in a rich one. So
restarts keep coming, and the work on an old one is in inverse proportion to its rank.
"""

import numpy as np

from spielbaum.core.protocol import MOVE
from spielbaum.native import Array, Record, blank

_SIZE = 16


def new_elite_pool(longest: int) -> Record:
    return blank(
        restarts=np.int64,
        lengths=(np.int64, _SIZE),
        spent=(np.int64, _SIZE),  # Work since its last gain, in units of a restart's patience.
        turns=(np.int64, _SIZE),
        games=(MOVE, (_SIZE, longest)),
    )


def admit(elite: Record, game: Array) -> None:
    """Put the result of a restart in the place of the weakest member, if it is as good."""
    elite.restarts += 1
    weakest = int(np.argmin(elite.lengths))
    if len(game) >= elite.lengths[weakest]:
        elite.lengths[weakest] = elite.spent[weakest] = elite.turns[weakest] = 0
        improve(elite, weakest, game)


def improve(elite: Record, member: int, game: Array) -> bool:
    """Replace a member's game by one that is at least as good, and return whether it is better."""
    gain = len(game) - int(elite.lengths[member])
    if gain >= 0:
        elite.lengths[member] = len(game)
        elite.games[member, : len(game)] = game
    if gain > 0:
        elite.spent[member] = elite.turns[member] = 0
    return gain > 0


def next_member(elite: Record, focus: float) -> int | None:
    """Return the best member that has not had its share of work, or None to call for a restart."""
    for member in np.argsort(-elite.lengths, kind="stable"):
        rank = np.count_nonzero(elite.lengths >= elite.lengths[member])
        if elite.lengths[member] and (elite.spent[member] + 1) * rank <= focus * elite.restarts:
            return int(member)
    return None
