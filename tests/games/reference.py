"""The two-player rules, written to be obviously right. They share no code with the product.

Each has `moves()` as texts, `play(text)`, `side`, and `winner()` once there are no moves.
"""

import itertools


class Nested:
    def __init__(self, levels, dims=2, tiebreak=False):
        self.levels, self.tiebreak, self.side, self.last = levels, tiebreak, 0, None
        spots = list(itertools.product(range(3), repeat=dims))
        axes = "ABC", "123", "xyz"
        name = {spot: "".join(axes[axis][at] for axis, at in enumerate(spot)) for spot in spots}
        self.parts = list(name.values())
        self.rows = [
            [name[spot] for spot in (a, b, c)]
            for a, b, c in itertools.combinations(spots, 3)
            if all(x + z == 2 * y for x, y, z in zip(a, b, c, strict=True))
        ]
        self.closed = {}  # From a path to its owner, or to None for a drawn board.

    def open_cells(self, path):
        if any(path[:length] in self.closed for length in range(len(path) + 1)):
            return []
        if len(path) == self.levels:
            return ["".join(path)]
        return [cell for part in self.parts for cell in self.open_cells((*path, part))]

    def moves(self):
        return (self.last and self.open_cells(self.last[1:])) or self.open_cells(())

    def play(self, text):
        width = len(self.parts[0])
        self.last = tuple(text[at : at + width] for at in range(0, len(text), width))
        self.closed[self.last] = self.side
        for length in reversed(range(self.levels)):
            board = self.last[:length]
            owners = {part: self.closed.get((*board, part), "open") for part in self.parts}
            if any(all(owners[part] == self.side for part in row) for row in self.rows):
                self.closed[board] = self.side
            elif "open" not in owners.values():
                self.closed[board] = None
        self.side = 1 - self.side

    def winner(self):
        won = [self.closed.get((part,)) for part in self.parts]
        if self.closed[()] is None and self.tiebreak and won.count(0) != won.count(1):
            return int(won.count(1) > won.count(0))
        return self.closed[()]


class Explode:
    def __init__(self):
        self.count = dict.fromkeys((1, 2, 6, 7, 19, 20, 24, 25), 1)
        self.owner = {cell: int(cell > 7) for cell in self.count}
        self.side = 0

    def moves(self):
        if len(set(self.owner.values())) == 1:
            return []
        return [str(cell) for cell, owner in self.owner.items() if owner == self.side]

    def play(self, text):
        self.count[int(text)] += 1
        while cell := next((cell for cell, count in self.count.items() if count > 5), None):
            self.count[cell] -= 5
            row, column = divmod(cell - 1, 5)
            for y, x in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
                if 0 <= x < 5 and 0 <= y < 5:
                    self.owner[5 * y + x + 1] = self.side
                    self.count[5 * y + x + 1] = self.count.get(5 * y + x + 1, 0) + 1
        self.side = 1 - self.side

    def winner(self):
        return self.owner[1]


def _towards(point, across, up):
    """The point that a line leads to, if there is one."""
    other = f"{chr(ord(point[0]) + across)}{int(point[1]) + up}"
    hubs = {"d2", "b4", "d4", "f4", "d6"}
    return other if other in CROSS and (not (across and up) or {point, other} & hubs) else None


CROSS = {f + r for f in "abcdefg" for r in "1234567" if f in "cde" or r in "345"}
WAYS = [way for way in itertools.product((-1, 0, 1), repeat=2) if any(way)]
LINES = {(point, way): _towards(point, *way) for point in CROSS for way in WAYS}


class FoxAndHens:
    def __init__(self, back=False, diagonals=False, stall=9, penalty=False):
        self.hens = {point for point in CROSS if point[1] <= "4"}
        self.foxes = {"c7", "e7"} if back else {"c5", "e5"}
        self.stall = {p for p in CROSS if p[1] >= "5" and (stall == 13 or p[0] in "cde")}
        self.hen_ways = [(-1, 0), (1, 0), (0, 1)] + [(-1, 1), (1, 1)] * diagonals
        self.penalty, self.side, self.quiet = penalty, 0, 0
        self.chain, self.put_back = None, False

    def steps(self, pieces, ways):
        empty = CROSS - self.hens - self.foxes
        return [f"{p}-{LINES[p, way]}" for p in pieces for way in ways if LINES[p, way] in empty]

    def jumps(self, foxes):
        return {
            f"{fox}x{LINES[hen, way]}": hen
            for fox in foxes
            for way in WAYS
            if (hen := LINES[fox, way]) in self.hens
            and LINES[hen, way] in CROSS - self.hens - self.foxes
        }

    def possible(self):
        if self.put_back:
            return [f"@{point}" for point in CROSS - self.hens - self.foxes]
        if self.side == 0:
            return self.steps(self.hens, self.hen_ways)
        jumps = list(self.jumps([self.chain] if self.chain else self.foxes))
        if self.chain or (jumps and not self.penalty):
            return jumps
        return jumps + self.steps(self.foxes, WAYS)

    def moves(self):
        return [] if self.winner() is not None or self.quiet >= 100 else self.possible()

    def winner(self):
        if self.stall <= self.hens or not self.foxes:
            return 0
        if len(self.hens) < len(self.stall):
            return 1
        return None if self.possible() else 1 - self.side

    def play(self, text):
        source, target = text[:2], text[-2:]
        self.quiet += 1
        if self.put_back:
            self.foxes.add(target)
            self.put_back = False
        elif self.side == 0:
            self.hens = self.hens - {source} | {target}
            self.side, self.quiet = 1, self.quiet if source[1] == target[1] else 0
        elif "x" in text:
            self.hens.remove(self.jumps([source])[text])
            self.foxes, self.quiet = self.foxes - {source} | {target}, 0
            self.chain = target if self.jumps([target]) else None
            if not self.chain:
                self.side, self.put_back = 0, len(self.foxes) == 1
        else:
            lazy = {fox for fox in self.foxes if self.jumps([fox])}
            self.foxes = (self.foxes - {source} | {target}) - ({target} if source in lazy else lazy)
            self.side = 0
