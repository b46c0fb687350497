"""The picture of a user's game: a grid of symbols, with a place to click for each move."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

Cell = tuple[int, int]
_DISCS = {"X": "first", "●": "first", "O": "second", "○": "second"}
_OUTSIDE = "", " "
_EMPTY = ".", "·"
_WALL = "#"
_BUTTON = 0.8  # The height of a row of buttons, in cells.


def cells_of(click: Any) -> list[Cell]:
    """Return the cells that `click` has given: none, one, or a move's source and its target."""
    if click is None:
        return []
    cells = click if hasattr(click[0], "__len__") else [click]
    return [(int(row), int(column)) for row, column in cells]


class Grid:
    """The rows of symbols that a user's `picture` has returned."""

    def __init__(self, rows: Iterable[Iterable[object]]) -> None:
        self._rows = [list(map(str, row)) for row in rows]
        self.height = len(self._rows)
        self.width = max(map(len, self._rows), default=0)

    def has_cell(self, cell: Cell) -> bool:
        row, column = cell
        return 0 <= row < self.height and 0 <= column < self.width

    def diagram(self) -> str:
        width = max((len(symbol) for row in self._rows for symbol in row), default=1)
        lines = (" ".join(symbol.rjust(width) for symbol in row) for row in self._rows)
        return "\n".join(line.rstrip() for line in lines)

    def draw(self, clicks: Mapping[str, Any]) -> "Canvas":
        """Draw the grid, with each move's click. A move with no cell gets a button below."""
        from spielbaum.core.canvas import Canvas

        cells = {move: cells_of(click) for move, click in clicks.items()}
        buttons = [move for move, own in cells.items() if not own]
        width = max(self.width, 2)
        buttons_a_row = width // 2
        below = _BUTTON * math.ceil(len(buttons) / buttons_a_row)
        size = max(28, min(72, 520 // max(self.height, width)))
        canvas = Canvas(-0.6, -0.6, width + 0.2, self.height + 0.2 + below, cell=size)
        self._draw_cells(canvas, {own[0] for own in cells.values() if own})
        for move, own in cells.items():
            if own:
                points = [(column, row) for row, column in own]
                canvas.target(move, *points[-1], 0.5, points[0] if len(points) > 1 else None)
        for index, move in enumerate(buttons):
            row, column = divmod(index, buttons_a_row)
            _draw_button(canvas, move, 2 * column + 0.5, self.height - 0.05 + _BUTTON * row)
        return canvas

    def _draw_cells(self, canvas: "Canvas", open_cells: set[Cell]) -> None:
        symbols = [
            (x, y, symbol)
            for y, row in enumerate(self._rows)
            for x, symbol in enumerate(row)
            if symbol not in _OUTSIDE
        ]
        for x, y, symbol in symbols:
            floor = "open" if (y, x) in open_cells else "cell"
            fill = "muted" if symbol == _WALL else floor
            canvas.box(x - 0.47, y - 0.47, 0.94, 0.94, fill=fill, rx=0.1)
        canvas.end_floor()
        for x, y, symbol in symbols:
            if symbol in _DISCS:
                canvas.circle(x, y, 0.36, fill=_DISCS[symbol])
            elif symbol not in (*_EMPTY, _WALL):
                canvas.text(symbol, x, y, min(0.55, 1.25 / len(symbol)))


def _draw_button(canvas: "Canvas", move: str, x: float, y: float) -> None:
    canvas.box(x - 0.97, y - 0.35, 1.94, 0.7, fill="open", rx=0.1)
    canvas.text(move, x, y, min(0.4, 2.6 / len(move)))
    canvas.target(move, x, y, 0.4)
