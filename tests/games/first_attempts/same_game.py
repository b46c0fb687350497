"""SameGame: clear groups of one colour, scoring (n - 2) squared for a group of n."""

import random
from collections import deque


def group_at(columns, x, y):
    colour = columns[x][y]
    found = {(x, y)}
    queue = deque([(x, y)])
    while queue:
        cx, cy = queue.popleft()
        for nx, ny in ((cx + 1, cy), (cx - 1, cy), (cx, cy + 1), (cx, cy - 1)):
            if nx < 0 or ny < 0 or (nx, ny) in found:
                continue
            try:
                if columns[nx][ny] == colour:
                    found.add((nx, ny))
                    queue.append((nx, ny))
            except IndexError:
                pass
    return found


class SameGame:
    def __init__(self, width=10, height=10, colours="RGBY", seed=1):
        rng = random.Random(seed)  # seeded, so it is always the same board
        self.layout = [[rng.choice(colours) for _ in range(height)] for _ in range(width)]

    def start(self):
        # (columns listed from the bottom up, points so far)
        return [column[:] for column in self.layout], 0

    def moves(self, state):
        columns, _ = state
        seen = set()
        for x, column in enumerate(columns):
            for y in range(len(column)):
                if (x, y) not in seen:
                    group = group_at(columns, x, y)
                    seen |= group
                    if len(group) > 1:
                        yield x, y

    def play(self, state, move):
        columns, points = state
        group = group_at(columns, *move)
        fallen = [
            [tile for y, tile in enumerate(column) if (x, y) not in group]
            for x, column in enumerate(columns)
        ]
        return list(filter(None, fallen)), points + (len(group) - 2) ** 2

    def score(self, state):
        columns, points = state
        return points if columns else points + 1000
