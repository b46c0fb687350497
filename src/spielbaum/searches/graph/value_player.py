"""The engine of `perfect` in a game with chance, payoffs or hidden information."""

from spielbaum.core.game import Game
from spielbaum.native import StopFlag
from spielbaum.searches.graph.solver import SMALL, SMALL_MEMORY
from spielbaum.searches.graph.table_engine import TableEngine
from spielbaum.searches.graph.value_solver import ValueSolver
from spielbaum.searches.graph.value_table import ValueTable, best_moves
from spielbaum.searches.player import Analysis, MoveValue, SearchRequest, best_first

_MOST_EXPLOITABLE = 0.01  # A strategy that is found in passing must be as good as this.


def small_value_table(game: Game, seconds: float) -> ValueTable | None:
    """Return the table of a small game, if it can be made in so long."""
    if game.rules.repetitions:
        return None
    solver = ValueSolver(game.begin(), SMALL_MEMORY, 1)
    outcome = solver.solve(StopFlag(), seconds, most_positions=SMALL)
    if isinstance(outcome, ValueTable) and (outcome.facts.exploitability or 0) <= _MOST_EXPLOITABLE:
        return outcome
    return None


class ValueEngine(TableEngine[ValueTable]):
    """It plays by a table, and searches where that has no answer."""

    def answer(self, request: SearchRequest) -> Analysis:
        position = request.position
        found = self._by_strategy(request) if position.has_secrets else self._by_values(request)
        limits = request.limits._replace(seconds=None)  # The flag keeps the time.
        return found or self._search.think(
            position, limits, request.stop, thorough=request.thorough, report=request.report
        )

    def _by_values(self, request: SearchRequest) -> Analysis | None:
        position = request.position
        if not (after := self._table.after_each_move(position)):
            return None
        # Equal moves are drawn by chance, so that a game that is won does not go round for ever.
        best = self._chance.choice(best_moves(position, after))
        moves = best_first(MoveValue(move, each[position.to_move]) for move, each in after.items())
        moves = tuple(sorted(moves, key=lambda each: each.move != best))
        return Analysis(position, moves, 0, len(moves), request.seconds, _payoffs=after[best])

    def _by_strategy(self, request: SearchRequest) -> Analysis | None:
        """Draw a move by the strategy. An analysis puts the likeliest first."""
        if not (strategy := self._table.strategy(request.position)):
            return None
        odds = {move: probability for move, (probability, _) in strategy.items()}
        order = sorted(odds, key=odds.__getitem__, reverse=True)
        if not request.thorough:
            order.sort(key=self._chance.choices(list(odds), list(odds.values()))[0].__ne__)
        moves = tuple(
            MoveValue(move, strategy[move][1], None, {"probability": odds[move]}) for move in order
        )
        return Analysis(request.position, moves, 0, len(moves), request.seconds)
