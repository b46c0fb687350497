"""The annealer owns the buffers of a turn, and calls its kernel and the solver for retiling."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spielbaum.core.protocol import MOVE
from spielbaum.games.morpion.tracks import SIDE, numbers_of
from spielbaum.native import Array, Record, StopFlag, bind
from spielbaum.searches.morpion.lend.cycle import WIDEST, begin_cycle
from spielbaum.searches.morpion.lend.phases import TurnSettings
from spielbaum.searches.morpion.lend.retiling import Retiler
from spielbaum.searches.morpion.lend.turn import (
    ENDED,
    WANTS_RETILING,
    extent,
    new_turn_work,
    run_turn,
    store,
)
from spielbaum.searches.puzzle.context import Context


class Annealer:
    def __init__(self, game: Any, context: Context) -> None:
        self._game = game
        self._context = context
        self.work = new_turn_work(game, context.root)
        self._retiler = Retiler(game, context.root, self.work.cycle_work.lines.barred)
        self._kernel: Callable[..., int] | None = None

    def compile(self) -> Callable[..., int]:
        self._kernel = bind(run_turn, self._game).compiled(self._context, self.work)
        return self._kernel

    @property
    def best(self) -> Array:
        """Return the turn's best game."""
        return _moves(self.work.best)

    @property
    def current(self) -> Array:
        return _moves(self.work.current)

    @property
    def retilings(self) -> int:
        """Return the number of retilings that the turn has tried."""
        return int(self.work.turn.retilings)

    def begin(self, settings: TurnSettings, best: Array, current: Array) -> None:
        """Begin a turn. If `current` has no moves, the turn grows a game of its own."""
        work = self.work
        for name, value in settings._asdict().items():
            work.settings[name] = value
        store(work.best, best, len(best))
        store(work.current, current, len(current))
        work.turn.is_new = len(current) == 0
        work.turn.retilings = 0
        work.turn.idle_cycles = -1  # The first cycle has no phases, and does not count.
        if work.turn.is_new and self._game.free_dots:
            current = np.array(numbers_of(SIDE // 2, SIDE // 2)[:1], MOVE)
        begin_cycle(work.cycle_work, current, len(current))

    def advance(self, stop: StopFlag) -> bool:
        """Work until a pause or a gain, and return whether the turn has ended."""
        kernel = self._kernel or self.compile()
        status = kernel(self._context._replace(stop=stop.cell), self.work)
        if status == WANTS_RETILING:
            self._retile()
        return status == ENDED

    def is_at_widest(self, game: Array) -> bool:
        """Return whether a grid with a free start spans all the room that walks have."""
        if not self._game.free_dots:
            return False
        left, top, right, bottom = extent(self._game, game, len(game))
        return max(right - left, bottom - top) + 1 >= WIDEST

    def _retile(self) -> None:
        """Let the next cycle only finish a longer game, if the solver finds one."""
        work = self.work.cycle_work
        self.work.turn.retilings += 1
        game = self._retiler.attempt(self.best, self._context.rng)
        if game is not None:
            begin_cycle(work, game, len(game))


def _moves(game: Record) -> Array:
    moves: Array = game.moves[: game.length]
    return moves
