"""A turn of `lend` runs cycles, each from the result of the last, until they stall."""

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
from spielbaum.searches.morpion.lend.cycle import FAILED, WIDEST, begin_cycle, new_work, run_cycle
from spielbaum.searches.morpion.lend.line_set import point_on
from spielbaum.searches.morpion.lend.phases import TurnSettings, growing, perturbing, settling
from spielbaum.searches.morpion.lend.retiling import retile
from spielbaum.searches.puzzle.context import Context


class Annealer:
    def __init__(self, game: Any, context: Context) -> None:
        self._game = game
        self._context = context
        self._allowed = game.free_dots
        self._work = new_work(context.root, game.length, game.free_dots)
        self._settings = blank(**TurnSettings.__annotations__)
        self._turn = blank(is_new=np.bool_, idle_cycles=np.int64, retilings=np.int64)
        self._best = _new_game()
        self._current = _new_game()
        self._kernel: Callable[..., bool] | None = None

    def state(self) -> tuple[Any, ...]:
        return self._work, self._settings, self._turn, self._best, self._current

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
        """The number of retilings that the turn has tried."""
        return int(self._turn.retilings)

    def begin(self, settings: TurnSettings, best: Array, current: Array) -> None:
        """Begin a turn. If `current` has no moves, the turn grows a game of its own."""
        for name, value in settings._asdict().items():
            self._settings[name] = value
        _store(self._best, best)
        _store(self._current, current)
        self._turn.idle_cycles = self._turn.retilings = 0
        if len(current):
            self._next_cycle(grow=False)
        else:
            self._turn.is_new = True  # A cycle with no phases gives it a game at once.
            middle = numbers_of(SIDE // 2, SIDE // 2)[:1]
            begin_cycle(self._work, np.array(middle if self._allowed else []), [])

    def advance(self, stop: StopFlag) -> bool:
        """Work until the end of a cycle at most, and return whether the turn has ended."""
        kernel = self._kernel or self.compile()
        if not kernel(self._context._replace(stop=stop.cell), self._work):
            return False
        turn = self._turn
        cycle = self._work.cycle
        turn.idle_cycles += 1
        if cycle.length != FAILED:
            self._take(cycle.game[: cycle.length])
        if turn.idle_cycles >= self._settings.patience or len(self.current) == 0:
            return True
        self._next_cycle(grow=turn.is_new)
        return False

    def is_at_widest(self, game: Array) -> bool:
        """Return whether a grid with a free start spans all the room that walks have."""
        if not self._allowed:
            return False
        return bool(np.ptp(_ends(game, self._game.length), axis=(1, 2)).max() + 1 >= WIDEST)

    def _take(self, result: Array) -> None:
        """Accept a cycle's result by the Metropolis rule, and keep it if it is the turn's best."""
        allowed_loss = -self._settings.tolerance * math.log(1 - random_fraction(self._context.rng))
        if len(result) >= len(self.current) - allowed_loss:
            _store(self._current, result)
        if len(result) > len(self.best):
            self._turn.idle_cycles = 0
        if len(result) >= len(self.best):
            _store(self._best, result)

    def _next_cycle(self, *, grow: bool) -> None:
        self._turn.is_new = False
        rng = self._context.rng
        settings = TurnSettings(*self._settings.item())
        game = _centred(self.current, self._game.length) if self._allowed else self.current
        if grow:
            phases = growing(settings, self._allowed)
        elif (retiled := self._retile(game, settings.retile)) is not None:
            game = retiled
            phases = settling(settings, self._allowed)
        else:
            line = int(game[random_below(rng, len(game))])
            centre = point_on(line, self._game.length // 2)
            phases = perturbing(settings, self._allowed, len(game), centre, rng)
        begin_cycle(self._work, game, phases)

    def _retile(self, game: Array, share: float) -> Array | None:
        rng = self._context.rng
        if not share or random_fraction(rng) >= share:
            return None
        self._turn.retilings += 1
        barred = self._work.lines.barred
        return retile(self._game, self._context.root, barred, game, random_bits(rng))


def _new_game() -> Record:
    return blank(length=np.int64, moves=(MOVE, LONGEST_GAME))


def _moves(game: Record) -> Array:
    moves: Array = game.moves[: game.length]
    return moves


def _store(game: Record, moves: Array) -> None:
    game.length = len(moves)
    game.moves[: len(moves)] = moves


def _centred(lines: Array, length: int) -> Array:
    """Move a grid back to the middle of the board, since one with no fixed dots drifts."""
    x, y = (at + (SIDE - 1 - at.min() - at.max()) // 2 for at in _ends(lines, length))
    return np.choose(lines // SIDE**2, numbers_of(x[0], y[0]))


def _ends(lines: Array, length: int) -> Array:
    """Return the x and then the y of each line's first and last point."""
    ends: Array = _coordinates()[:, [lines, lines + length - 1]]
    return ends


@functools.cache
def _coordinates() -> Array:
    return np.array([locate(number)[1:] for number in range(LINES)]).T
