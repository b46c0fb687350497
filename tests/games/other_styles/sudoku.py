"""A Sudoku of 4 by 4 cells: fill in as many as you can."""

from functools import cache, partial

DIGITS = set("1234")
PUZZLE = "1..4" ".4.." "..4." "4..1"


@cache
def peers(cell):
    r, c = divmod(cell, 4)
    return [i for i in range(16) if i // 4 == r or i % 4 == c or (i // 8, i % 4 // 2) == (r // 2, c // 2)]


def candidates(grid, cell):
    return DIGITS.difference(grid[i] for i in peers(cell))


class Sudoku:
    def start(self):
        return list(PUZZLE)

    def moves(self, grid):
        options = partial(candidates, grid)
        empty = [i for i, digit in enumerate(grid) if not digit.isdigit()]
        if not empty:
            return []
        cell = min(empty, key=lambda i: len(options(i)))
        return [f"{cell:02d}={digit}" for digit in sorted(options(cell))]

    def play(self, grid, move):
        cell, digit = map(int, move.split("="))
        grid[cell] = str(digit)

    def score(self, grid):
        return 16 - grid.count(".")
