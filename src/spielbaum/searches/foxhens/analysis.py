"""Solve a position of Fox and Hens, by attempts on ever more slices.

A slice that an attempt leaves out counts as lost for the hens, so a win that remains is a proof. An
attempt on all the slices that can follow is exact. A second one, in which a draw is a success for
the hens, then tells a draw from a win of the foxes.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from spielbaum.core.game import Position
from spielbaum.games.foxhens.rules import FOXES, HENS, QUIET_MOVES
from spielbaum.native import Array, StopFlag
from spielbaum.searches.foxhens.attempt import Attempt
from spielbaum.searches.foxhens.bits_file import BitsFile
from spielbaum.searches.foxhens.selection import SelfPlay, first_within, ranked
from spielbaum.searches.foxhens.slices import Slice, reachable, sets_in
from spielbaum.searches.foxhens.solver import SliceSolver
from spielbaum.searches.foxhens.table import SliceTable
from spielbaum.searches.graph.analysis import GraphAnalysis, Limit
from spielbaum.searches.graph.fingerprints import WHOLE_STATE
from spielbaum.searches.graph.solver import GraphSolver, Outcome
from spielbaum.support.units import show_size

# These count sets of hens.
_ALWAYS_EXACT = 50e6
_FIRST_ATTEMPT = 2.8e6
_SETS_FOR_A_MOVE = 60  # Of self-play before an attempt.
_LARGE_ATTEMPT = 200e6  # Most proofs of the start take between one and three times as many.
_GROWTH = 2.5
_GROWTH_WHEN_LARGE = 1.5
_LEAST_GROWTH = 1.15  # Where the memory allows no more, an attempt is not worth its time.
_SHRINKING = 0.9
_FEWEST_MOVES, _MOST_MOVES = 200_000, 3_000_000


def _attempt_after(done: int) -> float:
    """Return the first size in a fixed series that is worth trying after so many sets."""
    size = _FIRST_ATTEMPT
    while True:
        growth = _GROWTH if size < _LARGE_ATTEMPT else _GROWTH_WHEN_LARGE
        if size >= math.sqrt(growth) * done:
            return size
        size *= growth


class SliceAnalysis(GraphAnalysis):
    """If it is given a folder, it keeps its bits there, and solves all that it can exactly."""

    name = "slices"
    basis = WHOLE_STATE

    def __init__(
        self, root: Position, memory: int, threads: int, seed: int, folder: Path | None
    ) -> None:
        self._game = root.game.rules
        self._root = root.state()
        self._memory = memory
        self._threads = threads
        self._seed = seed
        self._folder = folder
        needed = self._game.stall.bit_count()
        self._possible = reachable(Slice.of(self._root.hens), lambda each: each.hens >= needed)
        self._listed: set[Slice] = set()
        self._attempt: Attempt | None = None
        self._bits = BitsFile(folder)
        self._is_settled = True
        self._positions = 0
        self._shortage = ""

    @property
    def positions(self) -> int:
        return self._positions

    def run(self, stop: StopFlag) -> SliceTable | Limit:
        if attempt := self._attempt:
            threads = self._threads_for(attempt)
            if not threads:
                return self._lack_memory_for(attempt)
            if not attempt.run(stop, threads, self._keep):
                return "time"
            self._is_settled &= attempt.is_settled
            self._attempt = None
        is_complete = self._listed == self._possible
        has_both_sides = any(winner == FOXES for winner, _, _ in self._bits.directory)
        table = SliceTable(self._game, self._bits, has_both_sides and self._is_settled)
        is_proven = bool(self._listed) and table.entry(self._root) is not None
        if is_complete and not has_both_sides and (self._folder or not is_proven):
            self._attempt = Attempt(self._game, self._listed, draws_succeed=True)
            return self.run(stop)
        if is_proven:
            return table
        return "length" if is_complete else self._plan(table, stop)

    def _keep(self, part: Slice, packed: Array) -> None:
        assert self._attempt is not None
        self._bits.append(FOXES if self._attempt.draws_succeed else HENS, part, packed)
        self._positions += part.positions

    def _plan(self, table: SliceTable, stop: StopFlag) -> Limit:
        """Set the next attempt up, as large as is due and as the memory allows."""
        done = sets_in(self._listed)
        due = _attempt_after(done)
        is_small = sets_in(self._possible) <= max(_GROWTH * due, _ALWAYS_EXACT)
        if is_small and self._threads_for(Attempt(self._game, self._possible, draws_succeed=True)):
            return self._begin(Attempt(self._game, self._possible, draws_succeed=False))

        moves = int(np.clip(due / _SETS_FOR_A_MOVE, _FEWEST_MOVES, _MOST_MOVES))
        self_play = SelfPlay(self._game, table.bits[HENS], self._seed + len(self._listed))
        visits = self_play.visits(self._root, moves, stop)
        if stop:
            return "time"
        root = Slice.of(self._root.hens)
        ranking = ranked(visits, self._listed | {root}, self._possible)

        least = min(_LEAST_GROWTH * done + 1, sets_in(self._possible))
        while sets_in(slices := first_within(ranking, due, root)) < least:
            due *= _GROWTH  # Play could not get to the new slices.
        wanted = attempt = Attempt(self._game, slices, draws_succeed=False)
        while not self._threads_for(attempt):
            due *= _SHRINKING
            slices = first_within(ranking, due, root)
            if sets_in(slices) < least:
                return self._lack_memory_for(wanted)
            attempt = Attempt(self._game, slices, draws_succeed=False)
        return self._begin(attempt)

    def _begin(self, attempt: Attempt) -> Limit:
        self._listed = set(attempt.waiting)
        self._attempt = attempt
        self._bits = BitsFile(self._folder)
        self._is_settled = True
        return "plan"

    def _threads_for(self, attempt: Attempt) -> int:
        """Return how many threads the memory has room for, which may be none."""
        shared, each = attempt.memory_needed()
        return max(min((self._memory - shared) // each, self._threads), 0)

    def _lack_memory_for(self, attempt: Attempt) -> Limit:
        shared, each = attempt.memory_needed()
        needed = math.ceil((shared + self._threads * each) / 2**20) * 2**20
        self._shortage = (
            f"The next attempt at a proof needs a memory of {show_size(needed)}, and a further one "
            f"would need up to {_GROWTH} times as much. The start needs about 4GB."
        )
        return "memory"

    def reason_for(self, limit: Limit) -> str:
        """Say why it has given up, if that was not for lack of time."""
        if limit == "memory":
            return self._shortage
        return f"No win is proven, and no draw: some lines last nearly {QUIET_MOVES} quiet moves."

    def saved(self) -> tuple[dict[str, Any], Iterator[Array]]:
        attempt, parts = self._attempt.saved() if self._attempt else (None, iter(()))
        facts = {
            "listed": sorted(map(str, self._listed)),
            "attempt": attempt,
            "bits": self._bits.facts(),
            "is_settled": self._is_settled,
            "positions": self._positions,
        }
        return facts, parts

    def restore(self, facts: dict[str, Any], content: Array) -> bool:
        self._listed = set(map(Slice.named, facts["listed"]))
        self._attempt = facts["attempt"] and Attempt.restored(self._game, facts["attempt"], content)
        self._bits = BitsFile(self._folder, facts["bits"])
        self._bits.words()  # Damage shows now, and not after all the work.
        self._is_settled = bool(facts["is_settled"])
        self._positions = int(facts["positions"])
        return True


class SliceGraphSolver(GraphSolver):
    """It pauses and saves a `SliceAnalysis` as it would any other."""

    outdoes_the_tree = True

    def __init__(
        self, root: Position, memory: int, threads: int, seed: int, folder: Path | None
    ) -> None:
        super().__init__(root, memory, threads)
        self._basis = WHOLE_STATE
        self._slices = SliceAnalysis(root, memory, threads, seed, folder)

    def compile(self) -> None:
        SliceSolver(self._root.game.rules, 0, draws_succeed=False)

    def solve_if_small(self, stop: StopFlag, seconds: float) -> Outcome:
        return "memory"

    def _new_analysis(self, name: str) -> GraphAnalysis:
        return self._slices

    def reason_for(self, limit: Limit) -> str:
        return self._slices.reason_for(limit)
