"""The evaluations that a game's rules bring with them."""

from typing import NamedTuple

from spielbaum.core.protocol import Rules, State
from spielbaum.native import kernel

FULL, MATERIAL, BLIND = range(3)  # The kinds of `GameEvaluation`.


class GameEvaluation(NamedTuple):
    """An evaluator that asks the game's `evaluate` or `material`, or calls every position level.

    The three are one class, so that a search is compiled only once for them all.
    """

    kind: int
    decisive_lead: int

    @kernel
    def evaluate(self, game: Rules, state: State) -> int:
        if self.kind == BLIND:
            return 0
        return int(game.evaluate(state)) if self.kind == FULL else int(game.material(state))


def game_evaluation(game: Rules, kind: int) -> GameEvaluation:
    return GameEvaluation(kind, game.decisive_lead)
