"""The command that tells a designer what a game is like."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import even_if_interrupted, note, print_json, print_table, status_line
from spielbaum.support.plain import fields
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.reporting.levels import Level
    from spielbaum.reporting.report import Comparison, Report

_SHOWN_MOVES = 8


def report(
    game: Annotated[
        str, Argument(metavar="GAME", help="A range, as in hex.py:size=4..7, compares settings.")
    ],
    time: Annotated[str | None, Option(metavar="T", help="In all. Default: 100s.")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="Default: a new file in the data folder.")
    ] = None,
    player: Annotated[
        str | None, Option(metavar="P", help="The search that plays the games. Default: mcts.")
    ] = None,
    max_moves: Annotated[
        int | None, Option(metavar="N", help="A game this long is broken off. Default: 1000.")
    ] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    as_json: shared.Json = False,
) -> None:
    """Tell whether a game is fair, drawish, endless or deep, with plots and sample games."""
    from spielbaum.reporting.report import ENDINGS, Comparison
    from spielbaum.support.files import require_writable
    from spielbaum.support.folders import new_data_file

    if out:
        require_writable(out, *ENDINGS)

    def work() -> "Report | Comparison":
        with status_line() as update:
            return sb.report(
                game,
                time=time,
                player=player,
                max_moves=max_moves,
                seed=seed,
                threads=threads,
                progress=lambda now: update(now.doing, now.share),
            )

    with even_if_interrupted(work) as result:
        reports = dict(result.settings) if isinstance(result, Comparison) else {"": result}
        file = out or new_data_file("reports", next(iter(reports.values())).game.label, ".html")
        if isinstance(result, Comparison) and as_json:
            settings = {name: _keys(each) for name, each in reports.items()}
            print_json(None, settings=settings, saved=[file])
        elif isinstance(result, Comparison):
            _print_comparison(result)
        elif as_json:
            print_json(None, **_keys(result), saved=[file])
        else:
            _print_report(result)
        result.save(file)  # Only now, so that a full disk does not cost the summary too.
        note(f"Saved {file}")


def _keys(found: "Report") -> dict[str, Any]:
    figures = "draws", "unfinished", "length", "branching", "lead_changes", "cycle", "findings"
    return {
        "game": str(found.game),
        "sides": list(map(dataclasses.asdict, found.sides)),
        **fields(found, *figures),
        "exact": found.exact and dataclasses.asdict(found.exact),
        "first_moves": [fields(each, "move", "value", "result") for each in found.first_moves],
        "levels": list(map(_level_keys, found.levels)),
        **fields(found, "games", "seconds", "seed"),
    }


def _level_keys(level: "Level") -> dict[str, Any]:
    keys = dataclasses.asdict(dataclasses.replace(level, logs=()))
    del keys["logs"]
    return keys


def _print_report(found: "Report") -> None:
    from spielbaum.reporting.findings import show_value

    work = f"{counted(found.games, 'game')} in {found.seconds:.0f} s"
    print(f"{found.game}: {work}, by {found.setup.player} (seed {found.seed})\n")
    for topic, text in found.findings.items():
        print(f"{topic}: {text}")
    print()
    names = [side.name for side in found.sides]
    rows = [(found.strength_of(level), *_cells(level, len(names))) for level in found.levels]
    print_table(("strength", *_headings(names)), rows)
    if moves := found.first_moves:
        show = found.game.show_move
        best = [f"{show(each.move)} ({show_value(found, each)})" for each in moves[:_SHOWN_MOVES]]
        print(f"\nBest first moves: {', '.join(best)}")


def _print_comparison(result: "Comparison") -> None:
    from spielbaum.reporting.findings import show_exact

    most = max(result.settings.values(), key=lambda each: len(each.sides))
    names = [side.name for side in most.sides]
    rows = [
        (
            name,
            show_exact(each),
            each.strength_of(each.main_level),
            *_cells(each.main_level, len(names)),
        )
        for name, each in result.settings.items()
    ]
    print_table(("setting", "perfect play", "strength", *_headings(names)), rows, left=3)
    for name, each in result.settings.items():
        for topic in sorted(each.findings.keys() & {"Ending", "Caution"}, reverse=True):
            print(f"{name}: {each.findings[topic]}")


def _headings(names: list[str]) -> list[str]:
    return ["games", *names, "draws", "not over", "length", "branching"]


def _cells(level: "Level", side_count: int) -> list[str]:
    from spielbaum.reporting.findings import percent, show_side

    sides = [*map(show_side, level.sides), *[""] * (side_count - len(level.sides))]
    shares = map(percent, (level.draws, level.unfinished))
    return [f"{level.games:,}", *sides, *shares, f"{level.length:.1f}", f"{level.branching:.1f}"]
