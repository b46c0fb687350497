"""A Morpion board as a picture. Colour runs from the first move to the last."""

import math

import numpy as np

from spielbaum.core.canvas import Canvas
from spielbaum.games.morpion.board import STEPS, Board, Line, Move
from spielbaum.support.units import counted

# From teal through violet to amber, all as clear on a dark ground as on a light one.
_HUES = (20, 150, 160), (60, 130, 220), (150, 105, 220), (215, 85, 145), (220, 125, 30)
_RADIUS = 0.285
_LARGEST_RULED = 100 * 100  # Points. Beyond that the squares are slow to draw, and too fine to see.
_BAR = 0.085  # Half the width of the bars that show where a line ends.


def picture(board: Board, legal: list[Move], title: str) -> Canvas:
    points = [*board.dots, *(move.dot for move in legal)]
    xs, ys = (range(min(at), max(at) + 1) for at in zip(*points, strict=True))
    caption = f"Morpion Solitaire {title} · {counted(len(board.lines), 'move')}"
    width = 10 + 0.25 * (len(title) - 2)
    side = max(1, (width - len(xs)) / 2)  # Room for the caption under a narrow grid.
    canvas = Canvas(xs[0] - side, ys[0] - 1, len(xs) - 1 + 2 * side, len(ys) + 1.8)
    if len(xs) * len(ys) <= _LARGEST_RULED:
        _draw_grid(canvas, xs, ys)
    for line, number in board.lines.items():
        _draw_line(canvas, board, line, _colour(number, len(board.lines)))
    for (x, y), number in board.dots.items():
        if number == 0:
            canvas.circle(x, y, 0.17, fill="ink")
            continue
        colour = _colour(number, len(board.lines))
        if legal and number == len(board.lines):
            canvas.circle(x, y, 0.43, fill="mark", fill_opacity=0.6)
        canvas.circle(x, y, _RADIUS, fill="paper", stroke=colour, stroke_width=0.04)
        canvas.text(str(number), x, y, min(0.3, 0.72 / len(str(number))))
    for dot in dict.fromkeys(move.dot for move in legal):
        canvas.circle(*dot, 0.16, fill="open", stroke="muted", stroke_width=0.025)
    for move in legal:
        ends = move.line.point(0), move.line.point(board.length - 1)
        canvas.target(str(move), *move.dot, 0.45, preview=ends)
    canvas.text(caption, (xs[0] + xs[-1]) / 2, ys[-1] + 1.2, 0.4, fill="muted", class_="legend")
    return canvas


def _draw_grid(canvas: Canvas, xs: range, ys: range) -> None:
    for x in xs:
        canvas.path((x, ys[0] - 0.6), (x, ys[-1] + 0.6), stroke="grid", stroke_width=0.016)
    for y in ys:
        canvas.path((xs[0] - 0.6, y), (xs[-1] + 0.6, y), stroke="grid", stroke_width=0.016)


def _colour(number: int, last: int) -> str:
    stops = np.linspace(0, 1, len(_HUES))
    channels = (np.interp(number / last, stops, channel) for channel in zip(*_HUES, strict=True))
    return "#" + "".join(f"{round(channel):02x}" for channel in channels)


def _draw_line(canvas: Canvas, board: Board, line: Line, colour: str) -> None:
    """Draw a line that ends in bars short of its end dots, so that touching lines stay distinct."""
    step_x, step_y = STEPS[line.direction]
    unit_x, unit_y = step_x / math.hypot(step_x, step_y), step_y / math.hypot(step_x, step_y)
    ends = []
    for (x, y), inward in ((line.point(0), 1), (line.point(board.length - 1), -1)):
        gap = inward * ((_RADIUS if board.dots[x, y] else 0.15) + 0.085)
        ends.append((x + gap * unit_x, y + gap * unit_y))
    canvas.path(*ends, stroke=colour, stroke_width=0.05)
    across, down = -_BAR * unit_y, _BAR * unit_x
    for end_x, end_y in ends:
        bar = (end_x + across, end_y + down), (end_x - across, end_y - down)
        canvas.path(*bar, stroke=colour, stroke_width=0.04)
