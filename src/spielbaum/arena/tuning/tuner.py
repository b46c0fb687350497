"""Duels between settings of one player, and then a fresh match that rates the best of them."""

import dataclasses
import functools
import statistics
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spielbaum.arena.match import Match, MatchResult, MatchSettings, play_pairs
from spielbaum.arena.tally import PlayedGame
from spielbaum.arena.tuning.ranges import SearchSpace
from spielbaum.arena.tuning.strength_model import StrengthModel
from spielbaum.native import Array
from spielbaum.parallel.executor import Executor
from spielbaum.parallel.threads import Interrupted
from spielbaum.play.match_worker import MatchWorker
from spielbaum.searches.player import Player


class TuningProgress(NamedTuple):
    """The games so far and in all, with those of the confirmation, and the best player so far."""

    done: int
    total: int
    best: str


@dataclass(frozen=True)
class TuningResult:
    """The best settings that were found, and their rating."""

    best: str
    """The tuned player, as commands take it."""
    values: dict[str, float]
    against: str
    elo: float | None
    """The lead of `best` in fresh games, or None if none was rated. Its interval is at 95%."""
    elo_low: float | None
    elo_high: float | None
    games: int
    """How many games were played to choose it."""
    seed: int
    confirmation: MatchResult | None = field(repr=False)


class Tuner:
    """It plays the duels, and then the `confirmation`.

    The settings of that match name the untuned player in the place of the tuned one.
    """

    def __init__(self, space: SearchSpace, games: int, confirmation: MatchSettings) -> None:
        self._space = space
        self._confirmation = confirmation
        self._tuning = dataclasses.replace(confirmation, games=games + games % 2, folder=None)
        self._model = StrengthModel(len(space.ranges), confirmation.each_game.seed)
        self._lock = threading.Lock()
        self._done = 0

    def run(self, executor: Executor, report: Callable[[TuningProgress], None]) -> TuningResult:
        def tick(confirmed: int = 0) -> None:
            total = self._tuning.games + self._confirmation.games
            report(TuningProgress(self._done + confirmed, total, str(self._best())))

        executor.warm_up(MatchWorker, self._confirmation.each_game)
        if play_pairs(executor, self._duels(), tick):
            raise Interrupted(self._result(None)) if self._done else KeyboardInterrupt
        try:
            match = Match(self._on_fresh_games())
            return self._result(match.run(executor, lambda so_far: tick(len(so_far.games))))
        except KeyboardInterrupt as interruption:
            raise Interrupted(self._result(getattr(interruption, "result", None))) from None

    def _duels(self) -> Iterator[tuple[Match, int]]:
        for pair in range(self._tuning.pairs):
            with self._lock:
                points = self._model.propose(), self._model.propose()
            players = tuple(self._space.player_at(point.tolist()) for point in points)
            each_game = self._tuning.each_game._replace(players=players)
            settings = dataclasses.replace(self._tuning, each_game=each_game)
            yield Match(settings, functools.partial(self._learn, *points)), pair

    def _learn(self, a: Array, b: Array, games: Sequence[PlayedGame]) -> None:
        with self._lock:
            self._model.observe(a, b, statistics.fmean(game.points for game in games))
            self._done += len(games)

    def _best(self) -> Player:
        return self._space.player_at(self._model.best().tolist())

    def _on_fresh_games(self) -> MatchSettings:
        """Return the confirmation, with another seed and with openings that no duel has used."""
        each_game = self._confirmation.each_game
        fresh = each_game._replace(
            players=(self._best(), each_game.players[1]), seed=each_game.seed + 1
        )
        later = dataclasses.replace(self._confirmation.openings, skipped=self._tuning.pairs)
        return dataclasses.replace(self._confirmation, each_game=fresh, openings=later)

    def _result(self, match: MatchResult | None) -> TuningResult:
        each_game = self._confirmation.each_game
        rating = (match.elo, match.elo_low, match.elo_high) if match else (None, None, None)
        values = self._space.values_at(self._model.best().tolist())
        against = str(each_game.players[1])
        return TuningResult(
            str(self._best()), values, against, *rating, self._done, each_game.seed, match
        )
