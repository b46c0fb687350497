"""The default opponent of a learner of small games."""

from spielbaum.experts.learner import Weigher
from spielbaum.games.game import Game
from spielbaum.searches.alphabeta_player import AlphaBeta
from spielbaum.searches.player import Analysis, Limits, Question

_EFFORT = Limits(nodes=1_000_000)


class SparringPartner(Weigher):
    """Plays any of the best moves, so that a pupil meets them all, and now and then any move."""

    def __init__(self, game: Game, seed: int, slips: float = 0.1) -> None:
        super().__init__(seed)
        self._judge, self._slips = AlphaBeta().thinker(game, seed), slips
        self._best: dict[int, set[str]] = {}

    def answer(self, question: Question) -> Analysis:
        position = question.position
        key = int(position.game.rules.key(position.state()))
        if key not in self._best:
            found = self._judge.think(position, _EFFORT, question.cancel, thorough=True)
            self._best[key] = {each.move for each in found.moves if each.value == found.value}
        best, moves = self._best[key], position.moves
        weights = [
            (1 - self._slips) * (m in best) / len(best) + self._slips / len(moves) for m in moves
        ]
        return self.draw(question, weights, [{}] * len(moves), {})
