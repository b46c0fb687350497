"""The information sets of a game with hidden information, and a strategy on them.

An *information set* holds the positions that the side to move cannot tell apart. A *sequence* is
one of a set's moves, and stands for all that its side has done up to that move. The first sequences
are the empty ones, one for each side. A set comes after the set of its `parent` sequence.
"""

from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE
from spielbaum.core.view import chained
from spielbaum.native import Array, Record, blank, blanks, kernel, unsigned
from spielbaum.searches.graph.exploration import zeros
from spielbaum.searches.graph.fingerprints import home_slot
from spielbaum.support.errors import GameError

NO_SET = -1
HIDES_MOVES = "`view` hides a side's own legal moves. `spielbaum check` looks for an example."
_SET = blank(key=np.int64, first=np.int32, count=np.int32, side=np.int32, parent=np.int32)
_BYTES_PER_SEQUENCE = 100  # With its share of a set, and its row in the finished table.


class InformationSets(NamedTuple):
    """The sets, and a number of each kind for each sequence."""

    sets: Array
    lookup: Array  # A hash table of the sets' numbers plus 1.
    sizes: Record  # The numbers of `sets` and `sequences`.
    moves: Array
    regrets: Array
    totals: Array  # They are in proportion to the average strategy, which is what converges.
    policy: Array  # The probability of the move in its set.
    reach: Array  # The product of these along the sequence.
    utilities: Array


def new_information_sets(side_count: int, memory: int) -> InformationSets:
    room = min(memory // _BYTES_PER_SEQUENCE, 2**30) + side_count
    sizes = blank(sets=np.int64, sequences=np.int64)
    sizes.sequences = side_count
    numbers = (zeros(room, np.float64) for _ in range(5))
    return InformationSets(blanks(_SET, room), zeros(2 * room), sizes, zeros(room, MOVE), *numbers)


@kernel
def find_set(table: InformationSets, key: int, moves: Array, side: int, parent: int) -> int:
    """Return the set with this key and these moves. Add it if it is new and there is room."""
    slot = home_slot(len(table.lookup), key)
    while table.lookup[unsigned(slot)]:
        index = int(table.lookup[unsigned(slot)]) - 1
        if table.sets[unsigned(index)].key == key:
            if table.sets[unsigned(index)].count != len(moves):
                raise GameError(HIDES_MOVES)
            return index
        slot = slot + 1 if slot + 1 < len(table.lookup) else 0
    sizes = table.sizes
    if sizes.sequences + len(moves) > len(table.moves):
        return NO_SET
    new = table.sets[sizes.sets]
    new.key = key
    new.first = sizes.sequences
    new.count = len(moves)
    new.side = side
    new.parent = parent
    for offset in range(len(moves)):
        table.moves[sizes.sequences + offset] = moves[offset]
    sizes.sequences += len(moves)
    sizes.sets += 1
    table.lookup[slot] = sizes.sets
    return int(sizes.sets) - 1


@kernel
def sequence_of(table: InformationSets, index: int, move: int, offset: int) -> int:
    """Return the sequence of a set's move, which is most likely to lie at this offset."""
    first, count = int(table.sets[index].first), int(table.sets[index].count)
    for step in range(count):
        sequence = first + (offset + step) % count
        if table.moves[sequence] == move:
            return sequence
    raise GameError(HIDES_MOVES)


@kernel
def set_policy(table: InformationSets, index: int, weights: Array) -> None:
    """Make a set's policy proportional to the positive weights, or else even (regret matching)."""
    first = int(table.sets[unsigned(index)].first)
    end = first + int(table.sets[unsigned(index)].count)
    total = 0.0
    for sequence in range(first, end):
        total += max(weights[unsigned(sequence)], 0.0)
    for sequence in range(first, end):
        share = max(weights[unsigned(sequence)], 0.0) / total if total > 0 else 1 / (end - first)
        table.policy[unsigned(sequence)] = share


@kernel
def write_strategy(_game: Any, table: InformationSets, keys: Array) -> None:
    """Make the average strategy the policy, and give each sequence the key of its set and move."""
    for index in range(table.sizes.sets):
        set_policy(table, index, table.totals)
        entry = table.sets[index]
        for sequence in range(entry.first, entry.first + entry.count):
            keys[sequence] = chained(entry.key, table.moves[sequence])
