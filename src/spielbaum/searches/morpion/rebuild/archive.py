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
    head: Record


def new_archive(memory: int | None, longest: int) -> Archive:
    entry = blank(length=np.int32, visits=np.int32, grid=np.int32)
    head = blank(
        used=np.int64,
        chosen=np.int64,  # The entry that the current walk has begun from.
        entry=(np.uint16, LINES),
        length=(np.uint16, LINES),  # As in the line's entry, but quicker to reach.
        visits=(np.int32, _GRIDS),  # By a hash of the dots, since many lines share one game.
    )
    size = LINES + 1
    entry_bytes = entry.dtype.itemsize + 2 * longest
    if memory is not None:  # Once it is full, other lines get no entry until it is emptied.
        size = max(min(size, (memory - head.dtype.itemsize) // entry_bytes - 1), 2)
    return Archive(blanks(entry, size), np.zeros((size, longest), np.uint16), head)


def empty(archive: Archive) -> None:
    head = archive.head
    head.used = head.chosen = head.entry[:] = head.length[:] = head.visits[:] = 0


def forget_visits(archive: Archive) -> None:
    archive.entries["visits"][: archive.head.used + 1] = archive.head.visits[:] = 0


@kernel
def offer(game: Morpion, archive: Archive, board: Record, prerequisites_only: bool) -> None:
    """Store the board's game under each of its lines for which it is the best so far.

    With `prerequisites_only`, only the lines that the last move depends on count, since the others
    come and go too easily.
    """
    head = archive.head
    length = int(board.length)
    for move in range(1, length + 1):
        line = board.moves[move] & 0x3FFF
        # A tie replaces the game that the walk began from, so that an entry drifts.
        if length + (head.entry[line] == head.chosen) <= head.length[line]:
            continue
        if prerequisites_only:
            refresh(game, board, length)
            if not depends(board, length, move):
                continue
        if head.entry[line] == 0 and head.used + 1 < len(archive.entries):
            head.entry[line] = head.used = head.used + 1
        if head.entry[line]:
            entry = archive.entries[head.entry[line]]
            entry.visits *= length == head.length[line]
            entry.length = head.length[line] = length
            entry.grid = board.key & _GRIDS - 1
            write_out(board, archive.games[head.entry[line]])


@kernel
def choose_entry(archive: Archive, rng: Record, penalty: float) -> int:
    """Return the entry with the best score less a penalty for its visits, and count a visit."""
    head = archive.head
    highest = -math.inf
    for number in range(1, head.used + 1):
        entry = archive.entries[number]
        if entry.length + 1 > highest:
            deduction = penalty * math.log(1 + entry.visits + head.visits[unsigned(entry.grid)])
            priority = entry.length - deduction + random_fraction(rng)
            if priority > highest:
                head.chosen = number
                highest = priority
    entry = archive.entries[head.chosen]
    entry.visits += 1
    head.visits[unsigned(entry.grid)] += 1
    return int(head.chosen)
