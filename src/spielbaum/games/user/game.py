"""A user's class as a `Game`."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spielbaum.core.game import Game, Position
from spielbaum.core.protocol import State
from spielbaum.games.state_game import StateGame, StatePosition
from spielbaum.games.user.audit import Audit
from spielbaum.games.user.class_options import is_plain_form
from spielbaum.games.user.definition import UserDefined
from spielbaum.games.user.inspection import Inspection
from spielbaum.games.user.lowering.rules import rules_of
from spielbaum.games.user.picture import board_of
from spielbaum.games.user.plain_rules import UnguardedRules
from spielbaum.games.user.repeatability import Recipe, require_repeatable
from spielbaum.games.user.rules import UserRules, Variation
from spielbaum.native import OWN, is_named_tuple
from spielbaum.native.mistakes import BeginAgainError
from spielbaum.support.digests import Digests
from spielbaum.support.errors import GameError, IllegalMoveError, InputError, quote

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

# Before anything is compiled, this many positions are tested in plain Python, or for this long.
_FIRST_POSITIONS = 200
_FIRST_SECONDS = 0.15


@dataclass(frozen=True)
class UserGame(UserDefined, StateGame):
    """A game of a user's. Its rules are tested briefly when they are first used."""

    is_built_in = False
    _marks = "moves", "play"
    _variation: Variation | None = field(default=None, kw_only=True)

    @classmethod
    def _needs_every_option(cls, definition: Any) -> bool:
        return is_named_tuple(definition) and not is_plain_form(definition)

    def make_rules(self) -> UnguardedRules:
        return rules_of(self._definition, self._arguments(), self._files)

    @functools.cached_property
    def rules(self) -> UserRules:
        file = self._program.file if self._program else self.name
        if self._variation:
            return UserRules(self._variation, file)
        while True:
            with contextlib.suppress(BeginAgainError):  # The next rules have more room.
                rules = UserRules(Variation(self.make_rules()), file)
                if self not in _tested:
                    self._test(rules)
                    _tested.add(self)
                return rules

    def _test(self, rules: UserRules) -> None:
        Inspection(rules.examiner).play_games(_FIRST_POSITIONS, _FIRST_SECONDS)
        rules.unguarded.require_same_game()
        unset = [name for name in self._values() if not self.is_spelt(name)]
        recipe = Recipe(self._definition, self._arguments(), unset, self._files)
        require_repeatable(rules.examiner, recipe, self._program)
        Audit(rules.examiner, _FIRST_POSITIONS, _FIRST_SECONDS / 3).run([rules.start()])

    @property
    def is_outdated(self) -> bool:
        return self.rules.unguarded.is_outdated

    def digests(self, members: tuple[str, ...] | None = None) -> Digests:
        return self._digests_of(members, self.make_rules().original)

    def with_variation(self, **changes: Any) -> Self:
        """Return this game with some fields of its `Variation` changed."""
        variation = dataclasses.replace(self.rules.variation, **changes)
        return dataclasses.replace(self, _variation=variation)

    def with_handicap(self, handicap: int) -> Self:
        """Return the game that side 0 wins only by a `margin` of more than this."""
        return self.with_variation(handicap=handicap)

    @property
    def sides(self) -> tuple[str, ...]:  # type: ignore[override]
        if self.traits.side_count > 1:
            return tuple(self.rules.sides)
        return ("Player",) if self.traits.has_players else Game.sides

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
        return self.rules.examiner.move_text(state, move)

    def position_text(self, state: State) -> str | None:
        return str(self.rules.position_text(state)) if self._has_position_texts else None

    @property
    def _has_position_texts(self) -> bool:
        """Return whether it may begin anywhere. Such a start would be known to all sides."""
        return self.rules.defines("read_position") and not self.traits.has_hidden_information

    def begin(self, text: str | None = None) -> Position:
        """Return the start or a given position. With no `read_position`, its text is its moves."""
        if text is None or not self._has_position_texts:
            return _UserPosition(self, self.rules.start()).play(text or "")
        state = self.read_position(text)
        return _UserPosition(self, state, origin=self.position_text(state))

    def read_position(self, text: str) -> State:
        """Read a state and test it, since kernels rely on its layout and on the protocol."""
        try:
            state: State = self.rules.read_position(text)
            if getattr(state, "dtype", None) != self.rules.start().dtype:
                raise GameError("`read_position` must return the fields and types of `start`.")
            Inspection(self.rules.examiner).replay(state, ())
        except GameError as error:
            raise InputError(f"Cannot read the position {quote(text)}. {error}") from None
        return state

    def remark(self, position: Position) -> str | None:
        remark = self.rules.remark(position.state()) if self.rules.defines("remark") else None
        return str(remark) if remark else None

    def diagram(self, position: Position) -> str:
        if self.rules.defines("diagram"):
            return str(self.rules.diagram(position.state()))
        if self.rules.defines("picture"):
            return board_of(self.rules.picture(position.state())).diagram()
        fields = self.rules.unguarded.describe(position.state())
        return "\n".join(f"{name}: {value}" for name, value in fields.items())

    def draw(self, position: Position) -> "Canvas":
        if not self.rules.defines("picture"):
            return super().draw(position)
        state = position.state()
        board = board_of(self.rules.picture(state))
        moves = position.numbered_moves().items()
        if self.rules.defines("click"):
            clicks = {text: self.rules.click(state, number) for number, text in moves}
        else:
            as_given = self.rules.unguarded.move_as_given
            clicks = board.clicks_for({text: as_given(state, number) for number, text in moves})
        is_clickable = any(click is not None for click in clicks.values())
        return board.draw(clicks if is_clickable else {})


_tested: set[UserGame] = set()


class _UserPosition(StatePosition):
    """A position that explains a mistake in the rules by the moves that have led to it."""

    game: UserGame

    def _call(self, line: Sequence[int], method: str, state: State, *more: Any) -> Any:
        try:
            # The guard of `play` only keeps a trail, which is for searches.
            return super()._call(line, OWN + method if method == "play" else method, state, *more)
        except GameError as mistake:
            raise self.game.rules.explain_line(mistake, self._origin_state, line) from None

    def follow(self, moves: Iterable[str]) -> tuple[Position, IllegalMoveError | None]:
        """Where every legal move is one character, a run of them such as `4453` is several."""
        position, waiting = self, list(moves)
        while True:
            reached, error = StatePosition.follow(position, waiting)
            assert isinstance(reached, _UserPosition)
            waiting = waiting[len(reached.history) - len(position.history) :]
            if error is None or not _is_a_run(waiting[0], reached.moves):
                return reached, error
            position, waiting = reached, [*waiting[0], *waiting[1:]]

    def state(self) -> State:
        self.game.rules.note_root(self._state, self._origin_state, self.numbers)
        return super().state()


def _is_a_run(word: str, legal: Sequence[str]) -> bool:
    return len(word) > 1 and word[0] in legal and all(len(each) == 1 for each in legal)
