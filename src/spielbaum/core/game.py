"""A game and its positions as people meet them: options, moves as text, and pictures.

Searches see the same game through its `rules`, which follow the protocol `Rules`.
"""

import dataclasses
import functools
import hashlib
import math
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from spielbaum.core.protocol import CHANCE, MEMBERS, State
from spielbaum.core.traits import TWO_SIDES_AND_DICE, Traits
from spielbaum.native import PlainGame
from spielbaum.support.digests import Digests
from spielbaum.support.errors import GameError, IllegalMoveError, InputError, quote
from spielbaum.support.folders import data_folder
from spielbaum.support.options import Configurable
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

_MOVE_NUMBER = re.compile(r"\d+\.+")
MOST_ROLLS = 10_000  # In a row.
Result = Literal["win", "draw", "loss"]
RESULTS: dict[int, Result] = {1: "win", 0: "draw", -1: "loss"}
ORDINALS = "First", "Second", "Third", "Fourth", "Fifth", "Sixth"
RULE_MEMBERS = (
    *(name for name, member in MEMBERS.items() if member.is_required),
    *("minimise", "payoffs", "odds", "view"),
)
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
        """Return the side to move, or `CHANCE`. The sides are numbered from 0."""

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
        """Return what a finished game is worth to each side. In a puzzle that is its score."""
        traits = self.game.traits
        if traits.side_count == 1:
            return (self.score,)
        if self.is_drawn_by_repetition:
            return (0,) * traits.side_count
        if traits.is_zero_sum:
            result = int(self.ask("result"))
            return result, -result
        payoffs = np.zeros(traits.side_count)
        self.ask("write_payoffs", payoffs)
        return tuple(payoffs.tolist())

    @property
    def awaits_chance(self) -> bool:
        return self.game.traits.has_chance and not self.over and self.to_move == CHANCE

    @property
    def odds(self) -> dict[str, float]:
        """Return each move's probability where chance moves next, and otherwise nothing."""
        moves = self.numbered_moves() if self.awaits_chance else {}
        weights = {text: float(self.ask("odds", number)) for number, text in moves.items()}
        total = sum(weights.values())
        return {text: weight / total for text, weight in weights.items()}

    def random_move(self, rng: random.Random) -> str:
        """Draw a legal move. An outcome of chance takes one number of `rng`, whatever the odds."""
        if odds := self.odds:
            return rng.choices(list(odds), list(odds.values()))[0]
        return rng.choice(self.moves)

    def after_chance(self, rng: random.Random) -> "Position":
        """Return the position once chance has made all the moves that are due."""
        position = self
        for _ in range(MOST_ROLLS):
            if not position.awaits_chance:
                return position
            position = position.play_legal(position.random_move(rng))
        raise GameError(f"{self.game}: chance has moved {MOST_ROLLS:,} times, and no side has.")

    @property
    def has_secrets(self) -> bool:
        """Return whether something may be hidden from a side. The end of a game shows all."""
        return self.game.traits.has_hidden_information and not self.over

    def seen_by(self, side: int | None) -> "Position":
        """Return as much of it as a side knows, or for None an onlooker."""
        return self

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
        """Return the side that alone has the best payoff in a finished game, if it is no puzzle."""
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

    def ask(self, method: str, *arguments: Any) -> Any:
        """Return what one of the rules' methods says of this position."""
        return getattr(self.game.rules, method)(self.state(), *arguments)

    def play_legal(self, move: str) -> "Position":
        """Return the position after a move that is spelt exactly as in `moves`."""
        return self.after([self.number_of(move)])

    def turns(self) -> Iterator[tuple["Position", str]]:
        """Yield each move of the history, with the position before it."""
        position = self.rewound(0)
        for move in self.history:
            yield position, move
            position = position.play_legal(move)

    def with_moves_as_numbers(self) -> "Position":
        """Return it for games that nobody reads. Its moves may be named by their numbers.

        In a user's game, naming all legal moves takes most of the time that a move takes.
        """
        return self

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

    def require_a_decision(self) -> None:
        """Refuse a position in which no side is to move."""
        self.require_running()
        if self.awaits_chance:
            raise InputError("Chance moves next, so there is nothing to choose.")

    def summary(self) -> str:
        """Say how the game stands, in a few words."""
        if self.game.traits.side_count == 1:
            left = counted(len(self.moves), "legal move")
            return f"score {self.score}, {'finished' if self.over else f'not finished ({left})'}"
        if not self.over:
            return self._whose_turn()
        length = counted(len(self.history), "move")
        if self.is_drawn_by_repetition:
            return f"drawn by repetition after {length}"
        if not self.game.traits.is_zero_sum:
            return f"over after {length}, with {self.game.show_payoffs(self.payoffs)}"
        standing = "drawn" if self.winner is None else f"won by {self.game.sides[self.winner]}"
        return f"{standing} after {length}"

    def _whose_turn(self) -> str:
        side = self.game.side_name(self.to_move)
        return f"{side} to move after {counted(len(self.history), 'move')}"

    def canvas(self) -> "Canvas":
        return self.game.draw(self)

    def svg(self) -> str:
        return self.canvas().as_svg()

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

    def book_moves(self, position: Position) -> dict[str, float]:
        """Return the opening book's moves here, if any, with their values for the mover."""
        return {}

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
        can_evaluate = self.rules.defines("evaluate") and not TWO_SIDES_AND_DICE.unmet_by(
            self.traits
        )
        return "alphabeta" if can_evaluate else "mcts"

    @property
    def may_be_small(self) -> bool:
        """Return whether it is worth trying to make a table of all its positions in passing."""
        return not self.is_built_in

    @property
    def opening_moves(self) -> int:
        """Return how many random moves open the games of a match by default."""
        return 0 if self.traits.has_chance or self.traits.has_hidden_information else 2

    @property
    def label(self) -> str:
        """Return a short name that is fit for a file."""
        return self.name

    @property
    def identity(self) -> str:
        """Return its name and all its options, to which stored knowledge is tied."""
        return self.name + "".join(f" {key}={text}" for key, text in self.settings().items())

    @property
    def is_outdated(self) -> bool:
        """Return whether this game, if it were made afresh, would have room for more states."""
        return False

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
        """Read a side's name, its first letter, or `first`, `second` and so on."""
        for spellings in (self.sides, [name[:1] for name in self.sides], ORDINALS):
            for side, spelling in enumerate(spellings[: len(self.sides)]):
                if text.lower() == spelling.lower():
                    return side
        raise InputError(f"A side is {' or '.join(self.sides)}, not {quote(text)}.")

    def side_name(self, side: int) -> str:
        return "Chance" if side == CHANCE else self.sides[side]

    def show_payoffs(self, payoffs: Iterable[float]) -> str:
        """Return a number for each side as text, such as `First +1, Second -1`."""
        pairs = zip(self.sides, payoffs, strict=False)
        return ", ".join(f"{name} {round(payoff, 4) + 0.0:+.10g}" for name, payoff in pairs)

    def oriented(self, payoff: float) -> float:
        """Negate a puzzle's cost, so that more is better. Doing so twice gives the cost back."""
        is_a_cost = self.traits.side_count == 1 and self.rules.minimise
        return -payoff if is_a_cost else payoff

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
