"""Othello: trap your opponent's discs to flip them, and finish with the most."""

import copy
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from itertools import product

DIRECTIONS = [d for d in product((-1, 0, 1), repeat=2) if d != (0, 0)]


class Disc(Enum):
    BLACK = 0
    WHITE = 1

    @property
    def opponent(self):
        return Disc.WHITE if self is Disc.BLACK else Disc.BLACK


@dataclass
class GameState:
    board: list[list[Disc | None]]
    turn: Disc = Disc.BLACK


class Othello:
    def __init__(self, size: int = 8):
        self.size = size

    def start(self) -> GameState:
        board = [[None] * self.size for _ in range(self.size)]
        mid = self.size // 2
        board[mid - 1][mid - 1] = board[mid][mid] = Disc.WHITE
        board[mid - 1][mid] = board[mid][mid - 1] = Disc.BLACK
        return GameState(board)

    def _inside(self, r, c):
        return 0 <= r < self.size and 0 <= c < self.size

    def _flips(self, board, row, col, colour):
        flipped = []
        for dr, dc in DIRECTIONS:
            run = []
            r, c = row + dr, col + dc
            while self._inside(r, c) and board[r][c] is colour.opponent:
                run.append((r, c))
                r, c = r + dr, c + dc
            if self._inside(r, c) and board[r][c] is colour:
                flipped.extend(run)
        return flipped

    def _placements(self, board, colour):
        return [(r, c) for r, c in product(range(self.size), repeat=2)
                if board[r][c] is None and self._flips(board, r, c, colour)]

    def moves(self, state: GameState):
        options = self._placements(state.board, state.turn)
        if not options and self._placements(state.board, state.turn.opponent):
            return ["pass"]
        return options

    def play(self, state: GameState, move) -> GameState:
        new_state = copy.deepcopy(state)
        if move != "pass":
            row, col = move
            for r, c in [move] + self._flips(state.board, row, col, state.turn):
                new_state.board[r][c] = state.turn
        new_state.turn = state.turn.opponent
        return new_state

    def to_move(self, state: GameState) -> int:
        return state.turn.value

    def result(self, state: GameState) -> int:
        tally = Counter(disc for row in state.board for disc in row)
        black, white = tally[Disc.BLACK], tally[Disc.WHITE]
        return (black > white) - (black < white)
