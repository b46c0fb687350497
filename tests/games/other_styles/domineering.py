"""Domineering on a bit board."""

import enum


class Side(str, enum.Enum):
    VERTICAL = "V"
    HORIZONTAL = "H"


class Board:
    def __init__(self, taken=0, side=Side.VERTICAL, parent=None):
        self.taken = taken
        self.side = side

    def __eq__(self, other):
        return isinstance(other, Board) and vars(self) == vars(other)

    def __repr__(self):
        return f"Board({self.taken:#x}, {self.side})"


class Domineering:
    def __init__(self, rows=4, cols=4, *, misere=False):
        self.rows, self.cols, self.misere = rows, cols, misere
        self.dominoes = {
            Side.VERTICAL: [(1 | 1 << cols) << r * cols + c for r in range(rows - 1) for c in range(cols)],
            Side.HORIZONTAL: [3 << r * cols + c for r in range(rows) for c in range(cols - 1)],
        }

    def start(self):
        return Board()

    def moves(self, board):
        return filter(lambda domino: not domino & board.taken, self.dominoes[board.side])

    def play(self, board, domino):
        assert bin(domino).count("1") == 2, f"{domino} is no domino"
        sides = list(Side)
        return Board(board.taken | domino, sides[1 - sides.index(board.side)])

    def to_move(self, board):
        return 0 if board.side == "V" else 1

    def result(self, board):
        loser = self.to_move(board)
        return 1 if loser != self.misere else -1
