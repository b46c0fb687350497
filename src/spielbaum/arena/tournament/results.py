"""A tournament's standings and its cross table."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.arena.match import Match, MatchResult
from spielbaum.arena.tournament import bradley_terry
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, require_writable, write_output

COLUMNS = "player", "elo", "elo_low", "elo_high", "games", "wins", "draws", "losses"


@dataclass(frozen=True)
class PlayerStanding:
    player: str
    elo: float | None
    """Against the mean of all, with a 95% interval. None if no rated game links it to them."""
    elo_low: float | None
    elo_high: float | None
    games: int
    wins: int
    draws: int
    losses: int


@dataclass(frozen=True)
class TournamentResult:
    standings: tuple[PlayerStanding, ...]
    """The strongest first."""
    matches: Mapping[tuple[str, str], MatchResult] = field(repr=False)
    """By its players A and B. One with a `failure` counts for nothing."""
    seed: int
    folder: Path

    @property
    def cross_table(self) -> list[list[float | None]]:
        """Each row's score against each column, from 0 to 1, in the order of the standings."""
        scores = {}
        for (a, b), match in self.matches.items():
            if not match.failure:
                scores[a, b], scores[b, a] = match.score, 1 - match.score
        names = [each.player for each in self.standings]
        return [[scores.get((row, column)) for column in names] for row in names]

    def save(self, file: FileName) -> None:
        """The standings and the cross table, as CSV."""
        require_csv(Path(file))
        out = io.StringIO()
        writer = csv.writer(out)
        writer.writerow([*COLUMNS, *(f"against {each.player}" for each in self.standings)])
        for each, scores in zip(self.standings, self.cross_table, strict=True):
            figures = [*(getattr(each, column) for column in COLUMNS[1:]), *scores]
            rounded = [None if figure is None else round(figure, 3) for figure in figures]
            writer.writerow([_as_text(each.player), *rounded])
        write_output(Path(file), out.getvalue())


def require_csv(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise InputError(f"Cannot write {path}: its name must end in .csv.")
    require_writable(path)


def _as_text(name: str) -> str:
    """A spreadsheet would take some names of players' files for formulas."""
    return f"'{name}" if name.startswith(tuple("=+-@\t\r")) else name


def sum_up(
    names: Sequence[str], matches: Mapping[tuple[int, int], Match], seed: int, folder: Path
) -> TournamentResult:
    results = {key: match.result() for key, match in matches.items() if match.finished_games}
    rated = {key: result for key, result in results.items() if not result.failure}
    ratings = bradley_terry.fit({key: matches[key].counted_pairs() for key in rated})
    standings = []
    for player, name in enumerate(names):
        tallies = [
            (result.wins, result.draws, result.losses)[:: 1 if a == player else -1]
            for (a, b), result in rated.items()
            if player in (a, b)
        ]
        wins, draws, losses = map(sum, zip((0, 0, 0), *tallies, strict=True))
        elo, low, high = ratings.get(player, (None, None, None))
        games = wins + draws + losses
        standings.append(PlayerStanding(name, elo, low, high, games, wins, draws, losses))
    standings.sort(key=lambda each: (each.elo is None, -(each.elo or 0)))
    by_names = {(names[a], names[b]): result for (a, b), result in results.items()}
    return TournamentResult(tuple(standings), by_names, seed, folder)
