"""What one side knows of a game with hidden information.

A side notices every move. After each it *observes* its `view` and whose turn it is, and it
remembers all its observations and its own moves. Together they make its *information state*.
"""

import difflib
import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from spielbaum.core.game import Position, illegal
from spielbaum.core.protocol import NO_MOVE, Rules, State
from spielbaum.native import clone, is_named_tuple, kernel, mix, new_rng, wrapping_add
from spielbaum.support.errors import InputError

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

UNSEEN = "?"
_NOTHING_SHOWN = "The game is hidden until it is over."
_LONGEST_LABEL = 30


@kernel
def chained(key: int, number: int) -> int:
    """Return the key of a sequence that has grown by one number."""
    return mix(wrapping_add(mix(key ^ 1), number))


@kernel
def observation(game: Rules, state: State, side: int) -> int:
    """Return a key of all that a side observes in this state."""
    return chained(game.view_key(state, side), game.to_move(state))


@kernel
def remembering(key: int, own_move: int, observed: int) -> int:
    """Return the key of an information state one move later. Another's move is `NO_MOVE`.

    The key before the first observation is the side's number.
    """
    return chained(chained(key, own_move), observed)


class View(Position):
    """A running game as one `side` knows it, or for None an onlooker. It holds nothing else.

    Its `history` has the side's own moves. Each other move is named by what it has added to the
    view, and never by its own text, which might tell more.
    """

    def __init__(self, position: Position, side: int | None, earlier: "Sighting | None") -> None:
        """Go on from an `earlier` view of the same side, or else begin at the start."""
        self.game = position.game
        self.origin = None
        self.side = side
        self._to_move = position.to_move
        self._moves = position.numbered_moves() if side == position.to_move else {}
        self.numbers = ()
        """The others' moves are `NO_MOVE`."""
        self.observations: tuple[int, ...] = ()
        """There is one for the start, and one after each move."""
        self._own_moves: tuple[str | None, ...] = ()
        self._views: tuple[str, ...] = ()
        if earlier:
            reached, known = earlier
            self.numbers, self._own_moves = known.numbers, known._own_moves
            self.observations, self._views = known.observations, known._views
        else:
            reached = position.rewound(0)
            self._observe(reached)
        for number in position.numbers[len(self.numbers) :]:
            is_own = reached.to_move == side
            reached = reached.after([number])
            self.numbers += (number if is_own else NO_MOVE,)
            self._own_moves += (reached.history[-1] if is_own else None,)
            self._observe(reached)
        self._stand_in: State | None = None
        if side is not None and self.game.rules.defines("resample"):
            self._stand_in = position.state()
            self.game.rules.resample(self._stand_in, side, new_rng(self.information_key % 2**63))

    def _observe(self, position: Position) -> None:
        if self.side is None:
            self._views += (_NOTHING_SHOWN,)
        else:
            self._views += (_as_text(position.ask("view", self.side)),)
            self.observations += (observation(self.game.rules, position.state(), self.side),)

    @functools.cached_property
    def information_key(self) -> int:
        """Return the key of the side's information state."""
        key = self.side or 0
        for move, observed in zip((NO_MOVE, *self.numbers), self.observations, strict=True):
            key = remembering(key, move, observed)
        return key

    @functools.cached_property
    def history(self) -> tuple[str, ...]:  # type: ignore[override]
        steps = zip(self._own_moves, self._views, self._views[1:], strict=False)
        return tuple(own or _news(before, after) for own, before, after in steps)

    @property
    def moves(self) -> tuple[str, ...]:
        """Return the legal moves if it is the side's turn, and otherwise none."""
        return tuple(self._moves.values())

    def numbered_moves(self) -> dict[int, str]:
        return dict(self._moves)

    def read_move(self, typed: str) -> str:
        """Return the one legal move that a person has typed, as it is spelt in `moves`."""
        for spell in (str, str.casefold):
            for move in self.moves:
                if spell(move) == spell(typed.strip()):
                    return move
        raise illegal(len(self.numbers) + 1, typed, f"type one of {' '.join(self.moves[:40])}")

    @property
    def to_move(self) -> int:
        return self._to_move

    @property
    def over(self) -> bool:
        return False

    @property
    def score(self) -> int:
        return len(self.numbers)

    def summary(self) -> str:
        return self._whose_turn()

    def state(self) -> State:
        """Return a state that the game's `resample` has made, which is not the true one."""
        return self._refuse() if self._stand_in is None else clone(self._stand_in)

    def follow(self, moves: Iterable[str]) -> NoReturn:
        self._refuse()

    def after(self, numbers: Iterable[int]) -> NoReturn:
        self._refuse()

    def rewound(self, count: int) -> NoReturn:
        self._refuse()

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (View,), vars(self)

    def _refuse(self) -> NoReturn:
        raise InputError("This is only one side's view of a game, so it cannot be played on.")

    def canvas(self) -> "Canvas":
        from spielbaum.core.canvas import text_picture

        return text_picture(str(self))

    def __str__(self) -> str:
        return self._views[-1]


Sighting = tuple[Position, View]
"""A position, with one side's view of it."""


def _as_text(view: Any) -> str:
    """Return what a game's `view` has given, for a person. Named parts get a line each."""
    if is_named_tuple(type(view)):
        view = view._asdict()
    if isinstance(view, Mapping):
        return "\n".join(f"{name}: {_in_words(part)}" for name, part in view.items())
    return " | ".join(map(_in_words, view)) if isinstance(view, tuple) else _in_words(view)


def _in_words(part: Any) -> str:
    return " ".join(_atoms(part)) or "–"


def _atoms(part: Any) -> Iterator[str]:
    if isinstance(part, set | frozenset):
        yield from sorted(map(_in_words, part))
    elif isinstance(part, tuple | list | np.ndarray):
        for item in part:
            yield from _atoms(item)
    else:
        yield "–" if part is None else str(getattr(part, "name", part))


def _news(before: str, after: str) -> str:
    """Return the words that are new in a view, as the name of the move that has brought them."""
    old, new = (re.findall(r"[^\s,|–]+", each) for each in (before, after))
    changes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    added = (new[first:end] for kind, _, _, first, end in changes if kind != "equal")
    label = ",".join(word for words in added for word in words) or UNSEEN
    return label if len(label) <= _LONGEST_LABEL else f"{label[:_LONGEST_LABEL]}…"
