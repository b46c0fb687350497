"""Morpion Solitaire in the plainest terms, with no edge. Every reported game is replayed here."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spielbaum.support.errors import InputError, quote

Point = tuple[int, int]
# In the order of `tracks`. x runs right and y runs down.
STEPS = {"H": (1, 0), "V": (0, 1), "DN": (1, 1), "DP": (1, -1)}
COORDINATE = r"[+-]?\d{1,9}"
_MOVE = re.compile(rf"(H|V|DN|DP),({COORDINATE}),({COORDINATE}),({COORDINATE})")


def show_point(point: Point) -> str:
    return f"({point[0]},{point[1]})"


class Line(NamedTuple):
    """A line, given by its direction and its first point."""

    direction: str
    x: int
    y: int

    def point(self, index: int) -> Point:
        step_x, step_y = STEPS[self.direction]
        return self.x + index * step_x, self.y + index * step_y

    def points(self, length: int) -> list[Point]:
        step_x, step_y = STEPS[self.direction]
        return [(self.x + index * step_x, self.y + index * step_y) for index in range(length)]

    def shifted(self, steps: int) -> "Line":
        return Line(self.direction, *self.point(steps))

    def show(self, length: int) -> str:
        return f"{show_point(self.point(0))}–{show_point(self.point(length - 1))}"


class Move(NamedTuple):
    """A move, given by its line's direction, its new dot, and that dot's `place` in the line."""

    direction: str
    x: int
    y: int
    place: int

    @classmethod
    def parse(cls, text: str) -> "Move":
        match = _MOVE.fullmatch(text.upper().replace("\N{MINUS SIGN}", "-"))
        if not match:
            raise InputError(
                f"{quote(text)} is not a move such as H,4,3,4: the direction (H, V, DN or DP), "
                "the new dot's x and y, and its place in the line, from 0."
            )
        return cls(match[1], int(match[2]), int(match[3]), int(match[4]))

    @property
    def dot(self) -> Point:
        return self.x, self.y

    @property
    def line(self) -> Line:
        return Line(self.direction, self.x, self.y).shifted(-self.place)

    def __str__(self) -> str:
        return f"{self.direction},{self.x},{self.y},{self.place}"


class Board:
    """The dots and lines so far, each with the number of its move. Start dots have number 0."""

    def __init__(self, length: int, disjoint: bool, start: Iterable[Point]) -> None:
        self.length = length
        self.disjoint = disjoint
        self.dots: dict[Point, int] = dict.fromkeys(start, 0)
        self.lines: dict[Line, int] = {}

    def copy(self) -> "Board":
        board = Board(self.length, self.disjoint, ())
        board.dots = dict(self.dots)
        board.lines = dict(self.lines)
        return board

    def holes(self, line: Line) -> list[Point]:
        return [point for point in line.points(self.length) if point not in self.dots]

    def clash(self, line: Line) -> Line | None:
        """Return a drawn line that shares more points with this one than the variant allows."""
        reach = self.length - 1 if self.disjoint else self.length - 2
        near = (line.shifted(steps) for steps in range(-reach, reach + 1))
        return next((other for other in near if other in self.lines), None)

    def show_clash(self, line: Line, other: Line, others_name: str) -> str:
        shared = set(line.points(self.length)) & set(other.points(self.length))
        if len(shared) > 1:
            return f"overlaps {others_name}"
        where = show_point(shared.pop())
        return f"touches {others_name} at {where}, which the disjoint variant forbids"

    def fault(self, move: Move) -> str | None:
        """Return why a move is illegal, or None if it is legal."""
        line = move.line
        if not 0 <= move.place < self.length:
            return f"a dot's place in its line is 0 to {self.length - 1}, not {move.place}"
        if move.dot in self.dots:
            return f"there is already a dot at {show_point(move.dot)}"
        if missing := [point for point in self.holes(line) if point != move.dot]:
            where = " and ".join(map(show_point, missing))
            return f"its line {line.show(self.length)} has no dot at {where}"
        if other := self.clash(line):
            clash = self.show_clash(line, other, f"that of move {self.lines[other]}")
            return f"its line {line.show(self.length)} {clash}"
        return None

    def play(self, move: Move) -> None:
        self.dots[move.dot] = self.lines[move.line] = len(self.lines) + 1

    def move_along(self, line: Line) -> Move | None:
        """Return the move that draws this line, if it lacks just one dot. It may still clash."""
        holes = self.holes(line)
        if len(holes) != 1:
            return None
        return Move(line.direction, *holes[0], line.points(self.length).index(holes[0]))

    def legal_moves(self) -> Iterator[Move]:
        for line in self._candidates():
            if (move := self.move_along(line)) and not self.clash(line):
                yield move

    def _candidates(self) -> Iterator[Line]:
        """Yield, once each, the lines that start with a dot, or with a hole and then a dot."""
        for x, y in self.dots:
            for direction, (step_x, step_y) in STEPS.items():
                yield Line(direction, x, y)
                if (x - step_x, y - step_y) not in self.dots:
                    yield Line(direction, x - step_x, y - step_y)
