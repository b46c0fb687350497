"""The referee, through which every game between engines, or an engine and a person, is played."""

import math
import random
import time
from collections.abc import Mapping
from typing import NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.native import StopFlag
from spielbaum.play.agents import Agent
from spielbaum.play.time_control import TimeControl
from spielbaum.searches.player import Clocks
from spielbaum.support.errors import SpielbaumError
from spielbaum.support.options import Number, require
from spielbaum.support.units import counted

_FORFEIT = "Lost by"
_USUAL_LIMIT = 1000
_USUAL_LIMIT_WITH_DICE_ALONE = 10_000


def move_limit(game: Game, wanted: int | None) -> int:
    """Return after how many moves to break a game off: as wanted, or later than most games end."""
    is_solitaire = game.traits.side_count == 1 and game.traits.has_chance
    usual = _USUAL_LIMIT_WITH_DICE_ALONE if is_solitaire else _USUAL_LIMIT
    longest = game.rules.max_length if game.rules.defines("max_length") else 0
    return int(require("max-moves", wanted, Number(1, 100_000)) or max(usual, longest))


class EngineError(SpielbaumError):
    """An engine has crashed, hung, overstepped its clock or broken the rules."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"The engine {fault}.")


class Outcome(NamedTuple):
    """A game that has ended."""

    position: Position
    ending: str | None = None
    """Why it ended, unless by the rules. Saved games keep this text."""

    @property
    def is_a_forfeit(self) -> bool:
        """Whether the side to move has lost by a fault of its engine."""
        return (self.ending or "").startswith(_FORFEIT)

    @property
    def payoffs(self) -> tuple[float, ...]:
        """What the game is worth to each side. A limit draws it, or ends a puzzle as it stands."""
        sides = range(self.position.game.traits.side_count)
        if len(sides) == 1:
            return self.position.payoffs
        if self.is_a_forfeit:
            return tuple(-1 if side == self.position.to_move else 1 for side in sides)
        return self.position.payoffs if self.position.over else (0,) * len(sides)

    def points(self, side: int) -> float:
        """Return 1 for a side's win, 0.5 for a draw and 0 for a loss."""
        return (self.payoffs[side] + 1) / 2


class Referee:
    """It runs one game: it rolls the dice, asks the agents, keeps the clocks and ends the game.

    `agents` holds them by side, and each is shown only its side's view. A side that has none is a
    person's, and the referee waits there. Moves of chance do not count towards `max_moves`.
    """

    def __init__(
        self,
        position: Position,
        agents: Mapping[int, Agent],
        control: TimeControl | None = None,
        max_moves: int | None = None,
        dice: random.Random | None = None,
    ) -> None:
        self._dice = dice or random.Random()
        self._rolls = 0
        self.position = position
        self._agents = agents
        self._max_moves = max_moves
        self._forfeit: str | None = None
        self._clocks: Clocks | None = None
        if control:
            remaining = (control.base,) * position.game.traits.side_count
            self._clocks = Clocks(remaining, control.increment)

    @property
    def outcome(self) -> Outcome | None:
        """How the game has ended, or None while it runs."""
        if self._forfeit or self.position.over:
            return Outcome(self.position, self._forfeit)
        if self._max_moves and len(self.position.history) - self._rolls >= self._max_moves:
            ended = "Drawn" if self.position.game.traits.side_count > 1 else "Ended"
            limit = counted(self._max_moves, "move")
            return Outcome(self.position, f"{ended} at the limit of {limit}.")
        return None

    @property
    def can_move(self) -> bool:
        """Whether the game goes on with a move of chance or of an agent."""
        position = self.position
        return self.outcome is None and (position.awaits_chance or position.to_move in self._agents)

    def move(self, cancel: StopFlag | None = None) -> None:
        """Let chance or the agent whose turn it is move. A cancelled search plays nothing."""
        before = self.position
        if before.awaits_chance:
            self.position = before.after_chance(self._dice)
            self._rolls += len(self.position.history) - len(before.history)
            return
        side = before.to_move
        answer = self._agents[side].choose(before.seen_by(side), self._clocks, cancel)
        if self._clocks:
            self._clocks = _after_thinking(self._clocks, side, answer.seconds)
        if not cancel:
            self.position = self.position.play_legal(answer.best)

    def play(self, cancel: StopFlag | None = None, seconds: float = math.inf) -> Outcome | None:
        """Let the agents move, and return the outcome. An engine that fails forfeits the game.

        It returns None if a person is to move, `cancel` is set, or the `seconds` have passed.
        """
        deadline = time.monotonic() + seconds
        while self.can_move and not cancel:
            try:
                self.move(cancel)
            except EngineError as error:
                self._forfeit = f"{_FORFEIT} {self._agents[self.position.to_move].name}. {error}"
            if time.monotonic() > deadline:
                break
        return self.outcome

    def let_agents_learn(self) -> None:
        """Show the game to the engines. Those that share a memory learn from it only once."""
        waiting = {side: self._agents[side].engine for side in sorted(self._agents)}
        while waiting:
            first = min(waiting)
            engine = waiting.pop(first)
            sharing = [side for side, other in waiting.items() if engine.shares_memory_with(other)]
            for side in sharing:
                del waiting[side]
            engine.game_over(self.position, (first, *sharing))


def _after_thinking(clocks: Clocks, side: int, seconds: float) -> Clocks:
    """Return the clocks after a side has thought for so long. An engine's start is not timed."""
    remaining = list(clocks.remaining)
    if seconds > remaining[side]:
        raise EngineError(f"ran out of time, by {1000 * (seconds - remaining[side]):.0f} ms")
    remaining[side] += clocks.increment - seconds
    return Clocks(tuple(remaining), clocks.increment)
