"""Verifying a shuffled drawing takes time in proportion to its lines."""

import functools
import random
import tempfile
from collections import deque
from pathlib import Path

from harness import median_in_turns, seconds_of

import spielbaum as sb
from spielbaum.games.morpion.board import STEPS, Line
from spielbaum.games.morpion.game import MorpionGame


def write_drawing(path: Path, count: int) -> None:
    """Lines of three never run out."""
    board = MorpionGame("3T").begin().board
    waiting = deque(move.line for move in board.legal_moves())
    while len(board.lines) < count:
        move = board.move_along(waiting.popleft())
        if move and not board.fault(move):
            board.play(move)
            waiting.extend(Line(way, *move.dot).shifted(-k) for way in STEPS for k in range(3))
    rows = [" ".join(map(str, (*line.point(0), *line.point(2)))) for line in board.lines]
    random.Random(1).shuffle(rows)
    path.write_text("\n".join(rows))
    assert sb.verify(path).score == count


def seconds_to_verify(path: Path) -> float:
    return seconds_of(lambda: sb.verify(path))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        paths = {count: Path(folder, f"{count}.lines") for count in (10_000, 100_000)}
        for count, path in paths.items():
            write_drawing(path, count)
        small, large = median_in_turns(
            {path.name: functools.partial(seconds_to_verify, path) for path in paths.values()}, 3
        ).values()
    print(f"10,000 lines: {small:.2f} s. 100,000 lines: {large:.2f} s. {large / small:.1f}×")
