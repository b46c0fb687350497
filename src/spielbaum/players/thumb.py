"""`thumb`: Explode!'s rule of thumb. It rates each cell by its place, its value and its threats."""

from dataclasses import dataclass
from typing import NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.games.explode.rules import FULL, held
from spielbaum.players.learner import InstantPlayer, StochasticEngine
from spielbaum.searches.player import Analysis, Engine, SearchRequest

Cell = tuple[int, int]


class Weights(NamedTuple):
    """The terms of a cell's rating."""

    neighbour: float = 4.4  # The cell's place: for each of its two to four neighbours.
    # A cell below five races against its strongest enemy neighbour.
    held: float = 0.4  # For each unit that it holds.
    level: float = 16.6  # They are level, so whoever adds first stays ahead. For each unit.
    ahead: float = 1.1
    behind: float = -13.7
    primed: float = 3.0  # A four becomes a five: for each enemy cell beside it,
    fuse: float = -1.9  # and each own five, which the enemy could then set off with it.
    # A five explodes, together with all the fives that touch it.
    burst: float = -7.9
    duel: float = 57.7  # It takes an enemy five, which would else explode first.
    captured: float = 11.0  # For each enemy cell that it takes,
    loot: float = 3.8  # and each unit in those.
    settled: float = 11.7  # For each empty cell that it takes.
    exposed: float = -22.5  # For each cell that it fills beside an enemy five that remains.


class _Board:
    """A position as the side to move sees it."""

    def __init__(self, position: Position, weights: Weights) -> None:
        rules = position.game.rules
        state = position.state()
        sign = 1 - 2 * position.to_move
        self._weights = weights
        # The mover's counts are positive.
        self._counts = {
            divmod(at, rules.size): sign * held(state, cell) for at, cell in enumerate(rules.cells)
        }
        self._fives = {cell for cell, count in self._counts.items() if abs(count) == FULL}
        self._enemies = {cell for cell, count in self._counts.items() if count < 0}

    def ratings(self) -> list[float]:
        """Return the ratings of the mover's cells, in the order of its moves."""
        return [
            self._weights.neighbour * len(self._beside({cell}))
            + (self._rate_five(cell) if count == FULL else self._rate_race(cell))
            for cell, count in self._counts.items()
            if count > 0
        ]

    def _beside(self, cells: set[Cell]) -> set[Cell]:
        steps = (0, 1), (0, -1), (1, 0), (-1, 0)
        reached = {(row + down, column + right) for row, column in cells for down, right in steps}
        return reached & self._counts.keys()

    def _rate_race(self, cell: Cell) -> float:
        weights = self._weights
        count = self._counts[cell]
        beside = self._beside({cell})
        enemies = beside & self._enemies
        rival = max((-self._counts[each] for each in enemies), default=0)
        rating = weights.held * count
        if rival > count:
            return rating + weights.behind
        if rival:
            rating += weights.level * count if rival == count else weights.ahead
        if count == FULL - 1:
            rating += weights.primed * len(enemies) + weights.fuse * len(beside & self._fives)
        return rating

    def _rate_five(self, cell: Cell) -> float:
        weights = self._weights
        group = {cell}  # The fives that explode together.
        while more := self._beside(group) & self._fives - group:
            group |= more
        blast = group | self._beside(group)
        captured = blast & self._enemies
        remaining = (self._enemies & self._fives) - blast
        return (
            weights.burst
            + weights.duel * bool(group & self._enemies)
            + weights.captured * len(captured)
            + weights.loot * sum(-self._counts[each] for each in captured)
            + weights.settled * sum(self._counts[each] == 0 for each in blast)
            + weights.exposed * len(blast & self._beside(remaining))
        )


@dataclass(frozen=True)
class Thumb(InstantPlayer):
    """Explode!'s rule of thumb, with no look-ahead."""

    name = "thumb"
    only_for = "explode"

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        return _Thumb(seed)


class _Thumb(StochasticEngine):
    def answer(self, request: SearchRequest) -> Analysis:
        ratings = _Board(request.position, Weights()).ratings()
        heat = dict(zip(request.position.moves, ratings, strict=True))
        highest = max(ratings)
        weights = [float(rating == highest) for rating in ratings]
        return self.draw(request, weights, [{"rating": each} for each in ratings], heat)
