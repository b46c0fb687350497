"""A game whose positions run its own rules, uncompiled, on a state record."""

import copy
import functools
from abc import ABC
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from spielbaum.core.game import Game, Position, illegal
from spielbaum.core.protocol import MOVE, State
from spielbaum.core.view import Sighting, View
from spielbaum.native import clone
from spielbaum.support.errors import GameError, IllegalMoveError, InputError

M = TypeVar("M", int, str)


class DisagreementError(GameError):
    """A search has played a move that the plain rules do not allow after the moves in `line`."""

    def __init__(self, message: str, line: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class StateGame(Game, ABC):
    """A game that needs only `make_rules` of its subclass."""

    def begin(self, text: str | None = None) -> Position:
        if text is None:
            return StatePosition(self, self.rules.start())
        state = self.read_position(text)
        return StatePosition(self, state, origin=self.position_text(state))

    def remark(self, position: Position) -> str | None:
        return "Drawn by repetition." if position.is_drawn_by_repetition else None

    def move_text(self, state: State, move: int) -> str:
        """Return a move as files and protocols spell it, with no space in it."""
        return str(move)

    def position_text(self, state: State) -> str | None:
        """Return text that `read_position` reads back, or None if a position is just its moves."""
        return None

    def read_position(self, text: str) -> State:
        raise InputError(f"{self.name} has no position text.")


class _Occurrences:
    """How often each position of a game has occurred. It stays empty without `repetitions`."""

    def __init__(self, rules: Any) -> None:
        self._rules = rules
        self._limit = rules.repetitions if rules.defines("to_move") and rules.side_count > 1 else 0
        self._counts: Counter[int] = Counter()
        self.drawing_states: dict[int, State] = {}
        self.is_drawn = False

    def noting(self, state: State) -> Self:
        """Count one more occurrence of a position."""
        if self._limit and not self._rules.is_over(state):
            key = int(self._rules.key(state))
            self._counts[key] += 1
            self.is_drawn = self._counts[key] == self._limit
            if self._counts[key] == self._limit - 1:
                self.drawing_states[key] = clone(state)
        return self

    def copy(self) -> Self:
        if not self._limit:
            return self
        twin = copy.copy(self)
        twin._counts = self._counts.copy()
        twin.drawing_states = self.drawing_states.copy()
        return twin


class StatePosition(Position):
    """A position that holds a state, which it never changes."""

    game: StateGame
    _names_moves = True

    def __init__(self, game: StateGame, state: State, origin: str | None = None) -> None:
        self.game = game
        self.origin = origin
        self.history = ()
        self.numbers = ()
        self._state = state
        self._origin_state = state
        self._occurrences = _Occurrences(game.rules).noting(state)
        self._sightings: dict[int | None, Sighting] = {}  # Each side's last, up to this position.

    @property
    def is_drawn_by_repetition(self) -> bool:
        return self._occurrences.is_drawn

    @property
    def drawing_states(self) -> dict[int, State]:
        return self._occurrences.drawing_states

    def seen_by(self, side: int | None) -> Position:
        if not self.has_secrets:
            return self
        view = View(self, side, self._sightings.get(side))
        self._sightings[side] = self, view
        return view

    def ask(self, method: str, *arguments: Any) -> Any:
        return self._call(self.numbers, method, self._state, *arguments)

    def _call(self, line: Sequence[int], method: str, state: State, *more: Any) -> Any:
        """Call a method of the rules. `line` has the moves so far, for a subclass's messages."""
        return getattr(self.game.rules, method)(state, *more)

    def _legal_in(self, line: Sequence[int], state: State) -> dict[int, str]:
        buffer = np.empty(self.game.rules.max_moves, MOVE)
        numbers = buffer[: self._call(line, "moves", state, buffer)].tolist()
        if not self._names_moves:
            return {number: str(number) for number in numbers}
        return {number: self.game.move_text(state, number) for number in numbers}

    def with_moves_as_numbers(self) -> Position:
        position, _ = self._replay((), _number_if_legal)
        position._names_moves = False
        return position

    @functools.cached_property
    def _numbered(self) -> dict[int, str]:
        return {} if self.is_drawn_by_repetition else self._legal_in(self.numbers, self._state)

    def numbered_moves(self) -> dict[int, str]:
        return dict(self._numbered)

    @functools.cached_property
    def moves(self) -> tuple[str, ...]:
        return tuple(self._numbered.values())

    @functools.cached_property
    def to_move(self) -> int:
        return int(self.ask("to_move")) if self.game.traits.has_players else 0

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
        position, refused = self._replay(moves, _number_by_text)
        if refused is None:
            return position, None
        return position, illegal(len(position.history) + 1, refused, position._why_not())

    def after(self, numbers: Iterable[int]) -> Position:
        position, refused = self._replay(numbers, _number_if_legal)
        if refused is not None:
            raise DisagreementError(
                f"Compiled and plain rules disagree on move {len(position.history) + 1} of "
                f"{self.game}. `spielbaum check` can tell where.",
                position.numbers,
            )
        return position

    def _replay(
        self, moves: Iterable[M], find: Callable[[dict[int, str], M], int | None]
    ) -> tuple["StatePosition", M | None]:
        """Play moves as far as they are legal. Return the position and the first illegal move."""
        # One state and one history serve the whole line, so that its time grows only linearly.
        state = clone(self._state)
        history = list(self.history)
        numbers = list(self.numbers)
        occurrences = self._occurrences.copy()
        refused = None
        for index, move in enumerate(moves):
            legal = self._legal_in(numbers, state) if index else self._numbered
            number = None if occurrences.is_drawn else find(legal, move)
            if number is None:
                refused = move
                break
            history.append(legal[number])
            numbers.append(number)
            self._call(numbers, "play", state, number)
            occurrences.noting(state)
        position = type(self)(self.game, state, self.origin)
        position._names_moves = self._names_moves
        position._origin_state = self._origin_state
        position._occurrences = occurrences
        position._sightings = self._sightings.copy()
        position.history = tuple(history)
        position.numbers = tuple(numbers)
        return position, refused

    def _why_not(self) -> str:
        if self.over:
            return "the game is over"
        some = " ".join(map(self.game.show_move, self.moves[:12]))
        legal = f"the legal moves are {some}{' …' if len(self.moves) > 12 else ''}"
        why = self.game.prompt(self)
        return f"{why}; {legal}" if why else legal


def _number_by_text(legal: dict[int, str], move: str) -> int | None:
    for spell in (str, str.casefold):
        for number, text in legal.items():
            if spell(text) == spell(move):
                return number
    return None


def _number_if_legal(legal: dict[int, str], move: int) -> int | None:
    return int(move) if move in legal else None
