"""The option `start=any`, with which the search chooses the starting dots too."""

import dataclasses
import itertools
from collections.abc import Iterable
from typing import Any, NoReturn

from spielbaum.core.game import Position
from spielbaum.games.morpion.board import STEPS, Board, Line, Move, Point
from spielbaum.games.morpion.position import MorpionPosition
from spielbaum.support.errors import InputError


def refuse_to_play() -> NoReturn:
    raise InputError(
        "start=any has no dots until a search chooses them. Try `search morpion:start=any`, and "
        "open the game that it saves."
    )


class FreeStart(MorpionPosition):
    """The empty board. Lines drawn from here make an ordinary game with its own start pattern."""

    game: Any

    @property
    def over(self) -> bool:
        return False

    @property
    def legal(self) -> list[Move]:
        refuse_to_play()

    def summary(self) -> str:
        return f"any {self.game.free_dots} dots"

    def follow(self, moves: Iterable[str]) -> tuple[Position, None]:
        if list(moves):
            refuse_to_play()
        return self, None

    def leads_to(self, later: Position) -> bool:
        return bool(self.game.includes(later.game))

    def after(self, numbers: Iterable[int]) -> Position:
        lines = [self._numbering.line_of(int(number)) for number in numbers]
        start, moves = _start_and_moves(lines, self.game.length)
        if len(start) > self.game.free_dots:
            raise AssertionError(f"The search has used {len(start)} starting dots.")
        start |= _spare_dots(lines, self.game.length, self.game.free_dots - len(start))
        left, top = map(min, zip(*start, strict=True))
        pattern = frozenset((x - left, y - top) for x, y in start)
        game = dataclasses.replace(self.game, start=pattern, dots=None)
        shifted = (move._replace(x=move.x - left, y=move.y - top) for move in moves)
        position: Position = game.begin().play(map(str, shifted))
        return position


def _start_and_moves(lines: list[Line], length: int) -> tuple[set[Point], list[Move]]:
    """Return the starting dots that these lines need, and the moves that draw them.

    Of the points that a line is the first to cover, one is its new dot and the rest are starting
    dots.
    """
    start: set[Point] = set()
    moves = []
    board = Board(length, False, ())
    for line in lines:
        *others, dot = board.holes(line)
        start.update(others)
        moves.append(Move(line.direction, *dot, line.points(length).index(dot)))
        board.dots |= dict.fromkeys((*others, dot), 0)
    return start, moves


def _spare_dots(lines: list[Line], length: int, count: int) -> set[Point]:
    """Place dots that the lines do not need, as near as they can lie without making a move."""
    used = {point for line in lines for point in line.points(length)}
    centre_x, centre_y = lines[0].point(0) if lines else (0, 0)
    spare: set[Point] = set()
    for radius in itertools.count():
        for across, down in itertools.product(range(-radius, radius + 1), repeat=2):
            if len(spare) == count:
                return spare
            point = centre_x + across, centre_y + down
            is_on_ring = radius in (abs(across), abs(down))
            if is_on_ring and not _makes_a_move(used | spare, point, length):
                spare.add(point)
    raise AssertionError


def _makes_a_move(dots: set[Point], point: Point, length: int) -> bool:
    """Return whether the point is taken, or a dot there would leave a line one hole or none."""
    lines = (Line(name, *point).shifted(-back) for name in STEPS for back in range(length))
    return point in dots or any(
        len(dots.intersection(line.points(length))) >= length - 2 for line in lines
    )
