"""The margin with perfect play, found by solving the game with one handicap after another."""

import math
from collections.abc import Callable
from typing import Any

from spielbaum.core.game import Position

Prove = Callable[[Position], tuple[str, str | None]]
"""Gives a position's result for the side to move, or `unknown`, and a move that achieves it."""


def has_margin(position: Position) -> bool:
    return bool(position.game.rules.defines("margin"))


def final_margin(finished: Position) -> int:
    """Return the margin of a finished game for the side to move."""
    return (1 - 2 * finished.to_move) * int(finished.game.rules.margin(finished.state()))


def proven_margin(root: Position, result: str, prove: Prove) -> tuple[int, str | None] | None:
    """Return the margin of the side to move, who wins or loses, and a move that achieves it."""
    game: Any = root.game  # One that has a `margin` also has `with_handicap`.
    low, high = (1.0, math.inf) if result == "win" else (-math.inf, -1.0)
    while low <= high:
        # Double until both bounds are known, and then halve.
        if high == math.inf:
            guess = 2 * low
        elif low == -math.inf:
            guess = 2 * high
        else:
            guess = (low + high) // 2
        handicapped = game.with_handicap((1 - 2 * root.to_move) * int(guess))
        verdict, move = prove(handicapped.begin(root.origin).after(root.numbers))
        if verdict in ("draw", "unknown"):
            return (int(guess), move) if verdict == "draw" else None
        if verdict == "win":
            low = guess + 1
        else:
            high = guess - 1
    return None
