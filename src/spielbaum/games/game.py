"""A game as people meet it: its options, its rules, and how it is written and drawn."""

import dataclasses
import functools
import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from spielbaum.games.position import Position, StatePosition
from spielbaum.games.protocols import State
from spielbaum.native import PlainGame
from spielbaum.support.errors import InputError, quote
from spielbaum.support.folders import data_folder
from spielbaum.support.options import Configurable

if TYPE_CHECKING:
    from spielbaum.games.canvas import Canvas

_MOVE_NUMBER = re.compile(r"\d+\.+")


@dataclass(frozen=True)
class Game(Configurable, ABC):
    """A game with its options chosen. Only `make_rules` is required of a subclass."""

    sides: ClassVar[tuple[str, str]] = ("First", "Second")
    is_built_in: ClassVar[bool] = True
    network_player: ClassVar[str] = "alphabeta:net=shipped"
    """What `best` stands for if a network is shipped for these options."""

    @abstractmethod
    def make_rules(self) -> object:
        """The NamedTuple that follows one of the protocols."""

    @functools.cached_property
    def rules(self) -> Any:
        """The rules, with defaults for their optional members."""
        return PlainGame(self.make_rules())

    def __getstate__(self) -> dict[str, Any]:
        """Only its options travel to another process, and not what has been cached."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @property
    def is_puzzle(self) -> bool:
        return not hasattr(self.rules, "to_move")

    @property
    def best_player(self) -> str:
        """What `best` stands for, unless a network is shipped."""
        return "alphabeta" if self.rules.defines("evaluate") else "mcts"

    @property
    def opening_moves(self) -> int:
        """How many random moves open the games of a match, unless its user says otherwise."""
        return 2

    @property
    def label(self) -> str:
        """A short name, fit for a file."""
        return self.name

    @property
    def identity(self) -> str:
        """What stored knowledge is tied to: its name and all its options."""
        return self.name + "".join(f" {key}={text}" for key, text in self.settings().items())

    def knowledge_file(self, learner: str, ending: str) -> Path:
        """Where a learner keeps what it knows of this game, unless it is told another place."""
        digest = hashlib.sha256(self.identity.encode()).hexdigest()[:6]
        return data_folder() / "stores" / f"{learner}-{self.label}-{digest}{ending}"

    def begin(self, text: str | None = None) -> Position:
        """The start, or the position that `text` describes."""
        if text is None:
            return StatePosition(self, self.rules.start())
        state = self.read_position(text)
        return StatePosition(self, state, origin=self.position_text(state))

    def move_text(self, state: State, move: int) -> str:
        """A move as files and protocols spell it, with no space in it."""
        return str(move)

    def read_moves(self, text: str) -> list[str]:
        """Split what a person typed into moves, each spelt as `move_text` does."""
        return [word for word in text.split() if not _MOVE_NUMBER.fullmatch(word)]

    def complete_move(self, position: Position, typed: str) -> str:
        """Spell out a short form that is clear in this position."""
        return typed

    def show_move(self, move: str) -> str:
        """A move as people read it."""
        return move

    def read_side(self, text: str) -> int:
        """A side by its name, its first letter, or `first` or `second`."""
        for spellings in (self.sides, [name[:1] for name in self.sides], ("first", "second")):
            for side, spelling in enumerate(spellings):
                if text.lower() == spelling.lower():
                    return side
        raise InputError(f"A side is {' or '.join(self.sides)}, not {quote(text)}.")

    def position_text(self, state: State) -> str | None:
        """Text that `read_position` reads back. None where a position is just its moves."""
        return None

    def read_position(self, text: str) -> State:
        raise InputError(f"{self.name} has no position text.")

    def published_scores(self) -> dict[str, int]:
        """A puzzle's milestones and records, by what they are, from the lowest up."""
        return {}

    def likeness(self, finished: Position) -> Hashable:
        """Equal for finished games of a puzzle that count as one, as mirror images do."""
        if self.rules.defines("canonical_key"):
            return finished.score, int(self.rules.canonical_key(finished.state()))
        return finished.history

    def points(self) -> dict[str, tuple[float, float]]:
        """Where the board's points lie in its picture, by name. Heat maps are drawn on them."""
        return {}

    def prompt(self, position: Position) -> str | None:
        """A rule that binds the side to move just now, in a few words."""
        return None

    def remark(self, position: Position) -> str | None:
        """What the board does not show at a glance, such as why the game has ended."""
        return None

    def diagram(self, position: Position) -> str:
        """The position for a terminal."""
        state = position.state()
        return "\n".join(f"{name}: {getattr(state, name)}" for name in state.dtype.names or ())

    def draw(self, position: Position) -> "Canvas":
        """The position as a picture, with a click target for each legal move."""
        from spielbaum.games.canvas import text_picture

        return text_picture(self.diagram(position))

    def animate(self, position: Position, move: str) -> list["Canvas"]:
        """The pictures between a position and the one that a move leads to."""
        return []
