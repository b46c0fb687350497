"""The margin with perfect play, found by solving the game with one handicap after another."""

from collections.abc import Callable
from typing import Any

from spielbaum.core.game import Position

Prove = Callable[[Position], tuple[str, str | None]]
"""It returns a position's result for the side to move, or `unknown`, and a move that gets it."""


def has_margin(position: Position) -> bool:
    return bool(position.game.rules.defines("margin"))


def final_margin(finished: Position) -> int:
    """Return the margin of a finished game for the side to move."""
    if finished.is_drawn_by_repetition:
        return 0
    return (1 - 2 * finished.to_move) * int(finished.game.rules.margin(finished.state()))


def proven_margin(root: Position, result: str, move: str, prove: Prove) -> tuple[int, str] | None:
    """Return the margin of the side to move, who wins or loses by `move`, and a move for it.

    The margin is the least handicap that stops the winner. That a handicap gives a draw does not
    show it, since endless play is a draw under every handicap.
    """
    game: Any = root.game  # One that has a `margin` also has `with_handicap`.
    sign = 1 if result == "win" else -1
    overcome = 0  # The winner still wins with this handicap, and no longer with `enough`.
    enough = None
    while enough != overcome + 1:
        guess = 2 * overcome + 1 if enough is None else (overcome + enough) // 2
        handicapped = game.with_handicap((1 - 2 * root.to_move) * sign * guess)
        verdict, found = prove(handicapped.begin(root.origin).after(root.numbers))
        if found is None:
            return None
        if verdict == result:
            overcome = guess
        else:
            enough = guess
        if (verdict == result) == (result == "win"):  # The side to move has got its way.
            move = found
    return sign * (overcome + 1), move
