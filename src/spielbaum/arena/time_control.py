"""Clocks with an increment, and time management: how much of its clock a move may use."""

import math
import re
import statistics
from typing import NamedTuple, TypeVar

from spielbaum.core.game import Position
from spielbaum.searches.player import Limits, Player
from spielbaum.support.errors import InputError
from spielbaum.support.options import Duration, require

N = TypeVar("N", int, float)
MOVE_OVERHEAD = 0.01  # Seconds that a move is taken to lose on its way, at the least.
_SHARES = 25  # The clock is spread over this many moves, unless the game has a `max_length`,
_HORIZON = 50  # and the lag of this many is set aside first.
_UNDECIDED = 0.3  # Of the moves that could still come, only so many will need thought.
_FEWEST_SHARES, _MOST_SHARES = 4, 80
_STRETCH = 3  # A hard move may take so many times its share.
_SHORTEST = 0.001


class TimeControl(NamedTuple):
    """Each side's seconds for the game, and those that each move adds."""

    base: float
    increment: float


class Clocks(NamedTuple):
    remaining: tuple[float, ...]
    increment: float


def read_time(value: float | str | None) -> TimeControl | float | None:
    """`10s+0.1s` is a clock, and a plain duration is for each move."""
    if not isinstance(value, str) or "+" not in value:
        seconds: float | None = require("time", value, Duration())
        return seconds
    base, _, increment = value.partition("+")
    is_zero = re.fullmatch(r"\s*0+(\.0*)?\s*(ms|s)?\s*", increment)
    try:
        return TimeControl(Duration().parse(base), 0.0 if is_zero else Duration().parse(increment))
    except InputError as error:
        raise InputError(f"time: a clock reads like 10s+0.1s. {error}") from None


def own_limits(player: Player) -> Limits:
    """Only those that its options set."""
    return Limits(player.time, getattr(player, "nodes", None), getattr(player, "depth", None))


def tighter(one: Limits, other: Limits) -> Limits:
    """A fixed time that is shorter than a clock's usual one stays fixed."""
    seconds = _least(one.seconds, other.seconds)
    most = _least(one.most_seconds or one.seconds, other.most_seconds or other.seconds)
    nodes, depth = _least(one.nodes, other.nodes), _least(one.depth, other.depth)
    return Limits(seconds, nodes, depth, None if most == seconds else most)


def _least(one: N | None, other: N | None) -> N | None:
    return min(filter(None, (one, other)), default=None)


class TimeManager:
    """For one side of one game. It learns the lag from what each move has cost on the clock."""

    def __init__(self, overhead: float = MOVE_OVERHEAD) -> None:
        self._overhead, self._lags = overhead, list[float]()
        self._expected: float | None = None  # The clock at the next move, if there were no lag.

    def allot(
        self, position: Position, remaining: float, increment: float, moves_to_go: int | None = None
    ) -> Limits:
        if self._expected is not None:
            self._lags.append(max(self._expected - remaining, 0))
        lag = max(self._overhead, statistics.fmean(self._lags[-_SHARES:] or [0]))
        gain, shares = 0.75 * increment - lag, _shares(position)
        usable = remaining + min(moves_to_go or math.inf, max(shares, _HORIZON)) * min(gain, 0)
        share = usable / (moves_to_go or shares) + max(gain, 0)
        usual = max(min(share, remaining / 2 - lag), _SHORTEST)
        # A run of hard moves must not drain the clock, or a short stall would lose the game.
        most = max(min(_STRETCH * share, remaining / 4 - lag), usual)
        self._expected = remaining + increment
        return Limits(usual, most_seconds=most)

    def spend(self, seconds: float, limit: float | None) -> None:
        """After the move. What it has taken beyond its limit counts as lag."""
        if self._expected is not None:
            self._expected -= min(seconds, limit or seconds)


def _shares(position: Position) -> float:
    rules = position.game.rules
    if not rules.defines("max_length"):
        return _SHARES
    own_moves = float(rules.max_length - len(position.numbers)) / 2
    return min(max(_UNDECIDED * own_moves, _FEWEST_SHARES), _MOST_SHARES)
