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
_TIES = (
    "These values may depend on ties: some side has moves that are equally good for itself, but "
    "not for the others. It is taken to choose the first of them."
)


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
    exploitability: Annotated[
        float | None,
        Option(metavar="X", help="With hidden information: stop here. Default: 0.0001."),
    ] = None,
    player: Annotated[
        str | None, Option(metavar="P", help="Let this player prove it, such as one of your own.")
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
                exploitability=exploitability,
                player=player,
                seed=seed,
                threads=threads,
                progress=lambda found: update(_status(found), None),
            )

    with even_if_interrupted(work) as found:
        if as_json:
            keys = "result", "best", "depth", "nodes", "seconds", "margin", "score", "failure"
            more = "plies", "positions", "risk", "reason"
            kinds = "values", "exploitability", "depends_on_ties"
            print_json(
                found, *keys, *more, *kinds, history=found.position and found.position.history
            )
        elif root.over:
            print(f"The game is over: {root.summary()}.")
        else:
            print(_values(root, found) if found.values else _verdict(root, found))
            if remark := found.reason or (found.depends_on_ties and _TIES) or _risk(found):
                print(remark)
    if found.failure:
        raise Exit(UNUSABLE)


def _status(found: "Analysis") -> str:
    score = found.moves[0].details.get("score")
    best = [] if score is None else [f"best {score}"]
    if gain := found.moves[0].details.get("exploitability"):
        best = [f"exploitability {gain:.2g}"]
    depth = [f"depth {found.depth}"] if found.depth else []
    return " · ".join([*depth, f"{found.nodes:,} nodes", *best])


def _risk(found: "Solution") -> str | None:
    if found.risk < _NOTABLE_RISK:
        return None
    return f"The chance that two positions were mistaken for each other is about {found.risk:.0e}."


def _values(root: "sb.Position", found: "Solution") -> str:
    game = root.game
    values = found.values or ()
    parts = [game.show_payoffs(values) if len(values) > 1 else f"a mean score of {values[0]:.6g}"]
    if game.traits.is_zero_sum:
        parts.append(f"so {game.sides[0]} scores {(values[0] + 1) / 2:.2%}")
    if found.best:
        parts.append(f"with the move {game.show_move(found.best)}")
    if found.exploitability is not None:
        parts.append(f"with an exploitability of {found.exploitability:.2g}")
    size = counted(found.positions or 0, "information set" if root.has_secrets else "position")
    return f"{found.result}: {', '.join(parts)} ({size}, {found.seconds:.2f} s)."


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
