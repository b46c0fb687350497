"""Ultimate tic-tac-toe."""

import copy

WINS = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Grid(list):
    def winner(self):
        for a, b, c in WINS:
            if self[a] and self[a] == self[b] == self[c]:
                return self[a]


class Game:
    def start(self):
        return {"boards": [Grid([""] * 9) for _ in range(9)], "next": None, "marks": ["X", "O"]}

    def winner(self, state):
        return Grid(board.winner() for board in state["boards"]).winner()

    def moves(self, state):
        if self.winner(state):
            return []
        playable = [i for i, board in enumerate(state["boards"]) if not board.winner() and "" in board]
        boards = [state["next"]] if state["next"] in playable else playable
        return [[i, j] for i in boards for j in range(9) if state["boards"][i][j] == ""]

    def play(self, state, move):
        state = copy.deepcopy(state)
        i, j = move
        state["boards"][i][j] = state["marks"][0]
        state["marks"].reverse()
        state.update(next=j)
        return state

    def to_move(self, state):
        return "XO".index(state["marks"][0])

    def result(self, state):
        return {"X": 1, "O": -1, None: 0}[self.winner(state)]
