"""Judging a position by playing on from it at random."""

from typing import NamedTuple

from spielbaum.core.protocol import NO_MOVE, Rules, State
from spielbaum.evaluate.evaluator import CERTAIN
from spielbaum.native import Array, Record, kernel


class Playouts(NamedTuple):
    """An evaluator that plays to the end, or for `cutoff` moves and then asks the game."""

    rng: Record
    cutoff: int
    is_tuned: bool
    """Whether the game's `playout_move` chooses the moves. Otherwise all are equally likely."""
    decisive_lead: int

    @kernel
    def evaluate(self, game: Rules, state: State) -> float:
        self.play_on(game, state)
        if game.is_over(state):
            return game.result(state) * CERTAIN
        return float(game.evaluate(state))

    @kernel
    def evaluate_for_all(self, game: Rules, state: State, out: Array) -> None:
        """Write a payoff for each side. The game may be over already."""
        self.play_on(game, state)
        if game.is_over(state):
            game.write_payoffs(state, out)
        else:
            game.estimate_payoffs(state, out)

    @kernel
    def play_on(self, game: Rules, state: State) -> None:
        rng = self.rng
        if self.is_tuned:
            for _ in range(self.cutoff):
                move = game.playout_move(state, rng)
                if move == NO_MOVE:
                    break
                game.play(state, move)
        else:
            game.play_at_random(state, rng, self.cutoff)
