"""Judging a position by playing on from it at random."""

from typing import NamedTuple

from spielbaum.core.protocol import NO_MOVE, Rules, State
from spielbaum.evaluate.evaluator import CERTAIN
from spielbaum.native import Record, kernel


class Playouts(NamedTuple):
    """An evaluator that plays to the end, or for `cutoff` moves and then asks the game."""

    rng: Record
    cutoff: int
    is_tuned: bool
    """Whether the game's `playout_move` chooses the moves. Otherwise all are equally likely."""
    decisive_lead: int

    @kernel
    def evaluate(self, game: Rules, state: State) -> float:
        rng = self.rng
        for _ in range(self.cutoff):
            move = game.playout_move(state, rng) if self.is_tuned else game.random_move(state, rng)
            if move == NO_MOVE:
                break
            game.play(state, move)
        if game.is_over(state):
            return game.result(state) * CERTAIN
        return float(game.evaluate(state))
