"""A game whose positions run its own rules, uncompiled, on a state record."""

import functools
from abc import ABC
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.core.game import Game, Position, illegal
from spielbaum.core.protocol import MOVE, State
from spielbaum.native import clone
from spielbaum.support.errors import GameError, IllegalMoveError, InputError


@dataclass(frozen=True)
class StateGame(Game, ABC):
    """Only `make_rules` is required of a subclass."""

    def begin(self, text: str | None = None) -> Position:
        if text is None:
            return StatePosition(self, self.rules.start())
        state = self.read_position(text)
        return StatePosition(self, state, origin=self.position_text(state))

    def move_text(self, state: State, move: int) -> str:
        """A move as files and protocols spell it, with no space in it."""
        return str(move)

    def position_text(self, state: State) -> str | None:
        """Text that `read_position` reads back. None where a position is just its moves."""
        return None

    def read_position(self, text: str) -> State:
        raise InputError(f"{self.name} has no position text.")


class StatePosition(Position):
    game: StateGame

    def __init__(self, game: StateGame, state: State, origin: str | None = None) -> None:
        self.game, self.origin, self.history, self.numbers = game, origin, (), ()
        self._state = self._origin_state = state

    def ask(self, method: str) -> Any:
        return self._call(method, self._state)

    def _call(self, method: str, state: State, *more: Any) -> Any:
        """Call one of the rules' methods."""
        return getattr(self.game.rules, method)(state, *more)

    @functools.cached_property
    def _numbered(self) -> dict[int, str]:
        buffer = np.empty(self.game.rules.max_moves, MOVE)
        numbers = buffer[: self._call("moves", self._state, buffer)].tolist()
        return {number: self.game.move_text(self._state, number) for number in numbers}

    def numbered_moves(self) -> dict[int, str]:
        return dict(self._numbered)

    @functools.cached_property
    def moves(self) -> tuple[str, ...]:
        return tuple(self._numbered.values())

    @property
    def to_move(self) -> int:
        return 0 if self.game.traits.side_count == 1 else int(self.ask("to_move"))

    @property
    def score(self) -> int:
        if self.game.traits.side_count > 1:
            return len(self.history)
        return self.game.score_of(int(self.ask("score")))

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
        state = clone(self._state)
        self._call("play", state, number)
        child = type(self)(self.game, state, self.origin)
        child._origin_state = self._origin_state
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
