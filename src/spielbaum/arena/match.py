"""`match`: pairs of games from one opening with the sides swapped, a pair on each thread."""

import contextlib
import functools
import itertools
import random
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.arena.process import EngineError
from spielbaum.arena.rating import Sprt, rate
from spielbaum.games.position import Position
from spielbaum.native import StopFlag
from spielbaum.records import formats
from spielbaum.records.record import GameRecord
from spielbaum.runs.threads import Interrupted, seed_for_seat, short_pauses, supervise
from spielbaum.searches.player import Player, Thinker
from spielbaum.support.units import counted

_MOST_TRIES = 100


@dataclass(frozen=True)
class Fixture:
    """All that is settled before the first move."""

    starts: Sequence[Position]
    players: tuple[Player, Player]
    games: int
    seconds: float | None
    opening_moves: int
    max_moves: int
    seed: int
    sprt: Sprt | None
    folder: Path

    def opening(self, pair: int) -> Position:
        """Random moves that do not end the game, as far as there are such."""
        start, chance = self.starts[pair % len(self.starts)], random.Random(f"{self.seed}/{pair}")
        for _ in range(_MOST_TRIES):
            position = start
            while (
                len(position.history) < len(start.history) + self.opening_moves and position.moves
            ):
                position = position.play_legal(chance.choice(position.moves))
            if not position.over:
                return position
        return start


@dataclass(frozen=True)
class PlayedGame:
    number: int
    side: int
    """The side that A played."""
    points: float
    """A's: 1, 0.5 or 0."""
    moves: int
    ending: str | None
    """Why it ended, unless by the rules: the move limit, or an engine's fault."""
    file: Path


@dataclass(frozen=True)
class MatchResult:
    """All figures are A's. Its lead in Elo lies from `elo_low` to `elo_high`, at 95%."""

    wins: int
    draws: int
    losses: int
    score: float
    elo: float
    elo_low: float
    elo_high: float
    sides: dict[str, dict[str, int]]
    """A's wins, draws and losses on each side."""
    sprt: str | None
    """`H1` or `H0`, once the sequential test has decided."""
    seed: int
    folder: Path
    games: tuple[PlayedGame, ...] = field(repr=False)


class Match:
    def __init__(self, fixture: Fixture) -> None:
        self._fixture = fixture
        self._played: list[PlayedGame] = []
        self._pairs = iter(range((fixture.games + 1) // 2))
        self._verdict: str | None = None
        self._lock, self._cancel = threading.Lock(), StopFlag()

    def run(self, threads: int, report: Callable[[MatchResult], None]) -> MatchResult:
        fixture, reported = self._fixture, 0
        threads = min(threads, (fixture.games + 1) // 2)

        def tick() -> None:
            nonlocal reported
            if len(self._played) > reported * 1.01:  # A long match is summed up less often.
                reported, result = len(self._played), self._result()
                report(result)

        with contextlib.ExitStack() as cleanup:
            # All are compiled before the first clock starts.
            tables = [
                [self._thinker(each, cleanup) for each in fixture.players] for _ in range(threads)
            ]
            cleanup.enter_context(short_pauses())
            jobs = [functools.partial(self._work, table) for table in tables]
            interrupted = supervise(jobs, threads, self._cancel.set, tick)
        if interrupted:
            raise Interrupted(self._result()) if self._played else KeyboardInterrupt
        return self._result()

    def _thinker(self, player: Player, cleanup: contextlib.ExitStack) -> Thinker:
        thinker = player.thinker(self._fixture.starts[0].game, self._fixture.seed)
        cleanup.callback(thinker.close)
        return thinker

    def _work(self, thinkers: list[Thinker]) -> None:
        fixture = self._fixture
        while not self._cancel and (pair := self._next_pair()) is not None:
            opening = fixture.opening(pair)
            for index in range(2 * pair, min(2 * pair + 2, fixture.games)):
                if game := self._play(index, opening, thinkers):
                    with self._lock:
                        self._played.append(game)

    def _next_pair(self) -> int | None:
        with self._lock:
            if self._fixture.sprt and not self._verdict:
                whole = [pair for pair in _paired(self._played) if len(pair) == 2]
                self._verdict = self._fixture.sprt.verdict(whole)
            return None if self._verdict else next(self._pairs, None)

    def _play(self, index: int, position: Position, thinkers: list[Thinker]) -> PlayedGame | None:
        fixture, side, ending = self._fixture, index % 2, None
        players, seated = fixture.players[:: 1 - 2 * side], thinkers[:: 1 - 2 * side]
        for seat, thinker in enumerate(seated):
            thinker.new_game(seed_for_seat(fixture.seed, index, seat))
        try:
            while not (position.over or self._cancel or len(position.history) >= fixture.max_moves):
                limits = players[position.to_move].limits(fixture.seconds)
                move = seated[position.to_move].think(position, limits, self._cancel).best
                position = position.play_legal(move)
            winner = position.winner
            ending = (
                None
                if position.over
                else f"Drawn at the limit of {counted(fixture.max_moves, 'move')}."
            )
        except EngineError as error:
            winner = 1 - position.to_move
            ending = f"Lost by {players[position.to_move]}. {error}"
        if self._cancel:
            return None
        if seated[0].shares_memory_with(seated[1]):  # It must not book the game twice.
            seated[0].game_over(position, (0, 1))
        else:
            for seat, thinker in enumerate(seated):
                thinker.game_over(position, (seat,))
        file = fixture.folder / f"{index + 1:0{len(str(fixture.games))}}.spiel"
        notes = {"players": list(map(str, players))} | ({"ending": ending} if ending else {})
        formats.write(file, GameRecord.of(position, notes))
        points = 0.5 if winner is None else float(winner == side)
        return PlayedGame(index + 1, side, points, len(position.history), ending, file)

    def _result(self) -> MatchResult:
        fixture = self._fixture
        with self._lock:
            games = tuple(sorted(self._played, key=lambda game: game.number))
        sides = {
            name: _tally([game for game in games if game.side == side])
            for side, name in enumerate(fixture.starts[0].game.sides)
        }
        return MatchResult(
            **_tally(games),
            **rate(_paired(games))._asdict(),
            sides=sides,
            sprt=self._verdict,
            seed=fixture.seed,
            folder=fixture.folder,
            games=games,
        )


def _tally(games: Sequence[PlayedGame]) -> dict[str, int]:
    counts = Counter(game.points for game in games)
    return {"wins": counts[1], "draws": counts[0.5], "losses": counts[0]}


def _paired(games: Sequence[PlayedGame]) -> list[list[float]]:
    in_order = sorted(games, key=lambda game: game.number)
    pairs = itertools.groupby(in_order, lambda game: (game.number - 1) // 2)
    return [[game.points for game in pair] for _, pair in pairs]
