"""What the trees of `mcts` have found out about the moves at their root, and which is the best."""

import dataclasses
import math
from typing import NamedTuple

from spielbaum.core.game import RESULTS
from spielbaum.searches.mcts.puct import DOUBT
from spielbaum.searches.mcts.tree import DRAW, LOSS, OPEN, WIN
from spielbaum.searches.player import MoveValue


class MoveStatistics(NamedTuple):
    total: float = 0.0
    visits: int = 0
    proof: int = OPEN

    def joined(self, other: "MoveStatistics") -> "MoveStatistics":
        proof = max(self.proof, other.proof)
        return MoveStatistics(self.total + other.total, self.visits + other.visits, proof)

    def value(self, move: str) -> MoveValue:
        details: dict[str, float] = {"visits": self.visits}
        if self.proof != OPEN:
            return MoveValue(move, float(self.proof - DRAW), RESULTS[self.proof - DRAW], details)
        mean = max(-0.999, min(0.999, 2 * self.total / self.visits - 1)) if self.visits else None
        return MoveValue(move, mean, None, details)


def searched_only(move: MoveValue) -> MoveValue:
    """A first visit is one playout or one glance of the network, and sees no reply."""
    is_searched = move.result or move.details["visits"] > 1
    return move if is_searched else dataclasses.replace(move, value=None)


def _effort(proof: int, visits: int) -> int:
    """A win that was quickly proven is likely to be short, and a stubborn loss to be long."""
    return -visits if proof == WIN else visits


def by_visits(statistics: dict[int, MoveStatistics]) -> list[int]:
    """The best move first. For playouts, whose means are too noisy to go by."""

    def rank(move: int) -> tuple[bool, bool, int, float]:
        total, visits, proof = statistics[move]
        return proof == WIN, proof != LOSS, _effort(proof, visits), total

    ordered = sorted(statistics, key=rank, reverse=True)
    # Visits favour a move that looked good for long, even if it now looks worse than a draw.
    total, visits, proof = statistics[ordered[0]]
    if proof == OPEN and 2 * total < visits:
        ordered.sort(key=lambda move: statistics[move].proof != DRAW)
    return ordered


def by_reward(statistics: dict[int, MoveStatistics]) -> list[int]:
    """The best move first. For a network, whose means are steady."""

    def rank(move: int) -> tuple[float, int]:
        total, visits, proof = statistics[move]
        if proof != OPEN:
            return 0.5 + proof - DRAW, _effort(proof, visits)
        return total / visits - DOUBT / math.sqrt(visits) if visits else 0.0, visits

    return sorted(statistics, key=rank, reverse=True)
