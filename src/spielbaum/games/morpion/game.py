"""Morpion Solitaire's options, and its positions on the unbounded board."""

import functools
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spielbaum.games.game import Game
from spielbaum.games.morpion import keys, tracks
from spielbaum.games.morpion.board import STEPS, Board, Line, Move, Point
from spielbaum.games.morpion.diagram import diagram
from spielbaum.games.morpion.patterns import Pattern, PatternKind, cross
from spielbaum.games.morpion.rules import AT_THE_EDGE, Morpion, MorpionDuel
from spielbaum.games.position import Position, illegal
from spielbaum.games.protocols import State
from spielbaum.support.errors import IllegalMoveError, InputError, OutgrownError
from spielbaum.support.options import Choice, option
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.games.canvas import Canvas

VARIANTS = [f"{length}{rule}" for length in range(3, 7) for rule in "TD"]
_RECORDS = {
    "5T": {"the best by a human": 170, "the world record": 178},
    "5D": {"the best by a human": 68, "the world record": 82},
    "4T": {"the proven optimum": 62},
    "4D": {"the proven optimum": 35},
}
_MILESTONES = {"5T": {"Juillé's evolution": 122}}


@dataclass(frozen=True)
class MorpionGame(Game):
    """Morpion Solitaire: add a dot and draw a line through it, as often as you can."""

    name = "morpion"
    variant: str = option("5T", Choice(*VARIANTS), "dots in a line, then Touching or Disjoint")
    start: Pattern | None = option(None, PatternKind(), "a start pattern, in place of the cross")
    players: int = option(1, Choice(1, 2), "players; of two, whoever cannot move loses")

    @property
    def length(self) -> int:
        return int(self.variant[0])

    @property
    def disjoint(self) -> bool:
        return self.variant[1] == "D"

    @functools.cached_property
    def start_dots(self) -> Pattern:
        return self.start or cross(self.length)

    @property
    def label(self) -> str:
        return f"{self.name}-{self.variant}{'-pattern' if self.start else ''}"

    def is_spelt(self, key: str) -> bool:
        return key == "variant" or super().is_spelt(key)

    def make_rules(self) -> Morpion:
        right, down = self._offset
        dots = tuple((x + right, y + down) for x, y in self.start_dots)
        return (Morpion if self.players == 1 else MorpionDuel)(self.length, self.disjoint, dots)

    def begin(self, text: str | None = None) -> "MorpionPosition":
        board = Board(self.length, self.disjoint, sorted(self.start_dots))
        position = MorpionPosition(self, board, ()).play(text or "")
        assert isinstance(position, MorpionPosition)
        return position

    def known_records(self) -> dict[str, int]:
        return _RECORDS.get(self.variant, {}) if self.start_dots == cross(self.length) else {}

    def milestones(self) -> dict[str, int]:
        return _MILESTONES.get(self.variant, {}) if self.known_records() else {}

    def likeness(self, finished: Position) -> Hashable:
        """Its dots, in whichever way lines join them, up to the start's symmetries."""
        assert isinstance(finished, MorpionPosition)
        across, down, symmetries = map(int, keys.frame_of(sorted(self.start_dots)))
        centred = [(2 * x - across, 2 * y - down) for x, y in finished.board.dots]
        return min(
            tuple(sorted(keys.transform(x, y, symmetry) for x, y in centred))
            for symmetry in range(8)
            if symmetries >> symmetry & 1
        )

    def read_moves(self, text: str) -> list[str]:
        return [str(Move.parse(word)) for word in super().read_moves(text)]

    def complete_move(self, position: Position, typed: str) -> str:
        """`x,y` stands for the only move that adds this dot."""
        dot = re.fullmatch(r"\(?(-?\d+)[, ]+(-?\d+)\)?", typed)
        if not dot:
            return typed
        fitting = [move for move in position.moves if move.split(",")[1:3] == list(dot.groups())]
        if len(fitting) != 1:
            choose = f"Choose one of: {' '.join(fitting)}" if fitting else "`moves` lists those."
            raise InputError(f"{counted(len(fitting), 'legal move')} add that dot. {choose}")
        return fitting[0]

    def diagram(self, position: Position) -> str:
        assert isinstance(position, MorpionPosition)
        return diagram(position.board)

    def draw(self, position: Position) -> "Canvas":
        from spielbaum.games.morpion.picture import picture

        assert isinstance(position, MorpionPosition)
        return picture(position.board, position.legal, self.variant)

    @functools.cached_property
    def _offset(self) -> Point:
        """What puts the start in the middle of the compiled board."""
        xs, ys = zip(*self.start_dots, strict=True)
        return (tracks.SIDE - min(xs) - max(xs)) // 2, (tracks.SIDE - min(ys) - max(ys)) // 2

    def number_of(self, line: Line) -> int:
        right, down = self._offset
        x, y = line.x + right, line.y + down
        if not (0 <= x < tracks.SIDE and 0 <= y < tracks.SIDE):
            raise OutgrownError(AT_THE_EDGE)
        return tracks.numbers_of(x, y)[list(STEPS).index(line.direction)]

    def line_of(self, number: int) -> Line:
        direction, x, y = tracks.locate(number)
        return Line(list(STEPS)[direction], x - self._offset[0], y - self._offset[1])


class MorpionPosition(Position):
    game: MorpionGame

    def __init__(self, game: MorpionGame, board: Board, history: tuple[str, ...]) -> None:
        self.game, self.origin, self.history = game, None, history
        self.board = board

    @functools.cached_property
    def numbers(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(map(self.game.number_of, self.board.lines))

    def play_legal(self, move: str) -> Position:
        return self.follow([move])[0]

    def rewound(self, count: int) -> Position:
        return self.game.begin().follow(self.history[:count])[0]

    @functools.cached_property
    def legal(self) -> list[Move]:
        return sorted(self.board.legal_moves(), key=lambda move: (move.y, move.x, move))

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(map(str, self.legal))

    @property
    def to_move(self) -> int:
        return 0 if self.game.is_puzzle else len(self.history) % 2

    @property
    def score(self) -> int:
        return len(self.history)

    @property
    def winner(self) -> int | None:
        return None if self.game.is_puzzle or not self.over else 1 - self.to_move

    def follow(self, moves: Iterable[str]) -> tuple[Position, IllegalMoveError | None]:
        board, history, error = self.board.copy(), list(self.history), None
        for text in moves:
            move = Move.parse(text)
            if fault := board.fault(move):
                error = illegal(len(history) + 1, text, fault)
                break
            board.play(move)
            history.append(text)
        return MorpionPosition(self.game, board, tuple(history)), error

    def after(self, numbers: Iterable[int]) -> Position:
        board, history = self.board.copy(), list(self.history)
        for number in numbers:
            move = board.move_along(self.game.line_of(int(number)))
            if move is None or board.fault(move):
                raise AssertionError(f"The compiled rules played an illegal move after {history}.")
            board.play(move)
            history.append(str(move))
        return MorpionPosition(self.game, board, tuple(history))

    def numbered_moves(self) -> dict[int, str]:
        return {self.game.number_of(move.line): str(move) for move in self.legal}

    def number_of(self, move: str) -> int:
        return self.game.number_of(Move.parse(move).line)

    def state(self) -> State:
        rules = self.game.rules
        state: State = rules.start()
        for number in self.numbers:
            rules.play(state, number)
        return state
