"""`match`: pairs of games from one opening with the sides swapped, a pair on each thread."""

import contextlib
import functools
import itertools
import logging
import random
import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.arena.rating import Pairs, Sprt, rate
from spielbaum.arena.table import Table, Terms
from spielbaum.games.position import Position
from spielbaum.native import StopFlag
from spielbaum.parallel.crew import Crew, HandLostError
from spielbaum.parallel.threads import Interrupted, supervise
from spielbaum.records import formats
from spielbaum.records.record import GameRecord
from spielbaum.support.errors import InputError
from spielbaum.support.machine import short_pauses

_MOST_TRIES = 100
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class Fixture:
    """All that is settled before the first move."""

    starts: Sequence[Position]
    terms: Terms
    games: int
    opening_moves: int
    sprt: Sprt | None
    folder: Path

    def opening(self, pair: int) -> Position:
        """Random moves that do not end the game, as far as there are such."""
        start = self.starts[pair % len(self.starts)]
        chance = random.Random(f"{self.terms.seed}/{pair}")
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
    length: int
    ending: str | None
    """Why it ended, unless by the rules: the move limit, or an engine's fault."""
    file: Path | None
    """None if it could not be written."""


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
    def __init__(self, fixture: Fixture, crew: Crew) -> None:
        self._fixture, self._crew = fixture, crew
        self._played: list[PlayedGame] = []
        self._pairs_left = deque(range((fixture.games + 1) // 2))
        self._whole_pairs: Counter[tuple[float, ...]] = Counter()
        self._verdict: str | None = None
        self._has_warned = False
        self._lock, self._cancel = threading.Lock(), StopFlag()

    def run(self, report: Callable[[MatchResult], None]) -> MatchResult:
        reported = 0

        def tick() -> None:
            nonlocal reported
            if len(self._played) > reported * 1.01:  # A long match is summed up less often.
                reported, result = len(self._played), self._result()
                report(result)

        self._crew.rehearse(Table, self._fixture.terms)
        jobs = (functools.partial(self._work, pair) for pair in iter(self._next_pair, None))
        with short_pauses():
            interrupted = supervise(jobs, self._crew.size, self._cancel.set, tick)
        if interrupted:
            raise Interrupted(self._result()) if self._played else KeyboardInterrupt
        return self._result()

    def _next_pair(self) -> int | None:
        with self._lock:
            is_open = self._pairs_left and not (self._verdict or self._cancel)
            return self._pairs_left.popleft() if is_open else None

    def _work(self, pair: int | None) -> None:
        """Play this pair and further ones. A game that is lost with its worker starts again."""
        games: list[PlayedGame] = []
        while pair is not None and not self._cancel:
            with (
                contextlib.suppress(HandLostError),
                self._crew.hire(Table, self._fixture.terms, self._cancel, grace=0) as table,
            ):
                while pair is not None:
                    opening = self._fixture.opening(pair)
                    for index in range(
                        2 * pair + len(games), min(2 * pair + 2, self._fixture.games)
                    ):
                        games.append(self._play(table, index, opening))
                    self._test(games)
                    pair, games = self._next_pair(), []

    def _play(self, table: Table, index: int, opening: Position) -> PlayedGame:
        fixture, outcome = self._fixture, None
        table.begin(index, opening)
        while outcome is None:
            outcome = table.play(self._crew.slice)
            if self._cancel:
                raise HandLostError
        (position, winner, ending), side = outcome, index % 2
        players = list(map(str, fixture.terms.seated(index)))
        notes = {"players": players} | ({"ending": ending} if ending else {})
        file = self._save(index, GameRecord.of(position, notes))
        points = 0.5 if winner is None else float(winner == side)
        game = PlayedGame(index + 1, side, points, len(position.history), ending, file)
        with self._lock:
            self._played.append(game)
        return game

    def _save(self, index: int, record: GameRecord) -> Path | None:
        file = self._fixture.folder / f"{index + 1:0{len(str(self._fixture.games))}}.spiel"
        try:
            formats.write(file, record)
        except InputError as error:
            if not self._has_warned:
                log.warning("%s The match goes on.", error)
            self._has_warned = True
            return None
        return file

    def _test(self, pair: Sequence[PlayedGame]) -> None:
        with self._lock:
            if self._fixture.sprt and len(pair) == 2 and not self._verdict:
                self._whole_pairs[tuple(game.points for game in pair)] += 1
                self._verdict = self._fixture.sprt.verdict(self._whole_pairs)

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
            seed=fixture.terms.seed,
            folder=fixture.folder,
            games=games,
        )


def _tally(games: Sequence[PlayedGame]) -> dict[str, int]:
    counts = Counter(game.points for game in games)
    return {"wins": counts[1], "draws": counts[0.5], "losses": counts[0]}


def _paired(games: Sequence[PlayedGame]) -> Pairs:
    in_order = sorted(games, key=lambda game: game.number)
    pairs = itertools.groupby(in_order, lambda game: (game.number - 1) // 2)
    return Counter(tuple(game.points for game in pair) for _, pair in pairs)
