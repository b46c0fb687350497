"""The best game of each family of grids, and which family deserves the next turn."""

import functools
from typing import NamedTuple

import numpy as np

from spielbaum.games.morpion.families import Grid
from spielbaum.games.morpion.numbering import Numbering
from spielbaum.games.morpion.rules import LONGEST_GAME
from spielbaum.native import Array, blank, blanks

POOL_SIZE = 24


class Family(NamedTuple):
    key: int
    best: Array
    current: Array  # Where its last turn has stopped.
    idle: int = 0  # Turns since its last gain.

    @classmethod
    def of(cls, game: Array) -> "Family":
        return cls(hash(tuple(game.tolist())), game, game)


class Pool:
    """A family's promise is its score, less `wear` for each doubling of its idle turns."""

    def __init__(self, length: int, wear: float) -> None:
        self._wear = wear
        member = blank(
            key=np.int64,
            idle=np.int64,
            best_length=np.int64,
            current_length=np.int64,
            best=(np.uint16, LONGEST_GAME),
            current=(np.uint16, LONGEST_GAME),
        )
        self.members = blanks(member, POOL_SIZE)  # Those with no moves are vacant.
        self._grid = functools.lru_cache(2 * POOL_SIZE)(functools.partial(_grid, length))

    def __bool__(self) -> bool:
        return bool(self.members["best_length"].any())

    def lead(self) -> float:
        """How far the best family stands above the median one, as a share of its length."""
        lengths = self.members["best_length"][self.members["best_length"] > 0]
        return float(1 - np.median(lengths) / lengths.max())

    def clear(self) -> None:
        self.members["best_length"] = 0

    def admit(self, family: Family) -> int:
        """Of two games of one family the better stays, and at a tie the one with more turns.

        Return the key by which the pool knows the family.
        """
        members, grid = self.members, self._grid(tuple(family.best.tolist()))
        for place in np.flatnonzero(members["best_length"]):
            other = self._family(int(place))
            if grid.is_same_family(self._grid(tuple(other.best.tolist()))):
                family = max(family, other, key=lambda each: (len(each.best), each.idle))
                family, members[place].best_length = family._replace(key=other.key), 0
        # An untried family can push out a better one that is worn, but none of the better half.
        lower_half = np.argsort(members["best_length"], kind="stable")[: POOL_SIZE // 2]
        promises = self._promises()[lower_half]
        member = members[lower_half[np.argmin(promises)]]
        if len(family.best) >= promises.min():
            member.key, member.idle = family.key, family.idle
            member.best_length, member.current_length = len(family.best), len(family.current)
            member.best[: len(family.best)] = family.best
            member.current[: len(family.current)] = family.current
        return family.key

    def take_most_promising(self) -> Family:
        place = int(np.argmax(self._promises()))
        family, self.members[place].best_length = self._family(place), 0
        return family

    def _promises(self) -> Array:
        lengths, idle = self.members["best_length"], self.members["idle"]
        return np.where(lengths, lengths - self._wear * np.log2(1 + idle), -np.inf)

    def _family(self, place: int) -> Family:
        member = self.members[place]
        best, current = member.best[: member.best_length], member.current[: member.current_length]
        return Family(int(member.key), best.astype(int), current.astype(int), int(member.idle))


def _grid(length: int, lines: tuple[int, ...]) -> Grid:
    return Grid(map(Numbering(0, 0).line_of, lines), length)
