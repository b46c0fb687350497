"""The command that writes games for somebody else's training."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import even_if_interrupted, print_json, status_line
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.rl.selfplay import SelfPlay


def selfplay(
    game: shared.Game,
    out: Annotated[Path, Argument(metavar="OUT.npz", help="A file for numpy.load.")],
    player: shared.Player = "mcts",
    games: Annotated[int, Option(metavar="N")] = 100,
    time: Annotated[str | None, Option(metavar="T", help="For a move. Default: 10ms.")] = None,
    sampled_moves: Annotated[
        int, Option(metavar="K", help="So many first moves are drawn from the policy.")
    ] = 8,
    max_moves: shared.MaxMoves = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    as_json: shared.Json = False,
) -> None:
    """Write a player's games against itself as arrays: observations, policies and values."""

    def work() -> "SelfPlay":
        with status_line() as update:
            return sb.selfplay(
                game,
                player,
                games=games,
                time=time,
                out=out,
                sampled_moves=sampled_moves,
                max_moves=max_moves,
                seed=seed,
                threads=threads,
                progress=lambda now: update(counted(now.done, "game"), now.done / now.total),
            )

    with even_if_interrupted(work) as made:
        if as_json:
            print_json(made, "games", "positions", "seed", saved=[out])
        else:
            amount = f"{counted(made.games, 'game')} with {counted(made.positions, 'position')}"
            print(f"Wrote {out}: {amount} (seed {made.seed}).")
