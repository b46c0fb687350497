"""The best game of each family of grids, and which family deserves the next turn."""

import functools
import statistics
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE
from spielbaum.games.morpion.families import Grid
from spielbaum.games.morpion.rules import LONGEST_GAME
from spielbaum.native import Array, blank, blanks

POOL_SIZE = 24
# After so many idle turns, which only an outstanding family gets, it is retiled too.
STALLED_TURNS = 10
# A family may be urgent for so many idle turns, so that its first retilings need not wait.
URGENT_TURNS = 40


class Family(NamedTuple):
    key: int
    best: Array
    current: Array  # The game at which its last turn stopped.
    idle: int = 0  # Turns and retilings since its last gain, or since it took up a twin.

    @classmethod
    def of(cls, game: Array) -> "Family":
        return cls(hash(tuple(game.tolist())), game, game)

    def joined_by(self, twin: "Family") -> "Family":
        """Return the family with the better game, or at a tie the one with more idle turns.

        A stalled family goes on from a shorter twin that is untried. Its own game may be a dead
        end, and would then swallow every later way into the family.
        """
        if self.idle >= STALLED_TURNS and twin.idle == 0 and len(twin.best) < len(self.best):
            return self._replace(current=twin.current, idle=0)
        better = max(twin, self, key=lambda each: (len(each.best), each.idle))
        return better._replace(key=self.key)


class Pool:
    """A family's priority is its score, less a penalty for each doubling of its idle turns."""

    def __init__(self, game: Any, penalty: float) -> None:
        member = blank(
            key=np.int64,
            idle=np.int64,
            best_length=np.int64,
            current_length=np.int64,
            best=(np.uint16, LONGEST_GAME),
            current=(np.uint16, LONGEST_GAME),
        )
        self.members = blanks(member, POOL_SIZE)  # Those with no moves are vacant.
        self._penalty = penalty
        self._grid = cached_grids(game)

    def __bool__(self) -> bool:
        return bool(self.members["best_length"].any())

    def dominance(self) -> float:
        """Return how far the best family stands above the median one, as a share of its length."""
        lengths = self._lengths()
        return float(1 - np.median(lengths) / lengths.max())

    def has_an_urgent_family(self) -> bool:
        """Return whether the next family stands above the median one even after its penalty.

        That ends after `URGENT_TURNS`, or a family that is far ahead would stop all scouting.
        """
        priorities = self._priorities()
        if not self or self.members["idle"][np.argmax(priorities)] >= URGENT_TURNS:
            return False
        # Of two middle ones the better counts, or one failure would make the next family urgent.
        return bool(priorities.max() > statistics.median_high(self._lengths().tolist()))

    def clear(self) -> None:
        self.members["best_length"] = 0

    def admit(self, family: Family) -> int:
        """Offer a family to the pool, and return the key by which the pool knows it."""
        members = self.members
        grid = self._grid(tuple(family.best.tolist()))
        for place in np.flatnonzero(members["best_length"]):
            best = members["best"][place, : members["best_length"][place]]
            if grid.is_same_family(self._grid(tuple(best.tolist()))):
                family = self._family(int(place)).joined_by(family)
                members[place].best_length = 0
        # An untried family can push out a better one that has stalled, but none of the better half.
        lower_half = np.argsort(members["best_length"], kind="stable")[: POOL_SIZE // 2]
        priorities = self._priorities()[lower_half]
        member = members[lower_half[np.argmin(priorities)]]
        if len(family.best) >= priorities.min():
            member.key = family.key
            member.idle = family.idle
            member.best_length = len(family.best)
            member.current_length = len(family.current)
            member.best[: len(family.best)] = family.best
            member.current[: len(family.current)] = family.current
        return family.key

    def take_next(self) -> Family:
        """Take the family with the highest priority out of the pool."""
        place = int(np.argmax(self._priorities()))
        family = self._family(place)
        self.members[place].best_length = 0
        return family

    def _lengths(self) -> Array:
        """Return the length of each family's best game."""
        lengths: Array = self.members["best_length"][self.members["best_length"] > 0]
        return lengths

    def _priorities(self) -> Array:
        lengths = self.members["best_length"]
        penalties = self._penalty * np.log2(1 + self.members["idle"])
        return np.where(lengths, lengths - penalties, -np.inf)

    def _family(self, place: int) -> Family:
        member = self.members[place]
        best = member.best[: member.best_length]
        current = member.current[: member.current_length]
        return Family(int(member.key), best.astype(MOVE), current.astype(MOVE), int(member.idle))


def cached_grids(game: Any, before: tuple[int, ...] = ()) -> Callable[[tuple[int, ...]], Grid]:
    """Return a function that gives the grid of some lines, together with those `before` them."""

    @functools.lru_cache(4 * POOL_SIZE)
    def grid_of(lines: tuple[int, ...]) -> Grid:
        return Grid.of_numbers(before + lines, game.length)

    return grid_of
