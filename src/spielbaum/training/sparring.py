"""The default opponent of a learner of small games."""

from spielbaum.core.game import Game
from spielbaum.players.learner import StochasticEngine
from spielbaum.searches.minimax.alphabeta_player import AlphaBeta
from spielbaum.searches.player import Analysis, Limits, SearchRequest

_EFFORT = Limits(nodes=1_000_000)


class SparringPartner(StochasticEngine):
    """It plays any of the best moves, so that a learner meets all, and now and then any move."""

    def __init__(self, game: Game, seed: int, slips: float = 0.1) -> None:
        super().__init__(seed)
        self._perfect = AlphaBeta().engine(game, seed)
        self._slips = slips
        self._best: dict[int, set[str]] = {}

    def answer(self, request: SearchRequest) -> Analysis:
        position = request.position
        key = int(position.game.rules.key(position.state()))
        if key not in self._best:
            found = self._perfect.think(position, _EFFORT, request.cancel, thorough=True)
            self._best[key] = {each.move for each in found.moves if each.value == found.value}
        best = self._best[key]
        moves = position.moves
        if_best = (1 - self._slips) / len(best)
        weights = [if_best * (move in best) + self._slips / len(moves) for move in moves]
        return self.draw(request, weights, [{}] * len(moves), {})
