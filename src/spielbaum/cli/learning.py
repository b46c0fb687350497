"""The command that trains a learner."""

import dataclasses
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import even_if_interrupted, note, print_json, print_table, status_line
from spielbaum.support.figures import require_plottable
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.training.learner_trainer import Training
    from spielbaum.training.rounds import NetworkTraining

_LAST_MATCHES = 20
_BARS = " ▁▂▃▄▅▆▇█"


def train(
    game: shared.Game,
    learner: Annotated[str, Argument(metavar="LEARNER", help="net, fh2002 or matchbox.")],
    games: Annotated[int | None, Option(metavar="N", help="Default: until Ctrl-C.")] = None,
    store: Annotated[
        Path | None, Option(metavar="FILE", help="Default: one in your data folder.")
    ] = None,
    vs: Annotated[str | None, Option(metavar="P", help="A player, or `self`.")] = None,
    side: Annotated[
        str | None, Option(metavar="S", help="The learner's. Default: each in turn.")
    ] = None,
    time: Annotated[
        str | None,
        Option(metavar="T", help="A network's whole training, or else the opponent's move (10ms)."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Plot the learning curve: .svg .png .pdf.")
    ] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Let a learner play, and keep what it learns."""
    if out:
        require_plottable(out)

    def work() -> "Training | NetworkTraining":
        with status_line() as update:

            def show(done: "Training | NetworkTraining") -> None:
                update(_standing(done), done.games / games if games else None)

            return sb.train(
                game,
                learner,
                games=games,
                store=store,
                vs=vs,
                side=side,
                time=time,
                seed=seed,
                threads=threads,
                cluster=cluster,
                progress=show,
            )

    from spielbaum.training.rounds import NetworkTraining

    with even_if_interrupted(work) as result:
        if isinstance(result, NetworkTraining) and as_json:
            rounds = list(map(dataclasses.asdict, result.rounds))
            matches = list(map(dataclasses.asdict, result.measurements))
            keys = "games", "facts", "store", "is_best"
            print_json(result, *keys, rounds=rounds, measurements=matches)
        elif isinstance(result, NetworkTraining):
            _print_network(result, shlex.quote(game), has_own_store=store is not None)
        elif as_json:
            print_json(result, "games", "wins", "draws", "losses", "whose", "facts", "store")
        else:
            _print_training(result)
        if out and (result.rounds if isinstance(result, NetworkTraining) else result.games):
            result.save(out)
            note(f"Saved {out}")


def _standing(done: "Training | NetworkTraining") -> str:
    from spielbaum.training.learner_trainer import Training

    if isinstance(done, Training):
        return _tally(done)
    last = "".join(f" · {each.score:.0%} against mcts" for each in done.curve[-1:])
    return f"round {len(done.rounds) + 1}: {done.doing or 'starting'}{last}"


def _print_network(result: "NetworkTraining", game: str, has_own_store: bool) -> None:
    if not result.rounds:
        print(f"No round has been finished, so {result.store} holds no new network.")
        return
    rows = [
        (
            each.rival,
            f"{each.cpu_seconds / 60:.1f}",
            f"{1000 * each.move_seconds:g}",
            each.games,
            f"{each.score:.0%}",
            f"{each.score_low:.0%} to {each.score_high:.0%}",
        )
        for each in result.measurements[-_LAST_MATCHES:]
    ]
    if rows:
        heads = "against", "CPU minutes", "ms a move", "games", "score", "95% interval"
        print_table(heads, rows)
        print()
    facts = result.facts
    effort = f"{counted(facts['games'], 'game')} and {facts['cpu_seconds'] / 60:.1f} CPU minutes"
    print(f"{result.store} has learnt from {effort}.")
    latest = result.measurements[-1] if result.measurements else None
    if result.is_best:
        print(f"`best` now plays with a network from this training: spielbaum play {game}")
    elif latest is None:
        print("That is too little to measure its strength. The same command trains it further.")
    elif not latest.shows_a_lead:
        print(
            f"It has not shown itself stronger than `{latest.rival}`, so `best` does not get it. "
            "The same command trains it further."
        )
    else:
        stays = "`best` takes no network from a --store of your own. " if has_own_store else ""
        print(f"{stays}To let it play, name mcts:net={result.store}")


def _tally(result: "Training") -> str:
    tally = f"{result.wins:,} won, {result.draws:,} drawn, {result.losses:,} lost"
    return f"{counted(result.games, 'game')}: {tally} by {result.whose}"


def _print_training(result: "Training") -> None:
    from spielbaum.training.learner_trainer import curve_of

    print(_tally(result))
    if result.games:
        print("\nFrom the first game to the last:")
        for name, shares in zip(("won", "drawn", "lost"), curve_of(result, 50)[1].T, strict=True):
            bars = "".join(_BARS[round(8 * share)] for share in shares)
            print(f"  {name:<6}{shares[0]:4.0%} │{bars}│ {shares[-1]:.0%}")
    facts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in result.facts.items())
    print(f"\n{result.store} holds {facts}.")
