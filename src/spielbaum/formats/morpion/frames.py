"""A file's own coordinates, in which its faults are named, and the way from them to ours."""

from collections.abc import Iterable
from typing import NamedTuple

from spielbaum.formats.record import GameRecord, Notes
from spielbaum.games.morpion.board import Board, Move
from spielbaum.games.morpion.game import MorpionGame


class Frame(NamedTuple):
    """The coordinates of a file, in which our point (0,0) lies at (left, top)."""

    game: MorpionGame
    left: int = 0
    top: int = 0

    def start(self) -> Board:
        dots = sorted((x + self.left, y + self.top) for x, y in self.game.start_dots)
        return Board(self.game.length, self.game.disjoint, dots)

    def ours(self, moves: Iterable[Move]) -> tuple[str, ...]:
        return tuple(str(m._replace(x=m.x - self.left, y=m.y - self.top)) for m in moves)

    def record(
        self, moves: Iterable[tuple[Move, str]], notes: Notes, variant_is_guessed: bool = False
    ) -> GameRecord:
        """Record the moves as far as they are legal. Each comes with its place in the file."""
        board = self.start()
        legal: list[Move] = []
        fault = None
        for move, where in moves:
            if why := board.fault(move):
                fault = f"Move {len(legal) + 1}, {where}, is illegal: {why}."
                break
            board.play(move)
            legal.append(move)
        return GameRecord(self.game, self.ours(legal), None, notes, fault, variant_is_guessed)
