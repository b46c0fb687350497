"""The two engines of a match on one thread. They play in slices, here or on a cluster."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from spielbaum.arena.external_players import UgiClient
from spielbaum.arena.process import EngineError
from spielbaum.arena.time_control import Clocks, TimeControl, TimeManager, own_limits, tighter
from spielbaum.core.game import Game, Position
from spielbaum.native import StopFlag
from spielbaum.players.game_runner import Contestant, GameRunner, start_game
from spielbaum.searches.player import Engine, Player
from spielbaum.support.units import counted

T = TypeVar("T")
_FORFEIT = "Lost by"


class GameSettings(NamedTuple):
    game: Game
    players: tuple[Player, ...]
    time: TimeControl | float | None
    max_moves: int
    seed: int


class Outcome(NamedTuple):
    position: Position
    ending: str | None = None
    """Why it ended, unless by the rules."""

    @property
    def is_a_forfeit(self) -> bool:
        """It is then the side to move that has lost."""
        return (self.ending or "").startswith(_FORFEIT)

    def points(self, side: int) -> float:
        position = self.position
        return float(side != position.to_move) if self.is_a_forfeit else position.points(side)


def by_side(pair: tuple[T, ...], index: int) -> tuple[T, ...]:
    """A moves first in the games with an even index."""
    return pair[::-1] if index % 2 else pair


class TimedGameRunner(GameRunner):
    """A game under a clock. Only thinking is timed, and not an engine's start."""

    def __init__(
        self, position: Position, by_side: Mapping[int, Contestant], control: TimeControl
    ) -> None:
        super().__init__(position, by_side)
        self._remaining, self._increment = [control.base] * 2, control.increment
        self._managers = TimeManager(), TimeManager()

    def move(self, cancel: StopFlag | None = None) -> None:
        side = self.position.to_move
        engine, limits = self._by_side[side]
        if isinstance(engine, UgiClient):  # It manages its own time.
            engine.clocks = Clocks(tuple(self._remaining), self._increment)
        allotted = self._managers[side].allot(self.position, self._remaining[side], self._increment)
        limits = tighter(limits, allotted)
        answer = engine.think(self.position, limits, cancel)
        self._managers[side].spend(answer.seconds, engine.time_limit(limits))
        if (late := answer.seconds - self._remaining[side]) > 0:
            raise EngineError(f"ran out of time, by {1000 * late:.0f} ms")
        self._remaining[side] += self._increment - answer.seconds
        if not cancel:
            self.position = self.position.play_legal(answer.best)


class MatchWorker:
    """It keeps an engine for as long as the same player is wanted in its seat."""

    def __init__(self, settings: GameSettings | None, cancel: StopFlag) -> None:
        self._cancel = cancel
        self._seats: dict[int, tuple[Player, Engine]] = {}
        try:
            if settings:
                self._contestants(settings)
        except BaseException:
            self.close()
            raise

    def begin(self, settings: GameSettings, index: int, opening: Position) -> None:
        contestants = by_side(self._contestants(settings), index)
        start_game(contestants, settings.seed, index)
        self._players, self._max_moves = by_side(settings.players, index), settings.max_moves
        if isinstance(settings.time, TimeControl):
            self._runner: GameRunner = TimedGameRunner(
                opening, dict(enumerate(contestants)), settings.time
            )
        else:
            self._runner = GameRunner(opening, dict(enumerate(contestants)))

    def play(self, seconds: float) -> Outcome | None:
        """Begin moves for this long. None if the game has not ended yet."""
        outcome = self._play(seconds)
        if outcome and not self._cancel:
            self._runner.let_engines_learn()
        return outcome

    def close(self) -> None:
        while self._seats:
            self._seats.popitem()[1][1].close()

    def _contestants(self, settings: GameSettings) -> tuple[Contestant, ...]:
        time, contestants = settings.time, []
        for seat, player in enumerate(settings.players):
            if seat in self._seats and self._seats[seat][0] != player:
                self._seats.pop(seat)[1].close()
            if seat not in self._seats:
                self._seats[seat] = player, player.engine(settings.game, settings.seed)
            limits = own_limits(player) if isinstance(time, TimeControl) else player.limits(time)
            contestants.append(Contestant(self._seats[seat][1], limits))
        return tuple(contestants)

    def _play(self, seconds: float) -> Outcome | None:
        runner, max_moves = self._runner, self._max_moves
        try:
            runner.play(self._cancel, max_moves, seconds)
        except EngineError as error:
            loser = self._players[runner.position.to_move]
            return Outcome(runner.position, f"{_FORFEIT} {loser}. {error}")
        if runner.position.over:
            return Outcome(runner.position)
        if len(runner.position.history) >= max_moves:
            return Outcome(runner.position, f"Drawn at the limit of {counted(max_moves, 'move')}.")
        return None
