"""The figures of each level of strength. All intervals are at 95%."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spielbaum.arena.elo import Pairs, rate, score_of
from spielbaum.arena.scoring import MeanPayoff, mean_of, points_of
from spielbaum.core.game import Game
from spielbaum.play.agents import seating
from spielbaum.play.referee import Outcome
from spielbaum.reporting.leads import Drama, drama_of
from spielbaum.reporting.playing import GameLog, Pairing

_LEAST_NODES_FOR_A_LEAD = 100  # The estimates of a smaller search are mostly noise.


@dataclass(frozen=True)
class SideScore:
    """How one side has fared against equal players."""

    name: str
    score: float | None
    """Its share of the points. The sides with the best payoff share a game's one point."""
    score_low: float | None
    score_high: float | None
    """The three are None in a puzzle."""
    wins: float
    """The share of the games that it has won alone."""
    payoff: MeanPayoff | None
    """It is given in a puzzle, and in a game that has `payoffs`."""


@dataclass(frozen=True)
class Step:
    """A level's match against the level below it."""

    games: int
    score: float
    elo: float
    elo_low: float
    elo_high: float


@dataclass(frozen=True)
class Level:
    """The games that one level has played against itself."""

    nodes: int
    """The limit for a move, or 0 for random moves."""
    games: int
    sides: tuple[SideScore, ...]
    draws: float
    """The share of the games that have ended with no single winner."""
    unfinished: float
    """The share of the games that have reached the limit of moves. They score as draws."""
    length: float
    """The mean number of moves, without those of chance."""
    branching: float
    """The mean number of legal moves."""
    lead_changes: float | None
    comebacks: float | None
    decided_after: float | None
    """`Drama` explains these three. They need 100 nodes, rivals, and nothing hidden."""
    step: Step | None
    logs: tuple[GameLog, ...] = field(repr=False, compare=False)


def levels_of(game: Game, games: Mapping[Pairing, Sequence[GameLog]]) -> tuple[Level, ...]:
    """Sum up each level that has finished a game, the weakest first."""
    steps = {a: _step(game, logs) for (a, b), logs in games.items() if a != b and logs}
    return tuple(
        _level(game, a, sorted(logs, key=lambda log: log.index), steps.get(a))
        for (a, b), logs in sorted(games.items())
        if a == b and logs
    )


def overall_scores(game: Game, levels: Sequence[Level]) -> list[SideScore]:
    """Return how each side has fared in the games of all levels together."""
    outcomes = [log.outcome for level in levels for log in level.logs]
    return [_side_score(game, side, outcomes) for side in range(game.traits.side_count)]


def _level(game: Game, nodes: int, logs: Sequence[GameLog], step: Step | None) -> Level:
    outcomes = [log.outcome for log in logs]
    ends = [outcome.position for outcome in outcomes]
    traits = game.traits
    has_rivals = traits.side_count > 1
    has_leads = (
        has_rivals and nodes >= _LEAST_NODES_FOR_A_LEAD and not traits.has_hidden_information
    )
    drama = drama_of(logs)._asdict() if has_leads else dict.fromkeys(Drama._fields)
    choices = [count for log in logs for count in log.choices]
    return Level(
        nodes=nodes,
        games=len(logs),
        sides=tuple(_side_score(game, side, outcomes) for side in range(traits.side_count)),
        draws=statistics.fmean(has_rivals and end.over and end.winner is None for end in ends),
        unfinished=statistics.fmean(not end.over for end in ends),
        length=len(choices) / len(logs),
        branching=statistics.fmean(choices or [0]),
        step=step,
        logs=tuple(logs),
        **drama,
    )


def _side_score(game: Game, side: int, outcomes: Sequence[Outcome]) -> SideScore:
    name = game.sides[side]
    rows = [outcome.payoffs for outcome in outcomes]
    payoff = None if game.traits.is_zero_sum else mean_of([row[side] for row in rows])
    if game.traits.side_count == 1:
        return SideScore(name, None, None, None, 0.0, payoff)
    points = [(row[side] == max(row)) / row.count(max(row)) for row in rows]
    score, _, low, high = rate(Counter((each,) for each in points))
    interval = min(score_of(low), score), max(score_of(high), score)
    return SideScore(name, score, *interval, points.count(1) / len(points), payoff)


def _step(game: Game, logs: Sequence[GameLog]) -> Step:
    by_pair = defaultdict(list)
    for log in logs:
        players = seating(game.traits.side_count, log.index)
        by_pair[log.index // 2].append(points_of(log.outcome, players))
    pairs: Pairs = Counter(map(tuple, by_pair.values()))
    return Step(len(logs), *rate(pairs))
