"""A search's tree as textbooks draw it: the root at the top, and a row for each ply."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spielbaum.core.game import Position
from spielbaum.core.protocol import CHANCE
from spielbaum.formats.pictures import require_picture, write_picture
from spielbaum.support.files import FileName

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

# All lengths are in pixels.
_COLUMN = 62
_GAP_COLUMN = 0.62  # A node that stands for moves left out is this much of a column wide.
_MARGIN = 16
_LINE = 19  # Of the heading.
_LEAST_WIDTH = 680
_EDGE = 58  # The height of the space between two rows.
_BOX = 24
_NOTE = 14
_BOARD = 52
_LONGEST_NAME = 12
_LARGEST_BOARD = 11  # Cells. A larger one could not be made out in a node.


@dataclass
class Node:
    """A position in the picture, or moves that have no position there."""

    move: str
    """The label of the edge from the parent."""
    value: str
    position: Position | None = None
    note: str = ""
    weight: float = 0.0
    """The share of the visits, which thickens the edge."""
    is_best: bool = False
    """Whether it lies on the best line."""
    is_cut: bool = False
    is_gap: bool = False
    """Whether it stands for several moves that the picture leaves out."""
    children: list["Node"] = field(default_factory=list)

    @property
    def width(self) -> float:
        """Return the columns that it takes with all below it."""
        return sum(child.width for child in self.children) or (_GAP_COLUMN if self.is_gap else 1)

    @property
    def height(self) -> int:
        return 1 + max((child.height for child in self.children), default=0)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def gap(count: int) -> Node:
    """Return the node for so many moves that were searched, and are not drawn."""
    return Node("", f"+{count}", is_gap=True)


@dataclass(frozen=True)
class SearchTree:
    """The part of a search that fits a picture. It draws itself in a notebook."""

    title: str
    remarks: tuple[str, ...]
    root: Node = field(repr=False)

    def canvas(self) -> "Canvas":
        return _Drawing(self).canvas

    def svg(self) -> str:
        return self.canvas().as_svg()

    def save(self, file: FileName) -> None:
        """Write it as SVG or PNG."""
        require_picture(Path(file))
        write_picture(Path(file), self.canvas())

    def _repr_svg_(self) -> str:
        return self.svg()


class _Place(NamedTuple):
    """The middle of a node's upper edge."""

    x: float
    y: float


class _Drawing:
    def __init__(self, tree: SearchTree) -> None:
        from spielbaum.core.canvas import Canvas

        root = tree.root
        assert root.position
        self._start = root.position
        self._board = _room_for_board(root.position)
        self._row = self._board + _BOX + _NOTE + _EDGE
        top = _MARGIN + _LINE * (len(tree.remarks) + 3)
        width = max(root.width * _COLUMN + 2 * _MARGIN, _LEAST_WIDTH)
        self.canvas = Canvas(0, 0, width, top + root.height * self._row - _EDGE + _MARGIN, cell=1)
        self._write_heading(tree)
        self._draw(root, (width - root.width * _COLUMN) / 2, top)

    def _write_heading(self, tree: SearchTree) -> None:
        flush = {"text_anchor": "start"}
        self.canvas.text(tree.title, _MARGIN, _MARGIN + 6, 15, font_weight="bold", **flush)
        y = _MARGIN + _LINE + 8
        for remark in tree.remarks:
            self.canvas.text(remark, _MARGIN, y, 12, fill="muted", **flush)
            y += _LINE
        x = float(_MARGIN)
        sides = map(self._side_of, tree.root.walk())
        for side in sorted({side for side in sides if side is not None}):
            name = f"{self._start.game.side_name(side)} to move"
            self._draw_box(_Place(x + 11, y - 7), side, 22, 14)
            self.canvas.text(name, x + 28, y, 12, fill="muted", **flush)
            x += 48 + 7 * len(name)

    def _draw(self, node: Node, left: float, top: float) -> _Place:
        """Draw a node and all below it, from this left edge on."""
        place = _Place(left + node.width * _COLUMN / 2, top)
        below = []
        for child in node.children:
            below.append(self._draw(child, left, top + self._row))
            left += child.width * _COLUMN
        if below:
            place = _Place((below[0].x + below[-1].x) / 2, top)
        foot = _Place(place.x, top + self._board + _BOX + (_NOTE + 3 if node.note else 0))
        for child, end in zip(node.children, below, strict=True):
            self._draw_edge(child, foot, end)
        self._draw_node(node, place)
        return place

    def _draw_edge(self, child: Node, start: _Place, end: _Place) -> None:
        bend = end.x, end.y - 28  # From here it runs straight down, behind its label.
        colour = "mark" if child.is_best else "muted"
        width = max(1 + 7 * child.weight, 3 * child.is_best)
        dashes = "3 4" if child.is_cut or child.is_gap else None
        self.canvas.path(
            start, bend, end, stroke=colour, stroke_width=width, stroke_dasharray=dashes
        )
        if child.is_cut:
            for y in (end.y - 5, end.y - 1):
                self.canvas.path(
                    (end.x - 8, y + 3), (end.x + 8, y - 3), stroke="first", stroke_width=2
                )
        if name := child.move:
            name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
            size = _size_for(name, 11)
            room = 0.66 * size * len(name) + 4
            self.canvas.box(end.x - room / 2, end.y - 24, room, 14, fill="paper", rx=3)
            self.canvas.text(name, end.x, end.y - 17, size, fill="muted" if child.is_cut else "ink")

    def _draw_node(self, node: Node, place: _Place) -> None:
        x, y = place
        if node.is_cut or node.is_gap:
            self.canvas.text(node.value, x, y + 13, 11, fill="first" if node.is_cut else "muted")
            return
        if self._board and node.position:
            self.canvas.inset(node.position.canvas(), x, y + self._board / 2, _BOARD)
        y += self._board
        side = self._side_of(node)
        self._draw_box(_Place(x, y), side, _COLUMN - 10, _BOX)
        colour = "ink" if side is None else "paper"
        self.canvas.text(node.value, x, y + _BOX / 2, _size_for(node.value, 12), fill=colour)
        if node.note:
            size = _size_for(node.note, 10, 2 if len(node.children) > 1 else 1.15)
            self.canvas.text(node.note, x, y + _BOX + 8, size, fill="muted")

    def _draw_box(self, place: _Place, side: int | None, width: float, height: float) -> None:
        """Draw a box: square for the root's side, round for others, and pale for none."""
        from spielbaum.core.canvas import side_colour

        fill = "cell" if side is None else "muted" if side == CHANCE else side_colour(side)
        radius = 2 if side in (None, self._start.to_move) else height / 2
        self.canvas.box(place.x - width / 2, place.y, width, height, fill=fill, rx=radius)

    @staticmethod
    def _side_of(node: Node) -> int | None:
        return None if node.position is None or node.position.over else node.position.to_move


def _size_for(text: str, usual: float, columns: float = 1) -> float:
    """Return the size of type at which a text fits so many columns."""
    return min(usual, 1.3 * columns * _COLUMN / max(len(text), 1))


def _room_for_board(position: Position) -> float:
    """Return the height that a node's board takes, or 0 if the game has no small one."""
    canvas = position.canvas()
    extent = max(canvas.width, canvas.height)
    if not canvas.targets or extent > _LARGEST_BOARD * canvas.cell:
        return 0
    return _BOARD * canvas.height / extent + 4
