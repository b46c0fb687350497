import spielbaum as sb

DICE = sb.CHANCE


class Race:
    """Walk one step, or leap: that is 3 steps with odds of 2 to 3, or else back to the start."""

    def __init__(self, players=3, goal=4):
        self.sides = ["Ann", "Bob", "Cy", "Di"][:players]
        self.goal = goal

    def start(self):
        return {"at": [0] * len(self.sides), "turn": 0, "leaping": False}

    def to_move(self, state):
        return DICE if state["leaping"] else state["turn"]

    def moves(self, state):
        if max(state["at"]) >= self.goal:
            return []
        return ["far", "fall"] if state["leaping"] else ["walk", "leap"]

    def odds(self, state, move):
        return 2 if move == "far" else 3

    def play(self, state, move):
        state["leaping"] = move == "leap"
        if move != "leap":
            side = state["turn"]
            state["at"][side] += {"walk": 1, "far": 3, "fall": -state["at"][side]}[move]
            state["turn"] = (side + 1) % len(self.sides)

    def payoffs(self, state):
        return [1 if at >= self.goal else -1 for at in state["at"]]
