"""What a game counts for in a match between A and B, and their mean payoffs."""

import dataclasses
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spielbaum.arena.tally import PlayedGame
from spielbaum.core.game import Game
from spielbaum.play.referee import Outcome
from spielbaum.play.stakes import stakes_of
from spielbaum.support.statistics import mean_interval


@dataclass(frozen=True)
class MeanPayoff:
    """A player's mean payoff for a side, or its mean score in a puzzle, with a 95% interval."""

    mean: float
    low: float | None
    """It is None, like `high`, until two pairs have differed."""
    high: float | None


def payoffs_of(outcome: Outcome, players: Sequence[int]) -> tuple[float | None, float | None]:
    """Return A's and B's mean over the sides that they had. `players` has 0 or 1 for each side."""

    def mean_for(player: int) -> float | None:
        pairs = zip(players, outcome.payoffs, strict=True)
        own = [payoff for owner, payoff in pairs if owner == player]
        return statistics.fmean(own) if own else None

    return mean_for(0), mean_for(1)


def points_of(outcome: Outcome, players: Sequence[int]) -> float:
    """Return A's points. They grow evenly with its lead over B, and are 0.5 without one."""
    position = outcome.position
    if outcome.is_a_forfeit:
        return float(players[position.to_move])
    a, b = payoffs_of(outcome, players)
    if a is None or b is None:
        return 0.5  # Only its pair tells, in `with_scores_compared`.
    return round(min(max(0.5 + (a - b) / stakes_of(position.game).largest_lead / 2, 0), 1), 9)


def with_scores_compared(pair: list[PlayedGame], puzzle: Game) -> list[PlayedGame]:
    """Give both games of a puzzle to the player that has scored better with the same dice."""
    if len(pair) < 2:
        return pair
    a, b = (puzzle.merit_of(game.payoffs[game.side] or 0) for game in pair)
    return [dataclasses.replace(game, points=0.5 if a == b else float(a > b)) for game in pair]


def mean_payoff(games: Iterable[tuple[PlayedGame, int]]) -> MeanPayoff | None:
    """Sum up one player, given games in which it was A (0) or B (1).

    The games of one pair's number share an opening and dice, so together they count as one sample.
    """
    by_pair = defaultdict(list)
    for game, player in games:
        if (payoff := game.payoffs[player]) is not None:
            by_pair[(game.number - 1) // 2].append(payoff)
    return mean_of(list(map(statistics.fmean, by_pair.values())))


def mean_of(samples: Sequence[float]) -> MeanPayoff | None:
    """Return the mean of independent payoffs with its interval, or None if there are none."""
    if len(set(samples)) < 2:
        return MeanPayoff(samples[0], None, None) if samples else None
    return MeanPayoff(statistics.fmean(samples), *mean_interval(samples))
