"""Training a learner with a store, which plays game after game and stores each as it ends."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from spielbaum.core.game import Game
from spielbaum.native import Array, StopFlag
from spielbaum.play.agents import Agent, seed_agents
from spielbaum.play.referee import Referee
from spielbaum.players.learner import LearningEngine
from spielbaum.support.clock import Every
from spielbaum.support.errors import SpielbaumError
from spielbaum.support.figures import figure_file
from spielbaum.support.files import FileName

_LONGEST_GAME = 5000
_REPORT_INTERVAL = 0.2


@dataclass(frozen=True)
class Training:
    """A learner's games so far. In self-play they are counted for the side that moves first."""

    games: int
    wins: int
    draws: int
    losses: int
    whose: str
    """Whose wins and losses these are."""
    store: Path | None
    facts: dict[str, int]
    """Figures about the store: its `games` in all, and the `boxes` of matchboxes."""
    points: Sequence[float] = field(repr=False)

    def save(self, file: FileName) -> None:
        """Plot the learning curve, as .svg, .png or .pdf."""
        ends, shares = curve_of(self, 40)
        with figure_file(Path(file), 7, 3.6) as figure:
            axes = figure.add_subplot(xlabel="games", ylabel="share of games", ylim=(-0.02, 1.02))
            for name, share, style in zip(
                ("won", "drawn", "lost"), shares.T, ("-", "--", ":"), strict=True
            ):
                axes.plot(ends, share, style, marker=".", label=f"{name} by {self.whose}")
            axes.yaxis.set_major_formatter("{x:.0%}")
            axes.legend(frameon=False)


def curve_of(training: Training, steps: int) -> tuple[Array, Array]:
    """Return the ends of up to `steps` stretches of games, and their shares won, drawn and lost."""
    stretches = np.array_split(np.array(training.points), max(1, min(steps, training.games // 10)))
    shares = [[np.mean(each == points) for points in (1, 0.5, 0)] for each in stretches]
    return np.cumsum([len(each) for each in stretches]), np.array(shares)


@dataclass(frozen=True)
class LearnerTrainer:
    game: Game
    name: str
    trainee: LearningEngine
    opponent: Agent | None
    """It is None in self-play."""
    side: int | None
    """The trainee's side, or None to take the sides in turn."""
    games: int | None
    seed: int

    def run(self, cancel: StopFlag, report: Callable[[Training], None]) -> Training:
        points: list[float] = []
        reports = Every(_REPORT_INTERVAL)
        for number in range(self.games) if self.games else itertools.count():
            result = self._play(number, cancel)
            if result is None:
                break
            points.append(result)
            if reports.is_due():
                report(self._standing(points))
        return self._standing(points)

    def _play(self, number: int, cancel: StopFlag) -> float | None:
        """Play a game, and return the trainee's points, or None if it was cancelled."""
        side = number % 2 if self.side is None else self.side
        if self.opponent is None:
            side = 0
        trainee = Agent(self.trainee)
        opponent = self.opponent or trainee
        seed_agents((trainee, opponent), self.seed, number)
        agents = {side: trainee, 1 - side: opponent}
        referee = Referee(self.game.begin(), agents, max_moves=_LONGEST_GAME)
        outcome = referee.play(cancel)
        if outcome is None or (cancel and not outcome.position.over):
            return None
        if outcome.is_a_forfeit:  # There is nothing to learn from a broken opponent.
            raise SpielbaumError(outcome.ending)
        referee.let_agents_learn()
        return outcome.points(side)

    def _standing(self, points: list[float]) -> Training:
        counts = points.count(1), points.count(0.5), points.count(0)
        whose = self.name if self.opponent else self.game.sides[0]
        store = self.trainee.store.path
        return Training(len(points), *counts, whose, store, self.trainee.facts(), tuple(points))
