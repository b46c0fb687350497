"""Keys for Morpion positions. A position is its set of lines, in whatever order they were drawn."""

from typing import Any

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.morpion.tracks import SIDE, point_of
from spielbaum.native import Array, kernel, mix


@kernel
def transform(x: int, y: int, symmetry: int) -> tuple[int, int]:
    """Apply a symmetry of the square, whose bit 0 mirrors x, bit 1 mirrors y and bit 2 swaps."""
    x, y = -x if symmetry & 1 else x, -y if symmetry & 2 else y
    return (y, x) if symmetry & 4 else (x, y)


def frame_of(dots: list[tuple[int, int]]) -> Array:
    """Return twice the x and y of a start pattern's centre, and a bit for each symmetry it has."""
    across, down = (min(values) + max(values) for values in zip(*dots or [(0, 0)], strict=True))
    centred = {(2 * x - across, 2 * y - down) for x, y in dots}
    symmetries = sum(
        1 << symmetry
        for symmetry in range(8)
        if {transform(x, y, symmetry) for x, y in centred} == centred
    )
    return np.array([across, down, symmetries], np.int64)


@kernel
def key(state: State) -> int:
    lines = 0
    for index in range(state.played):
        lines ^= mix(int(state.drawn[index]) + 1)
    return lines


@kernel
def dots_key(state: State) -> int:
    dots = 0
    for row in range(SIDE):
        dots ^= mix(int(state.dots[row]) ^ row)
    return dots


@kernel
def canonical_key(game: Any, state: State) -> int:
    smallest = _image_key(game, state, 0)
    for symmetry in range(1, 8):
        if state.frame[2] >> symmetry & 1:
            smallest = min(smallest, _image_key(game, state, symmetry))
    return smallest


@kernel
def _image_key(game: Any, state: State, symmetry: int) -> int:
    lines = 0
    for index in range(state.played):
        first = int(state.drawn[index])
        one = _image_point(state, first, symmetry)
        other = _image_point(state, first + game.length - 1, symmetry)
        lines ^= mix(min(one, other) << 20 | max(one, other))
    return lines


@kernel
def _image_point(state: State, number: int, symmetry: int) -> int:
    x, y = point_of(number)
    x, y = transform(2 * x - int(state.frame[0]), 2 * y - int(state.frame[1]), symmetry)
    return x + 256 << 10 | y + 256
