"""`rebuild`: short Metropolis walks, each from the most promising game of an archive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from spielbaum.experts.rebuild import archive as archives
from spielbaum.experts.rebuild.needs import depends, refresh
from spielbaum.experts.rebuild.sheet import DOT_KEYS, FullError, load, new_sheet
from spielbaum.experts.rebuild.walk import begin_walk, new_walk, step
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import SIDE
from spielbaum.games.protocols import Puzzle, State
from spielbaum.native import Array, Record, copies, kernel, random_fraction, record, stopped
from spielbaum.searches.ledger import NO_SCORE, Ledger, note
from spielbaum.searches.method import Method, Searcher
from spielbaum.searches.playouts import uniform_playout
from spielbaum.support.options import Number, Size, option

_WINDOW = 20  # A game this far below the start of its burst is not archived.
_USUAL_WORDS = 4


class Tuning(NamedTuple):
    cold: float
    hot: float
    penalty: float
    burst: int
    trunk_only: bool  # An opening counts only the dots that the last move depends on.


TOUCHING, DISJOINT = Tuning(0.5, 1.8, 10.0, 30_000, True), Tuning(0.35, 0.7, 2.0, 20_000, False)


class Work(NamedTuple):
    sheet: Record
    archive: archives.Archive
    burst: Record
    walk: Record
    state: State
    opening_keys: Array  # A dot's key if it lies near the start, and else 0.
    tuning: Tuning


@kernel
def rebuild(game: Morpion, ledger: Ledger, work: Work) -> bool:
    sheet, burst, tally = work.sheet, work.burst, ledger.tally
    while tally.playouts == 0 or (tally.playouts < tally.budget and not stopped(ledger.stop)):
        if burst.steps_left == 0:
            if begin_burst(game, ledger, work) or sheet.length == 0:
                return bool(sheet.length == 0)
            continue
        before = sheet.key
        step(game, sheet, ledger.rng, work.walk)
        burst.steps_left -= 1
        if sheet.key != before and sheet.length >= burst.floor:
            archives.offer(work.archive, ledger.rng, opening(game, work), sheet)
            if ledger.root.played + sheet.length > tally.best_score:
                book_sheet(ledger, sheet)
                return False
        tally.playouts += 1
    return False


@kernel
def begin_burst(game: Any, ledger: Ledger, work: Work) -> bool:
    """True if the kernel should return. A new random game joins each time: no start is a trap."""
    sheet, burst, tuning, rng = work.sheet, work.burst, work.tuning, ledger.rng
    length, burst.given = int(burst.given), 0
    if length == 0:
        game.copy(work.state, ledger.root)
        length = uniform_playout(game, ledger, work.state, 0)
    load(game, sheet, ledger.root, rng, ledger.line, length)
    archives.offer(work.archive, rng, opening(game, work), sheet)
    pause = book_sheet(ledger, sheet)
    stored = work.archive.games[archives.take(work.archive, rng)]
    load(game, sheet, ledger.root, rng, stored.lines, int(stored.length))
    begin_walk(work.walk, tuning.cold * (tuning.hot / tuning.cold) ** random_fraction(rng))
    burst.steps_left, burst.floor = tuning.burst if sheet.length else 0, sheet.length - _WINDOW
    return pause


@kernel
def opening(game: Morpion, work: Work) -> int:
    sheet, key = work.sheet, 1
    if work.tuning.trunk_only:
        refresh(game, sheet, int(sheet.length))
    for index in range(1, sheet.length + 1):
        counts = depends(sheet, int(sheet.length), index) | (not work.tuning.trunk_only)
        key ^= int(work.opening_keys[sheet.moves[index] >> 16 & 4095]) & -counts
    return key


@kernel
def book_sheet(ledger: Ledger, sheet: Record) -> bool:
    for index in range(sheet.length):
        ledger.line[index] = sheet.moves[index + 1] & 0xFFFF
    ledger.tally.length = sheet.length
    return note(ledger, int(sheet.length), int(ledger.root.played + sheet.length), int(sheet.key))


@dataclass(frozen=True)
class Rebuild(Method):
    """Morpion's local search: force new lines into finished games."""

    name = "rebuild"
    only_for = "morpion"
    memory: int = option(256 * 2**20, Size(), "room for the archives of all threads")
    cold: float | None = option(None, Number(0.01, 100.0), "the lowest temperature of a burst")
    hot: float | None = option(None, Number(0.01, 100.0), "the highest")
    penalty: float | None = option(None, Number(0.0, 1000.0), "how soon an opening wears out")
    burst: int | None = option(None, Number(1, 10**9), "steps of one walk")

    @property
    def ends(self) -> bool:
        return False

    def searcher(self, game: Puzzle, ledger: Ledger) -> Searcher:
        return _Rebuilder(self, game, ledger)


class _Rebuilder(Searcher):
    def __init__(self, method: Rebuild, game: Any, ledger: Ledger, words: int = _USUAL_WORDS):
        given = {name: getattr(method, name, None) for name in Tuning._fields}
        chosen = {name: value for name, value in given.items() if value is not None}
        tuning = (DISJOINT if game.disjoint else TOUCHING)._replace(**chosen)
        self._recipe = method, game, ledger, words
        self._parts = Work(
            new_sheet(words),
            archives.new_archive(method.memory - 2**20, 64 * words, tuning.penalty),
            record(steps_left=0, floor=0, given=0),
            new_walk(True),
            copies(ledger.root, 1)[0],
            _opening_keys(ledger.root),
            tuning,
        )
        super().__init__(rebuild, game, ledger, self._parts)

    def restart(self, guide: Sequence[int] = (), score: int = NO_SCORE) -> None:
        self.ledger.line[: len(guide)] = guide
        self.ledger.tally.length = len(guide)
        self._parts.burst.given, self._parts.burst.steps_left = len(guide), 0

    def advance(self, stop: Any) -> bool:
        try:
            return super().advance(stop)
        except FullError:
            method, game, ledger, words = self._recipe
            _Rebuilder.__init__(self, method, game, ledger, 4 * words)
            self.restart(ledger.line[: ledger.tally.length].tolist())
            return False


def _opening_keys(root: State) -> Array:
    """An opening is the dots within one point of the box round the root's."""
    rows = [y for y in range(SIDE) if root.dots[y]]
    columns = [x for x in range(SIDE) if root.dots[SIDE + x]]
    near = np.zeros((SIDE, SIDE), bool)
    near[rows[0] - 1 : rows[-1] + 2, columns[0] - 1 : columns[-1] + 2] = True
    return np.where(near.ravel(), DOT_KEYS, 0)
