"""Gardner's minichess on 5 by 5 squares. Whoever takes the king wins."""

from abc import ABC, abstractmethod
from copy import deepcopy

STRAIGHT = [(0, 1), (1, 0), (0, -1), (-1, 0)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]


class Piece(ABC):
    def __init__(self, colour):
        self.colour = colour

    @abstractmethod
    def targets(self, board, x, y): ...


class Slider(Piece):
    directions = []
    reach = 4

    def targets(self, board, x, y):
        for dx, dy in self.directions:
            for step in range(1, self.reach + 1):
                square = x + dx * step, y + dy * step
                if not all(0 <= v < 5 for v in square):
                    break
                if square not in board or board[square].colour != self.colour:
                    yield square
                if square in board:
                    break


class Rook(Slider):
    directions = STRAIGHT


class Bishop(Slider):
    directions = DIAGONAL


class Queen(Slider):
    directions = STRAIGHT + DIAGONAL


class King(Queen):
    reach = 1


class Knight(Slider):
    directions = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
    reach = 1


class Pawn(Piece):
    def targets(self, board, x, y):
        y += 1 if self.colour == "white" else -1
        if (x, y) not in board:
            yield x, y
        for side in (x - 1, x + 1):
            victim = board.get((side, y))
            if victim is not None and victim.colour != self.colour:
                yield side, y


class Position:
    def __init__(self):
        self.board = {}
        for x, kind in enumerate([Rook, Knight, Bishop, Queen, King]):
            self.board[x, 0], self.board[x, 1] = kind("white"), Pawn("white")
            self.board[x, 4], self.board[x, 3] = kind("black"), Pawn("black")
        self.turn = "white"
        self.ply = 0

    def kings(self):
        return [piece.colour for piece in self.board.values() if isinstance(piece, King)]


class MiniChess:
    def start(self):
        return Position()

    def moves(self, position):
        if len(position.kings()) < 2 or position.ply >= 100:
            return []
        return [
            (square, target)
            for square, piece in position.board.items()
            if piece.colour == position.turn
            for target in piece.targets(position.board, *square)
        ]

    def play(self, position, move):
        position = deepcopy(position)
        source, target = move
        piece = position.board.pop(source)
        if type(piece) is Pawn and target[1] in (0, 4):
            piece = Queen(piece.colour)
        position.board[target] = piece
        position.turn = {"white": "black", "black": "white"}[position.turn]
        position.ply += 1
        return position

    def to_move(self, position):
        return int(position.turn == "black")

    def result(self, position):
        kings = position.kings()
        return ("white" in kings) - ("black" in kings)
