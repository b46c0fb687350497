"""Why the moves of a position are the legal ones, in a sentence. The page translates it."""

from spielbaum.core.game import Position
from spielbaum.games.explode.game import ExplodeGame
from spielbaum.games.foxhens.board import NAMES
from spielbaum.games.foxhens.game import FoxHensGame
from spielbaum.games.foxhens.rules import HENS
from spielbaum.games.foxhens.turn import last_turn
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.games.nested.game import NestedFamily
from spielbaum.games.nested.positions import forced_leaf

_PLACES = (
    *("top left", "top centre", "top right"),
    *("middle left", "centre", "middle right"),
    *("bottom left", "bottom centre", "bottom right"),
)


def reason_for(position: Position) -> str | None:
    game = position.game
    if isinstance(game, FoxHensGame):
        return _fox_and_hens(game, position)
    if position.over:
        return None
    if isinstance(game, NestedFamily):
        return _nested(game, position)
    if isinstance(game, MorpionGame):
        return f"A small circle marks each point that completes a new line of {game.length} dots."
    if isinstance(game, ExplodeGame):
        return "A move adds one to a cell of your own, and a cell above 5 explodes."
    return None


def _nested(game: NestedFamily, position: Position) -> str | None:
    levels = game.rules.levels
    if levels == 1:
        return "Any free cell will do."
    if not position.numbers:
        return None
    leaf = forced_leaf(game.rules, position.state())
    if leaf is None:
        return "The last move points to a board that is closed, so the choice is free."
    if game.rules.dims == 3:
        cell = game.notation.plain(leaf, 1)
        return f"The last move took cell {cell} of its cube, which names the cube for the reply."
    *boards, cell = (_PLACES[step] for step in game.notation.steps(leaf, levels - 1))
    if levels == 2:
        return f"The last move took a {cell} cell, so the reply goes in the {cell} board."
    if levels == 3:
        return (
            f"The last move took the {boards[0]} small board's {cell} cell, so the reply goes in "
            f"the {boards[0]} large board's {cell} small board."
        )
    return (
        f"On its three lowest levels the last move lay {boards[0]}, then {boards[1]}, then {cell}. "
        "On the three highest, so does the board for the reply."
    )


def _fox_and_hens(game: FoxHensGame, position: Position) -> str | None:
    turn = last_turn(position)
    if turn.penalised is not None:
        return f"The fox on {NAMES[turn.penalised]} has left the board, because it declined a jump."
    if turn.eaten:
        hens = "a hen" if len(turn.eaten) == 1 else f"{len(turn.eaten)} hens"
        return f"The fox from {NAMES[turn.route[0]]} has eaten {hens}."
    if position.over or game.prompt(position):
        return None
    if position.to_move != HENS:
        return "No fox can jump, so one steps along any line."
    if game.diagonals:
        return "A hen steps along a line, but never back."
    return "A hen steps sideways or straight forward."
