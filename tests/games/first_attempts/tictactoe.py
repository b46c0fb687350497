"""Tic-tac-toe: get three of your marks in a row."""


def winner(board):
    rows = [board[i:i + 3] for i in range(0, 9, 3)]
    columns = ["".join(column) for column in zip(*rows)]
    diagonals = [board[::4], board[2:7:2]]
    for mark in "XO":
        if mark * 3 in rows + columns + diagonals:
            return mark
    return None


class TicTacToe:
    # The board is just a string of nine characters, like "X.O.X...."

    def start(self):
        return "." * 9

    def moves(self, board):
        if winner(board):
            return []
        return [i for i, cell in enumerate(board) if cell == "."]

    def play(self, board, move):
        mark = "XO"[self.to_move(board)]
        return f"{board[:move]}{mark}{board[move + 1:]}"

    def to_move(self, board):
        return board.count("X") - board.count("O")

    def result(self, board):
        return {"X": 1, "O": -1}.get(winner(board), 0)
