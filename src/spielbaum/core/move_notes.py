"""The moves of a playout, and each move's average reward in the playouts before it."""

import numpy as np

from spielbaum.native import Record, blank, exact_kernel, kernel

_PRIME = 4093  # Few moves share a remainder by this, whatever their numbers are.
SLOTS = 2 * _PRIME
MOST_NOTED = 512  # The later moves of a playout say little about its start.


def new_move_notes() -> Record:
    notes = blank(
        draws=np.int64,  # A playout draws so many moves, and plays the one with the best average.
        length=np.int64,
        played=(np.int32, MOST_NOTED),  # The slots of the playout's moves.
        averages=(np.float32, SLOTS),
    )
    notes.draws = 1
    return notes


@kernel
@exact_kernel
def slot_of(move: int, side: int) -> int:
    """Return the place of a move's statistics. Its lowest bit is the side."""
    return 2 * (int(move) % _PRIME) + int(side)


@kernel
@exact_kernel
def note_slot(notes: Record, slot: int) -> None:
    if notes.length < MOST_NOTED:
        notes.played[notes.length] = slot
        notes.length += 1
