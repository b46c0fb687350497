"""Two players of a match, on one thread. They play in slices, here or on a cluster."""

import contextlib
import time
from typing import NamedTuple

from spielbaum.arena.process import EngineError
from spielbaum.games.game import Game
from spielbaum.games.position import Position
from spielbaum.native import StopFlag
from spielbaum.searches.player import Player
from spielbaum.support.seeds import seed_for_seat
from spielbaum.support.units import counted


class Terms(NamedTuple):
    game: Game
    players: tuple[Player, Player]
    seconds: float | None
    max_moves: int
    seed: int

    def seated(self, index: int) -> tuple[Player, ...]:
        """A moves first in the games with an even index."""
        return self.players[:: 1 - 2 * (index % 2)]


class Outcome(NamedTuple):
    position: Position
    winner: int | None
    ending: str | None
    """Why it ended, unless by the rules."""


class Table:
    def __init__(self, terms: Terms, cancel: StopFlag) -> None:
        self._terms, self._cancel = terms, cancel
        with contextlib.ExitStack() as cleanup:
            self._thinkers = [
                cleanup.enter_context(contextlib.closing(player.thinker(terms.game, terms.seed)))
                for player in terms.players
            ]
            self.close = cleanup.pop_all().close

    def begin(self, index: int, opening: Position) -> None:
        self._players, self._position = self._terms.seated(index), opening
        self._seated = self._thinkers[:: 1 - 2 * (index % 2)]
        for seat, thinker in enumerate(self._seated):
            thinker.new_game(seed_for_seat(self._terms.seed, index, seat))

    def play(self, seconds: float) -> Outcome | None:
        """Begin moves for this long. None if the game has not ended yet."""
        deadline = time.monotonic() + seconds
        while (outcome := self._move()) is None:
            if self._cancel or time.monotonic() > deadline:
                return None
        if not self._cancel:
            self._let_them_learn()
        return outcome

    def _move(self) -> Outcome | None:
        position, terms = self._position, self._terms
        if position.over:
            return Outcome(position, position.winner, None)
        if len(position.history) >= terms.max_moves:
            limit = counted(terms.max_moves, "move")
            return Outcome(position, None, f"Drawn at the limit of {limit}.")
        player, thinker = self._players[position.to_move], self._seated[position.to_move]
        try:
            move = thinker.think(position, player.limits(terms.seconds), self._cancel).best
        except EngineError as error:
            return Outcome(position, 1 - position.to_move, f"Lost by {player}. {error}")
        self._position = position.play_legal(move)
        return None

    def _let_them_learn(self) -> None:
        first, second = self._seated
        if first.shares_memory_with(second):  # It must not book the game twice.
            first.game_over(self._position, (0, 1))
        else:
            first.game_over(self._position, (0,))
            second.game_over(self._position, (1,))
