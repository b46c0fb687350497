"""Playing a game between engines, or an engine and a person."""

import math
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from spielbaum.core.game import Position
from spielbaum.native import StopFlag
from spielbaum.searches.player import Engine, Limits
from spielbaum.support.seeds import seed_for_seat


class Contestant(NamedTuple):
    engine: Engine
    limits: Limits


def start_game(contestants: Iterable[Contestant], seed: int, number: int) -> None:
    """Prepare the engines for a game of a series, alike on whichever thread it is played."""
    for seat, contestant in enumerate(contestants):
        contestant.engine.new_game(seed_for_seat(seed, number, seat))


class GameRunner:
    """One game. A side that has no contestant is a person's."""

    def __init__(self, position: Position, by_side: Mapping[int, Contestant]) -> None:
        self.position, self._by_side = position, by_side

    @property
    def is_an_engines_turn(self) -> bool:
        return not self.position.over and self.position.to_move in self._by_side

    def move(self, cancel: StopFlag | None = None) -> None:
        """Let the engine whose turn it is move. A search that is cancelled plays nothing."""
        engine, limits = self._by_side[self.position.to_move]
        best = engine.think(self.position, limits, cancel).best
        if not cancel:
            self.position = self.position.play_legal(best)

    def play(
        self, cancel: StopFlag | None = None, max_moves: float = math.inf, seconds: float = math.inf
    ) -> None:
        """Until the game ends, a person is to move, or one of these limits is reached."""
        deadline = time.monotonic() + seconds
        while self.is_an_engines_turn and len(self.position.history) < max_moves and not cancel:
            self.move(cancel)
            if time.monotonic() > deadline:
                return

    def let_engines_learn(self) -> None:
        """From the finished game. A memory that served both sides must not count it twice."""
        engines = {side: contestant.engine for side, contestant in self._by_side.items()}
        if len(engines) == 2 and engines[0].shares_memory_with(engines[1]):
            engines[0].game_over(self.position, (0, 1))
            return
        for side, engine in engines.items():
            engine.game_over(self.position, (side,))
