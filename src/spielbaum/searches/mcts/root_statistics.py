"""What the trees of `mcts` have found out about the moves at their root, and which is the best."""

import dataclasses
import math
from typing import NamedTuple

from spielbaum.core.game import RESULTS
from spielbaum.searches.mcts.puct import UNCERTAINTY
from spielbaum.searches.mcts.tree import DRAW, LOSS, OPEN, WIN
from spielbaum.searches.player import MoveValue


class MoveStatistics(NamedTuple):
    """What one tree, or several together, have found out about a move at the root."""

    total_reward: float = 0.0
    visits: int = 0
    proof: int = OPEN

    def joined(self, other: "MoveStatistics") -> "MoveStatistics":
        return MoveStatistics(
            self.total_reward + other.total_reward,
            self.visits + other.visits,
            max(self.proof, other.proof),
        )

    def as_move_value(self, move: str, largest: float) -> MoveValue:
        """Return the move's value. Unless it is proven, it stays within `largest` either way."""
        details: dict[str, float] = {"visits": self.visits}
        if self.proof != OPEN:
            return MoveValue(move, float(self.proof - DRAW), RESULTS[self.proof - DRAW], details)
        if not self.visits:
            return MoveValue(move, None, None, details)
        value = 2 * self.total_reward / self.visits - 1
        return MoveValue(move, max(-largest, min(largest, value)), None, details)

    @property
    def preference_by_visits(self) -> int:
        """Return a key that favours few visits for a proven win, and many for any other move.

        A quickly proven win is likely to be short, and a slowly proven loss to be long.
        """
        return -self.visits if self.proof == WIN else self.visits


def searched_only(move: MoveValue) -> MoveValue:
    """Drop the value of a move with a single visit, which is one evaluation and sees no reply."""
    is_searched = move.result or move.details["visits"] > 1
    return move if is_searched else dataclasses.replace(move, value=None)


def by_visits(statistics: dict[int, MoveStatistics]) -> list[int]:
    """Return the moves, best first, where the means are too noisy to go by, as with playouts."""

    def rank(move: int) -> tuple[bool, bool, int, float]:
        found = statistics[move]
        return (
            found.proof == WIN,
            found.proof != LOSS,
            found.preference_by_visits,
            found.total_reward,
        )

    ordered = sorted(statistics, key=rank, reverse=True)
    # Visits favour a move that looked good for long, even if it now looks worse than a draw.
    best = statistics[ordered[0]]
    if best.proof == OPEN and 2 * best.total_reward < best.visits:
        ordered.sort(key=lambda move: statistics[move].proof != DRAW)
    return ordered


def by_reward(statistics: dict[int, MoveStatistics]) -> list[int]:
    """Return the moves, best first, where the means are steady, as with a network."""

    def rank(move: int) -> tuple[float, int]:
        total_reward, visits, proof = found = statistics[move]
        if proof != OPEN:  # A win ranks above every reward, and a loss below.
            return 0.5 + proof - DRAW, found.preference_by_visits
        return total_reward / visits - UNCERTAINTY / math.sqrt(visits) if visits else 0.0, visits

    return sorted(statistics, key=rank, reverse=True)
