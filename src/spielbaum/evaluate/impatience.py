"""An evaluator that makes the side that leads press on.

A search that sees a risk in every step forward puts it off beyond its horizon, and uses up its
harmless steps to escape the draw. If waiting costs, it takes the risk while it still has a choice.
"""

from typing import NamedTuple

from spielbaum.core.protocol import Rules, State
from spielbaum.evaluate.evaluator import Evaluator
from spielbaum.native import kernel


class Impatient(NamedTuple):
    """Another evaluator's points, which `1 / impatience` quiet moves halve."""

    evaluator: Evaluator
    impatience: float
    decisive_lead: int

    @kernel
    def evaluate(self, game: Rules, state: State) -> float:
        points = self.evaluator.evaluate(game, state)
        return points / (1 + self.impatience * game.quiet_moves(state))


def with_impatience(evaluator: Evaluator, impatience: float) -> Evaluator:
    return Impatient(evaluator, impatience, evaluator.decisive_lead) if impatience else evaluator
