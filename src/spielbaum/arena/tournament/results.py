"""A tournament's standings and its cross table."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spielbaum.arena.match import Match, MatchResult
from spielbaum.arena.scoring import MeanPayoff, mean_payoff
from spielbaum.arena.tournament import bradley_terry
from spielbaum.support.files import FileName, require_writable, write_output

COLUMNS = "player", "elo", "elo_low", "elo_high", "games", "wins", "draws", "losses"


class Anchor(NamedTuple):
    """The player, by its index, whose rating is given."""

    player: int
    elo: float


@dataclass(frozen=True)
class PlayerStanding:
    """One player's row of the standings."""

    player: str
    elo: float | None
    """It is counted from the anchor or the mean, and None if no rated game links it to that."""
    elo_low: float | None
    elo_high: float | None
    games: int
    wins: int
    draws: int
    losses: int
    payoff: MeanPayoff | None = None
    """It is given in a puzzle, and in a game that has `payoffs`."""


@dataclass(frozen=True)
class TournamentResult:
    """A tournament's standings, and the matches that they rest on."""

    standings: tuple[PlayerStanding, ...]
    """The strongest player comes first."""
    matches: Mapping[tuple[str, str], MatchResult] = field(repr=False)
    """Each match, by its players A and B. One with a `failure` counts for nothing."""
    seed: int
    folder: Path
    anchor: str | None
    """The player whose rating was given. Without one, the mean of the ratings is zero."""
    first_move: bradley_terry.Estimate | None
    """What it is worth to have the first side, in a game of two."""

    @property
    def cross_table(self) -> list[list[float | None]]:
        """Each row's score against each column, from 0 to 1, in the order of the standings."""
        scores = {}
        for (a, b), match in self.matches.items():
            if not match.failure:
                scores[a, b] = match.score
                scores[b, a] = 1 - match.score
        names = [each.player for each in self.standings]
        return [[scores.get((row, column)) for column in names] for row in names]

    def save(self, file: FileName) -> None:
        """Write the standings and the cross table as CSV."""
        require_writable(Path(file), ".csv")
        out = io.StringIO()
        writer = csv.writer(out)
        has_payoffs = any(each.payoff for each in self.standings)
        means = ("mean", "low", "high") if has_payoffs else ()
        against = (f"against {each.player}" for each in self.standings)
        writer.writerow([*COLUMNS, *(f"payoff_{name}" for name in means), *against])
        for each, scores in zip(self.standings, self.cross_table, strict=True):
            payoffs = (getattr(each.payoff, name, None) for name in means)
            figures = [*(getattr(each, column) for column in COLUMNS[1:]), *payoffs, *scores]
            rounded = [None if figure is None else round(figure, 3) for figure in figures]
            writer.writerow([_as_text(each.player), *rounded])
        write_output(Path(file), out.getvalue())


def _as_text(name: str) -> str:
    """Quote the name of a player's file if a spreadsheet would take it for a formula."""
    return f"'{name}" if name.startswith(tuple("=+-@\t\r")) else name


def sum_up(
    names: Sequence[str],
    matches: Mapping[tuple[int, int], Match],
    anchor: Anchor | None,
    folder: Path,
) -> TournamentResult:
    """Rate the players from their matches, which are keyed by the players' indices."""
    results = {key: match.result() for key, match in matches.items() if match.finished_games}
    rated = {key: result for key, result in results.items() if not result.failure}
    each_game = next(iter(matches.values())).settings.each_game
    game = each_game.game
    anchored, zero = anchor or (None, 0)
    pairs = {key: matches[key].counted_pairs() for key in rated}
    fit = bradley_terry.fit(pairs, anchored, has_first_move=game.traits.side_count == 2)
    ratings = {player: [zero + elo for elo in leads] for player, leads in fit.ratings.items()}
    standings = []
    for player, name in enumerate(names):
        as_a = [result for (a, _), result in rated.items() if a == player]
        as_b = [result for (_, b), result in rated.items() if b == player]
        wins = sum(each.wins for each in as_a) + sum(each.losses for each in as_b)
        draws = sum(each.draws for each in as_a + as_b)
        losses = sum(each.losses for each in as_a) + sum(each.wins for each in as_b)
        elo, low, high = ratings.get(player, (None, None, None))
        games = wins + draws + losses
        payoff = mean_payoff(
            (game, key.index(player))
            for key, result in rated.items()
            if player in key and result.payoffs
            for game in result.games
        )
        standings.append(PlayerStanding(name, elo, low, high, games, wins, draws, losses, payoff))
    standings.sort(key=lambda each: (each.elo is None, -(each.elo or 0)))
    if game.traits.side_count == 1:  # A puzzle is rated by its mean score.
        standings.sort(
            key=lambda each: -game.oriented(each.payoff.mean) if each.payoff else math.inf
        )
    by_names = {(names[a], names[b]): result for (a, b), result in results.items()}
    anchors_name = None if anchored is None else names[anchored]
    return TournamentResult(
        tuple(standings), by_names, each_game.seed, folder, anchors_name, fit.first_move
    )
