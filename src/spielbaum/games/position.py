"""Positions: immutable, in plain Python, with moves as text."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from spielbaum.games.protocols import MOVE, State
from spielbaum.native import clone
from spielbaum.support.errors import GameError, IllegalMoveError, InputError, quote
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.games.game import Game

Result = Literal["win", "draw", "loss"]
RESULTS: dict[int, Result] = {1: "win", 0: "draw", -1: "loss"}


class Position(ABC):
    """A moment in a game, with the moves that led to it. Playing returns a new position."""

    game: "Game"
    origin: str | None
    """The text of the position where `history` begins, or None for the game's start."""
    history: tuple[str, ...]
    numbers: tuple[int, ...]
    """The same moves in the rules' own numbering."""

    @property
    @abstractmethod
    def moves(self) -> tuple[str, ...]:
        """The legal moves."""

    @property
    @abstractmethod
    def to_move(self) -> int:
        """0 for the side that moves first in the game, 1 for the other."""

    @property
    @abstractmethod
    def score(self) -> int:
        """A puzzle's score so far. In a two-player game, the number of moves."""

    @property
    @abstractmethod
    def winner(self) -> int | None:
        """The side that has won. None while the game runs, in a draw, and in a puzzle."""

    @property
    def over(self) -> bool:
        return not self.moves

    @property
    def text(self) -> str:
        """What `start(game, text)` reads back."""
        return " ".join(self.history)

    def play(self, moves: str | Iterable[str]) -> "Position":
        """The position after one move or several."""
        texts = [moves] if isinstance(moves, str) else moves
        position, error = self.follow(m for text in texts for m in self.game.read_moves(text))
        if error:
            raise error
        return position

    @abstractmethod
    def follow(self, moves: Iterable[str]) -> tuple["Position", IllegalMoveError | None]:
        """Play moves, spelt as in files, as far as they are legal."""

    @abstractmethod
    def after(self, numbers: Iterable[int]) -> "Position":
        """The position after moves in the rules' own numbering. Each is checked."""

    @abstractmethod
    def numbered_moves(self) -> dict[int, str]:
        """The legal moves by their numbers in the rules."""

    def number_of(self, move: str) -> int:
        """A legal move's number in the rules."""
        return next(number for number, text in self.numbered_moves().items() if text == move)

    @abstractmethod
    def state(self) -> State:
        """A new record of this position, for kernels."""

    def play_legal(self, move: str) -> "Position":
        """The position after one of `moves`, with no reading and no excuses."""
        return self.after([self.number_of(move)])

    def turns(self) -> Iterator[tuple["Position", str]]:
        """Each move of the history, with the position before it."""
        position = self.rewound(0)
        for move in self.history:
            yield position, move
            position = position.play_legal(move)

    def points(self, side: int) -> float:
        """What a finished game is worth to a side: 1, 0.5 or 0."""
        return 0.5 if self.winner is None else float(self.winner == side)

    def rewound(self, count: int) -> "Position":
        """The position after only the first `count` moves of the history."""
        return self.game.begin(self.origin).after(self.numbers[:count])

    def leads_to(self, later: "Position") -> bool:
        """Whether `later` has been reached through this position."""
        opening = later.game, later.origin, later.history[: len(self.history)]
        return opening == (self.game, self.origin, self.history)

    def require_running(self) -> None:
        if self.over:
            raise InputError(f"The game is over: {self.summary()}.")

    def summary(self) -> str:
        """How the game stands, in a few words."""
        sides = self.game.sides
        if self.game.is_puzzle:
            left = counted(len(self.moves), "legal move")
            return f"score {self.score}, {'finished' if self.over else f'not finished ({left})'}"
        if not self.over:
            standing = f"{sides[self.to_move]} to move"
        else:
            standing = "drawn" if self.winner is None else f"won by {sides[self.winner]}"
        return f"{standing} after {counted(len(self.history), 'move')}"

    def svg(self) -> str:
        return self.game.draw(self).as_svg()

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        return self.game.diagram(self)

    def __repr__(self) -> str:
        return f"<{self.game}: {self.summary()}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and (self.game, self.text) == (other.game, other.text)

    def __hash__(self) -> int:
        return hash((self.game, self.text))

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.game, self.origin, self.history)


def _replayed(game: "Game", origin: str | None, history: tuple[str, ...]) -> Position:
    return game.begin(origin).follow(history)[0]


def illegal(number: int, move: str, why: str) -> IllegalMoveError:
    return IllegalMoveError(f"Move {number}, {quote(move)}, is illegal: {why}.")


class StatePosition(Position):
    """A position that runs the game's own rules, uncompiled."""

    def __init__(self, game: "Game", state: State, origin: str | None = None) -> None:
        self.game, self.origin, self.history, self.numbers = game, origin, (), ()
        self._state = state

    @functools.cached_property
    def _numbered(self) -> dict[int, str]:
        rules = self.game.rules
        buffer = np.empty(rules.max_moves, MOVE)
        numbers = buffer[: rules.moves(self._state, buffer)].tolist()
        return {number: self.game.move_text(self._state, number) for number in numbers}

    def numbered_moves(self) -> dict[int, str]:
        return dict(self._numbered)

    @functools.cached_property
    def moves(self) -> tuple[str, ...]:
        return tuple(self._numbered.values())

    @property
    def to_move(self) -> int:
        return 0 if self.game.is_puzzle else int(self.game.rules.to_move(self._state))

    @property
    def score(self) -> int:
        return int(self.game.rules.score(self._state)) if self.game.is_puzzle else len(self.history)

    @property
    def winner(self) -> int | None:
        if self.game.is_puzzle or not self.over:
            return None
        return {1: 0, -1: 1}.get(int(self.game.rules.result(self._state)))

    @property
    def text(self) -> str:
        return self.game.position_text(self._state) or super().text

    def state(self) -> State:
        return clone(self._state)

    def follow(self, moves: Iterable[str]) -> tuple[Position, IllegalMoveError | None]:
        position = self
        for move in moves:
            number = position._find(move)
            if number is None:
                return position, illegal(len(position.history) + 1, move, position._why_not(move))
            position = position._child(number)
        return position, None

    def after(self, numbers: Iterable[int]) -> Position:
        position = self
        for number in numbers:
            if number not in position._numbered:
                raise GameError(
                    f"Compiled and plain rules disagree on move {len(position.history) + 1} of "
                    f"{self.game}. `spielbaum check` can tell where."
                )
            position = position._child(int(number))
        return position

    def _child(self, number: int) -> "StatePosition":
        state = self.state()
        self.game.rules.play(state, number)
        child = StatePosition(self.game, state, self.origin)
        child.history = (*self.history, self._numbered[number])
        child.numbers = (*self.numbers, number)
        return child

    def _find(self, move: str) -> int | None:
        for spell in (str, str.casefold):
            for number, text in self._numbered.items():
                if spell(text) == spell(move):
                    return number
        return None

    def _why_not(self, move: str) -> str:
        if self.over:
            return "the game is over"
        some = " ".join(map(self.game.show_move, self.moves[:12]))
        legal = f"the legal moves are {some}{' …' if len(self.moves) > 12 else ''}"
        why = self.game.prompt(self)
        return f"{why}; {legal}" if why else legal
