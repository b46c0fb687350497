"""The commands that describe games and this machine."""

from pathlib import Path
from typing import Annotated

import typer

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import NEGATIVE, print_json, print_table
from spielbaum.support.plain import fields


def games(as_json: shared.Json = False) -> None:
    """List the games, methods and players with their options."""
    listing = sb.list_games()
    if as_json:
        print_json(None, **listing)
        return
    for heading, entries in listing.items():
        print(heading.upper())
        for entry in entries:
            print(f"  {entry['name']:<12}{entry['about']}")
            for option in entry["options"]:
                setting = f"{option['name']}={option['default'] or '…'}"
                print(f"      {setting:<20}{option['about']} ({option['values']})")
        print()
    print("The default method and player, `best`, is the strongest that we have measured.")


def check(
    game: shared.Game,
    table: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Test this table against the rules instead.")
    ] = None,
    positions: Annotated[
        int | None,
        typer.Option(metavar="N", help="Of a larger table, test a sample of N. Default: 20000."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="FILE", help="Test this player on the game instead.")
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Test a game's or a player's Python file against the protocol, or a table against the game."""
    report = sb.check(game, table=table, positions=positions, player=player)
    if as_json:
        print_json(report, "valid", "reason", "kind", "games", "positions", "remarks", "compiles")
    elif report.valid:
        if table is None:
            print(f"{player or game} follows the protocol of a {report.kind}.")
        if report.compiles:
            tested = f"{report.positions:,} positions of random games"
            print(f"Plain and compiled code agree on {tested}.")
        print(*report.remarks, sep="\n")
    else:
        print(report.reason)
    if not report.valid:
        raise typer.Exit(NEGATIVE)


def perft(
    game: shared.Game,
    depth: Annotated[int, typer.Argument(metavar="DEPTH")],
    position: shared.Position = None,
    moves: shared.Moves = "",
    notation: shared.Notation = None,
    distinct: Annotated[bool, typer.Option("--distinct", help="Count positions.")] = False,
    symmetry: Annotated[
        bool, typer.Option("--symmetry", help="Count positions, and mirror images as one.")
    ] = False,
    as_json: shared.Json = False,
) -> None:
    """Count the move sequences of each length, to test rules."""
    root = sb.start(game, position, moves, notation=notation)
    counts = sb.perft(root, depth, distinct=distinct, symmetry=symmetry)
    if as_json:
        print_json(None, counts=counts)
    else:
        what = "positions" if distinct or symmetry else "sequences"
        print_table(("moves", what), enumerate(counts, start=1), left=0)


def bench(as_json: shared.Json = False) -> None:
    """Measure this machine's speed on fixed work, on one thread."""
    results = sb.bench()
    if as_json:
        keys = "game", "method", "nodes", "seconds", "per_second", "signature"
        print_json(None, results=[fields(each, *keys) for each in results])
    else:
        rows = [(m.game, m.method, f"{m.per_second:,.0f}", m.signature) for m in results]
        print_table(("game", "method", "nodes a second", "signature"), rows, left=2)
