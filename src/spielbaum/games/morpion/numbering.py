"""The translation between the lines of the unbounded board and their numbers in the rules."""

from collections.abc import Iterable
from typing import NamedTuple

from spielbaum.games.morpion import tracks
from spielbaum.games.morpion.board import STEPS, Line, Point
from spielbaum.games.morpion.rules import AT_THE_EDGE
from spielbaum.support.errors import OutgrownError


class Numbering(NamedTuple):
    """The compiled board's coordinates are those of the plain one, shifted this far."""

    right: int
    down: int

    @classmethod
    def centred_on(cls, dots: Iterable[Point]) -> "Numbering":
        xs, ys = zip(*dots, strict=True)
        return cls((tracks.SIDE - min(xs) - max(xs)) // 2, (tracks.SIDE - min(ys) - max(ys)) // 2)

    def number_of(self, line: Line) -> int:
        x, y = line.x + self.right, line.y + self.down
        if not (0 <= x < tracks.SIDE and 0 <= y < tracks.SIDE):
            raise OutgrownError(AT_THE_EDGE)
        return tracks.numbers_of(x, y)[list(STEPS).index(line.direction)]

    def line_of(self, number: int) -> Line:
        direction, x, y = tracks.locate(number)
        return Line(list(STEPS)[direction], x - self.right, y - self.down)
