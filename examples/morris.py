"""Nine Men's Morris: `spielbaum serve examples/morris.py`."""

from dataclasses import dataclass
from itertools import pairwise

import spielbaum as sb

ROWS = "a7 d7 g7, b6 d6 f6, c5 d5 e5, a4 b4 c4, e4 f4 g4, c3 d3 e3, b2 d2 f2, a1 d1 g1"
COLUMNS = "a1 a4 a7, b2 b4 b6, c3 c4 c5, d1 d2 d3, d5 d6 d7, e3 e4 e5, f2 f4 f6, g1 g4 g7"
MILLS = [mill.split() for mill in f"{ROWS}, {COLUMNS}".split(",")]
LINES = [pair for mill in MILLS for pair in pairwise(mill)]
POINTS = {name: (ord(name[0]), -int(name[1])) for mill in MILLS for name in mill}
MILLS_AT = {name: [mill for mill in MILLS if name in mill] for name in POINTS}
NEIGHBOURS = {a: [b for b in POINTS if (a, b) in LINES or (b, a) in LINES] for a in POINTS}
MEN = "XO"


@dataclass
class State:
    board: dict
    in_hand: list
    side: int = 0
    must_take: bool = False

    def points_with(self, man):
        return [point for point, held in self.board.items() if held == man]

    def is_in_a_mill(self, point):
        man = self.board[point]
        return any(all(self.board[each] == man for each in mill) for mill in MILLS_AT[point])

    def count(self, side):
        return len(self.points_with(MEN[side])) + self.in_hand[side]


@dataclass
class Morris:
    """Place your men, and then move them along the lines. Three in a line take an enemy man."""

    men: int = 9

    repetitions = 3

    def start(self):
        return State(dict.fromkeys(POINTS, "."), [self.men, self.men])

    def moves(self, state):
        if state.count(state.side) < 3:
            return []
        if state.must_take:
            enemies = state.points_with(MEN[1 - state.side])
            loose = [point for point in enemies if not state.is_in_a_mill(point)]
            return [(point,) for point in loose or enemies]
        empty = state.points_with(".")
        if state.in_hand[state.side]:
            return [(point,) for point in empty]
        own = state.points_with(MEN[state.side])
        if len(own) == 3:  # The last three men may fly.
            return [(a, b) for a in own for b in empty]
        return [(a, b) for a in own for b in NEIGHBOURS[a] if state.board[b] == "."]

    def play(self, state, move):
        match move:
            case (point,) if state.must_take:
                state.board[point] = "."
                state.must_take = False
            case (point,):
                state.in_hand[state.side] -= 1
                state.board[point] = MEN[state.side]
                state.must_take = state.is_in_a_mill(point)
            case (source, target):
                state.board[source] = "."
                state.board[target] = MEN[state.side]
                state.must_take = state.is_in_a_mill(target)
        if not state.must_take:
            state.side = 1 - state.side

    def to_move(self, state):
        return state.side

    def result(self, state):
        return -1 if state.side == 0 else 1

    def evaluate(self, state):
        lead = state.count(0) - state.count(1)
        return 50 * (lead + state.must_take * (1 - 2 * state.side))

    def picture(self, state):
        return sb.Graph(POINTS, LINES, state.board)

    def remark(self, state):
        if state.count(state.side) < 3:
            return "Two men are too few."
        if state.must_take:
            return "That is a mill, so take a man."
        if any(state.in_hand):
            return f"The sides have {state.in_hand[0]} and {state.in_hand[1]} men to place."
        return None if self.moves(state) else "No man can move."
