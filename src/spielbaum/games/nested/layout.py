"""Where boards and cells lie in the picture. A cell is 1 wide, and gaps widen level by level."""

import functools
from typing import NamedTuple

from spielbaum.games.nested.notation import Notation

_GAPS = 0.07, 0.45, 1.1, 2.2
_LAYER_GAP = 0.3


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def grown(self, by: float) -> "Box":
        return Box(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def outline(self) -> list[tuple[float, float]]:
        left, top, right, bottom = self.x, self.y, self.x + self.width, self.y + self.height
        return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


class Layout:
    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self._boxes: dict[tuple[int, int], Box] = {}
        self._sizes = {notation.levels: (1.0, 1.0)}
        for depth in reversed(range(notation.levels)):
            last = self._offset(notation.parts - 1, depth)
            width, height = self._sizes[depth + 1]
            self._sizes[depth] = last[0] + width, last[1] + height

    def gap(self, depth: int) -> float:
        """Return the gap between the parts of a board that is `depth` steps from the top."""
        return _GAPS[self._notation.levels - 1 - depth]

    def box(self, path: int, count: int) -> Box:
        """Return the box of the board or cell that a path of `count` steps leads to."""
        if (path, count) not in self._boxes:
            x = y = 0.0
            if count:
                outer_path, part = divmod(path, self._notation.parts)
                outer = self.box(outer_path, count - 1)
                across, down = self._offset(part, count - 1)
                x, y = outer.x + across, outer.y + down
            self._boxes[path, count] = Box(x, y, *self._sizes[count])
        return self._boxes[path, count]

    def _offset(self, part: int, depth: int) -> tuple[float, float]:
        column, row = self._notation.place(part, depth)
        width, height = self._sizes[depth + 1]
        gap = self.gap(depth)
        layer = _LAYER_GAP + 2 * gap - 0.14
        return column * (width + gap) + column // 3 * layer, row * (height + gap) + row // 3 * layer


layout_of = functools.cache(Layout)
