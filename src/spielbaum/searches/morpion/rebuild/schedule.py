"""Which stage comes next.

A restart roams from a random game until it stalls. The elite pool's games then get turns of two
kinds: to roam on, or to be relined. Relining keeps a game's first moves, refills its grid from
nothing, and lets the result grow. That finds other lines for the same dots, which single steps
cannot reach.
"""

import numpy as np

from spielbaum.core.protocol import Puzzle
from spielbaum.native import Array, Record, bind, random_fraction, record
from spielbaum.searches.morpion.rebuild import archive as archives
from spielbaum.searches.morpion.rebuild import elite_pool
from spielbaum.searches.morpion.rebuild.reline import cut_back
from spielbaum.searches.morpion.rebuild.stage import Tuning, Work, begin_stage
from spielbaum.searches.puzzle.context import Context

_RESTART, _ROAM, _REFILL, _GROW = range(4)
_LONGEST_TURN = 8  # In units of patience. A member's turns grow to this while it gains nothing.
_SHORTEST_STEM, _LONGEST_STEM = 0.08, 0.3  # As shares of the game.


class Schedule:
    def __init__(
        self,
        game: Puzzle,
        context: Context,
        work: Work,
        elite: Record,
        tuning: Tuning,
        focus: float,
    ) -> None:
        self._context, self._work, self._tuning, self._focus = context, work, tuning, focus
        self.elite, self.now = elite, record(doing=_RESTART, member=0, turn_ends=0)
        arguments = work.board, context.root, context.rng, self.elite.games[0]
        self._cut_back = bind(cut_back, game).compiled(*arguments)

    def begin_restart(self, lines: Array) -> None:
        self._begin(_RESTART, lines, self._tuning)

    def move_on(self) -> None:
        """After a stage has stalled."""
        now, work, tuning = self.now, self._work, self._tuning
        result = work.stage.best[: work.stage.length]
        if now.doing == _RESTART:
            elite_pool.admit(self.elite, result)
        elif now.doing == _REFILL:
            now.doing, work.board.fixed = _GROW, self._context.root.blocked
            archives.forget_visits(work.archive)
            begin_stage(work, tuning.briefer(walks=6, patience=40), confined=False)
            return
        elif elite_pool.improve(self.elite, int(now.member), result):
            self.elite.turns[now.member] = now.doing == _GROW  # The other kind of turn is next.
        elif now.doing == _GROW and self._context.counters.playouts < now.turn_ends:
            self._reline()
            return
        self._next_turn()

    def _next_turn(self) -> None:
        elite, member = self.elite, elite_pool.next_member(self.elite, self._focus)
        if member is None:
            self.begin_restart(np.empty(0))
            return
        units = min(1 + int(elite.spent[member]) // 2, _LONGEST_TURN)
        steps, roams = units * self._tuning.patience, elite.turns[member] % 2
        elite.spent[member] += units
        elite.turns[member] += 1
        self.now.member, self.now.turn_ends = member, self._context.counters.playouts + steps
        if roams:
            self._begin(_ROAM, self._game_in_turn(), self._tuning._replace(patience=steps))
        else:
            self._reline()

    def _reline(self) -> None:
        context, board, lines = self._context, self._work.board, self._game_in_turn()
        trunk = self._cut_back(board, context.root, context.rng, lines)
        share = _SHORTEST_STEM + (_LONGEST_STEM - _SHORTEST_STEM) * random_fraction(context.rng)
        tuning = self._tuning.briefer(walks=10, patience=30)
        tuning = tuning._replace(cold=2 * tuning.cold, hot=2 * tuning.hot)
        self._begin(_REFILL, lines[: min(trunk, int(share * len(lines)))], tuning)

    def _game_in_turn(self) -> Array:
        game: Array = self.elite.games[self.now.member, : self.elite.lengths[self.now.member]]
        return game.copy()

    def _begin(self, doing: int, lines: Array, tuning: Tuning) -> None:
        """With an empty archive, from these lines."""
        work, confined, self.now.doing = self._work, doing == _REFILL, doing
        if not confined:
            work.board.fixed = self._context.root.blocked
        self._context.line[: len(lines)], self._context.counters.length = lines, len(lines)
        work.stage.length = -1
        work.walk.stem = len(lines) if confined else 0
        archives.empty(work.archive)
        begin_stage(work, tuning, confined=confined)
