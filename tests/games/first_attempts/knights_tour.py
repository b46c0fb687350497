"""Knight's tour: visit as many squares as you can, none of them twice."""

from itertools import permutations

JUMPS = [(a, b) for a, b in permutations([-2, -1, 1, 2], 2) if abs(a) != abs(b)]


class KnightsTour:
    # The state is the tuple of the squares visited so far.

    def __init__(self, n=6, first="a1"):
        self.first = first
        self.graph = {}
        for x in range(n):
            for y in range(n):
                self.graph[self.name(x, y)] = [
                    self.name(x + dx, y + dy)
                    for dx, dy in JUMPS
                    if x + dx in range(n) and y + dy in range(n)
                ]
        assert first in self.graph, f"{first} is not on a {n}x{n} board"

    @staticmethod
    def name(x, y):
        return chr(ord("a") + x) + str(y + 1)

    def start(self):
        return (self.first,)

    def onward(self, path, square):
        return [s for s in self.graph[square] if s not in path]

    def moves(self, path):
        # Warnsdorff's rule: list the squares with the fewest ways out first.
        return sorted(self.onward(path, path[-1]), key=lambda s: len(self.onward(path, s)))

    def play(self, path, square):
        return path + (square,)

    def score(self, path):
        return len(path)
