"""Each game's rules in a few steps, with a position to show each. The page translates the texts."""

import functools
import random
from typing import Any, NamedTuple

from spielbaum.games.foxhens.game import FoxHensGame
from spielbaum.games.game import Game


class Lesson(NamedTuple):
    text: str
    moves: str = ""
    position: str | None = None
    random_moves: int = 0

    def picture(self, game: Game) -> str:
        position, chance = game.begin(self.position).play(self.moves), random.Random(1)
        for _ in range(self.random_moves):
            position = position.play_legal(chance.choice(position.moves))
        return position.svg()


_THREE = Lesson("X and O take turns, and three in a row wins.", "B2 C2 A1 A3 C3")
_SENDING = "The cell that you choose names the board in which your opponent must reply."
_CLOSING = (
    "Three in a row wins a board, which is then closed, as is a full one. Whoever is sent to a "
    "closed board may play in any open one."
)
_NESTING = "Drop the first step of a move's name, and the rest names the board for the reply."
_WINNING = "Three won boards in a row win the larger board, and the largest board wins the game."
_TIEBREAK = "If nobody has three boards in a row, whoever has won more boards wins."
_LESSONS = {
    "tictactoe": [_THREE],
    "meta": [
        Lesson(_SENDING, "B2C3"),
        Lesson(_CLOSING, "", "9/6X2/7O1/3X5/3OX4/3O1X3/9/1O7/9 o -"),
        Lesson(_WINNING, "", "X5O2/1X4O2/2X3O2/3XXX3/3O1O3/9/OO4X2/6X2/1O4X2 o -"),
    ],
    "titan": [
        Lesson(f"This is Meta tic-tac-toe with one more level. {_NESTING}", "A2A1B1"),
        Lesson(_CLOSING, random_moves=330),
        Lesson(_WINNING),
    ],
    "nested": [Lesson(_NESTING, "B2C3"), Lesson(_CLOSING, random_moves=40), Lesson(_WINNING)],
    "explode": [
        Lesson(
            "Red's pieces are round and Blue's are square. A move adds 1 to a cell of your own."
        ),
        Lesson(
            "A cell above 5 explodes. It loses 5, and each of its four neighbours becomes yours "
            "and gains 1.",
            "13",
            "1,1,0,0,0/1,1,0,0,0/0,0,5,-2,0/0,0,0,-1,-1/0,0,0,-1,-1 r",
        ),
        Lesson(
            "A neighbour may explode in turn. Whoever has no cell left has lost.",
            "13",
            "1,1,0,0,0/1,1,0,0,0/0,0,5,-5,0/0,0,0,-5,-1/0,0,0,-1,0 r",
        ),
    ],
    "morpion": [
        Lesson(
            "Add one dot, and draw a straight line of five dots through it: across, down or "
            "diagonally. The small circles show where you can.",
            "H,4,3,4",
        ),
        Lesson(
            "Two lines of one direction may touch at an end in the variant T, and may share no "
            "dot at all in D. Make as many moves as you can: the record for 5T is 178. With two "
            "players, whoever cannot move loses.",
            "H,4,3,4 H,5,3,1 V,3,4,4 DP,2,2,2",
        ),
    ],
}


def _fox_and_hens(game: FoxHensGame) -> list[Lesson]:
    step = (
        "The hens move first, one step along a line: sideways, straight forward or diagonally "
        "forward."
        if game.diagonals
        else "The hens move first, one step sideways or straight forward, but never diagonally."
    )
    lessons = [
        Lesson(step),
        Lesson(
            "A fox steps along any line. It eats a hen by jumping over her, and it must jump, and "
            "go on jumping, whenever it can.",
            "c5xc3",
            "3/3/2F1F2/HHHHHHH/HH1H1HH/HHH/HHH f",
        ),
        Lesson(
            "The hens win by filling the shaded stall, and the foxes when too few hens are left "
            "for that. A side that cannot move loses. A hundred moves with no capture and no step "
            "forward are a draw.",
            "",
            "HFH/H1H/2HH3/1H1F3/HH2H1H/HHH/3 h",
        ),
    ]
    penalty = Lesson(
        "Here a fox may decline a jump, but must then leave the board. Once the other fox has "
        "eaten, the hens put it back on any empty point. They win if no fox is left."
    )
    return [*lessons, penalty] if game.capture == "penalty" else lessons


def steps_of(game: Game) -> list[Lesson]:
    """A user's game explains itself in its class's docstring."""
    if isinstance(game, FoxHensGame):
        return _fox_and_hens(game)
    steps = _LESSONS.get(game.name) or [Lesson(" ".join((game.__doc__ or "").split()))]
    counts_boards = game.is_built_in and game.settings().get("tiebreak") == "boards"
    return [*steps, Lesson(_TIEBREAK)] if counts_boards else steps


@functools.lru_cache(maxsize=100)
def lessons_for(game: Game) -> list[dict[str, Any]]:
    # The other lessons' moves fit only the default board.
    pictured = game if isinstance(game, FoxHensGame) or not game.is_built_in else type(game)()
    return [
        {"text": step.text, "svg": step.picture(pictured) if at == 0 or any(step[1:]) else None}
        for at, step in enumerate(steps_of(game))
    ]
