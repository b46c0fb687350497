"""Dots and Boxes: draw lines, and go again whenever you complete a box."""

from dataclasses import dataclass, replace
from functools import cached_property

Line = tuple[str, int, int]


@dataclass(frozen=True)
class Sheet:
    drawn: frozenset[Line] = frozenset()
    scores: tuple[int, int] = (0, 0)
    player: int = 0


def sides(row: int, col: int) -> set[Line]:
    return {("h", row, col), ("h", row + 1, col), ("v", row, col), ("v", row, col + 1)}


@dataclass(frozen=True)
class DotsAndBoxes:
    width: int = 3
    height: int = 3

    @cached_property
    def boxes(self) -> list[set[Line]]:
        return [sides(r, c) for r in range(self.height) for c in range(self.width)]

    @property
    def all_lines(self) -> set[Line]:
        return set().union(*self.boxes)

    def start(self) -> Sheet:
        return Sheet()

    def moves(self, sheet: Sheet) -> list[Line]:
        return sorted(self.all_lines - sheet.drawn)

    def play(self, sheet: Sheet, line: Line) -> Sheet:
        drawn = sheet.drawn | {line}
        if closed := sum(line in box and box <= drawn for box in self.boxes):
            scores = tuple(
                score + closed if player == sheet.player else score
                for player, score in enumerate(sheet.scores)
            )
            return replace(sheet, drawn=drawn, scores=scores)
        return replace(sheet, drawn=drawn, player=1 - sheet.player)

    def to_move(self, sheet: Sheet) -> int:
        return sheet.player

    def result(self, sheet: Sheet) -> int:
        first, second = sheet.scores
        return max(-1, min(1, first - second))
