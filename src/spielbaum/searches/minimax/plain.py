"""`minimax`: every line to a fixed depth. It is the reference for the cleverer searches."""

from dataclasses import dataclass

from spielbaum.core.game import Game
from spielbaum.core.protocol import TwoPlayerRules
from spielbaum.native import bind, kernel
from spielbaum.searches.minimax.iterative_deepening import DeepeningPlayer, IterativeDeepening
from spielbaum.searches.minimax.stack import (
    INFINITY,
    Stack,
    count_node,
    horizon_score,
    list_moves,
    set_root_score,
    sign_of,
    step,
    update_pv,
)
from spielbaum.searches.player import Engine, SearchRequest


@kernel
def minimax(game: TwoPlayerRules, stack: Stack, ply: int, depth: int) -> int:
    """The score for side 0."""
    count = list_moves(game, stack, ply) if ply < depth else 0
    if count == 0:
        return horizon_score(game, stack, ply)
    sign, best = sign_of(game, stack.states[ply]), -INFINITY
    for index in range(count):
        if not count_node(stack):
            break
        move, estimates = int(stack.info.moves[ply, index]), int(stack.info.estimates)
        step(game, stack, ply, move)
        score = sign * minimax(game, stack, ply + 1, depth)
        if ply == 0:
            set_root_score(stack, index, score, estimates)
        if score > best:
            best = score
            update_pv(stack, ply, move)
    return sign * best


@dataclass(frozen=True)
class Minimax(DeepeningPlayer):
    """Plain depth-first search of every line."""

    name = "minimax"

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        return _MinimaxEngine(game, self.evaluation, seed)


class _MinimaxEngine(IterativeDeepening):
    def __init__(self, game: Game, evaluation: int, seed: int) -> None:
        super().__init__(game, evaluation, seed)
        self._minimax = bind(minimax, self.rules).compiled(self.stack, 0, 0)

    def search(self, request: SearchRequest, depth: int) -> bool:
        self._minimax(self.stack, 0, depth)
        return not self.stack.info.aborted
