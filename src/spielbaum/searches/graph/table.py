"""A table tells the result of a position with perfect play, and how far off the end is.

Endless play is a draw. The winner takes the shortest way, and the loser the longest.
"""

import bisect
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.native import Array, kernel
from spielbaum.searches.graph.fingerprints import WHOLE_STATE, collision_risk, fingerprint

# A score is for side 0. It is 0 for a draw, and otherwise WON less the plies until the end.
SCORE_BITS = 20
WON = (1 << SCORE_BITS - 1) - 1
MOST_PLIES = WON - 1
ROW = np.dtype([("hash", "<u8"), ("packed", "<i4")])


class Entry(NamedTuple):
    """What a table says of one position."""

    result: int
    """It is 1, 0 or -1 for side 0."""
    plies: int | None = None
    """A win ends the game after so many moves of both sides. A draw has None."""
    delay: int = 0
    """A table that knows no `plies` gives this. A winner who keeps it low comes to the end."""

    @classmethod
    def at_the_end(cls, result: int) -> "Entry":
        return cls(result, 0 if result else None)

    def one_move_earlier(self) -> "Entry":
        return self if self.plies is None else self._replace(plies=self.plies + 1)

    def rank(self, side: int) -> tuple[int, int]:
        """Return a key that is higher for an entry that this side likes better."""
        result = -self.result if side else self.result
        return result, -result * (self.delay if self.plies is None else self.plies)


class Table(ABC):
    """The interface of all tables."""

    positions: int
    has_gaps = False
    """If not, it holds with a position all that can follow. Otherwise it holds their proofs."""
    risk = 0.0
    """The chance that a collision of two hashes has falsified it."""
    uses_keys = False
    """Whether it trusts the game's keys to tell positions apart."""

    @abstractmethod
    def entry(self, state: State) -> Entry | None:
        """Return what it knows of a position, or None if it does not hold it."""

    @abstractmethod
    def stored(self) -> tuple[dict[str, Any], list[Array]]:
        """Return what its file holds: facts for JSON, which include the `basis`, and numbers."""


class FingerprintTable(Table):
    """A table for any game, which has a `ROW` for each position in the order of their hashes."""

    def __init__(self, game: Rules, rows: Array, basis: int) -> None:
        self._game = game
        self.rows = rows
        self.basis = basis
        self.positions = len(rows)
        self.risk = collision_risk(len(rows), basis)
        self.uses_keys = basis != WHOLE_STATE

    def entry(self, state: State) -> Entry | None:
        hashed, check = fingerprint(self._game, state, self.basis)
        hashed %= 2**64
        hashes = self.rows["hash"]
        row = bisect.bisect_left(hashes, hashed, key=int)  # NumPy's own would copy the column.
        while row < len(hashes) and int(hashes[row]) == hashed:
            packed = int(self.rows["packed"][row])
            if check_of(packed) == check:
                score = unpacked_score(packed)
                return Entry(1 if score > 0 else -1, WON - abs(score)) if score else Entry(0)
            row += 1
        return None

    def stored(self) -> tuple[dict[str, Any], list[Array]]:
        return {"basis": self.basis}, [self.rows]


@kernel
def packed_with(check: int, score: int) -> int:
    """Return a check and a score in one word of 31 bits, which is never 0."""
    return check << SCORE_BITS | score + WON + 1


@kernel
def check_of(packed: int) -> int:
    return packed >> SCORE_BITS


@kernel
def unpacked_score(packed: int) -> int:
    return (packed & (1 << SCORE_BITS) - 1) - WON - 1


@kernel
def earlier_score(score: int) -> int:
    """Return the score one move further from the end."""
    return score - int(score > 0) + int(score < 0)
