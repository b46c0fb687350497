"""The picture of a user's game: squares, hexagons or a graph, with a click for each move."""

import itertools
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

Point = tuple[float, float]
_DISCS = {"X": "first", "●": "first", "O": "second", "○": "second"}
_OUTSIDE = "", " "
_EMPTY = ".", "·"
_WALL = "#"
_BUTTON = 0.8  # The height of a row of buttons, in cells.
_ROW_OF_HEXAGONS = math.sqrt(3) / 2


def _name(place: Any) -> Any:
    """Return a place's name, with a tuple for a list or an array."""
    return tuple(map(_name, place)) if isinstance(place, tuple | list | np.ndarray) else place


class Board(ABC):
    """Places with names, at least one cell apart, from the point (0, 0) on."""

    places: dict[Hashable, Point]
    symbols: dict[Hashable, str]

    def clicked(self, click: Any) -> list[Hashable] | None:
        """Return the places that `click` has given, or None if it has given something else."""
        name = _name(click)
        if name is None:
            return []
        if isinstance(name, Hashable) and name in self.places:
            return [name]
        is_a_pair = isinstance(name, tuple) and len(name) <= 2
        return list(name) if is_a_pair and name == tuple(self._named_in(name)) else None

    def clicks_for(self, moves: Mapping[str, Any]) -> dict[str, Any]:
        """Return a click for each move that names its places. Moves that share one get none."""
        clicks = {text: self._click_for(_name(move)) for text, move in moves.items()}
        counts = Counter(clicks.values())
        return {text: click if counts[click] == 1 else None for text, click in clicks.items()}

    def _click_for(self, move: Any) -> Any:
        parts = move if isinstance(move, tuple) else ()
        halves = parts[:2], parts[2:]
        named = self._named_in([move]) or self._named_in(parts) or self._named_in(halves)
        if not named:
            return None
        return named[0] if len(named) == 1 else (named[0], named[-1])

    def _named_in(self, parts: Iterable[Any]) -> list[Hashable]:
        return [each for each in parts if isinstance(each, Hashable) and each in self.places]

    def draw(self, clicks: Mapping[str, Any]) -> "Canvas":
        """Draw the board, with each move's click. A move with no place gets a button below."""
        from spielbaum.core.canvas import Canvas

        clicked = {move: self.clicked(click) or [] for move, click in clicks.items()}
        buttons = [move for move, own in clicked.items() if not own]
        width = max((x + 1 for x, _ in self.places.values()), default=0)
        height = max((y + 1 for _, y in self.places.values()), default=0)
        width = max(width, 2)
        buttons_a_row = int(width // 2)
        below = _BUTTON * math.ceil(len(buttons) / buttons_a_row)
        size = max(28, min(72, int(520 // max(height, width))))
        canvas = Canvas(-0.6, -0.6, width + 0.2, height + 0.2 + below, cell=size)
        self._draw_floor(canvas, {own[0] for own in clicked.values() if own})
        canvas.end_floor()
        for name, symbol in self.symbols.items():
            self._draw_piece(canvas, name, symbol)
        for move, own in clicked.items():
            if points := [self.places[name] for name in own]:
                canvas.target(move, *points[-1], 0.5, points[0] if len(points) > 1 else None)
        for index, move in enumerate(buttons):
            row, column = divmod(index, buttons_a_row)
            _draw_button(canvas, move, 2 * column + 0.5, height - 0.05 + _BUTTON * row)
        return canvas

    @abstractmethod
    def diagram(self) -> str:
        """Return the board as text."""

    @abstractmethod
    def _draw_floor(self, canvas: "Canvas", open_places: set[Hashable]) -> None: ...

    def _draw_piece(self, canvas: "Canvas", name: Hashable, symbol: str) -> None:
        if symbol in _DISCS:
            canvas.circle(*self.places[name], 0.36, fill=_DISCS[symbol])
        elif symbol[:1] in _DISCS and symbol[1:].isdecimal():
            canvas.circle(*self.places[name], 0.36, fill=_DISCS[symbol[0]])
            canvas.text(symbol[1:], *self.places[name], 0.4, fill="paper", font_weight="bold")
        elif symbol not in (*_OUTSIDE, *_EMPTY, _WALL):
            canvas.text(symbol, *self.places[name], min(0.55, 1.25 / len(symbol)))


class Squares(Board):
    """Rows of symbols. A cell's name is `(row, column)`."""

    def __init__(self, rows: Iterable[Iterable[object]]) -> None:
        self._rows = [["." if each is None else str(each) for each in row] for row in rows]
        width = max(map(len, self._rows), default=0)
        cells = itertools.product(range(len(self._rows)), range(width))
        self.places = {cell: self._centre(*cell) for cell in cells}
        self.symbols = {
            (row, column): symbol
            for row, symbols in enumerate(self._rows)
            for column, symbol in enumerate(symbols)
            if symbol not in _OUTSIDE
        }

    def _centre(self, row: int, column: int) -> Point:
        return column, row

    def diagram(self) -> str:
        width = max(map(len, self.symbols.values()), default=1)
        lines = (" ".join(symbol.rjust(width) for symbol in row) for row in self._rows)
        return "\n".join(line.rstrip() for line in lines)

    def _draw_floor(self, canvas: "Canvas", open_places: set[Hashable]) -> None:
        for name, symbol in self.symbols.items():
            floor = "open" if name in open_places else "cell"
            self._draw_cell(canvas, *self.places[name], "muted" if symbol == _WALL else floor)

    def _draw_cell(self, canvas: "Canvas", x: float, y: float, fill: str) -> None:
        canvas.box(x - 0.47, y - 0.47, 0.94, 0.94, fill=fill, rx=0.1)


class Hexagons(Squares):
    """Rows of symbols, each half a cell further right than the one above, as in Hex."""

    def _centre(self, row: int, column: int) -> Point:
        return column + row / 2, row * _ROW_OF_HEXAGONS

    def diagram(self) -> str:
        lines = super().diagram().splitlines()
        return "\n".join(" " * row + line for row, line in enumerate(lines))

    def _draw_cell(self, canvas: "Canvas", x: float, y: float, fill: str) -> None:
        angles = (math.radians(60 * corner + 30) for corner in range(6))
        corners = [(x + 0.55 * math.cos(each), y + 0.55 * math.sin(each)) for each in angles]
        canvas.path(*corners, close=True, fill=fill, stroke="grid", stroke_width=0.02)


class Graph(Board):
    """Points at `(x, y)`, with y running down, and lines between two of them.

    If `lines` is a dictionary, each line has a name and can be clicked. `symbols` tells what stands
    on a point, and which named lines are drawn.
    """

    def __init__(
        self,
        points: Mapping[Any, Point],
        lines: Mapping[Any, Any] | Iterable[Any] = (),
        symbols: Mapping[Any, object] | None = None,
    ) -> None:
        self._named_lines = dict(lines) if isinstance(lines, Mapping) else {}
        self._lines = list(self._named_lines.values() or lines)
        given = {name: np.array(point, float) for name, point in points.items()}
        self._points = list(given)
        shown = {name: each for name, each in (symbols or {}).items() if each is not None}
        ends = itertools.chain.from_iterable(self._lines)
        if unknown := {*ends, *shown.keys() - self._named_lines.keys()} - given.keys():
            raise ValueError(f"The graph has no point {min(map(repr, unknown))}.")
        given |= {name: (given[a] + given[b]) / 2 for name, (a, b) in self._named_lines.items()}
        self.places = dict(zip(given, _spread(np.array(list(given.values()))), strict=True))
        self.symbols = {name: str(each) for name, each in shown.items()}

    def diagram(self) -> str:
        held = {name: each for name, each in self.symbols.items() if each not in _EMPTY + _OUTSIDE}
        lines = (
            f"{symbol}: {' '.join(str(name) for name in held if held[name] == symbol)}"
            for symbol in sorted(set(held.values()))
        )
        return "\n".join(lines) or "The board is empty."

    def _draw_floor(self, canvas: "Canvas", open_places: set[Hashable]) -> None:
        for name in open_places:
            canvas.circle(*self.places[name], 0.42, fill="open")
        colour = "grid" if self._named_lines else "muted"
        for ends in self._lines:
            canvas.path(*map(self.places.__getitem__, ends), stroke=colour, stroke_width=0.04)
        for name in self._points:
            if self.symbols.get(name) not in _OUTSIDE:
                canvas.circle(*self.places[name], 0.1, fill="muted")

    def _draw_piece(self, canvas: "Canvas", name: Hashable, symbol: str) -> None:
        if name in self._named_lines:
            if symbol not in _EMPTY + _OUTSIDE:
                ends = map(self.places.__getitem__, self._named_lines[name])
                canvas.path(*ends, stroke=_DISCS.get(symbol, "ink"), stroke_width=0.14)
            return
        if symbol not in (*_DISCS, *_EMPTY, *_OUTSIDE):
            canvas.circle(*self.places[name], 0.36, fill="cell")
        super()._draw_piece(canvas, name, symbol)


def _spread(points: np.ndarray[Any, Any]) -> list[Point]:
    """Move and scale the points, so that the nearest two are one cell apart."""
    if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
        raise ValueError("A graph needs points, each with two numbers (x, y).")
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    nearest = distances[distances > 0].min() if distances.any() else 1.0
    unit = max(nearest, distances.max() / 100)  # A picture must not become huge.
    return [(x, y) for x, y in ((points - points.min(axis=0)) / unit).tolist()]


def board_of(picture: Any) -> Board:
    """Return what a user's `picture` has returned, as a board."""
    return picture if isinstance(picture, Board) else Squares(picture)


def _draw_button(canvas: "Canvas", move: str, x: float, y: float) -> None:
    canvas.box(x - 0.97, y - 0.35, 1.94, 0.7, fill="open", rx=0.1)
    canvas.text(move, x, y, min(0.4, 2.6 / len(move)))
    canvas.target(move, x, y, 0.4)
