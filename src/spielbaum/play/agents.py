"""An agent is an engine that takes part in games, with the limits within which it thinks."""

from collections.abc import Iterable

from spielbaum.core.game import Position
from spielbaum.native import StopFlag
from spielbaum.play.time_control import TimeManager
from spielbaum.searches.player import Analysis, Clocks, Engine, Limits
from spielbaum.support.seeds import seed_for_seat


class Agent:
    """It chooses the moves of one side, or of several if it plays itself."""

    def __init__(self, engine: Engine, limits: Limits | None = None, name: str = "") -> None:
        self.engine = engine
        self.name = name
        self._limits = limits or Limits()
        self._time_manager = TimeManager()

    def new_game(self, seed: int) -> None:
        self.engine.new_game(seed)
        self._time_manager = TimeManager()

    def choose(
        self, position: Position, clocks: Clocks | None, cancel: StopFlag | None
    ) -> Analysis:
        """Think about a move, for no longer than its limits and its share of the clock allow."""
        if clocks is None:
            return self.engine.think(position, self._limits, cancel)
        remaining = clocks.remaining[position.to_move]
        share = self._time_manager.allot(position, remaining, clocks.increment)
        limits = self._limits.within(share)
        answer = self.engine.think(position, limits, cancel, clocks=clocks)
        self._time_manager.spend(answer.seconds, self.engine.time_limit(limits))
        return answer


def seed_agents(agents: Iterable[Agent], seed: int, number: int) -> None:
    """Prepare agents for the game with this number, alike on whichever thread it is played."""
    for seat, agent in enumerate(agents):
        agent.new_game(seed_for_seat(seed, number, seat))


def seating(side_count: int, number: int) -> list[int]:
    """Return which of two players has each side in the game with this number.

    In the first game of a pair, player 0 has one side and player 1 all others, and in the second
    they change places. That one side moves on from pair to pair. Each plays a puzzle in turn.
    """
    pair, second = divmod(number, 2)
    lone = pair % side_count if side_count > 2 else 0
    return [second if side == lone else 1 - second for side in range(side_count)]
