"""What every player's search shares: its limits, its answer, and how it is driven."""

import dataclasses
import functools
import itertools
import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self, TypeVar

from spielbaum.core.game import RESULTS, Game, Position, Result
from spielbaum.core.traits import TWO_SIDES
from spielbaum.native import StopFlag
from spielbaum.searches.strategy import Strategy
from spielbaum.support.errors import OutgrownError
from spielbaum.support.options import COUNT, Duration, Number, option

N = TypeVar("N", int, float)
DEEPEST = 250  # No search by depth goes beyond this ply.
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
    """The mover's expected payoff, where a win is 1. It is None if the player has no opinion."""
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
    _payoffs: tuple[float, ...] | None = field(default=None, repr=False)

    @property
    def payoffs(self) -> tuple[float, ...] | None:
        """Each side's expected payoff after the best move, if the player can tell."""
        if self._payoffs or self.moves[0].value is None:
            return self._payoffs
        traits = self.position.game.traits
        if traits.is_zero_sum:
            return (-self.value, self.value) if self.position.to_move else (self.value, -self.value)
        return (self.value,) if traits.side_count == 1 else None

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
        position = self.position
        for move in self._line:  # A search does not see a draw by repetition.
            position = position if position.is_drawn_by_repetition else position.after([move])
        return position.history[len(self.position.history) :] or (self.best,)

    def __repr__(self) -> str:
        return f"<Analysis: best {self.best}, value {self.value:+.2f}, depth {self.depth}>"


@dataclass(frozen=True)
class SearchRequest:
    """A position to search, and its limits."""

    position: Position
    """Where anything is hidden, this is only the `View` of the side to move."""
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
    heeds_repetitions = False
    """Whether it allows for the positions that have occurred. If not, `think` corrects it."""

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
        position.require_a_decision()
        position = position.seen_by(position.to_move)
        cancel = StopFlag() if cancel is None else cancel
        stop = cancel.child()
        request = SearchRequest(position, limits, cancel, stop, thorough, report, clocks)
        is_correctable = position.drawing_states and position.game.traits.is_combinatorial
        if self.heeds_repetitions or not is_correctable:
            return self._answer_in_time(request)
        ends = _moves_that_end_the_game(position)
        request = dataclasses.replace(
            request,
            thorough=thorough or "draw" in ends.values(),  # Its second choice may be needed.
            report=report and (lambda found: report(_with_repetitions(found, ends))),
        )
        return _with_repetitions(self._answer_in_time(request), ends)

    def _answer_in_time(self, request: SearchRequest) -> Analysis:
        seconds = self.time_limit(request.limits)
        timer = None if seconds is None else request.stop.set_after(seconds - request.seconds)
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

    def moves_after(self, line: Sequence[int]) -> dict[int, MoveValue]:
        """Return the moves after a line in the last search's tree, if it keeps one.

        All moves are numbers here, and the line begins at the root. The best move comes first.
        """
        return {}

    def game_over(self, position: Position, sides: Sequence[int]) -> None:  # noqa: B027
        """Learn from a finished game in which this engine played `sides`, if it can."""

    def shares_memory_with(self, other: "Engine") -> bool:
        """Return whether whatever one of the two learns, the other learns too."""
        return False

    def close(self) -> None:  # noqa: B027
        """Release processes and files."""


def _moves_that_end_the_game(position: Position) -> dict[str, Result]:
    children = {move: position.play_legal(move) for move in position.moves}
    ends = {move: child for move, child in children.items() if child.over}
    return {move: RESULTS[int(end.payoffs[position.to_move])] for move, end in ends.items()}


def _with_repetitions(found: Analysis, ends: Mapping[str, Result]) -> Analysis:
    """Correct a search that has not known which positions would now draw by repetition.

    A move that draws at once takes its place among the others. A win or loss that lies further off
    becomes an estimate, since its proof may lead through such a position.
    """
    if found.moves[0].value is None:  # It has no opinion that a draw could be weighed against.
        return found
    draws = [MoveValue(move, 0.0, "draw") for move, result in ends.items() if result == "draw"]
    others = [
        each if each.move in ends else unproven(each)
        for each in found.moves
        if ends.get(each.move) != "draw"
    ]
    better = list(itertools.takewhile(lambda each: (each.value or 0) > 0, others))
    moves = *better, *draws, *others[len(better) :]
    line = found._line if moves[0].move == found.best else ()
    return dataclasses.replace(found, moves=moves, _line=line)


def unproven(move: MoveValue) -> MoveValue:
    """Return a win or a loss as the estimate that comes nearest to it."""
    if move.result not in ("win", "loss"):
        return move
    details = {name: figure for name, figure in move.details.items() if name != "plies"}
    return MoveValue(move.move, 0.999 if move.result == "win" else -0.999, None, details)


def choice_of(request: SearchRequest, move: str) -> Analysis:
    """Return an answer that names a move and gives no values."""
    ordered = sorted(request.position.moves, key=lambda each: each != move)
    moves = tuple(MoveValue(each, None) for each in ordered)
    return Analysis(request.position, moves, 0, 0, request.seconds)


@dataclass(frozen=True)
class Player(Strategy, ABC):
    """A way to choose a side's moves, with its options. Its `Engine` does the work."""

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
