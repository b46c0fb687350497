"""The command that trains a learner."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import even_if_interrupted, note, print_json, status_line
from spielbaum.support.figures import require_plottable
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.training.lessons import Training

_BARS = " ▁▂▃▄▅▆▇█"


def train(
    game: shared.Game,
    learner: Annotated[str, Argument(metavar="LEARNER", help="fh2002 or matchbox.")],
    games: Annotated[int | None, Option(metavar="N", help="Default: until Ctrl-C.")] = None,
    store: Annotated[
        Path | None, Option(metavar="FILE", help="Default: one in your data folder.")
    ] = None,
    vs: Annotated[str | None, Option(metavar="P", help="A player, or `self`.")] = None,
    side: Annotated[
        str | None, Option(metavar="S", help="The learner's. Default: each in turn.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="T", help="For the opponent's move. Default: 10ms.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Plot the learning curve: .svg .png .pdf.")
    ] = None,
    seed: shared.Seed = None,
    as_json: shared.Json = False,
) -> None:
    """Let a learner play, and keep what it learns."""
    if out:
        require_plottable(out)

    def work() -> "Training":
        with status_line() as update:
            return sb.train(
                game,
                learner,
                games=games,
                store=store,
                vs=vs,
                side=side,
                time=time,
                seed=seed,
                progress=lambda done: update(_tally(done), done.games / games if games else None),
            )

    with even_if_interrupted(work) as result:
        if as_json:
            keys = "games", "wins", "draws", "losses", "whose", "facts"
            print_json(result, *keys, store=str(result.store))
        else:
            _print_training(result)
        if out and result.games:
            result.save(out)
            note(f"Saved {out}")


def _tally(result: "Training") -> str:
    tally = f"{result.wins:,} won, {result.draws:,} drawn, {result.losses:,} lost"
    return f"{counted(result.games, 'game')}: {tally} by {result.whose}"


def _print_training(result: "Training") -> None:
    print(_tally(result))
    if result.games:
        print("\nFrom the first game to the last:")
        for name, shares in zip(("won", "drawn", "lost"), result.curve(50)[1].T, strict=True):
            bars = "".join(_BARS[round(8 * share)] for share in shares)
            print(f"  {name:<6}{shares[0]:4.0%} │{bars}│ {shares[-1]:.0%}")
    facts = ", ".join(f"{count:,} {name}" for name, count in result.facts.items())
    print(f"\n{result.store} holds {facts}.")
