"""The options of `lend`."""

from dataclasses import dataclass, field
from typing import Any

from spielbaum.core.game import Position
from spielbaum.core.protocol import Rules
from spielbaum.searches.morpion.lend.phases import TurnSettings, default_settings
from spielbaum.searches.morpion.lend.pool import cached_grids
from spielbaum.searches.morpion.lend.searcher import LendSearcher, Plan
from spielbaum.searches.puzzle.context import Context, FoundGame
from spielbaum.searches.puzzle.method import FamilyTest, Method, Searcher
from spielbaum.support.options import Number, Switch, option


@dataclass(frozen=True)
class FamilyMethod(Method):
    """A method that keeps a pool of families of grids, and so can start from many games."""

    only_for = "morpion"
    chooses_start = True
    together: bool = option(True, Switch(), "all threads share their best families")
    given: tuple[FoundGame, ...] = field(default=(), repr=False)

    @property
    def ends(self) -> bool:
        return False

    @property
    def shares_games(self) -> bool:
        return self.together

    def family_test(self, root: Position) -> FamilyTest:
        grid_of = cached_grids(root.game.rules, root.numbers)
        return lambda one, other: grid_of(one.line).is_same_family(grid_of(other.line))


@dataclass(frozen=True)
class Lend(FamilyMethod):
    """Morpion's annealer: lend a set of lines starting dots that it must pay back."""

    name = "lend"
    cold: float | None = option(None, Number(0.01, 100.0), "the lowest temperature of polishing")
    hot: float | None = option(None, Number(0.01, 100.0), "the highest")
    interest: float | None = option(None, Number(0.0, 100.0), "the price of a lent dot, in lines")
    stiffness: float | None = option(None, Number(0.0, 100.0), "how fast that price rises")
    burst: int | None = option(None, Number(1, 10**9), "about the steps of one cycle")
    patience: int | None = option(None, Number(1, 10**9), "cycles without a gain that end a turn")
    focus: float = option(1.0, Number(0.0, 10.0**6), "work on the best families, beside new ones")
    retile: float | None = option(None, Number(0.0, 1.0), "the share of cycles that use the solver")

    def searcher(self, game: Rules, context: Context) -> Searcher:
        searcher = LendSearcher(game, context, self.plan(game))
        searcher.compile()
        return searcher

    def plan(self, game: Any) -> Plan:
        scouting, polishing = default_settings(game.free_dots > 0)
        chosen: dict[str, Any] = {
            name: value
            for name in TurnSettings._fields
            if (value := getattr(self, name, None)) is not None
        }
        scouting = scouting._replace(burst=self.burst or scouting.burst)
        return Plan(scouting, polishing._replace(**chosen), self.focus, self.given)
