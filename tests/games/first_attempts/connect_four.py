"""Connect Four: drop discs into columns and line up four of your colour."""

import numpy as np

RED = 1
YELLOW = -1


class Board:
    def __init__(self, rows, cols):
        self.grid = np.zeros((rows, cols), dtype=int)
        self.player = RED
        self.winner = None

    def drop(self, col):
        row = np.where(self.grid[:, col] == 0)[0][-1]
        self.grid[row, col] = self.player
        if self.has_four(row, col):
            self.winner = self.player
        self.player *= -1

    def has_four(self, row, col):
        mine = self.grid == self.player
        width = mine.shape[1]
        lines = [
            mine[row, :],
            mine[:, col],
            mine.diagonal(col - row),
            np.fliplr(mine).diagonal(width - 1 - col - row),
        ]
        for line in lines:
            for i in range(len(line) - 3):
                if line[i:i + 4].all():
                    return True
        return False


class ConnectFour:
    def __init__(self, rows=6, cols=7):
        self.rows = rows
        self.cols = cols

    def start(self):
        return Board(self.rows, self.cols)

    def moves(self, board):
        if board.winner is not None:
            return []
        return np.flatnonzero(board.grid[0] == 0).tolist()

    def play(self, board, col):
        board.drop(col)

    def to_move(self, board):
        return 0 if board.player == RED else 1

    def result(self, board):
        return board.winner or 0
