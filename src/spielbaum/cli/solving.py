"""The command that proves a result."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import UNUSABLE, even_if_interrupted, print_json, status_line
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.searches.player import Analysis
    from spielbaum.tools.solution import Solution

_NOTABLE_RISK = 1e-9


def solve(
    game: shared.Game,
    position: shared.Position = None,
    moves: shared.Moves = "",
    notation: shared.Notation = None,
    time: Annotated[str, Option(metavar="T", help="Give up after this long.")] = "30s",
    memory: Annotated[str, Option(metavar="SIZE", help="For the table of positions.")] = "256MB",
    net: Annotated[
        Path | None, Option(metavar="FILE", help="Orders the moves. Default: the shipped one.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="For meta: keep the proofs here, and reuse them.")
    ] = None,
    table: Annotated[
        Path | None, Option(metavar="DIR", help="Store every position's result here, or carry on.")
    ] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    as_json: shared.Json = False,
) -> None:
    """Prove who wins with perfect play, or a puzzle's best score."""
    root = sb.start(game, position, moves, notation=notation)

    def work() -> "Solution":
        with status_line() as update:
            return sb.solve(
                root,
                time=time,
                memory=memory,
                net=net,
                checkpoint=checkpoint,
                table=table,
                seed=seed,
                threads=threads,
                progress=lambda found: update(_status(found), None),
            )

    with even_if_interrupted(work) as found:
        if as_json:
            keys = "result", "best", "depth", "nodes", "seconds", "margin", "score", "failure"
            more = "plies", "positions", "risk", "reason"
            print_json(found, *keys, *more, history=found.position and found.position.history)
        elif root.over:
            print(f"The game is over: {root.summary()}.")
        else:
            print(_verdict(root, found))
            if remark := found.reason or _risk(found):
                print(remark)
    if found.failure:
        raise Exit(UNUSABLE)


def _status(found: "Analysis") -> str:
    score = found.moves[0].details.get("score")
    best = [] if score is None else [f"best {score}"]
    depth = [f"depth {found.depth}"] if found.depth else []
    return " · ".join([*depth, f"{found.nodes:,} nodes", *best])


def _risk(found: "Solution") -> str | None:
    if found.risk < _NOTABLE_RISK:
        return None
    return f"The chance that two positions were mistaken for each other is about {found.risk:.0e}."


def _verdict(root: "sb.Position", found: "Solution") -> str:
    work = f"depth {found.depth}, {counted(found.nodes, 'node')}"
    work = counted(found.positions, "position") if found.positions else work
    effort = f"{work}, {found.seconds:.2f} s"
    show = root.game.show_move
    if found.position:
        moves = " ".join(map(show, found.position.history[len(root.history) :]))
        claim = "optimal: the best score is" if found.best else "unknown: the best score so far is"
        return f"{claim} {found.score}, with the moves {moves} ({effort})."
    if found.best is None:
        return f"unknown: not proven yet ({effort})."
    margin = f" by {abs(found.margin)}" if found.margin else ""
    side = root.game.sides[root.to_move]
    length = f", and the end is {counted(found.plies, 'move')} away" if found.plies else ""
    return (
        f"{found.result} for {side}{margin}, with the move {show(found.best)}{length} ({effort})."
    )
