"""A Morpion board for the terminal: numbered dots with their lines between them."""

from spielbaum.games.morpion.board import STEPS, Board

_WIDEST = 64
_STROKES = {"H": "─", "V": "│", "DN": "╲", "DP": "╱"}


def diagram(board: Board) -> str:
    """Return the board as text, with four columns and two rows a point. The edges show x and y."""
    xs, ys = (range(min(at), max(at) + 1) for at in zip(*board.dots, strict=True))
    if max(len(xs), len(ys)) > _WIDEST:
        return f"(The grid is {len(xs):,} by {len(ys):,} points: too large to show here.)"
    marks: dict[tuple[int, int], str] = {}
    for line in board.lines:
        step_x, step_y = STEPS[line.direction]
        for x, y in line.points(board.length - 1):
            for along in (1, 2, 3) if line.direction == "H" else (2,):
                at = 4 * x + along * step_x, 2 * y + step_y
                marks[at] = "╳" if at in marks else _STROKES[line.direction]
    for (x, y), number in board.dots.items():
        label = str(number % 1000) if number else "●"
        for index, character in enumerate(label, start=-(len(label) // 2)):
            marks[4 * x + index, 2 * y] = character
    rows = ["    " + "".join(f"{x:^4}" for x in xs)]
    for row in range(2 * ys[0], 2 * ys[-1] + 1):
        columns = range(4 * xs[0] - 1, 4 * xs[-1] + 2)
        edge = "    " if row % 2 else f"{row // 2:>3} "
        rows.append(edge + "".join(marks.get((column, row), " ") for column in columns))
    return "\n".join(row.rstrip() for row in rows)
