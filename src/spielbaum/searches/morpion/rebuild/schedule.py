"""The schedule decides which stage comes next.

A restart walks from a random game until it stalls. The elite pool's games then get turns of two
kinds: to walk on, or to be relined. Relining keeps a game's first moves, refills its grid from
nothing, and lets the result grow. That finds other lines for the same dots, which single steps
cannot reach.
"""

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.native import Array, Record, bind, random_fraction, record
from spielbaum.searches.morpion.rebuild import archive as archives, elite_pool
from spielbaum.searches.morpion.rebuild.reline import cut_back
from spielbaum.searches.morpion.rebuild.stage import StageSettings, StageWork, begin_stage
from spielbaum.searches.puzzle.context import Context

_RESTART, _WALK_ON, _REFILL, _GROW = range(4)
_LONGEST_TURN = 8  # In units of patience. A member's turns grow to this while it gains nothing.
_LEAST_KEPT, _MOST_KEPT = 0.08, 0.3  # Relining keeps a share of the game between these two.


class Schedule:
    def __init__(
        self,
        game: Rules,
        context: Context,
        work: StageWork,
        elite: Record,
        settings: StageSettings,
        focus: float,
    ) -> None:
        self._context = context
        self._work = work
        self._settings = settings
        self._focus = focus
        self.elite = elite
        self.progress = record(doing=_RESTART, member=0, turn_ends=0)
        arguments = work.board, context.root, context.rng, elite.games[0]
        self._cut_back = bind(cut_back, game).compiled(*arguments)

    def begin_restart(self, lines: Array) -> None:
        self._begin(_RESTART, lines, self._settings)

    def move_on(self) -> None:
        """Take the result of the stage that has just stalled, and begin the next one."""
        progress = self.progress
        work = self._work
        result = work.stage.best[: work.stage.length]
        if progress.doing == _RESTART:
            elite_pool.admit(self.elite, result)
        elif progress.doing == _REFILL:
            progress.doing = _GROW
            work.board.fixed = self._context.root.blocked
            archives.forget_visits(work.archive)
            settings = self._settings.shortened(burst_divisor=6, patience_divisor=40)
            begin_stage(work, settings, confined=False)
            return
        elif elite_pool.improve(self.elite, int(progress.member), result):
            # After a gain, the member gets the other kind of turn.
            self.elite.turns[progress.member] = progress.doing == _GROW
        elif progress.doing == _GROW and self._context.counters.playouts < progress.turn_ends:
            self._reline()
            return
        self._next_turn()

    def _next_turn(self) -> None:
        elite = self.elite
        member = elite_pool.next_member(elite, self._focus)
        if member is None:
            self.begin_restart(np.empty(0))
            return
        units = min(1 + int(elite.spent[member]) // 2, _LONGEST_TURN)
        steps = units * self._settings.patience
        walks_on = elite.turns[member] % 2
        elite.spent[member] += units
        elite.turns[member] += 1
        self.progress.member = member
        self.progress.turn_ends = self._context.counters.playouts + steps
        if walks_on:
            self._begin(_WALK_ON, self._game_in_turn(), self._settings._replace(patience=steps))
        else:
            self._reline()

    def _reline(self) -> None:
        context = self._context
        lines = self._game_in_turn()
        playable = self._cut_back(self._work.board, context.root, context.rng, lines)
        share = _LEAST_KEPT + (_MOST_KEPT - _LEAST_KEPT) * random_fraction(context.rng)
        settings = self._settings.shortened(burst_divisor=10, patience_divisor=30)
        settings = settings._replace(cold=2 * settings.cold, hot=2 * settings.hot)
        self._begin(_REFILL, lines[: min(playable, int(share * len(lines)))], settings)

    def _game_in_turn(self) -> Array:
        member = self.progress.member
        game: Array = self.elite.games[member, : self.elite.lengths[member]]
        return game.copy()

    def _begin(self, doing: int, lines: Array, settings: StageSettings) -> None:
        """Begin a stage from these lines, with an empty archive."""
        self.progress.doing = doing
        work = self._work
        confined = doing == _REFILL
        if not confined:
            work.board.fixed = self._context.root.blocked
        work.stage.best[: len(lines)] = lines
        work.stage.length = len(lines)
        work.walk.kept = len(lines) if confined else 0
        archives.empty(work.archive)
        begin_stage(work, settings, confined=confined)
