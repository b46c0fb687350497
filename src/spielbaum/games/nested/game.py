"""The members of the nested family, and their options."""

import functools
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spielbaum.core.game import Position
from spielbaum.core.protocol import State
from spielbaum.games.nested import book, positions, recognition
from spielbaum.games.nested.diagram import diagram
from spielbaum.games.nested.layout import layout_of
from spielbaum.games.nested.notation import Notation
from spielbaum.games.nested.other_notations import OURS
from spielbaum.games.nested.rules import Nested, ThreeFlatLevels, TwoFlatLevels
from spielbaum.games.state_game import StateGame
from spielbaum.support.errors import InputError
from spielbaum.support.options import Choice, option

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

MOST_CELLS = 6561


@dataclass(frozen=True)
class NestedFamily(StateGame):
    sides = positions.SIDES

    @functools.cached_property
    def notation(self) -> Notation:
        return Notation(self.rules.levels, self.rules.dims)

    @property
    def opening_moves(self) -> int:
        return 0 if self.rules.levels == 1 else 2  # On one board, two random moves decide the game.

    def move_text(self, state: State, move: int) -> str:
        return self.notation.plain(move, self.rules.levels)

    @property
    def is_ultimate(self) -> bool:
        """Whether this is the game that other programs know as ultimate tic-tac-toe."""
        return self.notation == OURS

    def begin(self, text: str | None = None) -> Position:
        if text is None or not self.is_ultimate:
            return super().begin(text)
        if recognition.holds_moves(text):
            return recognition.play(super().begin(), text)
        return super().begin(recognition.our_position(text))

    def read_moves(self, text: str) -> list[str]:
        levels = self.rules.levels
        paths = recognition.cells_of(text) if self.is_ultimate else self.notation.read(text, levels)
        return [self.notation.plain(path, levels) for path in paths]

    def complete_move(self, position: Position, typed: str) -> str:
        """Spell out a cell that is given without its board, if that board is forced."""
        leaf = positions.forced_leaf(self.rules, position.state())
        if leaf is None or not re.fullmatch("[abc][123][xyz]?", typed.lower()):
            return typed
        return self.notation.plain(leaf, self.rules.levels - 1) + typed

    def show_move(self, move: str) -> str:
        levels = self.rules.levels
        return self.notation.shown(self.notation.read(move, levels)[0], levels)

    def position_text(self, state: State) -> str:
        return positions.write(self.rules, self.notation, state)

    def read_position(self, text: str) -> State:
        return positions.read(self.rules, self.notation, text)

    def prompt(self, position: Position) -> str | None:
        if self.rules.levels == 1 or position.over:
            return None
        leaf = positions.forced_leaf(self.rules, position.state())
        if leaf is None:
            return "any free cell of an open board will do"
        return f"the move must be in board {self.notation.shown(leaf, self.rules.levels - 1)}"

    @property
    def may_be_small(self) -> bool:
        return bool(self.rules.max_moves == 9)

    def remark(self, position: Position) -> str | None:
        if not position.over:
            return None
        is_one_board = self.rules.levels == 1
        winner = position.winner
        if winner is None and is_one_board:
            return "The board is full, and nobody has three in a row."
        if winner is None:
            return "No board is open, and nobody has three boards in a row."
        side = self.sides[winner]
        won = position.state().marks[:, 0].tolist()
        if self.rules.has_row(won[winner]):
            return f"{side} has three {'' if is_one_board else 'boards '}in a row."
        counts = f"{won[winner].bit_count()} to {won[1 - winner].bit_count()}"
        return f"Nobody has three boards in a row, and {side} has won more boards, {counts}."

    def named_points(self) -> dict[str, tuple[float, float]]:
        layout = layout_of(self.notation)
        levels = self.rules.levels
        paths = range(self.rules.max_moves)
        return {
            self.notation.plain(path, levels): layout.box(path, levels).centre for path in paths
        }

    def diagram(self, position: Position) -> str:
        return diagram(self.rules, self.notation, position.state())

    def draw(self, position: Position) -> "Canvas":
        from spielbaum.games.nested.picture import Picture

        last = position.numbers[-1] if position.numbers else None
        picture = Picture(self.rules, self.notation, position.state(), last)
        for move, text in position.numbered_moves().items():
            after = position.state()
            self.rules.play(after, move)
            picture.add_target(move, text, positions.forced_leaf(self.rules, after))
        return picture.canvas


@dataclass(frozen=True)
class TicTacToe(NestedFamily):
    """Tic-tac-toe: three in a row."""

    name = "tictactoe"

    def make_rules(self) -> Nested:
        return Nested(levels=1)


@dataclass(frozen=True)
class Meta(NestedFamily):
    """Meta tic-tac-toe: nine boards, and each move names the board for the reply."""

    name = "meta"
    network_player = "mcts:net=shipped,book=yes"
    tiebreak: str = option("none", Choice("none", "boards"), "more boards won break a tie")

    def make_rules(self) -> Nested:
        return TwoFlatLevels(levels=2, boards_break_ties=self.tiebreak == "boards")

    def book_moves(self, position: Position) -> dict[str, float]:
        name = "meta-boards.json" if self.tiebreak == "boards" else "meta.json"
        return book.moves_in(book.shipped_book(name), position)


@dataclass(frozen=True)
class Titan(NestedFamily):
    """Ti-Tan-Toe: nine games of Meta tic-tac-toe in one, on 729 cells."""

    name = "titan"
    network_player = "mcts:net=shipped,exploration=0.1,sharpness=30,expansion=12"

    def make_rules(self) -> Nested:
        return ThreeFlatLevels(levels=3)


@dataclass(frozen=True)
class AnyNested(NestedFamily):
    """Nested tic-tac-toe: up to four levels, flat or solid."""

    name = "nested"
    levels: int = option(2, Choice(1, 2, 3, 4), "levels of boards within boards")
    dims: int = option(2, Choice(2, 3), "dimensions: 3×3 or 3×3×3")

    def __post_init__(self) -> None:
        if (cells := 3 ** (self.dims * self.levels)) > MOST_CELLS:
            raise InputError(f"{self} has {cells:,} cells, and the limit is {MOST_CELLS:,}.")

    def make_rules(self) -> Nested:
        return Nested(self.levels, self.dims)
