"""`train`: a learner plays game after game, and each is stored as it ends."""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from spielbaum.experts.learner import Pupil
from spielbaum.games.game import Game
from spielbaum.native import Array, StopFlag
from spielbaum.searches.player import Limits, Thinker
from spielbaum.support.figures import figure_file
from spielbaum.support.files import FileName
from spielbaum.support.seeds import seed_for_seat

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
    """Where each of up to `steps` stretches ends, and its shares of wins, draws and losses."""
    stretches = np.array_split(np.array(training.points), max(1, min(steps, training.games // 10)))
    shares = [[np.mean(each == points) for points in (1, 0.5, 0)] for each in stretches]
    return np.cumsum([len(each) for each in stretches]), np.array(shares)


@dataclass(frozen=True)
class Course:
    game: Game
    name: str
    pupil: Pupil
    rival: Thinker | None
    """None for self-play."""
    rival_limits: Limits
    side: int | None
    """The pupil's, or None to take the sides in turn."""
    games: int | None
    seed: int

    def run(self, cancel: StopFlag, report: Callable[[Training], None]) -> Training:
        points: list[float] = []
        reported = time.monotonic()
        for number in range(self.games) if self.games else itertools.count():
            result = self._play(number, cancel)
            if cancel and result is None:
                break
            points.append(0.5 if result is None else result)
            if time.monotonic() > reported + _REPORT_INTERVAL:
                report(self._standing(points))
                reported = time.monotonic()
        return self._standing(points)

    def _play(self, number: int, cancel: StopFlag) -> float | None:
        side = 0 if self.rival is None else number % 2 if self.side is None else self.side
        seats = [(self.pupil, Limits()), (self.rival or self.pupil, self.rival_limits)]
        for seat, (thinker, _) in enumerate(seats):
            thinker.new_game(seed_for_seat(self.seed, number, seat))
        position = self.game.begin()
        while not position.over:
            if cancel or len(position.history) >= _LONGEST_GAME:
                return None
            thinker, limits = seats[position.to_move != side]
            position = position.play_legal(thinker.think(position, limits, cancel).best)
        self.pupil.game_over(position, (side,) if self.rival else (0, 1))
        return position.points(side)

    def _standing(self, points: list[float]) -> Training:
        counts = points.count(1), points.count(0.5), points.count(0)
        whose = self.name if self.rival else self.game.sides[0]
        store = self.pupil.store.path
        return Training(len(points), *counts, whose, store, self.pupil.facts(), tuple(points))
