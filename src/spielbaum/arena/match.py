"""`match`: pairs of games from one opening with the sides swapped, a pair on each thread."""

import itertools
import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spielbaum.arena.elo import OrderedPairs, games_in, pentanomial, rate
from spielbaum.arena.external_players import ExternalPlayer
from spielbaum.arena.scoring import (
    MeanPayoff,
    mean_payoff,
    payoffs_of,
    points_of,
    with_scores_compared,
)
from spielbaum.arena.sprt import BOUND, Sprt, verdict_at
from spielbaum.arena.tally import PlayedGame, Tally
from spielbaum.core.game import Position
from spielbaum.formats import game_files
from spielbaum.formats.record import GameRecord
from spielbaum.native import StopFlag
from spielbaum.parallel.executor import ActorLostError, Executor
from spielbaum.parallel.threads import Interrupted, ignore
from spielbaum.play.agents import seating
from spielbaum.play.match_worker import GameSettings, MatchWorker
from spielbaum.play.openings import Openings
from spielbaum.play.referee import Outcome
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.support.machine import short_pauses

_SYNC_INTERVAL = 0.5  # Seconds. Quick games would spend their time waiting for the disk.
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class MatchSettings:
    """All that is settled before the first move."""

    openings: Openings
    each_game: GameSettings
    games: int
    sprt: Sprt | None = None
    folder: Path | None = None
    """Where the games are saved, if they are."""

    @property
    def pairs(self) -> int:
        return (self.games + 1) // 2


@dataclass(frozen=True)
class MatchResult:
    """How a match went for A. Its lead in Elo lies from `elo_low` to `elo_high`, at 95%.

    Wins, draws and losses cover all games. The score and the rating cover the `counted` ones.
    """

    wins: int
    draws: int
    losses: int
    score: float
    elo: float | None
    """It is None, like its bounds, if there is a `failure`."""
    elo_low: float | None
    elo_high: float | None
    sides: dict[str, dict[str, int]]
    """A's wins, draws and losses on each side."""
    sprt: str | None
    """`H1` or `H0`, once the sequential test has decided."""
    seed: int
    folder: Path | None
    games: tuple[PlayedGame, ...] = field(repr=False)
    distinct: int
    """How many of the games differ."""
    counted: int
    """The games, less those that players without chance have only repeated."""
    pentanomial: tuple[int, ...]
    """How many counted pairs gave 0, ½, 1, 1½ and 2 points."""
    llr: float | None
    """The sequential test's log-likelihood ratio, which decides at either of `llr_bounds`."""
    llr_bounds: tuple[float, float] | None
    failure: str | None
    """Why there is no rating."""
    payoffs: tuple[MeanPayoff | None, MeanPayoff | None] | None = None
    """A's and B's, in a puzzle and in a game that has `payoffs`."""


class WorkDone(NamedTuple):
    """How far a long job has got."""

    done: int
    total: int


class Match:
    """A match under way. Its pairs are played on any threads, and it saves and counts them."""

    def __init__(
        self, settings: MatchSettings, on_pair: Callable[[Sequence[PlayedGame]], None] = ignore
    ) -> None:
        self.settings = settings
        self._on_pair = on_pair
        self._lock = threading.Lock()
        self._has_warned = False
        self._syncs = Every(_SYNC_INTERVAL)
        self._begin()

    def _begin(self) -> None:
        players = self.settings.each_game.players
        test = self.settings.sprt
        self._tally = Tally(not all(isinstance(each, ExternalPlayer) for each in players))
        self._played: dict[int, PlayedGame] = {}
        self._tallied: set[int] = set()
        self._ratio = test.log_likelihood_ratio(Counter()) if test else 0.0
        self._failure: str | None = None  # It is set once forfeits have ended the match.

    def run(self, executor: Executor, report: Callable[[MatchResult], None]) -> MatchResult:
        """Play the whole match. Ctrl-C raises `Interrupted` with the result so far."""
        reported = 0

        def tick() -> None:
            nonlocal reported
            if self.finished_games > reported * 1.01:  # A long match is summed up less often.
                reported = self.finished_games
                result = self.result()
                if not result.failure:
                    report(result)

        executor.warm_up(MatchWorker, self.settings.each_game)
        interrupted = play_pairs(executor, self.tasks(), tick)
        for pair in {index // 2 for index in self._played} - self._tallied:
            self._count(pair)
        if interrupted:
            raise Interrupted(self.result()) if self._played else KeyboardInterrupt
        return self.result()

    @property
    def finished_games(self) -> int:
        return len(self._tally.games)

    def tasks(self) -> Iterator[tuple["Match", int]]:
        """Yield the pairs that are left, for as long as there is a point in playing them."""
        left = (pair for pair in range(self.settings.pairs) if pair not in self._tallied)
        for pair in itertools.takewhile(lambda _: not self._is_decided(), left):
            yield self, pair

    def restore(self, saved: Iterable[tuple[int, Outcome, Path]]) -> None:
        """Take over the games of an earlier run by their indices, unless it was a failure."""
        for index, outcome, file in saved:
            self._keep(index, outcome, file)
        for pair in sorted({index // 2 for index in self._played}):
            if all(index in self._played for index in self._indices(pair)):
                self._count(pair)
        if self._tally.failure():  # The engine may have been mended since.
            for game in self._played.values():
                assert game.file
                game.file.unlink()
            self._begin()

    def play_pair(self, worker: MatchWorker, pair: int, seconds: float, cancel: StopFlag) -> None:
        """Play a pair's missing games, in calls of the worker that take about `seconds` each."""
        for index in self._indices(pair):
            if index in self._played:  # The pair's last worker may have been lost halfway.
                continue
            worker.begin(self.settings.each_game, index, self._opening(pair))
            outcome = None
            while outcome is None:
                outcome = worker.play(seconds)
                if cancel:
                    raise ActorLostError
            self._keep(index, outcome, self._save(index, outcome))
        self._count(pair)

    def _indices(self, pair: int) -> range:
        return range(2 * pair, min(2 * pair + 2, self.settings.games))

    def _opening(self, pair: int) -> Position:
        return self.settings.openings.for_pair(pair, self.settings.each_game.seed)

    def _seating(self, index: int) -> list[int]:
        return seating(self.settings.each_game.game.traits.side_count, index)

    def _file(self, index: int) -> Path | None:
        folder = self.settings.folder
        digits = len(str(self.settings.games))
        return folder and folder / f"{index + 1:0{digits}}.spiel"

    def _save(self, index: int, outcome: Outcome) -> Path | None:
        players = [str(self.settings.each_game.players[each]) for each in self._seating(index)]
        notes = {"players": players} | ({"ending": outcome.ending} if outcome.ending else {})
        try:
            if file := self._file(index):
                record = GameRecord.of(outcome.position, notes)
                game_files.write(file, record, sync=self._syncs.is_due())
        except InputError as error:
            if not self._has_warned:
                log.warning("%s The match goes on.", error)
            self._has_warned = True
            return None
        return file

    def _keep(self, index: int, outcome: Outcome, file: Path | None) -> None:
        opening = self._opening(index // 2)
        moves = outcome.position.history
        players = self._seating(index)
        sides = tuple(side for side, player in enumerate(players) if player == 0)
        self._played[index] = PlayedGame(
            number=index + 1,
            side=sides[0] if sides else 1,
            points=points_of(outcome, players),
            length=len(moves),
            ending=outcome.ending,
            file=file,
            forfeited=outcome.is_a_forfeit,
            _course=hash((opening.text, moves[len(opening.history) :])),
            sides=sides,
            payoffs=payoffs_of(outcome, players),
        )

    def _count(self, pair: int) -> None:
        games = [self._played[index] for index in self._indices(pair) if index in self._played]
        if (game := self.settings.each_game.game).traits.side_count == 1:
            games = with_scores_compared(games, game)
        opening = self._opening(pair).text
        with self._lock:
            self._tallied.add(pair)
            self._tally.add(opening, games)
            if self._tally.is_hopeless:
                self._failure = self._tally.failure()
            if self.settings.sprt and not self._is_decided():
                self._ratio = self.settings.sprt.log_likelihood_ratio(self._tally.pairs())
        self._on_pair(games)

    def _is_decided(self) -> bool:
        return bool(self._failure or verdict_at(self._ratio))

    def counted_pairs(self) -> OrderedPairs:
        with self._lock:
            return self._tally.ordered_pairs()

    def result(self) -> MatchResult:
        """Sum up the games so far, of which there must be at least one."""
        settings = self.settings
        with self._lock:
            games = tuple(sorted(self._tally.games, key=lambda game: game.number))
            pairs = self._tally.pairs()
            distinct = self._tally.distinct()
            ratio = self._ratio
            failure = self._failure or self._tally.failure()
        rating = rate(pairs)
        is_tested = settings.sprt and not failure
        traits = settings.each_game.game.traits
        has_rivals = traits.side_count > 1
        means = (mean_payoff((game, player) for game in games) for player in (0, 1))
        return MatchResult(
            **_count_results(games),
            score=rating.score,
            elo=None if failure else rating.elo,
            elo_low=None if failure else rating.elo_low,
            elo_high=None if failure else rating.elo_high,
            sides={
                name: _count_results([game for game in games if side in game.sides])
                for side, name in enumerate(settings.each_game.game.sides if has_rivals else ())
            },
            sprt=verdict_at(ratio) if is_tested else None,
            seed=settings.each_game.seed,
            folder=settings.folder,
            games=games,
            distinct=distinct,
            counted=games_in(pairs),
            pentanomial=pentanomial(pairs),
            llr=ratio if is_tested else None,
            llr_bounds=(-BOUND, BOUND) if is_tested else None,
            failure=failure,
            payoffs=None if traits.is_zero_sum else (next(means), next(means)),
        )


def play_pairs(
    executor: Executor, tasks: Iterable[tuple[Match, int]], tick: Callable[[], None]
) -> bool:
    """Play pairs of any matches on all the executor's threads. Return whether Ctrl-C came."""
    cancel = StopFlag()

    def play(worker: MatchWorker, task: tuple[Match, int]) -> None:
        match, pair = task
        match.play_pair(worker, pair, executor.slice, cancel)

    with short_pauses():
        return executor.for_each(MatchWorker, None, play, tasks, cancel, tick)


def _count_results(games: Sequence[PlayedGame]) -> dict[str, int]:
    signs = Counter((game.points > 0.5) - (game.points < 0.5) for game in games)
    return {"wins": signs[1], "draws": signs[0], "losses": signs[-1]}
