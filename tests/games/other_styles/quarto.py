"""Quarto: place the piece that you were given, and choose one for your opponent."""

import operator
from dataclasses import dataclass, field
from functools import reduce
from typing import Optional

LINES = (
    [[4 * r + c for c in range(4)] for r in range(4)]
    + [[4 * r + c for r in range(4)] for c in range(4)]
    + [[0, 5, 10, 15], [3, 6, 9, 12]]
)


@dataclass(frozen=True)
class Give:
    piece: int


@dataclass(frozen=True)
class Place:
    row: int
    col: int


@dataclass(slots=True)
class Table:
    cells: list = field(default_factory=lambda: [None] * 16)
    pool: set = field(default_factory=lambda: set(range(16)))
    held: Optional[int] = None
    player: int = 0


def share_a_trait(pieces):
    return bool(reduce(operator.and_, pieces) or reduce(lambda a, b: a & ~b, pieces, 0b1111))


class Quarto:
    def start(self):
        return Table()

    def won(self, table):
        rows = ([table.cells[i] for i in line] for line in LINES)
        return any(None not in row and share_a_trait(row) for row in rows)

    def moves(self, table):
        if self.won(table):
            return []
        if table.held is None:
            return [Give(piece) for piece in sorted(table.pool)]
        return [Place(*divmod(i, 4)) for i, piece in enumerate(table.cells) if piece is None]

    def play(self, table, move):
        match move:
            case Give(piece):
                table.pool.remove(piece)
                table.held = piece
                table.player ^= 1
            case Place(row=r, col=c):
                table.cells[4 * r + c], table.held = table.held, None

    def to_move(self, table):
        return table.player

    def result(self, table):
        return (1, -1)[table.player] if self.won(table) else 0
