"""One thread of `lend`: it scouts for new families, and polishes the most promising ones."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.native import Array, StopFlag, random_bits, record
from spielbaum.searches.morpion.lend.annealer import Annealer
from spielbaum.searches.morpion.lend.climate import Climate
from spielbaum.searches.morpion.lend.pool import Family, Pool
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame, keep_game
from spielbaum.searches.puzzle.method import Searcher

_NO_MOVES = np.empty(0, int)
_HEAD_START = 500_000_000  # Steps of polishing for given games, before any scouting.
_USUAL_LEAD = 0.1
_HASTE = 30
# The key of any game from a turn that is not over. Many turns lead to one family, and under keys
# of their own its games would crowd all others out of the search's best.
_IN_HAND = 0
_STALLED = 2  # Turns without a gain, after which the best family is retiled too.
_RETILING_STEPS = 1_000_000  # As many take about as long.
log = logging.getLogger("spielbaum")


class Plan(NamedTuple):
    scouting: Climate
    polishing: Climate
    focus: float  # Steps of polishing for each step of scouting, at the usual lead.
    given: Sequence[FoundGame]


class LendSearcher(Searcher):
    def __init__(self, game: Any, context: Context, plan: Plan) -> None:
        self.context, self._plan = context, plan
        self._annealer = Annealer(game, context)
        # Polishing adds far more to a grid with a free start, so more of them deserve it.
        self._pool = Pool(game.length, wear=4 if game.free_dots else 2)
        self._has_warned = False
        self._now = record(
            is_scouting=True,
            key=0,  # The family in hand, which is not in the pool meanwhile,
            idle=0,
            length=0,  # its length when the turn began,
            began=0,  # and the steps by then.
            credit=0.0,  # Steps of polishing that scouting has earned.
        )

    def compile(self) -> None:
        self._annealer.compile()

    def state(self) -> tuple[Any, ...]:
        return self.context, self._annealer.state(), self._pool.members, self._now

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        self._pool.clear()
        for game in dict.fromkeys([guide, *self._plan.given]):
            if game.line and game.finished:
                self._admit(Family.of(np.array(game.line)))
        self._now.credit = self._plan.focus * _HEAD_START if self._pool else 0
        self._next_turn()

    def advance(self, stop: StopFlag) -> bool:
        now = self._now
        family = self._scout_on(stop) if now.is_scouting else self._anneal(stop)
        if family is None:
            return False
        self._admit(family)
        if not self._pool:  # The root has no move.
            return True
        steps = self.context.counters.playouts - now.began
        earned = self._plan.focus * self._pool.lead() / _USUAL_LEAD
        spent = steps + _RETILING_STEPS * self._annealer.retilings
        now.credit += earned * steps if now.is_scouting else -spent
        self._next_turn()
        return False

    def _next_turn(self) -> None:
        now = self._now
        now.is_scouting, now.began = now.credit <= 0, self.context.counters.playouts
        if now.is_scouting:
            self._begin_scouting()
        else:
            family = self._pool.take_most_promising()
            now.key, now.idle, now.length = family.key, family.idle, len(family.best)
            climate = self._plan.polishing
            if family.idle < _STALLED or len(family.best) < self.context.counters.best_length:
                climate = climate._replace(retile=0.0)
            self._annealer.begin(climate, family.best, family.current)

    def _begin_scouting(self) -> None:
        self._now.key, self._now.length = random_bits(self.context.rng), 0
        climate = self._plan.scouting
        if not self._pool:  # A hasty turn comes first, so that even a short search has a fair game.
            climate = climate._replace(burst=climate.burst // _HASTE)
        self._annealer.begin(climate, _NO_MOVES, _NO_MOVES)

    def _scout_on(self, stop: StopFlag) -> Family | None:
        return self._anneal(stop)

    def _anneal(self, stop: StopFlag) -> Family | None:
        """The turn's result, once it has ended."""
        annealer, now = self._annealer, self._now
        before = len(annealer.best)
        has_ended = annealer.advance(stop)
        if len(annealer.best) > before:
            self._report(_IN_HAND, annealer.best)
        if not has_ended:
            return None
        idle = 0 if len(annealer.best) > now.length else now.idle + 1
        return Family(int(now.key), annealer.best, annealer.current, int(idle))

    def _admit(self, family: Family) -> None:
        self._report(self._pool.admit(family), family.best)
        is_best = len(family.best) == self.context.counters.best_length
        if is_best and not self._has_warned and self._annealer.is_walled_in(family.best):
            self._has_warned = True
            log.warning("The best grid is as wide as lend allows, so a wider one may be better.")

    def _report(self, key: int, lines: Array) -> None:
        context, score = self.context, int(self.context.root.played) + len(lines)
        if score > context.top_games.bar:
            context.line[: len(lines)] = lines
            keep_game(context, len(lines), score, key)
