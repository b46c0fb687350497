"""A game file may hold variations, comments and a review beside its moves.

Moves are counted from the start of the game, in every line. Number 0 is the start itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from spielbaum.core.game import Position, Result
from spielbaum.support.errors import InputError

Mark = Literal["", "?", "??"]


@dataclass(frozen=True)
class Judgement:
    """A review's opinion of one move. Values are for the side that makes it."""

    value: float | None
    best: str
    best_value: float | None
    mark: Mark = ""
    result: Result | None = None
    plies: int | None = None
    best_result: Result | None = None
    best_plies: int | None = None
    next_value: float | None = None
    """The value of the second best move, if there is one."""
    luck: tuple[float, ...] | None = None
    """For a move of chance, how much more each side could expect after it than before."""
    stake: float | None = None
    """In a game with payoffs, their usual size. A `loss` is measured in it."""

    @property
    def loss(self) -> float:
        """Return how much worse the move is than the best one. From a win to a loss is 2."""
        if self.value is None or self.best_value is None:
            return 0.0
        return max(self.best_value - self.value, 0.0) / (self.stake or 1)


@dataclass(frozen=True)
class Variation:
    """A line that leaves an earlier one `after` so many moves. Line 0 is the main line."""

    parent: int
    after: int
    moves: tuple[str, ...]
    comments: dict[int, str] = field(default_factory=dict)
    review: dict[int, Judgement] = field(default_factory=dict)


@dataclass(frozen=True)
class Annotations:
    """The main line's comments and review, by move, and all other lines."""

    comments: dict[int, str] = field(default_factory=dict)
    review: dict[int, Judgement] = field(default_factory=dict)
    variations: tuple[Variation, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.comments or self.review or self.variations)

    def lines(self, moves: tuple[str, ...]) -> list[Variation]:
        """Return the main line, which has these moves, and then the variations."""
        return [Variation(0, 0, moves, self.comments, self.review), *self.variations]


def replay(start: Position, lines: list[Variation]) -> Iterator[tuple[Position, Position]]:
    """Yield each line's first and last position. An illegal move raises an error."""
    forks: dict[int, set[int]] = {}
    for line in lines[1:]:
        forks.setdefault(line.parent, set()).add(line.after)
    kept: dict[tuple[int, int], Position] = {}  # By line and move, but only where lines fork.
    for number, line in enumerate(lines):
        first = position = kept[line.parent, line.after] if number else start
        done = line.after
        end = line.after + len(line.moves)
        for stop in sorted({*forks.get(number, ()), end}):
            position, illegal = position.follow(line.moves[done - line.after : stop - line.after])
            if illegal:
                raise InputError(f"Variation {number}: {illegal}") if number else illegal
            kept[number, stop] = position
            done = stop
        yield first, position
