"""Clocks with an increment, and time management: how much of its clock a move may use."""

import math
import re
import statistics
from typing import NamedTuple

from spielbaum.core.game import Position
from spielbaum.searches.player import Limits
from spielbaum.support.errors import InputError
from spielbaum.support.options import Duration, require

MOVE_OVERHEAD = 0.01  # The seconds that a move is taken to lose on its way, at the least.
_SHARES = 25  # The clock is spread over this many moves, unless the game has a `max_length`.
_HORIZON = 50  # The lag of at least this many moves is set aside first.
_UNDECIDED = 0.3  # Only this part of the moves that `max_length` still allows will need thought.
_FEWEST_SHARES = 4
_MOST_SHARES = 80
_STRETCH = 3  # A hard move may take so many times its share.
_SHORTEST = 0.001  # A move gets at least so many seconds.


class TimeControl(NamedTuple):
    """Each side's seconds for the game, and those that each move adds."""

    base: float
    increment: float


def read_time(value: float | str | None) -> TimeControl | float | None:
    """Read a clock such as `10s+0.1s`, or a plain duration, which is for each move."""
    if not isinstance(value, str) or "+" not in value:
        seconds: float | None = require("time", value, Duration())
        return seconds
    base, _, increment = value.partition("+")
    is_zero = re.fullmatch(r"\s*0+(\.0*)?\s*(ms|s)?\s*", increment)
    try:
        return TimeControl(Duration().parse(base), 0.0 if is_zero else Duration().parse(increment))
    except InputError as error:
        raise InputError(f"time: a clock reads like 10s+0.1s. {error}") from None


class TimeManager:
    """It shares out one side's clock in one game.

    It also learns the *lag*, which is the time that the clock loses on a move beside the thinking.
    """

    def __init__(self, overhead: float = MOVE_OVERHEAD) -> None:
        self._overhead = overhead
        self._lags: list[float] = []
        self._expected: float | None = None  # The clock at the next move, if there were no lag.

    def allot(
        self, position: Position, remaining: float, increment: float, moves_to_go: int | None = None
    ) -> Limits:
        """Return the usual and the longest time for the next move."""
        if self._expected is not None:
            self._lags.append(max(self._expected - remaining, 0))
        self._expected = remaining + increment
        lag = max(self._overhead, statistics.fmean(self._lags[-_SHARES:] or [0]))
        gain = 0.75 * increment - lag  # What a move adds to the clock. It may be negative.
        shares = _shares(position)
        horizon = min(moves_to_go or math.inf, max(shares, _HORIZON))
        usable = remaining + horizon * min(gain, 0)
        share = usable / (moves_to_go or shares) + max(gain, 0)
        usual = max(min(share, remaining / 2 - lag), _SHORTEST)
        # A run of hard moves must not drain the clock, or a short stall would lose the game.
        most = max(min(_STRETCH * share, remaining / 4 - lag), usual)
        return Limits(usual, most_seconds=most)

    def spend(self, seconds: float, limit: float | None) -> None:
        """Note how long the move has taken. What it took beyond its limit counts as lag."""
        if self._expected is not None:
            self._expected -= min(seconds, limit or seconds)


def _shares(position: Position) -> float:
    """Return the number of moves over which to spread the clock."""
    rules = position.game.rules
    if not rules.defines("max_length"):
        return _SHARES
    own_moves = (int(rules.max_length) - len(position.numbers)) / position.game.traits.side_count
    return min(max(_UNDECIDED * own_moves, _FEWEST_SHARES), _MOST_SHARES)
