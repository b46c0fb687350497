"""What all pictures share: a canvas measured in cells, one palette, and click targets."""

import functools
import html
import re
from collections.abc import Sequence
from typing import Any

import drawsvg

Point = tuple[float, float]
FONT = "DejaVu Sans, Verdana, sans-serif"
# Each colour is also a CSS class, `fill-ink` or `stroke-ink`, so that a page can theme it.
PALETTE = {
    "paper": "#fdfcf8",
    "ink": "#22252a",
    "muted": "#70747c",
    "grid": "#dcdad0",
    "open": "#e3f0d5",
    "cell": "#f1efe7",
    "heat": "#f08c1e",
    "mark": "#e8b530",
    "first": "#c2402f",
    "second": "#1f62a8",
    "third": "#2e7d4f",
    "fourth": "#7b4bb0",
}
_SIDE_COLOURS = "first", "second", "third", "fourth", "heat", "muted"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def side_colour(side: int) -> str:
    return _SIDE_COLOURS[side % len(_SIDE_COLOURS)]


class Canvas:
    """An SVG picture. Coordinates are in cells, with y running down."""

    def __init__(self, left: float, top: float, width: float, height: float, cell: int = 48):
        self.cell = cell
        self.width, self.height = round(width * cell), round(height * cell)
        self.targets: dict[str, tuple[float, float, float]] = {}
        """The centre and the radius of each move's click target."""
        self._origin = left, top
        self._drawing = drawsvg.Drawing(self.width, self.height, font_family=FONT)
        self._drawing.svg_args["data-origin"] = self._list([(0, 0)])
        self._floor = 1  # So many of the first elements are the board, and the others lie on it.
        self.box(left - 1, top - 1, width + 2, height + 2, fill="paper", class_="ground")

    def box(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        size = self._scale(width), self._scale(height)
        self._add(drawsvg.Rectangle, *self._at(x, y), *size, **style)

    def tiles(self, corners: Sequence[Point], **style: Any) -> None:
        """Draw rounded cells as one shape, which is much quicker to write and show than many."""
        if corners:
            self._add(drawsvg.Path, _tiles(tuple(corners), self._origin, self.cell), **style)

    def circle(self, x: float, y: float, radius: float, **style: Any) -> None:
        self._add(drawsvg.Circle, *self._at(x, y), self._scale(radius), **style)

    def path(self, *points: Point, close: bool = False, **style: Any) -> None:
        flat = [number for point in points for number in self._at(*point)]
        rounded = {"stroke_linecap": "round", "stroke_linejoin": "round"}
        self._add(drawsvg.Lines, *flat, close=close, **rounded, **style)

    def text(self, text: str, x: float, y: float, size: float, **style: Any) -> None:
        """Write a text that is centred on a point."""
        style = {"fill": "ink", "text_anchor": "middle", **style}
        baseline = self._at(x, y + 0.36 * size)
        self._add(drawsvg.Text, _as_text(text), self._scale(size), *baseline, **style)

    def target(
        self,
        move: str,
        x: float,
        y: float,
        radius: float,
        source: Point | None = None,
        preview: Sequence[Point] = (),
        note: str = "",
    ) -> None:
        """Add an invisible disc that stands for a legal move.

        A page asks for a click on the `source` first, and on hovering shows `preview` and `note`.
        """
        self.targets[move] = x, y, radius
        hints = {
            "data_source": self._list([source] if source else []),
            "data_preview": self._list(preview),
            "data_note": _as_attribute(note),
        }
        given = {name: hint for name, hint in hints.items() if hint}
        self.circle(x, y, radius, class_="target", data_move=_as_attribute(move), **given)

    def inset(self, other: "Canvas", x: float, y: float, size: float) -> None:
        """Draw another picture, shrunk to fit the square of this size round a point."""
        zoom = self._scale(size) / max(other.width, other.height)
        left, top = self._at(x, y)
        corner = f"{left - zoom * other.width / 2:.1f} {top - zoom * other.height / 2:.1f}"
        shown = other._drawing.elements[1:]  # Its ground reaches beyond its edges.
        group = drawsvg.Group(shown, transform=f"translate({corner}) scale({zoom:.4f})")
        self._drawing.append(group)

    def end_floor(self) -> None:
        """Mark what has been drawn so far as the board, on which the pieces follow."""
        self._floor = len(self._drawing.elements)

    def tint(self, x: float, y: float, strength: float) -> None:
        """Colour a point's surroundings, between the board and the pieces."""
        self.box(x - 0.46, y - 0.46, 0.92, 0.92, fill="heat", fill_opacity=strength, rx=0.12)
        self._drawing.elements.insert(self._floor, self._drawing.elements.pop())

    def focus(self, *corners: Point) -> None:
        """Mark the part that a page should zoom to."""
        self._drawing.svg_args["data-focus"] = self._list(corners)

    def as_svg(self) -> str:
        return str(self._drawing.as_svg(header=""))

    def _scale(self, length: float) -> float:
        return round(length * self.cell, 2)

    def _at(self, x: float, y: float) -> Point:
        return self._scale(x - self._origin[0]), self._scale(y - self._origin[1])

    def _list(self, points: Sequence[Point]) -> str:
        return " ".join("{:g},{:g}".format(*self._at(*point)) for point in points)

    def _add(self, shape: Any, *geometry: object, class_: str = "", **style: Any) -> None:
        style.setdefault("fill", "none")
        classes = class_.split()
        for paint in ("fill", "stroke"):
            if style.get(paint) in PALETTE:
                classes.append(f"{paint}-{style[paint]}")
                style[paint] = PALETTE[style[paint]]
        for length in style.keys() & {"stroke_width", "rx"}:
            style[length] = self._scale(style[length])
        self._drawing.append(shape(*geometry, class_=" ".join(classes) or None, **style))


def _as_text(text: str) -> str:
    """Replace the characters that XML cannot hold. drawsvg escapes the markup in a text."""
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)


def _as_attribute(text: str) -> str:
    """Escape a text fully, since drawsvg writes an attribute's value as it is."""
    return html.escape(_as_text(text))


@functools.lru_cache(maxsize=2048)  # From one move to the next, most boards stay as they are.
def _tiles(corners: tuple[Point, ...], origin: Point, cell: int) -> str:
    bend = round(0.1 * cell, 2)
    side = round(0.8 * cell, 2)
    top = f"m{bend} 0h{side}q{bend} 0 {bend} {bend}v{side}q0 {bend} -{bend} {bend}"
    tile = f"{top}h-{side}q-{bend} 0 -{bend} -{bend}v-{side}q0 -{bend} {bend} -{bend}z"
    places = (
        (round((x - origin[0]) * cell, 2), round((y - origin[1]) * cell, 2)) for x, y in corners
    )
    return "".join(f"M{x:g},{y:g}{tile}" for x, y in places)


def text_picture(diagram: str) -> Canvas:
    """Return a picture of a terminal diagram, for games that do not draw themselves."""
    rows = diagram.splitlines() or [""]
    canvas = Canvas(-1, -1.2, 0.5 * max(map(len, rows)) + 2, len(rows) + 1.4, cell=28)
    for y, row in enumerate(rows):
        style = {"text_anchor": "start", "font_family": "DejaVu Sans Mono, monospace"}
        canvas.text(row.replace(" ", "\N{NO-BREAK SPACE}"), 0, y, 0.82, **style)
    return canvas
