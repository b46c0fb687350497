"""The commands by which programs play each other."""

import dataclasses
import functools
import sys
from pathlib import Path
from time import monotonic, process_time
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import (
    UNUSABLE,
    complain,
    even_if_interrupted,
    print_json,
    print_table,
    status_line,
)
from spielbaum.support.files import lines_of
from spielbaum.support.options import Choice, Duration, require
from spielbaum.support.plain import fields
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.arena.match import MatchResult
    from spielbaum.arena.scoring import MeanPayoff
_MOST_ENDINGS = 10


def match(
    game: shared.Game,
    a: Annotated[str, Argument(metavar="A", help="A player, ugi:COMMAND or codingame:COMMAND.")],
    b: Annotated[str, Argument(metavar="B")],
    games: Annotated[int, Option(metavar="N")] = 100,
    time: shared.MatchTime = None,
    opening_moves: shared.OpeningMoves = None,
    openings: shared.Openings = None,
    notation: shared.Notation = None,
    max_moves: shared.MaxMoves = None,
    sprt: Annotated[
        str | None, Option(metavar="E0,E1", help="Stop once A's lead is nearer one of these Elo.")
    ] = None,
    learn: Annotated[bool, Option("--learn", help="Let learners change their stores.")] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Save the games here.")] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Play A against B, and rate the difference."""

    def work() -> "MatchResult":
        with status_line() as update:
            return sb.match(
                game,
                a,
                b,
                games=games,
                time=time,
                opening_moves=opening_moves,
                openings=openings or (),
                notation=notation,
                max_moves=max_moves,
                sprt=sprt.split(",") if sprt else None,
                learn=learn,
                out=out,
                seed=seed,
                threads=threads,
                cluster=cluster,
                progress=lambda so_far: update(_standing(so_far, games), len(so_far.games) / games),
            )

    with even_if_interrupted(work) as result:
        if as_json:
            each_game = "number", "side", "points", "length", "ending", "file", "forfeited"
            played = [fields(each, *each_game, "sides", "payoffs") for each in result.games]
            print_json(None, **match_keys(result), games=played)
        else:
            print(f"{a} against {b}")
            print_match(result, sprt)
    if result.failure:
        complain(f"There is no rating. {result.failure}")
    if result.failure or (out and any(each.file is None for each in result.games)):
        raise Exit(UNUSABLE)


def match_keys(result: "MatchResult") -> dict[str, object]:
    """Return a match's keys for `--json`, except its games."""
    rating = "wins", "draws", "losses", "score", "elo", "elo_low", "elo_high", "sides"
    evidence = "distinct", "counted", "pentanomial", "sprt", "llr", "llr_bounds", "failure"
    payoffs = result.payoffs and list(map(payoff_keys, result.payoffs))
    return fields(result, *rating, *evidence, "seed", "folder") | {"payoffs": payoffs}


def payoff_keys(payoff: "MeanPayoff | None") -> dict[str, float] | None:
    return dataclasses.asdict(payoff) if payoff else None


def show_payoff(payoff: "MeanPayoff | None") -> str:
    """Return a mean with its 95% interval."""
    if payoff is None:
        return "-"
    digits = 3 if abs(payoff.mean) < 100 else 0
    mean, low, high = (f"{each or 0:,.{digits}f}" for each in dataclasses.astuple(payoff))
    return mean if payoff.low is None else f"{mean} ({low} to {high})"


def print_match(result: "MatchResult", sprt: str | None = None) -> None:
    rows = [(f"as {side}", *tally.values()) for side, tally in result.sides.items()]
    total = "in all", result.wins, result.draws, result.losses
    print_table(("", "wins", "draws", "losses"), [*rows, total])
    if not result.failure:
        print(show_repeats(result))
        if result.payoffs:
            what = "payoff" if result.sides else "score"
            for name, payoff in zip("AB", result.payoffs, strict=True):
                print(f"Mean {what} of {name}: {show_payoff(payoff)}")
        else:
            counts = ", ".join(map(str, result.pentanomial))
            print(f"Pairs with 0, ½, 1, 1½ and 2 points: {counts}")
        interval = f"95% interval {result.elo_low:+.0f} to {result.elo_high:+.0f}"
        print(f"Score {result.score:.1%}, Elo {result.elo:+.0f} ({interval})")
    if result.llr_bounds:
        verdicts = {"H1": "H1, the higher figure", "H0": "H0, the lower figure"}
        verdict = verdicts.get(result.sprt or "", "undecided")
        print(f"SPRT for {sprt} Elo: {verdict}, {_show_ratio(result)}")
    endings = [each for each in result.games if each.ending]
    for each in endings[:_MOST_ENDINGS]:
        print(f"Game {each.number}: {each.ending}")
    if len(endings) > _MOST_ENDINGS:
        print(f"… and {len(endings) - _MOST_ENDINGS} more. Each game's file gives its reason.")
    saved = sum(each.file is not None for each in result.games)
    print(f"Saved {counted(saved, 'game')} in {result.folder} (seed {result.seed})")


def show_repeats(result: "MatchResult") -> str:
    """Say how many of a match's games differ, and how many count."""
    played = len(result.games)
    if result.distinct == played:
        return "All games differ."
    differ = f"Only {counted(result.distinct, 'game')} of the {played:,} differ."
    if result.counted == played:
        return f"{differ} The players use chance, so all count."
    return f"{differ} Repeats without chance count once, which leaves {result.counted:,}."


def _show_ratio(result: "MatchResult") -> str:
    low, high = result.llr_bounds or (0, 0)
    return f"LLR {result.llr:+.2f} ({low:+.2f}, {high:+.2f})"


def _standing(result: "MatchResult", games: int) -> str:
    parts = [
        f"{len(result.games)} of {counted(games, 'game')}",
        f"+{result.wins} ={result.draws} -{result.losses}",
        f"Elo {result.elo:+.0f}",
    ]
    if result.llr_bounds:
        parts.append(_show_ratio(result))
    if result.counted < len(result.games):
        parts.append(f"only {result.distinct} differ")
    return " · ".join(parts)


def engine(
    game: shared.Game,
    player: shared.Player = "best",
    protocol: Annotated[str, Option(metavar="ugi|codingame")] = "ugi",
    time: Annotated[
        str | None, Option(metavar="T", help="For a move, where the protocol names none.")
    ] = None,
    notation: shared.Notation = None,
    seed: shared.Seed = None,
    threads: Annotated[int, Option(metavar="N")] = 1,
) -> None:
    """Play for another program, on standard input and output."""
    started = monotonic() - process_time()  # It has only computed so far.
    from spielbaum import catalog
    from spielbaum.arena import codingame, external_players, ugi
    from spielbaum.formats.notations import require_notation
    from spielbaum.native import working_on
    from spielbaum.support.machine import thread_count
    from spielbaum.support.seeds import choose_seed

    def say(line: str) -> None:
        print(line, flush=True)

    played = catalog.game(game)
    seconds = require("time", time, Duration())
    chosen = catalog.player(player, played)
    catalog.require(external_players.UgiPlayer.needs, played)
    seed = choose_seed(seed)
    threads = thread_count(threads)
    notation = require_notation(played, notation)
    lines = lines_of(sys.stdin)
    with working_on(game, player):
        if require("protocol", protocol, Choice("ugi", "codingame")) == "ugi":
            ugi.UgiServer(played, chosen, seed, threads, say, notation).serve(lines, seconds)
        else:
            catalog.require_fit(external_players.CodinGameBot(), played)
            load = functools.partial(chosen.engine, played, seed, threads)
            limits = chosen.limits(seconds or codingame.SECONDS)
            codingame.play_as_a_bot(played, load, limits, lines, say, started)
