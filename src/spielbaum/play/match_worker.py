"""The engines of a match on one thread. They play in slices, here or on a cluster."""

import random
from typing import NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.native import StopFlag
from spielbaum.play.agents import Agent, seating, seed_agents
from spielbaum.play.referee import Outcome, Referee
from spielbaum.play.time_control import TimeControl
from spielbaum.searches.player import Engine, Player

_Seat = tuple[int, int]  # A player's index, and how many sides it has had before this one.


class GameSettings(NamedTuple):
    """What all games of a match have in common."""

    game: Game
    players: tuple[Player, ...]
    time: TimeControl | float | None
    """A clock, or the seconds for each move."""
    max_moves: int
    seed: int


class MatchWorker:
    """It keeps an engine for as long as the same player is wanted in its seat.

    A player that has several sides gets an engine for each, so that they share no secrets.
    """

    def __init__(self, settings: GameSettings | None, cancel: StopFlag) -> None:
        self._cancel = cancel
        self._players: dict[_Seat, Player] = {}
        self._engines: dict[_Seat, Engine] = {}
        try:
            if settings:
                for player in range(len(settings.players)):
                    self._agent(settings, (player, 0))  # This compiles its engine.
        except BaseException:
            self.close()
            raise

    def begin(self, settings: GameSettings, index: int, opening: Position) -> None:
        """Set up the game that has this index in its match."""
        players = seating(settings.game.traits.side_count, index)
        seats = [(player, players[:side].count(player)) for side, player in enumerate(players)]
        agents = [self._agent(settings, seat) for seat in seats]
        seed_agents(agents, settings.seed, index)
        control = settings.time if isinstance(settings.time, TimeControl) else None
        dice = random.Random(f"{settings.seed}/{index // 2}/dice")  # A pair shares them.
        self._referee = Referee(opening, dict(enumerate(agents)), control, settings.max_moves, dice)

    def play(self, seconds: float) -> Outcome | None:
        """Begin moves for this long. Return the outcome, or None if the game has not ended yet."""
        outcome = self._referee.play(self._cancel, seconds)
        if outcome and not self._cancel:
            self._referee.let_agents_learn()
        return outcome

    def close(self) -> None:
        while self._engines:
            _, engine = self._engines.popitem()
            engine.close()

    def _agent(self, settings: GameSettings, seat: _Seat) -> Agent:
        player = settings.players[seat[0]]
        if seat in self._engines and self._players[seat] != player:
            self._engines.pop(seat).close()
        if seat not in self._engines:
            self._engines[seat] = player.engine(settings.game, settings.seed)
            self._players[seat] = player
        time = settings.time
        limits = player.own_limits() if isinstance(time, TimeControl) else player.limits(time)
        return Agent(self._engines[seat], limits, str(player))
