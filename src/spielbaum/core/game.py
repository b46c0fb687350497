"""A game and its positions as people meet them: options, moves as text, and pictures.

Searches see the same game through its `rules`, which follow the protocol `Rules`.
"""

import dataclasses
import functools
import hashlib
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from spielbaum.core.protocol import MEMBERS, State
from spielbaum.core.traits import Traits
from spielbaum.native import PlainGame
from spielbaum.support.digests import Digests
from spielbaum.support.errors import IllegalMoveError, InputError, quote
from spielbaum.support.folders import data_folder
from spielbaum.support.options import Configurable
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

_MOVE_NUMBER = re.compile(r"\d+\.+")
Result = Literal["win", "draw", "loss"]
RESULTS: dict[int, Result] = {1: "win", 0: "draw", -1: "loss"}
RULE_MEMBERS = *(name for name, member in MEMBERS.items() if member.is_required), "minimise"
"""These members make a game what it is. The others only help to search it or to show it."""


class Position(ABC):
    """A moment in a game, with the moves that led to it. Playing returns a new position."""

    game: "Game"
    origin: str | None
    """The `history` begins at the position with this text, or for None at the game's start."""
    history: tuple[str, ...]
    numbers: tuple[int, ...]
    """These are the moves of `history` in the rules' own numbering."""

    @property
    @abstractmethod
    def moves(self) -> tuple[str, ...]:
        """Return the legal moves."""

    @property
    @abstractmethod
    def to_move(self) -> int:
        """Return the side to move. The sides are numbered from 0."""

    @property
    @abstractmethod
    def score(self) -> int:
        """Return a puzzle's score so far, which may be a fraction, or else the count of moves."""

    @property
    def merit(self) -> int:
        """Return the score as searches compare it: a whole number, of which more is better."""
        return self.game.merit_of(self.score)

    @property
    def payoffs(self) -> tuple[float, ...]:
        """Return what a finished game is worth to each side: 1, 0 or -1, or a puzzle's score."""
        if self.game.traits.side_count == 1:
            return (self.score,)
        result = 0 if self.is_drawn_by_repetition else int(self.ask("result"))
        return result, -result

    @property
    def is_drawn_by_repetition(self) -> bool:
        """Return whether this position has now occurred as often as `repetitions` says."""
        return False

    @property
    def drawing_states(self) -> dict[int, State]:
        """Return the positions that would draw the game by occurring once more, by their `key`."""
        return {}

    @property
    def winner(self) -> int | None:
        """Return the side that has won, or None while the game runs, in a draw, and in a puzzle."""
        if self.game.traits.side_count == 1 or not self.over:
            return None
        payoffs = self.payoffs
        best = max(payoffs)
        return payoffs.index(best) if payoffs.count(best) == 1 else None

    @property
    def over(self) -> bool:
        return not self.moves

    @property
    def text(self) -> str:
        """Return the text that `start(game, text)` reads back."""
        return " ".join(self.history)

    def play(self, moves: str | Iterable[str]) -> "Position":
        """Return the position after one move or several."""
        texts = [moves] if isinstance(moves, str) else moves
        read = (move for text in texts for move in self.game.read_moves(text))
        position, error = self.follow(read)
        if error:
            raise error
        return position

    @abstractmethod
    def follow(self, moves: Iterable[str]) -> tuple["Position", IllegalMoveError | None]:
        """Play moves, spelt as in files, as far as they are legal."""

    @abstractmethod
    def after(self, numbers: Iterable[int]) -> "Position":
        """Return the position after moves in the rules' own numbering. Each is checked."""

    @abstractmethod
    def numbered_moves(self) -> dict[int, str]:
        """Return the legal moves by their numbers in the rules."""

    def number_of(self, move: str) -> int:
        """Return a legal move's number in the rules."""
        return next(number for number, text in self.numbered_moves().items() if text == move)

    @abstractmethod
    def state(self) -> State:
        """Return a new record of this position, for kernels."""

    def ask(self, method: str) -> Any:
        """Return what one of the rules' methods says of this position."""
        return getattr(self.game.rules, method)(self.state())

    def play_legal(self, move: str) -> "Position":
        """Return the position after a move that is spelt exactly as in `moves`."""
        return self.after([self.number_of(move)])

    def turns(self) -> Iterator[tuple["Position", str]]:
        """Yield each move of the history, with the position before it."""
        position = self.rewound(0)
        for move in self.history:
            yield position, move
            position = position.play_legal(move)

    def points(self, side: int) -> float:
        """Return what a finished game counts for a side in a match: 1, 0.5 or 0."""
        return 0.5 if self.winner is None else float(self.winner == side)

    def rewound(self, count: int) -> "Position":
        """Return the position after only the first `count` moves of the history."""
        return self.game.begin(self.origin).after(self.numbers[:count])

    def leads_to(self, later: "Position") -> bool:
        """Return whether `later` has been reached through this position."""
        opening = later.game, later.origin, later.history[: len(self.history)]
        return opening == (self.game, self.origin, self.history)

    def require_running(self) -> None:
        """Refuse a finished game."""
        if self.over:
            raise InputError(f"The game is over: {self.summary()}.")

    def summary(self) -> str:
        """Say how the game stands, in a few words."""
        sides = self.game.sides
        if self.game.traits.side_count == 1:
            left = counted(len(self.moves), "legal move")
            return f"score {self.score}, {'finished' if self.over else f'not finished ({left})'}"
        if not self.over:
            standing = f"{sides[self.to_move]} to move"
        else:
            standing = "drawn" if self.winner is None else f"won by {sides[self.winner]}"
            standing += " by repetition" if self.is_drawn_by_repetition else ""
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
    """Return the error for an illegal move, which is the game's move of this number."""
    return IllegalMoveError(f"Move {number}, {quote(move)}, is illegal: {why}.")


@dataclass(frozen=True)
class Game(Configurable, ABC):
    """A game with its options chosen. Most games derive from `StateGame`."""

    sides: ClassVar[tuple[str, ...]] = MEMBERS["sides"].default
    is_built_in: ClassVar[bool] = True
    network_player: ClassVar[str] = "alphabeta:net=shipped"
    """`best` stands for this player if a network is shipped for these options."""

    @abstractmethod
    def make_rules(self) -> object:
        """Return a NamedTuple that follows the protocol `Rules`."""

    @functools.cached_property
    def rules(self) -> Any:
        """Return the rules, with defaults for their optional members."""
        return PlainGame(self.make_rules())

    def __getstate__(self) -> dict[str, Any]:
        """Send only the options to another process, and not what has been cached."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @functools.cached_property
    def traits(self) -> Traits:
        """Return what kind of game it is."""
        return Traits.of(self.rules)

    @property
    def start_is_free(self) -> bool:
        """Return whether a search chooses the start too, and so gives each game its options."""
        return False

    @property
    def best_player(self) -> str:
        """Return the player that `best` stands for, unless a network is shipped."""
        return "alphabeta" if self.rules.defines("evaluate") else "mcts"

    @property
    def may_be_small(self) -> bool:
        """Return whether it is worth trying to make a table of all its positions in passing."""
        return not self.is_built_in

    @property
    def opening_moves(self) -> int:
        """Return how many random moves open the games of a match by default."""
        return 2

    @property
    def label(self) -> str:
        """Return a short name that is fit for a file."""
        return self.name

    @property
    def identity(self) -> str:
        """Return its name and all its options, to which stored knowledge is tied."""
        return self.name + "".join(f" {key}={text}" for key, text in self.settings().items())

    def digests(self, members: tuple[str, ...] | None = None) -> Digests:
        """Return the digests of the code and data behind these members, or behind all of them."""
        return {}

    def knowledge_file(self, learner: str, ending: str) -> Path:
        """Return the file in which a learner keeps what it knows of this game by default."""
        digest = hashlib.sha256(self.identity.encode()).hexdigest()[:6]
        return data_folder() / "stores" / f"{learner}-{self.label}-{digest}{ending}"

    @abstractmethod
    def begin(self, text: str | None = None) -> Position:
        """Return the start, or the position that `text` describes."""

    def read_moves(self, text: str) -> list[str]:
        """Split what a person typed into moves, each spelt as in files."""
        return [word for word in text.split() if not _MOVE_NUMBER.fullmatch(word)]

    def complete_move(self, position: Position, typed: str) -> str:
        """Spell out a short form that is clear in this position."""
        return typed

    def show_move(self, move: str) -> str:
        """Return a move as people read it."""
        return move

    def read_side(self, text: str) -> int:
        """Read a side's name, its first letter, or `first` or `second`."""
        for spellings in (self.sides, [name[:1] for name in self.sides], ("first", "second")):
            for side, spelling in enumerate(spellings):
                if text.lower() == spelling.lower():
                    return side
        raise InputError(f"A side is {' or '.join(self.sides)}, not {quote(text)}.")

    def merit_of(self, score: float) -> int:
        """Return a score as searches see it, which differs for fractions and for costs."""
        return math.ceil(score)

    def score_of(self, merit: int) -> int:
        """Return the score that has this merit."""
        return merit

    def published_scores(self) -> dict[str, int]:
        """Return a puzzle's milestones and records by their descriptions, from the lowest up."""
        return {}

    def likeness(self, finished: Position) -> Hashable:
        """Return a value that a puzzle's finished games share if they count as one."""
        if self.rules.defines("canonical_key"):
            return finished.score, int(self.rules.canonical_key(finished.state()))
        return finished.history

    def same_family(self, one: Position, other: Position) -> bool:
        """Return whether two finished games of a puzzle differ only in details."""
        return self.likeness(one) == self.likeness(other)

    def named_points(self) -> dict[str, tuple[float, float]]:
        """Return where the board's named points lie in its picture, for heat maps."""
        return {}

    def prompt(self, position: Position) -> str | None:
        """Name a rule that binds the side to move just now, in a few words."""
        return None

    def remark(self, position: Position) -> str | None:
        """Say what the board does not show at a glance, such as why the game has ended."""
        return None

    def diagram(self, position: Position) -> str:
        """Return the position as text for a terminal."""
        state = position.state()
        return "\n".join(f"{name}: {getattr(state, name)}" for name in state.dtype.names or ())

    def draw(self, position: Position) -> "Canvas":
        """Return the position as a picture, with a click target for each legal move."""
        from spielbaum.core.canvas import text_picture

        return text_picture(self.diagram(position))

    def animate(self, position: Position, move: str) -> list["Canvas"]:
        """Return the pictures between a position and the one that a move leads to."""
        return []
