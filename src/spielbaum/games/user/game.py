"""A user's rules, dressed as a `Game`."""

import dataclasses
import functools
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spielbaum.core.game import Position
from spielbaum.core.protocol import State
from spielbaum.games.state_game import StateGame, StatePosition
from spielbaum.games.user.definition import UserDefined
from spielbaum.games.user.inspection import Inspection
from spielbaum.games.user.picture import Grid
from spielbaum.games.user.rules import UnguardedRules, UserRules
from spielbaum.native import OWN
from spielbaum.support.digests import Digests
from spielbaum.support.errors import GameError, InputError, quote

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

# Before anything is compiled, this many moves are checked in plain Python, or for this long.
_FIRST_MOVES, _FIRST_SECONDS = 200, 0.15


@dataclass(frozen=True)
class UserGame(UserDefined, StateGame):
    is_built_in = False
    _marks = "moves", "play"
    _handicap: int | None = field(default=None, kw_only=True)

    def make_rules(self) -> UnguardedRules:
        return UnguardedRules(self._definition, self._arguments(), self._files)

    @functools.cached_property
    def rules(self) -> UserRules:
        file = self._program.file if self._program else self.name
        rules = UserRules(self.make_rules(), file, self._handicap)
        if self not in _inspected and self._handicap is None:
            Inspection(rules.unguarded, file).play_games(_FIRST_MOVES, _FIRST_SECONDS)
            _inspected.add(self)
        return rules

    def digests(self, members: tuple[str, ...] | None = None) -> Digests:
        return self._digests_of(members, self.make_rules().original)

    def with_handicap(self, handicap: int) -> Self:
        """The game that side 0 wins only by a `margin` of more than this."""
        return dataclasses.replace(self, _handicap=handicap)

    @property
    def sides(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.rules.sides)

    @property
    def label(self) -> str:
        return Path(self.name).stem

    def merit_of(self, score: float) -> int:
        scale = self.rules.merit_scale
        return int(math.ceil(score * scale) if abs(scale) == 1 else round(score * scale))

    def score_of(self, merit: int) -> Any:
        scale = self.rules.merit_scale
        return merit * scale if abs(scale) == 1 else merit / scale + 0.0  # Never -0.0.

    def move_text(self, state: State, move: int) -> str:
        return str(self.rules.move_text(state, move) if self.rules.defines("move_text") else move)

    def position_text(self, state: State) -> str | None:
        return str(self.rules.position_text(state)) if self.rules.defines("position_text") else None

    def begin(self, text: str | None = None) -> Position:
        """Without a text of its own, a position is its moves."""
        if text is None or not self.rules.defines("read_position"):
            return _UserPosition(self, self.rules.start()).play(text or "")
        state = self.read_position(text)
        return _UserPosition(self, state, origin=self.position_text(state))

    def read_position(self, text: str) -> State:
        """Kernels rely on a state's layout, and on the protocol, whatever the text was."""
        try:
            state: State = self.rules.read_position(text)
            if getattr(state, "dtype", None) != self.rules.start().dtype:
                raise GameError("`read_position` must return the fields and types of `start`.")
            Inspection(self.rules.unguarded, self.name).replay(state, ())
        except GameError as error:
            raise InputError(f"Cannot read the position {quote(text)}. {error}") from None
        return state

    def diagram(self, position: Position) -> str:
        if self.rules.defines("diagram"):
            return str(self.rules.diagram(position.state()))
        if self.rules.defines("picture"):
            return Grid(self.rules.picture(position.state())).diagram()
        return super().diagram(position)

    def draw(self, position: Position) -> "Canvas":
        if not self.rules.defines("picture"):
            return super().draw(position)
        state, moves = position.state(), position.numbered_moves()
        click = self.rules.click if self.rules.defines("click") else lambda *_: None
        clicks = {text: click(state, number) for number, text in moves.items()}
        return Grid(self.rules.picture(state)).draw(
            {} if all(each is None for each in clicks.values()) else clicks
        )


_inspected: set[UserGame] = set()


class _UserPosition(StatePosition):
    """It knows the moves that led to it, and so can say where a mistake lies."""

    game: UserGame

    def _call(self, method: str, state: State, *more: Any) -> Any:
        try:
            # The guard of `play` only keeps a trail, which is for searches.
            return super()._call(OWN + method if method == "play" else method, state, *more)
        except GameError as mistake:
            line = (*self.numbers, *more) if method == "play" else self.numbers
            raise self.game.rules.explain_line(mistake, self._origin_state, line) from None

    def state(self) -> State:
        self.game.rules.note_root(self._state, self._origin_state, self.numbers)
        return super().state()
