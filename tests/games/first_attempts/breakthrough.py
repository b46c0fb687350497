"""Breakthrough: be the first to get a pawn to the far side of the board."""

FILES = "abcdefgh"


def square_name(row, col):
    return f"{FILES[col]}{row + 1}"


def parse_square(name):
    return int(name[1]) - 1, FILES.index(name[0])


class Breakthrough:
    def __init__(self, size=8):
        self.size = size

    def start(self):
        board = []
        for row in range(self.size):
            if row < 2:
                board.append(["W"] * self.size)
            elif row >= self.size - 2:
                board.append(["B"] * self.size)
            else:
                board.append([" "] * self.size)
        return {"board": board, "turn": "W"}

    def moves(self, state):
        board = state["board"]
        me = state["turn"]
        if "W" in board[-1] or "B" in board[0]:
            return []

        forward = 1 if me == "W" else -1
        legal = []
        for row in range(self.size):
            for col in range(self.size):
                if board[row][col] != me:
                    continue
                for new_col in [col - 1, col, col + 1]:
                    if new_col < 0 or new_col >= self.size:
                        continue
                    target = board[row + forward][new_col]
                    # pawns can only capture diagonally
                    if target == " " or (target != me and new_col != col):
                        begin = square_name(row, col)
                        end = square_name(row + forward, new_col)
                        legal.append(begin + "-" + end)
        return legal

    def play(self, state, move):
        begin, end = move.split("-")  # for example "a2-b3"
        r1, c1 = parse_square(begin)
        r2, c2 = parse_square(end)
        state["board"][r2][c2] = state["turn"]
        state["board"][r1][c1] = " "
        if state["turn"] == "W":
            state["turn"] = "B"
        else:
            state["turn"] = "W"

    def to_move(self, state):
        if state["turn"] == "W":
            return 0
        return 1

    def result(self, state):
        # the player who moved last either got through or took the last pawn
        if state["turn"] == "B":
            return 1
        return -1
