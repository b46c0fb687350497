"""Recover a playable order from the lines of a drawing, in linear time.

Demaine, Demaine, Langerman and Langerman (2006): draw any line that lacks exactly one dot, and go
on. Which one is taken first never matters, so a drawing is a game exactly when this uses it up.
"""

from collections import defaultdict, deque
from collections.abc import Mapping

from spielbaum.games.morpion.board import Board, Line, Move, Point, show_point

_MOST_NAMED = 5


def playable_order(start: Board, rows: Mapping[Line, int]) -> tuple[list[Move], str | None]:
    """Return the moves that can be drawn, and why the rest cannot.

    `rows` gives the row of the file in which each line stands.
    """
    board = start.copy()

    def name(line: Line) -> str:
        return f"{line.show(board.length)} in row {rows[line]}"

    missing = {line: len(board.holes(line)) for line in rows}
    waiting: defaultdict[Point, list[Line]] = defaultdict(list)
    for line in rows:
        for point in board.holes(line):
            waiting[point].append(line)
    ready = deque(line for line in rows if missing[line] == 1)
    moves: list[Move] = []
    while ready:
        line = ready.popleft()
        if other := board.clash(line):
            clash = board.show_clash(line, other, f"the line {name(other)}")
            return moves, f"The line {name(line)} {clash}."
        move = board.move_along(line)
        if move is None:
            rival = moves[board.dots[_newest_dot(board, line)] - 1]
            both = f"The lines {name(rival.line)} and {name(line)}"
            return moves, f"{both} both need {show_point(rival.dot)} as their new dot."
        board.play(move)
        moves.append(move)
        for other in waiting.pop(move.dot):
            missing[other] -= 1
            if missing[other] == 1:
                ready.append(other)
    left = sorted((line for line in rows if line not in board.lines), key=missing.__getitem__)
    if not left:
        return moves, None
    named = [f"{name(line)} {_obstacle(board, line)}" for line in left[:_MOST_NAMED]]
    more = [f"and {len(left) - _MOST_NAMED:,} more"] if len(left) > _MOST_NAMED else []
    return moves, f"{len(left):,} of the lines cannot be drawn: {'; '.join(named + more)}."


def _newest_dot(board: Board, line: Line) -> Point:
    return max(line.points(board.length), key=board.dots.__getitem__)


def _obstacle(board: Board, line: Line) -> str:
    holes = board.holes(line)
    return f"lacks {' and '.join(map(show_point, holes))}" if holes else "would add no dot"
