"""A game with a die. Try `spielbaum solve examples/pig.py`."""

from dataclasses import dataclass

import spielbaum as sb


@dataclass
class State:
    banked: list
    stake: int = 0
    side: int = 0
    rolling: bool = False


class Pig:
    """Roll a die as often as you dare, and hold to bank the sum. A 1 loses it, and ends your turn.

    The first to bank the goal wins.
    """

    def __init__(self, goal=100):
        self.goal = goal

    def start(self):
        return State([0, 0])

    def to_move(self, state):
        return sb.CHANCE if state.rolling else state.side

    def moves(self, state):
        if max(state.banked) >= self.goal:
            return []
        if state.rolling:
            return [1, 2, 3, 4, 5, 6]
        has_enough = state.banked[state.side] + state.stake >= self.goal
        return ["hold"] if has_enough else ["roll", "hold"]

    def play(self, state, move):
        state.rolling = move == "roll"
        if move == "hold":
            state.banked[state.side] += state.stake
        if move in ("hold", 1):
            state.stake = 0
            state.side = 1 - state.side
        elif move != "roll":
            state.stake += move

    def result(self, state):
        return 1 if state.banked[0] >= self.goal else -1

    def diagram(self, state):
        first, second = state.banked
        return f"First    {first:3}\nSecond   {second:3}\nAt stake {state.stake:3}"
