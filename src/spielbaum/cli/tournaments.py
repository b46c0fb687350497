"""The commands that play many matches, and the one that makes their openings."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.arena import match_keys, payoff_keys, print_match, show_payoff, show_repeats
from spielbaum.cli.output import (
    UNUSABLE,
    complain,
    even_if_interrupted,
    print_json,
    print_table,
    status_line,
)
from spielbaum.support.plain import fields
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.arena.book import Book
    from spielbaum.arena.match import WorkDone
    from spielbaum.arena.tournament.bradley_terry import Estimate
    from spielbaum.arena.tournament.results import PlayerStanding, TournamentResult
    from spielbaum.arena.tuning.tuner import TuningResult


def _counting(
    update: Callable[[str, float | None], None], noun: str
) -> Callable[["WorkDone"], None]:
    return lambda now: update(f"{now.done:,} of {counted(now.total, noun)}", now.done / now.total)


def tournament(
    game: shared.Game,
    players: Annotated[list[str], Argument(metavar="P P…", help="Players, or outside engines.")],
    games: Annotated[int, Option(metavar="N", help="For each pairing.")] = 100,
    gauntlet: Annotated[
        bool, Option("--gauntlet", help="Only the first player meets the others.")
    ] = False,
    anchor: Annotated[
        str | None, Option(metavar="P", help="Count the ratings from this player's.")
    ] = None,
    anchor_elo: Annotated[
        float | None, Option(metavar="ELO", help="The anchor's rating. Default: 0.")
    ] = None,
    time: shared.MatchTime = None,
    opening_moves: shared.OpeningMoves = None,
    openings: shared.Openings = None,
    notation: shared.Notation = None,
    max_moves: shared.MaxMoves = None,
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Write the table here.")] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="DIR", help="Save the games here, or go on with them.")
    ] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Play a round robin or a gauntlet, and rate all players together."""
    from spielbaum.api.tournaments import table_file
    from spielbaum.arena.tournament.results import COLUMNS

    def work() -> "TournamentResult":
        with status_line() as update:
            return sb.tournament(
                game,
                players,
                games=games,
                gauntlet=gauntlet,
                anchor=anchor,
                anchor_elo=anchor_elo,
                time=time,
                opening_moves=opening_moves,
                openings=openings or (),
                notation=notation,
                max_moves=max_moves,
                checkpoint=checkpoint,
                seed=seed,
                threads=threads,
                cluster=cluster,
                progress=_counting(update, "game"),
            )

    with table_file(out) as save, even_if_interrupted(work) as result:
        if as_json:
            standings = [
                fields(each, *COLUMNS) | {"payoff": payoff_keys(each.payoff)}
                for each in result.standings
            ]
            matches = [{"a": a, "b": b, **match_keys(m)} for (a, b), m in result.matches.items()]
            more = fields(result, "cross_table", "anchor", "seed", "folder")
            more["first_move"] = result.first_move and result.first_move._asdict()
            print_json(None, standings=standings, matches=matches, **more)
        else:
            _print_tournament(result)
        save(result)  # Only now, so that a full disk does not cost the table too.
        failed = {pairing: each.failure for pairing, each in result.matches.items() if each.failure}
        for (a, b), failure in failed.items():
            complain(f"{a} against {b} is not rated. {failure}")
    if failed:
        raise Exit(UNUSABLE)


def _print_tournament(result: "TournamentResult") -> None:
    ranked = list(enumerate(result.standings, start=1))
    print_table(
        ("", "player", "Elo", "95% interval", "games", "wins", "draws", "losses"),
        [(rank, *_row(each, result.anchor)) for rank, each in ranked],
        left=2,
    )
    if result.first_move:
        elo, interval = _rating(result.first_move)
        print(f"\nThe first side is worth {elo} Elo ({interval}), which the ratings allow for.")
    if any(each.payoff for each in result.standings):
        print()
        means = [(rank, each.player, show_payoff(each.payoff)) for rank, each in ranked]
        print_table(("", "player", "mean payoff (95% interval)"), means, left=2)
    print("\nEach row's score against each column:")
    rows = [["-" if score is None else f"{score:.0%}" for score in r] for r in result.cross_table]
    print_table(
        ("", "player", *(str(rank) for rank, _ in ranked)),
        [(rank, each.player, *row) for (rank, each), row in zip(ranked, rows, strict=True)],
        left=2,
    )
    print()
    for (a, b), each in result.matches.items():
        forfeits = sum(game.forfeited for game in each.games)
        if each.counted < len(each.games) and not each.failure:
            print(f"{a} against {b}: {show_repeats(each)}")
        if forfeits and not each.failure:
            print(f"{a} against {b}: {counted(forfeits, 'forfeit')}. Their files give the reasons.")
    print(f"The games are in {result.folder} (seed {result.seed})")


def _row(standing: "PlayerStanding", anchor: str | None) -> tuple[object, ...]:
    elo, interval = _rating(standing)
    if standing.player == anchor:
        interval = "the anchor"
    counts = standing.games, standing.wins, standing.draws, standing.losses
    return standing.player, elo, interval, *counts


def _rating(standing: "PlayerStanding | Estimate") -> tuple[str, str]:
    if standing.elo is None:
        return "-", "-"
    return f"{standing.elo:+.0f}", f"{standing.elo_low:+.0f} to {standing.elo_high:+.0f}"


def tune(
    game: shared.Game,
    player: Annotated[
        str, Argument(metavar="P:key=LOW..HIGH", help="Such as mcts:nodes=1000,exploration=0.05..5")
    ],
    games: Annotated[int, Option(metavar="N", help="For choosing the values.")] = 4000,
    confirm: Annotated[
        int | None, Option(metavar="N", help="Fresh games that rate them. Default: half as many.")
    ] = None,
    vs: Annotated[
        str | None, Option(metavar="P", help="Rate them against this player, not the defaults.")
    ] = None,
    time: shared.MatchTime = None,
    opening_moves: shared.OpeningMoves = None,
    openings: shared.Openings = None,
    notation: shared.Notation = None,
    max_moves: shared.MaxMoves = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Save the fresh games here.")] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Optimise a player's numeric options by games, and confirm the result on fresh ones."""

    def work() -> "TuningResult":
        with status_line() as update:
            return sb.tune(
                game,
                player,
                games=games,
                confirm=confirm,
                vs=vs,
                time=time,
                opening_moves=opening_moves,
                openings=openings or (),
                notation=notation,
                max_moves=max_moves,
                out=out,
                seed=seed,
                threads=threads,
                cluster=cluster,
                progress=lambda now: update(
                    f"{now.done:,} of {now.total:,} games · {now.best}", now.done / now.total
                ),
            )

    with even_if_interrupted(work) as result:
        match = result.confirmation
        if as_json:
            keys = "best", "values", "against", "elo", "elo_low", "elo_high", "games", "seed"
            print_json(result, *keys, confirmation=match and match_keys(match))
        else:
            print(f"Best after {counted(result.games, 'game')} (seed {result.seed}): {result.best}")
            print(f"In fresh games against {result.against}:" if match else "It is not confirmed.")
            if match:
                print_match(match)
    if match and match.failure:
        complain(f"There is no rating. {match.failure}")
        raise Exit(UNUSABLE)


def book(
    game: shared.Game,
    out: Annotated[
        Path, Argument(metavar="OUT", help="Moves, or positions if .epd or .fen. May end in .gz.")
    ],
    size: Annotated[int, Option(metavar="N", help="Openings, each good for two games.")] = 500,
    opening_moves: Annotated[int, Option(metavar="K", help="Random moves in each.")] = 4,
    player: shared.Player = "best",
    time: Annotated[str, Option(metavar="T", help="For judging an opening.")] = "50ms",
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Write a book of balanced openings."""

    def work() -> "Book":
        with status_line() as update:
            return sb.book(
                game,
                out,
                size=size,
                opening_moves=opening_moves,
                player=player,
                time=time,
                seed=seed,
                threads=threads,
                cluster=cluster,
                progress=_counting(update, "opening"),
            )

    with even_if_interrupted(work) as made:
        if as_json:
            openings = [each.history for each in made.openings]
            print_json(made, "candidates", "largest_value", "seed", openings=openings, saved=[out])
        else:
            kept = f"the {len(made.openings):,} most even of {made.candidates:,} openings"
            print(f"Wrote {out}: {kept}.")
            print(f"Their values lie within ±{made.largest_value:.2f} (seed {made.seed}).")
