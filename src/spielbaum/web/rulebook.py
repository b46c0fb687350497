"""Each game's rules in a few steps, with a position to show each. The page translates the texts."""

import functools
import random
from typing import Any, NamedTuple

from spielbaum.core.canvas import Canvas
from spielbaum.core.game import Game
from spielbaum.games.explode.game import ExplodeGame
from spielbaum.games.foxhens.game import FoxHensGame
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.games.nested.game import NestedFamily
from spielbaum.games.nested.layout import layout_of


class Lesson(NamedTuple):
    """A rule, and the moves from a position or from the start that show it."""

    text: str
    moves: str = ""
    position: str | None = None
    random_moves: int = 0
    shows_before: bool = False
    """Whether the position before the moves is shown too."""
    shows_sending: bool = False
    """Whether the picture links the places of a nested move to those of the reply."""

    def pictures(self, game: Game) -> dict[str, Any]:
        """Return the `svg` after the moves, and perhaps the one `before` and the `frames`."""
        before = game.begin(self.position)
        position = before.play(self.moves)
        chance = random.Random(1)
        for _ in range(self.random_moves):
            position = position.play_legal(chance.choice(position.moves))
        viewer = 0 if position.awaits_chance else None  # Only a deal that is made here may show.
        canvas = position.after_chance(chance).seen_by(viewer).canvas()
        if self.shows_sending and isinstance(game, NestedFamily):
            _mark_sending(canvas, game, position.numbers[-1])
        if not self.shows_before:
            return {"svg": canvas.as_svg()}
        frames = [frame.as_svg() for frame in game.animate(before, position.history[0])]
        return {"svg": canvas.as_svg(), "before": before.svg(), "frames": frames}


def _mark_sending(canvas: Canvas, game: NestedFamily, move: int) -> None:
    """Colour each lower step of a move, and the step one level up that it names for the reply."""
    levels = game.rules.levels
    parts = game.rules.parts
    layout = layout_of(game.notation)
    for depth in range(1, levels):
        path = move // parts ** (levels - 1 - depth)
        colour = ("second", "first", "heat")[levels - 1 - depth]
        boxes = layout.box(path, depth + 1), layout.box(path % parts**depth, depth)
        pen = 0.012 * layout.box(0, 0).width
        for box in boxes:
            paint: dict[str, Any] = {"fill": colour, "stroke": colour, "stroke_width": pen}
            canvas.box(
                *box.grown(pen / 2 + 0.05), rx=0.2, fill_opacity=0.12, class_="sending", **paint
            )


_THREE = "X and O take turns, and three in a row wins. A full board with no such row is a draw."
_SOLID = (
    "A board is a cube of three layers, x, y and z, which are drawn apart. A row may lie in one "
    "layer or pass through all three, straight or diagonally."
)
_SENDING = (
    "The place of a move within its board is the place of the board for the reply. Here X has "
    "taken a top right cell, so O must reply in the top right board. Both are framed in blue."
)
_SENDING_IN_CUBES = (
    "The place of a move within its cube is the place of the cube for the reply. Both are framed "
    "in blue."
)
_SENDING_ON_THREE_LEVELS = (
    "Nine cells make a small board, and nine of those a large one. Here X has played in the top "
    "left small board (red), on its bottom right cell (blue). So O must reply in the top left "
    "large board (red), in its bottom right small board (blue)."
)
_SENDING_ON_FOUR_LEVELS = (
    "There are four levels of boards within boards. A move's places on the three lowest levels are "
    "the places of the board for the reply on the three highest. Each pair has its colour."
)
_CLOSING = (
    "Three in a row wins a board, which is then closed, as is a full one. Whoever is sent into a "
    "closed board may play in any open one. Point at a cell to see where it would send your "
    "opponent."
)
_WINNING = "Three won boards in a row win the larger board, and the largest board wins the game."
_DRAW = "If every board is closed and nobody has three in a row, the game is a draw."
_TIEBREAK = (
    "If nobody has three boards in a row, whoever has won more boards wins. With as many each, "
    "the game is a draw."
)
_CHARGING = (
    "The board has {} cells along a side. Red's pieces are round and Blue's are square. A move "
    "adds one to a cell of your own."
)
_MORE_SIDES = "The sides move in turn, clockwise. The last one that has cells wins."
_EXPLOSIONS = [
    Lesson(
        "A cell above 5 explodes. It loses 5, and each of its four neighbours becomes yours "
        "and gains 1.",
        "13",
        "1,1,0,0,0/1,1,0,0,0/0,0,5,-2,0/0,0,0,-1,-1/0,0,0,-1,-1 r",
        shows_before=True,
    ),
    Lesson(
        "A neighbour may explode in turn. Whoever has no cell left has lost.",
        "13",
        "1,1,0,0,0/1,1,0,0,0/0,0,5,-5,0/0,0,0,-5,-1/0,0,0,-1,0 r",
        shows_before=True,
    ),
]


def _nested(game: NestedFamily) -> list[Lesson]:
    levels = game.rules.levels
    is_flat = game.rules.dims == 2
    if levels == 1 and is_flat:
        return [Lesson(_THREE, "B2 C2 A1 A3 C3")]
    if levels == 1:
        return [Lesson(_THREE), Lesson(_SOLID, "A1x B1x B2y C1x C3z")]
    closing = Lesson(_CLOSING)
    winning = Lesson(_WINNING)
    if not is_flat:
        first = [Lesson(_SOLID), Lesson(_SENDING_IN_CUBES, "B2yC3x", shows_sending=True)]
    elif levels == 4:
        first = [Lesson(_SENDING_ON_FOUR_LEVELS, "B2C1A3B2", shows_sending=True)]
    elif levels == 3:
        first = [Lesson(_SENDING_ON_THREE_LEVELS, "B2C1A3", shows_sending=True)]
        closing = Lesson(_CLOSING, random_moves=330)
    else:
        first = [Lesson(_SENDING, "B2C3", shows_sending=True)]
        closing = Lesson(_CLOSING, "", "9/6X2/7O1/3X5/3OX4/3O1X3/9/1O7/9 o -")
        winning = Lesson(_WINNING, "", "X5O2/1X4O2/2X3O2/3XXX3/3O1O3/9/OO4X2/6X2/1O4X2 o -")
    return [*first, closing, winning, Lesson(_TIEBREAK if game.rules.boards_break_ties else _DRAW)]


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
    aims = {1: "Make as many moves as you can.", 2: "Whoever cannot move loses."}
    aim = aims.get(game.players, "Whoever first cannot move loses, and the others share the win.")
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
            "c5xc3xe3xg5",
            "3/3/2F1F2/HHHHHHH/HH1H1HH/HHH/HHH f",
            shows_before=True,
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
        "eaten, the hens put it back on any empty point. They win if no fox is left.",
        "c5-c6",
        "3/3/2F1F2/HHHHHHH/HH1HHHH/HHH/HHH f",
        shows_before=True,
    )
    return [*lessons, penalty] if game.capture == "penalty" else lessons


def steps_of(game: Game) -> list[Lesson]:
    """Return a game's lessons. A user's game explains itself in its class's docstring."""
    if isinstance(game, NestedFamily):
        return _nested(game)
    if isinstance(game, MorpionGame):
        return _morpion(game)
    if isinstance(game, FoxHensGame):
        return _fox_and_hens(game)
    if isinstance(game, ExplodeGame):
        more_sides = [Lesson(_MORE_SIDES)] if game.players > 2 else []
        return [Lesson(_CHARGING.format(game.size)), *_EXPLOSIONS, *more_sides]
    return [Lesson(" ".join((game.__doc__ or "").split()))]


def _board_for(step: Lesson, game: Game) -> Game:
    if isinstance(game, MorpionGame):  # A pattern may allow no move at all.
        return MorpionGame(game.variant)
    return ExplodeGame() if step in _EXPLOSIONS else game


@functools.lru_cache(maxsize=100)
def lessons_for(game: Game) -> list[dict[str, Any]]:
    """Return each step's text and pictures. The first step shows the start, if nothing else."""
    lessons: list[dict[str, Any]] = []
    for step in steps_of(game):
        is_pictured = not lessons or step != Lesson(step.text)
        pictures = step.pictures(_board_for(step, game)) if is_pictured else {"svg": None}
        lessons.append({"text": step.text, **pictures})
    return lessons
