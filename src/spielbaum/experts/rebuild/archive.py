"""The best game of each opening, served by its score less a penalty for visits.

It is a hash table of fixed size. When a bucket is full, its least promising game makes room.
"""

import math
from typing import NamedTuple

import numpy as np

from spielbaum.native import (
    Array,
    Record,
    blank,
    blanks,
    kernel,
    random_fraction,
    shift_right,
    unsigned,
)

_WAYS = 4


class Archive(NamedTuple):
    entries: Array
    games: Array  # Filled from the front, so that only what is used takes memory.
    priorities: Array  # Of the games. They lie together, to be scanned.
    head: Record


def new_archive(size: int, longest: int, penalty: float) -> Archive:
    game = blank(length=np.int32, visits=np.int32, lines=(np.uint16, longest))
    entry = blank(key=np.int64, game=np.int64)  # `game` counts from 1, and 0 is a free way.
    count = max(size // (game.dtype.itemsize + entry.dtype.itemsize + 4) // _WAYS, 1) * _WAYS
    head = blank(used=np.int64, penalty=np.float64)
    head.penalty = penalty
    return Archive(
        blanks(entry, count), blanks(game, count + 1), np.zeros(count + 1, np.float32), head
    )


@kernel
def offer(archive: Archive, rng: Record, key: int, sheet: Record) -> None:
    """A tie replaces the old game too, so that an entry drifts."""
    entry = archive.entries[_way_for(archive, key)]
    if entry.game == 0:
        archive.head.used += 1
        entry.game = archive.head.used
    elif entry.key != key and archive.priorities[entry.game] > sheet.length:
        return
    stored = archive.games[unsigned(entry.game)]
    is_news = entry.key != key or sheet.length > stored.length
    if is_news or sheet.length == stored.length:
        entry.key, stored.length = key, sheet.length
        for index in range(sheet.length):
            stored.lines[index] = sheet.moves[index + 1] & 0xFFFF
    if is_news:
        stored.visits = 0
        _schedule(archive, rng, int(entry.game))


@kernel
def take(archive: Archive, rng: Record) -> int:
    """Count a visit to the most promising game, and return its index."""
    index = 1 + int(np.argmax(archive.priorities[1 : archive.head.used + 1]))
    archive.games[index].visits += 1
    _schedule(archive, rng, index)
    return index


@kernel
def _schedule(archive: Archive, rng: Record, index: int) -> None:
    stored = archive.games[unsigned(index)]
    worn = archive.head.penalty * math.log1p(stored.visits)
    archive.priorities[unsigned(index)] = stored.length - worn + random_fraction(rng)


@kernel
def _way_for(archive: Archive, key: int) -> int:
    """The key's own entry, or else a free one, or else the bucket's weakest."""
    entries = archive.entries
    weakest = first = (shift_right(key, 33) * (len(entries) // _WAYS) >> 31) * _WAYS
    for way in range(first, first + _WAYS):
        if entries[way].game == 0 or entries[way].key == key:
            return way
        if archive.priorities[entries[way].game] < archive.priorities[entries[weakest].game]:
            weakest = way
    return weakest
