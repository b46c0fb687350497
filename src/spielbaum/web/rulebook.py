"""Each game's rules in a few steps, with a position to show each. The page translates the texts."""

import functools
import random
from typing import Any, NamedTuple

from spielbaum.core.game import Game
from spielbaum.games.explode.game import ExplodeGame
from spielbaum.games.foxhens.game import FoxHensGame
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.games.nested.game import NestedFamily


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


_THREE = "X and O take turns, and three in a row wins."
_SOLID = (
    "A board is a cube of three layers, x, y and z, which are drawn apart. A row may lie in one "
    "layer or pass through all three, straight or diagonally."
)
_SENDING = "The cell that you choose names the board in which your opponent must reply."
_CLOSING = (
    "Three in a row wins a board, which is then closed, as is a full one. Whoever is sent to a "
    "closed board may play in any open one."
)
_NESTING = (
    "There are {} levels of boards within boards. Drop the first step of a move's name, and the "
    "rest names the board for the reply."
)
_WINNING = "Three won boards in a row win the larger board, and the largest board wins the game."
_TIEBREAK = "If nobody has three boards in a row, whoever has won more boards wins."
_CHARGING = (
    "The board has {} cells along a side. Red's pieces are round and Blue's are square. A move "
    "adds one to a cell of your own."
)
_EXPLOSIONS = [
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
]


def _nested(game: NestedFamily) -> list[Lesson]:
    levels, is_flat = game.rules.levels, game.rules.dims == 2
    if levels == 1 and is_flat:
        return [Lesson(_THREE, "B2 C2 A1 A3 C3")]
    if levels == 1:
        return [Lesson(_THREE), Lesson(_SOLID, "A1x B1x B2y C1x C3z")]
    if levels > 2:
        closing = Lesson(_CLOSING, random_moves=330 if levels == 3 else 0)
        return [Lesson(_NESTING.format(levels), random_moves=1), closing, Lesson(_WINNING)]
    if not is_flat:
        first = [Lesson(_SOLID), Lesson(_SENDING, random_moves=1)]
        return [*first, Lesson(_CLOSING), Lesson(_WINNING)]
    lessons = [
        Lesson(_SENDING, "B2C3"),
        Lesson(_CLOSING, "", "9/6X2/7O1/3X5/3OX4/3O1X3/9/1O7/9 o -"),
        Lesson(_WINNING, "", "X5O2/1X4O2/2X3O2/3XXX3/3O1O3/9/OO4X2/6X2/1O4X2 o -"),
    ]
    return [*lessons, Lesson(_TIEBREAK)] if game.rules.boards_break_ties else lessons


def _morpion(game: MorpionGame) -> list[Lesson]:
    adding = (
        f"Add one dot, and draw a straight line of {game.length} dots through it: across, down or "
        "diagonally. The small circles show where you can."
    )
    touching = (
        "Two lines of one direction may share no dot."
        if game.disjoint
        else "Two lines of one direction may touch at an end, but not overlap."
    )
    aim = "Make as many moves as you can." if game.players == 1 else "Whoever cannot move loses."
    return [Lesson(adding, random_moves=1), Lesson(touching, random_moves=8), Lesson(aim)]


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
    if isinstance(game, NestedFamily):
        return _nested(game)
    if isinstance(game, MorpionGame):
        return _morpion(game)
    if isinstance(game, FoxHensGame):
        return _fox_and_hens(game)
    if isinstance(game, ExplodeGame):
        return [Lesson(_CHARGING.format(game.size)), *_EXPLOSIONS]
    return [Lesson(" ".join((game.__doc__ or "").split()))]


def _board_for(step: Lesson, game: Game) -> Game:
    if isinstance(game, MorpionGame):  # A pattern may allow no move at all.
        return MorpionGame(game.variant)
    return ExplodeGame() if step in _EXPLOSIONS else game


@functools.lru_cache(maxsize=100)
def lessons_for(game: Game) -> list[dict[str, Any]]:
    return [
        {
            "text": step.text,
            "svg": step.picture(_board_for(step, game)) if at == 0 or any(step[1:]) else None,
        }
        for at, step in enumerate(steps_of(game))
    ]
