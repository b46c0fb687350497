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
        if self.is_tuned:
            for _ in range(self.cutoff):
                move = game.playout_move(state, rng)
                if move == NO_MOVE:
                    break
                game.play(state, move)
        else:
            game.play_at_random(state, rng, self.cutoff)
        if game.is_over(state):
            return game.result(state) * CERTAIN
        return float(game.evaluate(state))
