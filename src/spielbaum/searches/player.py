"""What every two-player search shares: its limits, its answer, and how it is driven."""

import functools
import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self, TypeVar

from spielbaum.core.game import Game, Position, Result
from spielbaum.core.traits import TWO_SIDES
from spielbaum.native import StopFlag
from spielbaum.searches.strategy import Strategy
from spielbaum.support.errors import OutgrownError
from spielbaum.support.options import COUNT, Duration, Number, option

N = TypeVar("N", int, float)
DEEPEST = 250
DEFAULT_SECONDS = 1.0
log = logging.getLogger("spielbaum")


class Limits(NamedTuple):
    """Thinking ends at the first of these limits. With none, it goes on until it is stopped."""

    seconds: float | None = None
    nodes: int | None = None
    depth: int | None = None
    most_seconds: float | None = None
    """Under a clock `seconds` is only the usual time, and an engine may take up to this."""

    def within(self, other: "Limits") -> "Limits":
        """Return the tighter of each limit. A time below a clock's usual one stays fixed."""
        seconds = _least(self.seconds, other.seconds)
        most = _least(self.most_seconds or self.seconds, other.most_seconds or other.seconds)
        nodes = _least(self.nodes, other.nodes)
        depth = _least(self.depth, other.depth)
        return Limits(seconds, nodes, depth, None if most == seconds else most)


def _least(one: N | None, other: N | None) -> N | None:
    return min(filter(None, (one, other)), default=None)


class Clocks(NamedTuple):
    """The seconds that each side has left, and those that a move adds."""

    remaining: tuple[float, ...]
    increment: float


@dataclass(frozen=True)
class MoveValue:
    """What a player makes of one move."""

    move: str
    value: float | None
    """It runs from -1 to 1 for the side that moves, and is None if the player has no opinion."""
    result: Result | None = None
    """It is set once it is proven."""
    details: Mapping[str, float] = field(default_factory=dict)
    """The player's own figures, such as `visits`."""

    @property
    def plies(self) -> int | None:
        """The moves of both sides until a proven win or loss, this one included."""
        return int(self.details["plies"]) if "plies" in self.details else None


def preference(move: MoveValue) -> tuple[int, float]:
    """Return a key that is higher for a better move. An unknown length counts as the longest."""
    plies = move.plies or math.inf
    if move.result == "win":
        return 3, -plies
    if move.result == "loss":
        return 0, plies
    return (1, 0.0) if move.value is None else (2, move.value)


def best_first(moves: Iterable[MoveValue]) -> tuple[MoveValue, ...]:
    """Sort moves from the quickest win to the quickest loss. Equal moves keep their order."""
    return tuple(sorted(moves, key=preference, reverse=True))


@dataclass(frozen=True)
class Analysis:
    """What a player makes of a position. Values are for the side to move."""

    position: Position = field(repr=False)
    moves: tuple[MoveValue, ...] = field(repr=False)
    """Every legal move, the chosen one first."""
    depth: int
    nodes: int
    seconds: float
    heat: Mapping[str, float] = field(default_factory=dict, repr=False)
    """A number for some of the board's points, from players that think in such terms."""
    _line: tuple[int, ...] = field(default=(), repr=False)
    """The expected play, in the rules' own numbering."""

    @property
    def best(self) -> str:
        return self.moves[0].move

    @property
    def value(self) -> float:
        return self.moves[0].value or 0.0

    @property
    def result(self) -> Result | None:
        """The position's result, if it is proven."""
        if self.moves[0].result == "win" or all(each.result for each in self.moves):
            return self.moves[0].result
        return None

    @functools.cached_property
    def line(self) -> tuple[str, ...]:
        """The play that is expected, from the best move on."""
        return self.position.after(self._line).history[len(self.position.history) :] or (self.best,)

    def __repr__(self) -> str:
        return f"<Analysis: best {self.best}, value {self.value:+.2f}, depth {self.depth}>"


@dataclass(frozen=True)
class SearchRequest:
    """A position to search, and its limits."""

    position: Position
    limits: Limits
    cancel: StopFlag
    """It is set when the answer is wanted at once."""
    stop: StopFlag
    """It is set with `cancel`, and also when the time is up."""
    thorough: bool
    """Whether every move's value is wanted, or only a move to play."""
    report: Callable[[Analysis], None] | None
    clocks: Clocks | None = None
    """They are for an engine that shares out its time by itself. The `limits` allow for them."""
    began: float = field(default_factory=time.perf_counter)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.began

    def has_used(self, share: float) -> bool:
        """Return whether it is under a clock, and this share of the usual time has gone."""
        if self.limits.seconds is None or self.limits.most_seconds is None:
            return False
        return self.seconds >= share * self.limits.seconds


class Engine(ABC):
    """A player's compiled search and its buffers. It serves one game after another."""

    manages_time = False
    """Whether it decides for itself when a move under a clock has had enough."""

    def time_limit(self, limits: Limits) -> float | None:
        """Return the seconds after which it is told to stop."""
        return limits.most_seconds if self.manages_time and limits.most_seconds else limits.seconds

    def think(
        self,
        position: Position,
        limits: Limits,
        cancel: StopFlag | None = None,
        *,
        thorough: bool = False,
        report: Callable[[Analysis], None] | None = None,
        clocks: Clocks | None = None,
    ) -> Analysis:
        """Search a position. There is always an answer, however soon `cancel` is set."""
        cancel = StopFlag() if cancel is None else cancel
        stop = cancel.child()
        request = SearchRequest(position, limits, cancel, stop, thorough, report, clocks)
        position.require_running()
        seconds = self.time_limit(limits)
        timer = None if seconds is None else stop.set_after(seconds - request.seconds)
        try:
            return self.answer(request)
        except OutgrownError as error:
            log.warning("The search stopped early. %s", error)
            return self.fallback(request)
        finally:
            if timer:
                timer.cancel()

    @abstractmethod
    def answer(self, request: SearchRequest) -> Analysis:
        """Think until a limit of nodes or depth, or until the request's flag is set."""

    def fallback(self, request: SearchRequest) -> Analysis:
        """Return the answer for a search in which the game has outgrown its board."""
        return choice_of(request, request.position.moves[0])

    @abstractmethod
    def new_game(self, seed: int) -> None:
        """Forget the last game."""

    def game_over(self, position: Position, sides: Sequence[int]) -> None:  # noqa: B027
        """Learn from a finished game in which this engine played `sides`, if it can."""

    def shares_memory_with(self, other: "Engine") -> bool:
        """Return whether whatever one of the two learns, the other learns too."""
        return False

    def close(self) -> None:  # noqa: B027
        """Release processes and files."""


def choice_of(request: SearchRequest, move: str) -> Analysis:
    """Return an answer that names a move and gives no values."""
    ordered = sorted(request.position.moves, key=lambda each: each != move)
    moves = tuple(MoveValue(each, None) for each in ordered)
    return Analysis(request.position, moves, 0, 0, request.seconds)


@dataclass(frozen=True)
class Player(Strategy, ABC):
    """A way to choose moves in a two-player game, with its options. Its `Engine` does the work."""

    needs = TWO_SIDES
    node_unit: ClassVar[str | None] = None
    """What its option `nodes` counts, if it has one and heeds it."""
    time: float | None = option(None, Duration(), "think this long for a move")

    def own_limits(self) -> Limits:
        """Return the limits that its options set."""
        return Limits(self.time)

    def limits(self, seconds: float | None) -> Limits:
        """Return its own limits, or if it has none the `seconds` that are given to all players."""
        own = self.own_limits()
        return own if any(own) else Limits(seconds or DEFAULT_SECONDS)

    @property
    def travels(self) -> bool:
        """Whether it plays the same on another machine."""
        return True

    @property
    def is_selective(self) -> bool:
        """Whether it looks deeper into some lines than others, and so may miss a quicker win."""
        return False

    def learning(self) -> Self:
        """Return the same player, allowed to change its memory if it has one."""
        return self

    @abstractmethod
    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        """Allocate the buffers and compile the search for a game."""


@dataclass(frozen=True)
class SearchingPlayer(Player, ABC):
    """A player whose effort can also be limited by nodes and by depth."""

    node_unit: ClassVar[str | None] = "positions"
    nodes: int | None = option(None, COUNT, "stop after this many positions or simulations")
    depth: int | None = option(None, Number(1, DEEPEST), "stop at this many moves ahead")

    def own_limits(self) -> Limits:
        return Limits(self.time, self.nodes, self.depth)
