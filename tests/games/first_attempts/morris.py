"""Nine Men's Morris: form mills to take men until the opponent has two or cannot move."""

from collections import defaultdict
from dataclasses import dataclass, field

MILLS = [line.split() for line in (
    "a7 d7 g7", "b6 d6 f6", "c5 d5 e5", "a4 b4 c4", "e4 f4 g4", "c3 d3 e3", "b2 d2 f2", "a1 d1 g1",
    "a1 a4 a7", "b2 b4 b6", "c3 c4 c5", "d1 d2 d3", "d5 d6 d7", "e3 e4 e5", "f2 f4 f6", "g1 g4 g7",
)]
POINTS = sorted({point for mill in MILLS for point in mill})
NEIGHBOURS = defaultdict(list)
for mill in MILLS:
    for a, b in zip(mill, mill[1:]):
        NEIGHBOURS[a].append(b)
        NEIGHBOURS[b].append(a)
OTHER = {"white": "black", "black": "white"}


@dataclass
class State:
    board: dict = field(default_factory=lambda: dict.fromkeys(POINTS))
    in_hand: dict = field(default_factory=lambda: {"white": 9, "black": 9})
    turn: str = "white"
    must_remove: bool = False

    def points_of(self, colour):
        return [point for point, owner in self.board.items() if owner == colour]

    def in_mill(self, point):
        colour = self.board[point]
        return any(all(self.board[p] == colour for p in mill) for mill in MILLS if point in mill)


class NineMensMorris:
    repetitions = 3

    def __init__(self, flying=True):
        self.flying = flying

    def start(self):
        return State()

    def moves(self, state):
        men, empty = state.points_of(state.turn), state.points_of(None)
        if len(men) + state.in_hand[state.turn] < 3:
            return []
        if state.must_remove:
            enemies = state.points_of(OTHER[state.turn])
            loose = [p for p in enemies if not state.in_mill(p)]
            return [("remove", p) for p in loose or enemies]
        if state.in_hand[state.turn] > 0:
            return [("place", p) for p in empty]
        if self.flying and len(men) == 3:
            return [("move", p, q) for p in men for q in empty]
        return [("move", p, q) for p in men for q in NEIGHBOURS[p] if q in empty]

    def play(self, state, move):
        match move:
            case ("place", point):
                state.board[point] = state.turn
                state.in_hand[state.turn] -= 1
                state.must_remove = state.in_mill(point)
            case ("move", source, target):
                state.board[source], state.board[target] = None, state.turn
                state.must_remove = state.in_mill(target)
            case ("remove", point):
                state.board[point] = None
                state.must_remove = False
            case _:
                raise ValueError(f"Unknown move: {move!r}")
        if not state.must_remove:
            state.turn = OTHER[state.turn]

    def to_move(self, state):
        return ["white", "black"].index(state.turn)

    def result(self, state):
        return -1 if state.turn == "white" else 1  # whoever is stuck has lost
