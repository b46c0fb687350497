"""The archive holds the best game for each line, and chooses the game that a walk begins from.

A line that only weaker games use thus keeps their family alive, however good the best game is.
"""

import math
from typing import NamedTuple

import numpy as np

from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import LINES
from spielbaum.native import Array, Record, blank, blanks, kernel, random_fraction, unsigned
from spielbaum.searches.morpion.rebuild.dependencies import depends, refresh
from spielbaum.searches.morpion.rebuild.trial_board import write_out

_GRIDS = 2**14


class Archive(NamedTuple):
    entries: Array  # Filled from 1 on, so that only what is used takes memory.
    games: Array
    info: Record


def new_archive(memory: int | None, longest: int) -> Archive:
    entry = blank(length=np.int32, visits=np.int32, grid=np.int32)
    info = blank(
        used=np.int64,
        chosen=np.int64,  # The entry that the current walk has begun from.
        entry=(np.uint16, LINES),
        length=(np.uint16, LINES),  # As in the line's entry, but quicker to reach.
        visits=(np.int32, _GRIDS),  # By a hash of the dots, since many lines share one game.
    )
    size = LINES + 1
    entry_bytes = entry.dtype.itemsize + 2 * longest
    if memory is not None:  # Once it is full, other lines get no entry until it is emptied.
        size = max(min(size, (memory - info.dtype.itemsize) // entry_bytes - 1), 2)
    return Archive(blanks(entry, size), np.zeros((size, longest), np.uint16), info)


def empty(archive: Archive) -> None:
    info = archive.info
    info.used = info.chosen = info.entry[:] = info.length[:] = info.visits[:] = 0


def forget_visits(archive: Archive) -> None:
    archive.entries["visits"][: archive.info.used + 1] = archive.info.visits[:] = 0


@kernel
def offer(game: Morpion, archive: Archive, board: Record, prerequisites_only: bool) -> None:
    """Store the board's game under each of its lines for which it is the best so far.

    With `prerequisites_only`, only the lines that the last move depends on count, since the others
    come and go too easily.
    """
    info = archive.info
    length = int(board.length)
    for move in range(1, length + 1):
        line = board.moves[move] & 0x3FFF
        # A tie replaces the game that the walk began from, so that an entry drifts.
        if length + (info.entry[line] == info.chosen) <= info.length[line]:
            continue
        if prerequisites_only:
            refresh(game, board, length)
            if not depends(board, length, move):
                continue
        if info.entry[line] == 0 and info.used + 1 < len(archive.entries):
            info.entry[line] = info.used = info.used + 1
        if info.entry[line]:
            entry = archive.entries[info.entry[line]]
            entry.visits *= length == info.length[line]
            entry.length = info.length[line] = length
            entry.grid = board.key & _GRIDS - 1
            write_out(board, archive.games[info.entry[line]])


@kernel
def choose_entry(archive: Archive, rng: Record, penalty: float) -> int:
    """Return the entry with the best score less a penalty for its visits, and count a visit."""
    info = archive.info
    highest = -math.inf
    for number in range(1, info.used + 1):
        entry = archive.entries[number]
        if entry.length + 1 > highest:
            deduction = penalty * math.log(1 + entry.visits + info.visits[unsigned(entry.grid)])
            priority = entry.length - deduction + random_fraction(rng)
            if priority > highest:
                info.chosen = number
                highest = priority
    entry = archive.entries[info.chosen]
    entry.visits += 1
    info.visits[unsigned(entry.grid)] += 1
    return int(info.chosen)
