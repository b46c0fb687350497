"""The player `minimax`, which searches every line, and is the reference for the others."""

from dataclasses import dataclass

from spielbaum.core.game import Game
from spielbaum.core.protocol import Rules
from spielbaum.evaluate.evaluator import Evaluator, sign_of
from spielbaum.native import bind, kernel
from spielbaum.searches.minimax.iterative_deepening import DeepeningPlayer, IterativeDeepening
from spielbaum.searches.minimax.stack import (
    INFINITY,
    Stack,
    count_node,
    horizon_score,
    list_moves,
    make_move,
    set_best_line,
    set_root_score,
)
from spielbaum.searches.player import Engine, SearchRequest


@kernel
def minimax(game: Rules, stack: Stack, ply: int, horizon: int) -> int:
    """Return side 0's score at this ply, looking as far as the ply `horizon`."""
    count = list_moves(game, stack, ply) if ply < horizon else 0
    if count == 0:
        return horizon_score(game, stack, ply)
    sign = sign_of(game, stack.states[ply])
    best = -INFINITY
    for index in range(count):
        if not count_node(stack):
            break
        move = int(stack.info.moves[ply, index])
        estimates_before_move = int(stack.info.estimates)
        make_move(game, stack, ply, move)
        score = sign * minimax(game, stack, ply + 1, horizon)
        if ply == 0:
            set_root_score(stack, index, score, estimates_before_move)
        if score > best:
            best = score
            set_best_line(stack, ply, move)
    return sign * best


@dataclass(frozen=True)
class Minimax(DeepeningPlayer):
    """Plain depth-first search of every line."""

    name = "minimax"

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        return _MinimaxEngine(game, self.evaluator(game), seed)


class _MinimaxEngine(IterativeDeepening):
    def __init__(self, game: Game, evaluator: Evaluator, seed: int) -> None:
        super().__init__(game, evaluator, seed)
        self._minimax = bind(minimax, self.rules).compiled(self.stack, 0, 0)

    def search(self, request: SearchRequest, depth: int) -> bool:
        self._minimax(self.stack, 0, depth)
        return not self.stack.info.aborted
