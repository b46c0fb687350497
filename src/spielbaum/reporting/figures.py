"""All that a report has measured of one game."""

from dataclasses import dataclass, field

from spielbaum.core.game import Game
from spielbaum.reporting.levels import Level, SideScore
from spielbaum.reporting.opening import Exact, FirstMoves
from spielbaum.reporting.playing import RANDOM, Setup
from spielbaum.searches.player import MoveValue

_TELLING_GAMES = 10


@dataclass(frozen=True)
class Figures:
    """The figures of one game. Those that name no level are of the `main_level`."""

    setup: Setup = field(repr=False)
    levels: tuple[Level, ...] = field(repr=False)
    """The weakest comes first."""
    exact: Exact | None
    opening: FirstMoves | None = field(repr=False)
    seconds: float

    @property
    def game(self) -> Game:
        return self.setup.root.game

    @property
    def seed(self) -> int:
        return self.setup.seed

    @property
    def main_level(self) -> Level:
        """Return the strongest level that has played enough to tell, or else the one with most."""
        return max(self.levels, key=lambda level: (min(level.games, _TELLING_GAMES), level.nodes))

    @property
    def sides(self) -> tuple[SideScore, ...]:
        return self.main_level.sides

    @property
    def draws(self) -> float:
        return self.main_level.draws

    @property
    def unfinished(self) -> float:
        return self.main_level.unfinished

    @property
    def length(self) -> float:
        return self.main_level.length

    @property
    def branching(self) -> float:
        return self.main_level.branching

    @property
    def lead_changes(self) -> float | None:
        return self.main_level.lead_changes

    @property
    def first_moves(self) -> tuple[MoveValue, ...]:
        return self.opening.moves if self.opening else ()

    @property
    def cycle(self) -> tuple[int, int] | None:
        """Return the counts of moves after which one game has stood the same, if any game has."""
        cycles = (log.cycle for level in self.levels for log in level.logs if log.cycle)
        return min(cycles, key=lambda cycle: cycle[1], default=None)

    @property
    def games(self) -> int:
        return sum(level.games + (level.step.games if level.step else 0) for level in self.levels)

    def strength_of(self, level: Level) -> str:
        """Return a level's name, such as `1,000 simulations`."""
        unit = self.setup.player.node_unit
        return "random moves" if level.nodes == RANDOM else f"{level.nodes:,} {unit}"
