"""One thread of `lend`: it scouts for new families, and polishes the most promising ones."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.native import Array, StopFlag, random_bits, record
from spielbaum.searches.morpion.lend.annealer import Annealer
from spielbaum.searches.morpion.lend.phases import TurnSettings
from spielbaum.searches.morpion.lend.pool import STALLED_TURNS, Family, Pool
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame, keep_game
from spielbaum.searches.puzzle.method import Searcher

NO_MOVES = np.empty(0, int)
_FIRST_CREDIT = 1_000_000_000  # Given games are polished for so many steps before any scouting.
_USUAL_DOMINANCE = 0.1
_LEAST_DOMINANCE = 0.03  # So that each new family may get a turn, even if none stands out.
_FIRST_TURN_DIVISOR = 30
# The key of any game from a turn that is not over. Many turns lead to one family, and under keys
# of their own its games would crowd all others out of the search's best.
_UNFINISHED_KEY = 0
_RETILING_STEPS = 8_000_000  # A retiling takes about as long as this many steps.
log = logging.getLogger("spielbaum")


class Plan(NamedTuple):
    scouting: TurnSettings
    polishing: TurnSettings
    focus: float  # Steps of polishing for each step of scouting, at the usual dominance.
    given: Sequence[FoundGame]
    penalty: float = 8  # For the pool. A new family's first turn can gain that many lines.


class LendSearcher(Searcher):
    def __init__(self, game: Any, context: Context, plan: Plan) -> None:
        self.context = context
        self._plan = plan
        self._annealer = Annealer(game, context)
        self._pool = Pool(game, plan.penalty)
        self._has_warned = False
        self._progress = record(
            is_scouting=True,
            key=0,  # The key of the turn's family, which is out of the pool meanwhile.
            idle=0,
            length=0,  # The family's length when the turn began.
            began=0,  # The search's steps when the turn began.
            credit=0.0,  # Steps of polishing that scouting has earned.
        )

    def compile(self) -> None:
        self._annealer.compile()

    def state(self) -> tuple[Any, ...]:
        return self.context, self._annealer.work, self._pool.members, self._progress

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        self._pool.clear()
        self.take_in(dict.fromkeys([guide, *self._plan.given]))
        self._progress.credit = self._plan.focus * _FIRST_CREDIT if self._pool else 0
        self._next_turn()

    def take_in(self, games: Iterable[FoundGame]) -> None:
        for game in games:
            if game.line and game.finished:
                self._admit(Family.of(np.array(game.line)))

    def advance(self, stop: StopFlag) -> bool:
        progress = self._progress
        family = self._continue_scouting(stop) if progress.is_scouting else self._anneal(stop)
        if family is None:
            return False
        self._admit(family)
        if not self._pool:  # The root has no move.
            return True
        steps = self.context.counters.playouts - progress.began
        if progress.is_scouting:
            dominance = max(self._pool.dominance(), _LEAST_DOMINANCE)
            progress.credit += self._plan.focus * dominance / _USUAL_DOMINANCE * steps
        else:
            progress.credit -= steps + _RETILING_STEPS * self._annealer.retilings
        self._next_turn()
        return False

    def _next_turn(self) -> None:
        progress = self._progress
        progress.is_scouting = progress.credit <= 0 and not self._pool.has_an_urgent_family()
        progress.began = self.context.counters.playouts
        if progress.is_scouting:
            self._begin_scouting()
        else:
            family = self._pool.take_next()
            progress.key = family.key
            progress.idle = family.idle
            progress.length = len(family.best)
            settings = self._plan.polishing
            if family.idle < STALLED_TURNS:
                settings = settings._replace(retile=0.0)
            self._annealer.begin(settings, family.best, family.current)

    def _begin_scouting(self) -> None:
        self._progress.key = random_bits(self.context.rng)
        self._progress.length = 0
        settings = self._plan.scouting
        if not self._pool:  # A short turn comes first, so that even a short search has a fair game.
            settings = settings._replace(burst=settings.burst // _FIRST_TURN_DIVISOR)
        self._annealer.begin(settings, NO_MOVES, NO_MOVES)

    def _continue_scouting(self, stop: StopFlag) -> Family | None:
        """Carry a turn of scouting on. `best` scouts with `rebuild` instead."""
        return self._anneal(stop)

    def _anneal(self, stop: StopFlag) -> Family | None:
        """Carry the turn on, and return its result once it has ended."""
        annealer = self._annealer
        progress = self._progress
        before = len(annealer.best)
        has_ended = annealer.advance(stop)
        if len(annealer.best) > before:
            self._report(_UNFINISHED_KEY, annealer.best)
        if not has_ended:
            return None
        turns = 1 + annealer.retilings  # A retiling takes about as long as a turn without any.
        idle = 0 if len(annealer.best) > progress.length else progress.idle + turns
        return Family(int(progress.key), annealer.best, annealer.current, int(idle))

    def _admit(self, family: Family) -> None:
        self._report(self._pool.admit(family), family.best)
        is_best = len(family.best) == self.context.counters.best_length
        if is_best and not self._has_warned and self._annealer.is_at_widest(family.best):
            self._has_warned = True
            log.warning("The best grid is as wide as lend allows, so a wider one may be better.")

    def _report(self, key: int, lines: Array) -> None:
        context = self.context
        merit = int(context.root.played) + len(lines)
        if merit > context.top_games.threshold:
            context.line[: len(lines)] = lines
            keep_game(context, len(lines), merit, key)
