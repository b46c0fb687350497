"""A turn: cycles of borrowing and paying back, each from the last result, until they stall."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from spielbaum.core.protocol import MOVE
from spielbaum.games.morpion.rules import LONGEST_GAME
from spielbaum.games.morpion.tracks import LINES, SIDE, locate, numbers_of
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    blank,
    random_below,
    random_bits,
    random_fraction,
)
from spielbaum.searches.morpion.lend.climate import Climate, growing, settling, shaking
from spielbaum.searches.morpion.lend.cycle import FAILED, WIDEST, begin_cycle, new_work, run_cycle
from spielbaum.searches.morpion.lend.line_set import point_on
from spielbaum.searches.morpion.lend.retiling import retile
from spielbaum.searches.puzzle.context import Context


class Annealer:
    def __init__(self, game: Any, context: Context) -> None:
        self._game, self._context, self._allowed = game, context, game.free_dots
        self._work = new_work(context.root, game.length, game.free_dots)
        self._climate = blank(**{n: np.dtype(kind) for n, kind in Climate.__annotations__.items()})
        self._turn = blank(is_new=np.bool_, stale=np.int64, retilings=np.int64)
        self._best, self._current = (_new_game() for _ in range(2))
        self._kernel: Callable[..., bool] | None = None

    def state(self) -> tuple[Any, ...]:
        return self._work, self._climate, self._turn, self._best, self._current

    def compile(self) -> Callable[..., bool]:
        self._kernel = bind(run_cycle, self._game).compiled(self._context, self._work)
        return self._kernel

    @property
    def best(self) -> Array:
        """The turn's best game."""
        return _moves(self._best)

    @property
    def current(self) -> Array:
        return _moves(self._current)

    @property
    def retilings(self) -> int:
        """How many the turn has tried."""
        return int(self._turn.retilings)

    def begin(self, climate: Climate, best: Array, current: Array) -> None:
        """With no moves, the turn grows a game of its own."""
        for name, value in climate._asdict().items():
            self._climate[name] = value
        _store(self._best, best)
        _store(self._current, current)
        self._turn.stale = self._turn.retilings = 0
        if len(current):
            self._next_cycle(grow=False)
        else:
            self._turn.is_new = True  # A cycle with no legs gives it a game at once.
            middle = numbers_of(SIDE // 2, SIDE // 2)[:1]
            begin_cycle(self._work, np.array(middle if self._allowed else []), [])

    def advance(self, stop: StopFlag) -> bool:
        """Work until the end of a cycle at most. True at the end of the turn."""
        kernel = self._kernel or self.compile()
        if not kernel(self._context._replace(stop=stop.cell), self._work):
            return False
        turn, cycle = self._turn, self._work.cycle
        turn.stale += 1
        if cycle.length != FAILED:
            self._take(cycle.game[: cycle.length])
        if turn.stale >= self._climate.patience or len(self.current) == 0:
            return True
        self._next_cycle(grow=turn.is_new)
        return False

    def is_walled_in(self, game: Array) -> bool:
        """Whether a grid with a free start spans all the room that walks have."""
        if not self._allowed:
            return False
        return bool(np.ptp(_ends(game, self._game.length), axis=(1, 2)).max() + 1 >= WIDEST)

    def _take(self, result: Array) -> None:
        slack = -self._climate.tolerance * math.log(1 - random_fraction(self._context.rng))
        if len(result) >= len(self.current) - slack:
            _store(self._current, result)
        if len(result) > len(self.best):
            self._turn.stale = 0
        if len(result) >= len(self.best):
            _store(self._best, result)

    def _next_cycle(self, *, grow: bool) -> None:
        self._turn.is_new, rng = False, self._context.rng
        climate = Climate(*self._climate.item())
        game = _centred(self.current, self._game.length) if self._allowed else self.current
        if grow:
            legs = growing(climate, self._allowed)
        elif (retiled := self._retile(game, climate.retile)) is not None:
            game, legs = retiled, settling(climate, self._allowed)
        else:
            line = int(game[random_below(rng, len(game))])
            centre = point_on(line, self._game.length // 2)
            legs = shaking(climate, self._allowed, len(game), centre, rng)
        begin_cycle(self._work, game, legs)

    def _retile(self, game: Array, share: float) -> Array | None:
        root, rng = self._context.root, self._context.rng
        if not share or random_fraction(rng) >= share:
            return None
        self._turn.retilings += 1
        return retile(self._game, root, self._work.lines.barred, game, random_bits(rng))


def _new_game() -> Record:
    return blank(length=np.int64, moves=(MOVE, LONGEST_GAME))


def _moves(game: Record) -> Array:
    moves: Array = game.moves[: game.length]
    return moves


def _store(game: Record, moves: Array) -> None:
    game.length, game.moves[: len(moves)] = len(moves), moves


def _centred(lines: Array, length: int) -> Array:
    """A grid with no fixed dots drifts, so it is moved back to the middle of the board."""
    x, y = (at + (SIDE - 1 - at.min() - at.max()) // 2 for at in _ends(lines, length))
    return np.choose(lines // SIDE**2, numbers_of(x[0], y[0]))


def _ends(lines: Array, length: int) -> Array:
    """The x and then the y of each line's first and last point."""
    ends: Array = _coordinates()[:, [lines, lines + length - 1]]
    return ends


@functools.cache
def _coordinates() -> Array:
    return np.array([locate(number)[1:] for number in range(LINES)]).T
