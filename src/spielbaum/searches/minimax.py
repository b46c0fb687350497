"""`minimax`: every line to a fixed depth. It is the reference for the cleverer searches."""

from dataclasses import dataclass

from spielbaum.games.game import Game
from spielbaum.games.protocols import Duel
from spielbaum.native import bind, kernel
from spielbaum.searches.deepening import Deepener, DeepeningPlayer
from spielbaum.searches.player import Question, Thinker
from spielbaum.searches.stack import (
    INFINITY,
    Stack,
    count_node,
    horizon_score,
    list_moves,
    note_best,
    note_root,
    sign_of,
    step,
)


@kernel
def minimax(game: Duel, stack: Stack, ply: int, depth: int) -> int:
    """The score for side 0."""
    count = list_moves(game, stack, ply) if ply < depth else 0
    if count == 0:
        return horizon_score(game, stack, ply)
    sign, best = sign_of(game, stack.states[ply]), -INFINITY
    for index in range(count):
        if not count_node(stack):
            break
        move, guesses = int(stack.notes.moves[ply, index]), int(stack.notes.guesses)
        step(game, stack, ply, move)
        score = sign * minimax(game, stack, ply + 1, depth)
        if ply == 0:
            note_root(stack, index, score, guesses)
        if score > best:
            best = score
            note_best(stack, ply, move)
    return sign * best


@dataclass(frozen=True)
class Minimax(DeepeningPlayer):
    """Plain depth-first search of every line."""

    name = "minimax"

    def thinker(self, game: Game, seed: int, threads: int = 1) -> Thinker:
        return _MinimaxThinker(game, self.evaluation, seed)


class _MinimaxThinker(Deepener):
    def __init__(self, game: Game, evaluation: int, seed: int) -> None:
        super().__init__(game, evaluation, seed)
        self._minimax = bind(minimax, self.rules).compiled(self.stack, 0, 0)

    def search(self, question: Question, depth: int) -> bool:
        self._minimax(self.stack, 0, depth)
        return not self.stack.notes.aborted
