"""A position of Morpion Solitaire, on the unbounded board."""

import functools
from collections.abc import Iterable

from spielbaum.core.game import Game, Position, illegal
from spielbaum.core.protocol import State
from spielbaum.games.morpion.board import Board, Move
from spielbaum.games.morpion.families import Grid
from spielbaum.games.morpion.numbering import Numbering
from spielbaum.support.errors import IllegalMoveError


class MorpionPosition(Position):
    def __init__(
        self, game: Game, numbering: Numbering, board: Board, history: tuple[str, ...]
    ) -> None:
        self.game = game
        self.origin = None
        self.history = history
        self.board = board
        self._numbering = numbering

    @functools.cached_property
    def numbers(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(map(self._numbering.number_of, self.board.lines))

    def play_legal(self, move: str) -> Position:
        return self.follow([move])[0]

    def rewound(self, count: int) -> Position:
        return self.game.begin().follow(self.history[:count])[0]

    @functools.cached_property
    def legal(self) -> list[Move]:
        return sorted(self.board.legal_moves(), key=lambda move: (move.y, move.x, move))

    @functools.cached_property
    def grid(self) -> Grid:
        return Grid.of_lines(self.board.lines, self.board.length)

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(map(str, self.legal))

    @property
    def to_move(self) -> int:
        return len(self.history) % self.game.traits.side_count

    @property
    def score(self) -> int:
        return len(self.history)

    @property
    def payoffs(self) -> tuple[float, ...]:
        """The payoffs, found without the compiled rules, whose board has an edge."""
        count = self.game.traits.side_count
        if count == 1:
            return super().payoffs
        share = 1 if count == 2 else 1 / (count - 1)
        return tuple(-1 if side == self.to_move else share for side in range(count))

    def follow(self, moves: Iterable[str]) -> tuple[Position, IllegalMoveError | None]:
        board = self.board.copy()
        history = list(self.history)
        error = None
        for text in moves:
            move = Move.parse(text)
            if fault := board.fault(move):
                error = illegal(len(history) + 1, text, fault)
                break
            board.play(move)
            history.append(text)
        return MorpionPosition(self.game, self._numbering, board, tuple(history)), error

    def after(self, numbers: Iterable[int]) -> Position:
        board = self.board.copy()
        history = list(self.history)
        for number in numbers:
            move = board.move_along(self._numbering.line_of(int(number)))
            if move is None or board.fault(move):
                raise AssertionError(f"The compiled rules played an illegal move after {history}.")
            board.play(move)
            history.append(str(move))
        return MorpionPosition(self.game, self._numbering, board, tuple(history))

    def numbered_moves(self) -> dict[int, str]:
        return {self._numbering.number_of(move.line): str(move) for move in self.legal}

    def number_of(self, move: str) -> int:
        return self._numbering.number_of(Move.parse(move).line)

    def state(self) -> State:
        rules = self.game.rules
        state: State = rules.start()
        for number in self.numbers:
            rules.play(state, number)
        return state
