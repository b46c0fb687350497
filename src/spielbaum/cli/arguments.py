"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Game = Annotated[
    str, Argument(metavar="GAME", help="Such as morpion:variant=5D, or a game's Python file.")
]
FileGame = Annotated[
    str | None, Option("--game", metavar="GAME", help="Read it as this game, whatever it says.")
]
Position = Annotated[str | None, Option(metavar="TEXT", help="Start from this position.")]
Moves = Annotated[str, Option(metavar='"M M …"', help="Play these moves first.")]
Notation = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="For meta: spielbaum, bttt, utttai, squares, motors, ufen or codingame. "
        "Default: told from the text.",
    ),
]
Seed = Annotated[int | None, Option(metavar="N", help="Default: a fresh one.")]
Threads = Annotated[int | None, Option(metavar="N", help="Default: all cores.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Dask scheduler's workers.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Player = Annotated[str, Option(metavar="P", help="Such as mcts or alphabeta:depth=6.")]
MoveTime = Annotated[str | None, Option(metavar="T", help="For a move. Default: 1s.")]
MatchTime = Annotated[
    str | None, Option(metavar="T", help="For a move, or a clock such as 10s+0.1s. Default: 1s.")
]
OpeningMoves = Annotated[
    int | None, Option(metavar="K", help="Random moves first. Default: 2 in most games.")
]
Openings = Annotated[
    Path | None, Option(metavar="FILE", help="A book: positions, moves or EPD. See `book`.")
]
MaxMoves = Annotated[
    int | None, Option(metavar="N", help="A game this long is drawn. Default: 1000.")
]
