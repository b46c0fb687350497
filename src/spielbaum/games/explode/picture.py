"""Explode! as a picture and for the terminal. Each side's pieces have a shape of their own."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from spielbaum.core.protocol import State
from spielbaum.games.explode.rules import FULL, Cells, Explode, content

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas


SIDES = "Red", "Blue", "Green", "Violet"
_COLOURS = "first", "second", "third", "fourth"


def in_rows(texts: list[str], size: int) -> list[list[str]]:
    return [texts[first : first + size] for first in range(0, len(texts), size)]


def diagram(rules: Explode, state: State) -> str:
    """Return the board as text, with the cells' numbers beside it."""
    contents = [content(rules, state, cell) for cell in rules.cells]
    pieces = [f"{SIDES[side][0]}{count}" if count else " ·" for side, count in contents]
    numbers = [f"{number:2}" for number in range(1, len(pieces) + 1)]
    rows = zip(in_rows(pieces, rules.size), in_rows(numbers, rules.size), strict=True)
    return "\n".join(f"{' '.join(left)}   │  {' '.join(right)}" for left, right in rows)


def picture(
    rules: Explode,
    state: State,
    moves: Mapping[int, str],
    last: int | None,
    bursting: Cells = (0, 0),
) -> "Canvas":
    from spielbaum.core.canvas import Canvas

    size = rules.size
    places = {cell: (at % size, at // size) for at, cell in enumerate(rules.cells)}
    canvas = Canvas(-0.6, -0.6, size + 0.2, size + 0.2, cell=max(520 // size, 72))
    for number, (cell, (x, y)) in enumerate(places.items(), start=1):
        tile = x - 0.47, y - 0.47, 0.94, 0.94
        canvas.box(*tile, fill="open" if cell in moves else "cell", rx=0.1)
        if cell == last:
            canvas.box(*tile, fill="mark", fill_opacity=0.45, rx=0.1)
        canvas.text(str(number), x - 0.36, y - 0.37, 0.115, fill="muted")
    canvas.end_floor()
    for cell, (x, y) in places.items():
        side, count = content(rules, state, cell)
        if bursting[cell >> 6] >> (cell & 63) & 1:
            _draw_burst(canvas, x, y)
            count += FULL
        if count:
            _draw_piece(canvas, x, y, side, count)
    for cell, text in moves.items():
        canvas.target(text, *places[cell], 0.5)
    return canvas


def _draw_piece(canvas: "Canvas", x: float, y: float, side: int, count: int) -> None:
    radius = 0.17 + 0.036 * min(count, FULL)
    ring = {"stroke": "mark", "stroke_width": 0.045} if count >= FULL else {}
    if side == 0:
        canvas.circle(x, y, radius, fill=_COLOURS[side], **ring)
    elif side == 1:
        half = 0.88 * radius
        canvas.box(x - half, y - half, 2 * half, 2 * half, fill=_COLOURS[side], rx=0.06, **ring)
    else:
        count_of_corners, far = (4, 1.25 * radius) if side == 2 else (6, 1.1 * radius)
        angles = (2 * math.pi * index / count_of_corners for index in range(count_of_corners))
        corners = [(x + far * math.cos(angle), y + far * math.sin(angle)) for angle in angles]
        canvas.path(*corners, close=True, fill=_COLOURS[side], **ring)
    canvas.text(str(count), x, y, 0.16 + 0.55 * radius, fill="paper", font_weight="bold")


def _draw_burst(canvas: "Canvas", x: float, y: float) -> None:
    spikes = ((0.38 if index % 2 else 0.58, index * math.pi / 8) for index in range(16))
    star = [(x + far * math.cos(angle), y + far * math.sin(angle)) for far, angle in spikes]
    canvas.path(*star, close=True, fill="mark")
