"""Explode! as a picture and for the terminal. Red's pieces are round, and Blue's are square."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from spielbaum.core.protocol import State
from spielbaum.games.explode.rules import FULL, Cells, Explode, held

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas


def in_rows(texts: list[str], size: int) -> list[list[str]]:
    return [texts[first : first + size] for first in range(0, len(texts), size)]


def diagram(rules: Explode, state: State) -> str:
    """Return the board as text, with the cells' numbers beside it."""
    counts = [held(state, cell) for cell in rules.cells]
    pieces = [f"{'RB'[count < 0]}{abs(count)}" if count else " ·" for count in counts]
    numbers = [f"{number:2}" for number in range(1, len(counts) + 1)]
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
        count = held(state, cell)
        if bursting[cell >> 6] >> (cell & 63) & 1:
            _draw_burst(canvas, x, y)
            count += FULL if count > 0 else -FULL
        if count:
            _draw_piece(canvas, x, y, count)
    for cell, text in moves.items():
        canvas.target(text, *places[cell], 0.5)
    return canvas


def _draw_piece(canvas: "Canvas", x: float, y: float, count: int) -> None:
    radius = 0.17 + 0.036 * min(abs(count), FULL)
    ring = {"stroke": "mark", "stroke_width": 0.045} if abs(count) >= FULL else {}
    if count > 0:
        canvas.circle(x, y, radius, fill="first", **ring)
    else:
        half = 0.88 * radius
        canvas.box(x - half, y - half, 2 * half, 2 * half, fill="second", rx=0.06, **ring)
    canvas.text(str(abs(count)), x, y, 0.16 + 0.55 * radius, fill="paper", font_weight="bold")


def _draw_burst(canvas: "Canvas", x: float, y: float) -> None:
    spikes = ((0.38 if index % 2 else 0.58, index * math.pi / 8) for index in range(16))
    star = [(x + far * math.cos(angle), y + far * math.sin(angle)) for far, angle in spikes]
    canvas.path(*star, close=True, fill="mark")
