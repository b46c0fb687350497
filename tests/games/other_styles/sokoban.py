"""Sokoban: push every box onto a goal in as few steps as you can."""

LEVEL = """
#######
#.  $ #
# $@# #
#.    #
#######
"""
DIRECTIONS = {"up": -1j, "down": 1j, "left": -1, "right": 1}


class Sokoban:
    minimise = True

    def __init__(self):
        rows = LEVEL.strip().splitlines()
        self.grid = {complex(x, y): c for y, row in enumerate(rows) for x, c in enumerate(row)}

    def find(self, symbol):
        return {z for z, c in self.grid.items() if c == symbol}

    def start(self):
        (keeper,) = self.find("@")
        return dict(keeper=keeper, boxes=self.find("$"), steps=0)

    def moves(self, s):
        if s["boxes"] == self.find(".") or s["steps"] == 30:
            return []
        blocked = self.find("#") | s["boxes"]
        return [
            name
            for name, d in DIRECTIONS.items()
            if s["keeper"] + d * (1 + (s["keeper"] + d in s["boxes"])) not in blocked
        ]

    def play(self, s, move):
        keeper = s["keeper"] + DIRECTIONS[move]
        boxes = {z + DIRECTIONS[move] if z == keeper else z for z in s["boxes"]}
        return {**s, "keeper": keeper, "boxes": boxes, "steps": s["steps"] + 1}

    def score(self, s):
        return s["steps"] + 100 * len(s["boxes"] - self.find("."))
