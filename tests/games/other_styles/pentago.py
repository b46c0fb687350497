"""Pentago: place a marble, and turn a quadrant."""

import itertools as it


def turned(block, clockwise):
    return [list(row) for row in (zip(*block[::-1]) if clockwise else reversed(list(zip(*block))))]


def lines(grid):
    yield from grid
    yield from zip(*grid)
    for offset in (-1, 0, 1):
        yield [grid[i][i + offset] for i in range(6) if 0 <= i + offset < 6]
        yield [grid[i][5 - i - offset] for i in range(6) if 0 <= i + offset < 6]


def winners(grid):
    runs = ((mark, len(list(run))) for line in lines(grid) for mark, run in it.groupby(line))
    return {mark for mark, length in runs if mark and length >= 5}


class Pentago:
    def start(self):
        return [[0] * 6 for _ in range(6)]

    def moves(self, grid):
        if winners(grid):
            return ()
        free = [divmod(i, 6) for i, mark in enumerate(it.chain(*grid)) if not mark]
        return [(*cell, quadrant, way) for cell, quadrant, way in it.product(free, range(4), ("cw", "ccw"))]

    def play(self, grid, move):
        row, col, quadrant, way = move
        grid[row][col] = 1 - 2 * self.to_move(grid)
        top, left = (3 * n for n in divmod(quadrant, 2))
        block = turned([line[left : left + 3] for line in grid[top : top + 3]], clockwise=way == "cw")
        for i, line in enumerate(block):
            grid[top + i][left : left + 3] = line

    def to_move(self, grid):
        return sum(sum(grid, []))

    def result(self, grid):
        return sum(winners(grid))
