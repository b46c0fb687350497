"""The transposition table: what alpha-beta has found out about positions, shared by its threads.

A bucket has two entries. The first keeps the deepest result of the current search, which it knows
by its *age*, and the second keeps the newest. An entry is stored as two words, `key ^ entry` and
`entry`, so that one that two threads have written at once matches no key and needs no lock:

    bits  0-31 move + 1    32-47 score    48-55 depth    56-57 bound    58 proven   59-62 age
"""

import numpy as np

from spielbaum.native import Array, kernel, prefetch, shift_right, unsigned
from spielbaum.searches.minimax.stack import LARGEST_EVALUATION
from spielbaum.support.machine import require_memory

AT_LEAST, AT_MOST = 1, 2  # The bounds, which are what an entry's score tells of the true one.
EXACTLY = AT_LEAST | AT_MOST
AGES = 16
DEEPEST_ENTRY = 255
_SCORE_OFFSET = 2**15


def new_table(size: int) -> Array:
    """Return an empty table of at most `size` bytes."""
    require_memory(size)
    return np.full(size // 32 * 4, 0, np.int64)  # Its pages are touched now, not on the clock.


def contents(table: Array) -> tuple[Array, Array, Array, Array]:
    """Return each entry's key, move, score and depth. One being written gets a useless key."""
    pairs = table.reshape(-1, 2)
    mixed, entries = pairs[pairs[:, 1] != 0].T
    scores = (entries >> 32 & 0xFFFF) - _SCORE_OFFSET
    return mixed ^ entries, np.asarray(move_of(entries)), scores, np.asarray(depth_of(entries))


@kernel
def _bucket(table: Array, key: int) -> int:
    """Return the index of the first of the four words of the key's bucket."""
    return shift_right(key, 32) * (len(table) >> 2) >> 32 << 2


@kernel
def expect_probe(table: Array, key: int) -> None:
    """Begin to fetch the key's bucket into the cache."""
    prefetch(table, _bucket(table, key))


@kernel
def probe(table: Array, key: int) -> int:
    """Return the entry for a key, or 0, which holds no move and no bound."""
    at = _bucket(table, key)
    for slot in range(at, at + 4, 2):
        entry = int(table[unsigned(slot + 1)])
        if table[unsigned(slot)] ^ entry == key:
            return entry
    return 0


@kernel
def store(table: Array, key: int, entry: int) -> None:
    """Write the bucket's first entry, or its second if the first is worth keeping."""
    at = _bucket(table, key)
    old = int(table[unsigned(at + 1)])
    is_same_age = old >> 59 == entry >> 59
    if is_same_age and depth_of(old) > depth_of(entry) and table[unsigned(at)] ^ old != key:
        at += 2
    table[unsigned(at)] = key ^ entry
    table[unsigned(at + 1)] = entry


@kernel
def pack(move: int, score: int, ply: int, depth: int, bound: int, proven: bool, age: int) -> int:
    """Return an entry. A `proven` score rests on finished games alone, and holds at any depth."""
    stored = _from_here(score, ply) + _SCORE_OFFSET
    return move + 1 | stored << 32 | depth << 48 | bound << 56 | int(proven) << 58 | age << 59


@kernel
def move_of(entry: int) -> int:
    return (entry & 0xFFFF_FFFF) - 1


@kernel
def score_of(entry: int, ply: int) -> int:
    return _from_here((entry >> 32 & 0xFFFF) - _SCORE_OFFSET, -ply)


@kernel
def depth_of(entry: int) -> int:
    return entry >> 48 & 255


@kernel
def bound_of(entry: int) -> int:
    return entry >> 56 & 3


@kernel
def is_proven(entry: int) -> bool:
    return entry >> 58 & 1 == 1


@kernel
def _from_here(score: int, ply: int) -> int:
    """Count the moves to a win from this position, which may recur at another distance."""
    if abs(score) <= LARGEST_EVALUATION:
        return score
    return score + ply if score > 0 else score - ply
