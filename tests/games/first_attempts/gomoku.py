"""Gomoku on a 9 by 9 board: five or more stones in a row win."""

from itertools import count, takewhile


class Goban:
    def __init__(self):
        self.stones = [set(), set()]
        self.history = []

    @property
    def current(self):
        return len(self.history) % 2

    def __contains__(self, point):
        return any(point in stones for stones in self.stones)

    def last_move_won(self):
        if not self.history:
            return False
        x, y = self.history[-1]
        theirs = self.stones[1 - self.current]

        def run(dx, dy):
            ray = ((x + k * dx, y + k * dy) for k in count(1))
            return len(list(takewhile(lambda p: p in theirs, ray)))

        axes = ((1, 0), (0, 1), (1, 1), (1, -1))
        return max(run(dx, dy) + 1 + run(-dx, -dy) for dx, dy in axes) >= 5


class Gomoku:
    SIZE = 9

    def start(self):
        return Goban()

    def moves(self, goban):
        if goban.last_move_won():
            return
        for n in range(self.SIZE ** 2):
            point = divmod(n, self.SIZE)
            if point not in goban:
                yield point

    def play(self, goban, point):
        goban.stones[goban.current].add(point)
        goban.history.append(point)

    def to_move(self, goban):
        return goban.current

    def result(self, goban):
        return (-1, 1)[goban.current] if goban.last_move_won() else 0
