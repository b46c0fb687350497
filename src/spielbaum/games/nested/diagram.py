"""A nested board for the terminal. Dots are legal moves, and closed boards are in lower case."""

import itertools

from spielbaum.core.protocol import State
from spielbaum.games import fen
from spielbaum.games.nested.notation import Notation
from spielbaum.games.nested.positions import DRAWN, cell_at, mark_at
from spielbaum.games.nested.rules import Nested

# The lines between columns and between rows, by the level of the border.
_BARS = " ", " │ ", " ┃ ", " ║ "
_RULES = " ─━═"


def diagram(rules: Nested, notation: Notation, state: State) -> str:
    grid = notation.grid
    open_leaves = rules.open_leaves(state)

    def symbol(path: int) -> str:
        mark = cell_at(rules, state, path)
        leaf, cell = divmod(path, rules.parts)
        if mark == fen.EMPTY:
            return "·" if leaf in open_leaves and state.free[leaf] >> cell & 1 else " "
        return mark if state.free[leaf] or rules.levels == 1 else mark.lower()

    def border(one: int, other: int) -> int:
        """Return how many levels of boards separate two neighbouring cells."""
        return sum(one // rules.parts**up != other // rules.parts**up for up in range(1, 4))

    def join(texts: list[str], bars: bool) -> str:
        line = texts[0]
        for (one, other), text in zip(itertools.pairwise(grid[0]), texts[1:], strict=True):
            level = border(one, other)
            bar = _BARS[level] if level or one // 9 == other // 9 else "  "
            line += (bar if bars else " " * len(bar)) + text
        return line

    margin = " " * (2 * rules.levels + 1)
    lines = []
    for index, row in enumerate(grid):
        body = join([symbol(path) for path in row], bars=True)
        if index and (level := border(grid[index - 1][0], row[0])):
            lines.append(margin + _RULES[level] * len(body))
        letters = [step[0] for step in notation.shown(row[0], rules.levels).split(";")]
        lines.append(f"{' '.join(letters)}  {body}")
    columns = [notation.shown(path, rules.levels).split(";") for path in grid[0]]
    for depth in reversed(range(rules.levels)):
        label = notation.alphabet(depth)[0] if rules.levels > 1 else ""
        lines.append(label.ljust(len(margin)) + join([steps[depth][1] for steps in columns], False))
    if rules.dims == 3:
        lines.append("Layers x, y, z run from left to right in a small board, and downward above.")
    return "\n".join(line.rstrip() for line in lines + _closed_boards(rules, notation, state))


def _closed_boards(rules: Nested, notation: Notation, state: State) -> list[str]:
    closed: dict[str, list[str]] = {"X": [], "O": [], DRAWN: [], fen.EMPTY: []}
    boards = [(0, 0, 0)] if rules.levels > 1 else []
    for board, path, depth in boards:  # Grows by the open boards that are not leaves.
        for part in range(rules.parts):
            mark = mark_at(rules, state, board, part)
            inner = rules.parts * path + part
            closed[mark].append(notation.shown(inner, depth + 1))
            if mark == fen.EMPTY and depth + 2 < rules.levels:
                boards.append((rules.parts * board + 1 + part, inner, depth + 1))
    names = {"X": "Won by X", "O": "Won by O", DRAWN: "Drawn"}
    return [f"{name}: {' '.join(closed[mark])}" for mark, name in names.items() if closed[mark]]
