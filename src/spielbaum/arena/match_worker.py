"""The engines of a match on one thread. They play in slices, here or on a cluster."""

from typing import NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.native import StopFlag
from spielbaum.play.agents import Agent, by_side, seed_agents
from spielbaum.play.referee import Outcome, Referee
from spielbaum.play.time_control import TimeControl
from spielbaum.searches.player import Engine, Player


class GameSettings(NamedTuple):
    """What all games of a match have in common."""

    game: Game
    players: tuple[Player, ...]
    time: TimeControl | float | None
    """A clock, or the seconds for each move."""
    max_moves: int
    seed: int


class MatchWorker:
    """It keeps an engine for as long as the same player is wanted in its seat."""

    def __init__(self, settings: GameSettings | None, cancel: StopFlag) -> None:
        self._cancel = cancel
        self._players: dict[int, Player] = {}
        self._engines: dict[int, Engine] = {}
        try:
            if settings:
                self._agents(settings)  # This compiles their engines.
        except BaseException:
            self.close()
            raise

    def begin(self, settings: GameSettings, index: int, opening: Position) -> None:
        """Set up the game that has this index in its match."""
        agents = by_side(self._agents(settings), index)
        seed_agents(agents, settings.seed, index)
        control = settings.time if isinstance(settings.time, TimeControl) else None
        self._referee = Referee(opening, dict(enumerate(agents)), control, settings.max_moves)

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

    def _agents(self, settings: GameSettings) -> list[Agent]:
        time = settings.time
        agents = []
        for seat, player in enumerate(settings.players):
            if seat in self._engines and self._players[seat] != player:
                self._engines.pop(seat).close()
            if seat not in self._engines:
                self._engines[seat] = player.engine(settings.game, settings.seed)
                self._players[seat] = player
            limits = player.own_limits() if isinstance(time, TimeControl) else player.limits(time)
            agents.append(Agent(self._engines[seat], limits, str(player)))
        return agents
