"""Explode! as a picture and for the terminal. Red's pieces are round, and Blue's are square."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from spielbaum.games.explode.rules import CELLS, FULL, held
from spielbaum.games.protocols import State

if TYPE_CHECKING:
    from spielbaum.games.canvas import Canvas


def place(cell: int) -> tuple[int, int]:
    return cell % 6, cell // 6


def diagram(state: State) -> str:
    """The board, with the cells' numbers beside it."""
    counts = [held(state, cell) for cell in CELLS]
    pieces = [f"{'RB'[count < 0]}{abs(count)}" if count else " ·" for count in counts]
    numbers = [f"{number:2}" for number in range(1, 26)]
    rows = (slice(first, first + 5) for first in range(0, 25, 5))
    return "\n".join(f"{' '.join(pieces[row])}   │  {' '.join(numbers[row])}" for row in rows)


def picture(
    state: State, moves: Mapping[int, str], last: int | None, bursting: int = 0
) -> "Canvas":
    from spielbaum.games.canvas import Canvas

    canvas = Canvas(-0.6, -0.6, 5.2, 5.2, cell=104)
    for number, cell in enumerate(CELLS, start=1):
        x, y = place(cell)
        tile = x - 0.47, y - 0.47, 0.94, 0.94
        canvas.box(*tile, fill="open" if cell in moves else "cell", rx=0.1)
        if cell == last:
            canvas.box(*tile, fill="mark", fill_opacity=0.45, rx=0.1)
        canvas.text(str(number), x - 0.36, y - 0.37, 0.115, fill="muted")
    canvas.end_floor()
    for cell in CELLS:
        (x, y), count = place(cell), held(state, cell)
        if bursting >> cell & 1:
            _draw_burst(canvas, x, y)
            count += FULL if count > 0 else -FULL
        if count:
            _draw_piece(canvas, x, y, count)
    for cell, text in moves.items():
        canvas.target(text, *place(cell), 0.5)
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
