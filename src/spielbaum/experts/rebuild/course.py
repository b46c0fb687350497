"""Which stage comes next.

An era roams from a random game until it stalls. The hall's games then get turns of two kinds: to
roam on, or to be relined. Relining keeps a game's first moves, refills its grid from nothing, and
lets the result grow. That finds other lines for the same dots, which single steps cannot reach.
"""

import numpy as np

from spielbaum.experts.rebuild import archive as archives
from spielbaum.experts.rebuild import hall as halls
from spielbaum.experts.rebuild.reline import cut_back
from spielbaum.experts.rebuild.stage import Tuning, Work, begin_stage
from spielbaum.games.protocols import Puzzle
from spielbaum.native import Array, Record, bind, random_fraction, record
from spielbaum.searches.ledger import Ledger

_NEW_ERA, _ROAM, _REFILL, _GROW = range(4)
_LONGEST_TURN = 8  # In units of patience. A member's turns grow to this while it gains nothing.
_SHORTEST_STEM, _LONGEST_STEM = 0.08, 0.3  # As shares of the game.


class Course:
    def __init__(
        self, game: Puzzle, ledger: Ledger, work: Work, hall: Record, tuning: Tuning, focus: float
    ) -> None:
        self._ledger, self._work, self._tuning, self._focus = ledger, work, tuning, focus
        self.hall, self.now = hall, record(doing=_NEW_ERA, member=0, turn_ends=0)
        arguments = work.sheet, ledger.root, ledger.rng, self.hall.games[0]
        self._cut_back = bind(cut_back, game).compiled(*arguments)

    def begin_era(self, lines: Array) -> None:
        self._begin(_NEW_ERA, lines, self._tuning)

    def move_on(self) -> None:
        """After a stage has stalled."""
        now, work, tuning = self.now, self._work, self._tuning
        result = work.stage.best[: work.stage.length]
        if now.doing == _NEW_ERA:
            halls.admit(self.hall, result)
        elif now.doing == _REFILL:
            now.doing, work.sheet.fixed = _GROW, self._ledger.root.blocked
            archives.forget_visits(work.archive)
            begin_stage(work, tuning.briefer(walks=6, patience=40), confined=False)
            return
        elif halls.improve(self.hall, int(now.member), result):
            self.hall.turns[now.member] = now.doing == _GROW  # The other kind of turn is next.
        elif now.doing == _GROW and self._ledger.tally.playouts < now.turn_ends:
            self._reline()
            return
        self._next_turn()

    def _next_turn(self) -> None:
        hall, member = self.hall, halls.most_deserving(self.hall, self._focus)
        if member is None:
            self.begin_era(np.empty(0))
            return
        units = min(1 + int(hall.spent[member]) // 2, _LONGEST_TURN)
        steps, roams = units * self._tuning.patience, hall.turns[member] % 2
        hall.spent[member] += units
        hall.turns[member] += 1
        self.now.member, self.now.turn_ends = member, self._ledger.tally.playouts + steps
        if roams:
            self._begin(_ROAM, self._game_in_turn(), self._tuning._replace(patience=steps))
        else:
            self._reline()

    def _reline(self) -> None:
        ledger, sheet, lines = self._ledger, self._work.sheet, self._game_in_turn()
        trunk = self._cut_back(sheet, ledger.root, ledger.rng, lines)
        share = _SHORTEST_STEM + (_LONGEST_STEM - _SHORTEST_STEM) * random_fraction(ledger.rng)
        tuning = self._tuning.briefer(walks=10, patience=30)
        tuning = tuning._replace(cold=2 * tuning.cold, hot=2 * tuning.hot)
        self._begin(_REFILL, lines[: min(trunk, int(share * len(lines)))], tuning)

    def _game_in_turn(self) -> Array:
        game: Array = self.hall.games[self.now.member, : self.hall.lengths[self.now.member]]
        return game.copy()

    def _begin(self, doing: int, lines: Array, tuning: Tuning) -> None:
        """With an empty archive, from these lines."""
        work, confined, self.now.doing = self._work, doing == _REFILL, doing
        if not confined:
            work.sheet.fixed = self._ledger.root.blocked
        self._ledger.line[: len(lines)], self._ledger.tally.length = lines, len(lines)
        work.stage.length = -1
        work.walk.stem = len(lines) if confined else 0
        archives.empty(work.archive)
        begin_stage(work, tuning, confined=confined)
