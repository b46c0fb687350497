"""The options and the notation of Morpion Solitaire."""

import dataclasses
import functools
import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spielbaum.core.game import ORDINALS, Game, Position
from spielbaum.games.morpion import keys
from spielbaum.games.morpion.board import Board, Move
from spielbaum.games.morpion.diagram import diagram
from spielbaum.games.morpion.free_start import FreeStart, refuse_to_play
from spielbaum.games.morpion.numbering import Numbering
from spielbaum.games.morpion.patterns import ANY, Pattern, PatternKind, cross
from spielbaum.games.morpion.position import MorpionPosition
from spielbaum.games.morpion.rules import ManyPlayerMorpion, Morpion, TwoPlayerMorpion
from spielbaum.support.errors import InputError
from spielbaum.support.options import Choice, Number, option
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

VARIANTS = [f"{length}{rule}" for length in range(3, 7) for rule in "TD"]
_PUBLISHED = {
    "5T": {"Juillé's evolution": 122, "the best by a human": 170, "the world record": 178},
    "5D": {"the best by a human": 68, "the world record": 82},
    "4T": {"the proven optimum": 62},
    "4D": {"the proven optimum": 35},
}
USUAL_DOTS = 36
# From morpionsolitaire.com, which calls these games 5T# and 5D#.
_PUBLISHED_FROM_ANY = {
    "5T": {"the last published record that we know from 36 dots (Boyer, 2013)": 190},
    "5D": {"the last published record that we know from 36 dots (Bartsch, 2010)": 102},
}


@dataclass(frozen=True)
class MorpionGame(Game):
    """Morpion Solitaire: add a dot and draw a line through it, as often as you can."""

    name = "morpion"
    variant: str = option("5T", Choice(*VARIANTS), "dots in a line, then Touching or Disjoint")
    start: Pattern | None = option(None, PatternKind(), "a start pattern, in place of the cross")
    players: int = option(1, Choice(*range(1, 7)), "players; whoever first cannot move loses")
    dots: int | None = option(None, Number(5, 100), "how many, with start=any; 36 unless set")

    def __post_init__(self) -> None:
        if self.dots and not self.start_is_free:
            raise InputError("The option dots of morpion needs start=any.")
        if self.start_is_free and self.players != 1:
            raise InputError("start=any is for one player.")

    @property
    def sides(self) -> tuple[str, ...]:  # type: ignore[override]
        return ORDINALS[: max(self.players, 2)]

    @property
    def start_is_free(self) -> bool:
        return self.start == ANY

    @property
    def free_dots(self) -> int:
        """The number of starting dots that a search may choose."""
        return (self.dots or USUAL_DOTS) if self.start_is_free else 0

    def includes(self, other: Game) -> bool:
        """Return whether all that can be played in the other game can be played in this one."""
        if not (self.start_is_free and isinstance(other, MorpionGame)):
            return other == self
        alike = (other.variant, other.players) == (self.variant, self.players)
        return alike and 0 < len(other.start_dots) <= self.free_dots

    def starting_like(self, other: Game) -> "MorpionGame":
        """Return this game with the start pattern of another in place of its free start."""
        start = other.start if isinstance(other, MorpionGame) else None
        game = dataclasses.replace(self, start=start, dots=None)
        if len(game.start_dots) > self.free_dots:
            raise InputError(f"it starts from {len(game.start_dots)} dots, not {self.free_dots}.")
        return game

    @property
    def length(self) -> int:
        return int(self.variant[0])

    @property
    def disjoint(self) -> bool:
        return self.variant[1] == "D"

    @functools.cached_property
    def start_dots(self) -> Pattern:
        return cross(self.length) if self.start is None else self.start

    @functools.cached_property
    def numbering(self) -> Numbering:
        return Numbering.centred_on(self.start_dots or [(0, 0)])

    @property
    def label(self) -> str:
        start = "-any" if self.start_is_free else "-pattern" if self.start else ""
        return f"{self.name}-{self.variant}{start}"

    @property
    def category(self) -> str:
        """The name of the games whose scores compare: the variant, and any dots but the cross."""
        if self.start_dots == cross(self.length):
            return self.variant
        return f"{self.variant} from {counted(self.free_dots or len(self.start_dots), 'dot')}"

    def is_spelt(self, key: str) -> bool:
        return key == "variant" or super().is_spelt(key)

    def make_rules(self) -> Morpion:
        right, down = self.numbering
        dots = tuple((x + right, y + down) for x, y in self.start_dots)
        rules = {1: Morpion, 2: TwoPlayerMorpion}.get(self.players, ManyPlayerMorpion)
        return rules(self.length, self.disjoint, dots, self.free_dots, self.players)

    def begin(self, text: str | None = None) -> MorpionPosition:
        board = Board(self.length, self.disjoint, sorted(self.start_dots))
        kind = FreeStart if self.start_is_free else MorpionPosition
        position = kind(self, self.numbering, board, ()).play(text or "")
        assert isinstance(position, MorpionPosition)
        return position

    def published_scores(self) -> dict[str, int]:
        if self.start_dots == cross(self.length):
            return _PUBLISHED.get(self.variant, {})
        is_usual = USUAL_DOTS in (self.free_dots, len(self.start_dots))
        return _PUBLISHED_FROM_ANY.get(self.variant, {}) if is_usual else {}

    def same_family(self, one: Position, other: Position) -> bool:
        assert isinstance(one, MorpionPosition)
        assert isinstance(other, MorpionPosition)
        return one.grid.is_same_family(other.grid)

    def likeness(self, finished: Position) -> Hashable:
        """Return the game's dots, whichever lines join them, up to the start's symmetries."""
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
        """Spell out `x,y` as the only move that adds this dot."""
        dot = re.fullmatch(r"\(?(-?\d+)[, ]+(-?\d+)\)?", typed)
        if not dot:
            return typed
        fitting = [move for move in position.moves if move.split(",")[1:3] == list(dot.groups())]
        if len(fitting) != 1:
            choose = f"Choose one of: {' '.join(fitting)}" if fitting else "`moves` lists those."
            raise InputError(f"{counted(len(fitting), 'legal move')} add that dot. {choose}")
        return fitting[0]

    def remark(self, position: Position) -> str | None:
        return "No line can be drawn any more." if position.over else None

    def diagram(self, position: Position) -> str:
        assert isinstance(position, MorpionPosition)
        if self.start_is_free:
            refuse_to_play()
        return diagram(position.board)

    def draw(self, position: Position) -> "Canvas":
        from spielbaum.games.morpion.picture import picture

        assert isinstance(position, MorpionPosition)
        return picture(position.board, position.legal, self.category)
