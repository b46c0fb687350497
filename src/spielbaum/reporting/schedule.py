"""Which game of a report to play next, and how far up the levels its time reaches.

Each level plays itself, and also the level below it. A new level has ten times the nodes of the
last, and is added once a trial game has been quick enough. Where that is too slow, a last level
with three times the nodes is tried. The strongest level's self-play gets half of the time.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from spielbaum.reporting.budget import Budget
from spielbaum.reporting.playing import RANDOM, GameLog, Pairing

_FACTOR = 10
# These are tried in turn for the next level. One game may be unusually long, so the first has two.
_FACTORS = _FACTOR, _FACTOR, 3
_HIGHEST_LEVEL = 10**6
# A level is worth adding if the time allows so many games of its self-play. Once the play is
# sensible, it is many games that show a side's advantage, and not more nodes.
_LEAST_GAMES = {10: 4, 30: 12, 100: 12, 300: 40, 1000: 40}
_LEAST_GAMES_ABOVE = 150
_RANDOM_GAMES_FIRST = 10
# The strongest level's self-play and its match get these shares, and all others the rest.
_TOP_SHARE = 0.5
_TOP_MATCH_SHARE = 0.15
# So many games suffice for a pairing, for each minute of the time.
_ENOUGH_GAMES = 300
_ENOUGH_TOP_GAMES = 1000


class Task(NamedTuple):
    pairing: Pairing
    number: int
    seconds: float | None = None
    """Only a trial game has a limit."""


class Schedule:
    """A schedule hands out games to several threads, and keeps those that have ended."""

    def __init__(self, budget: Budget, threads: int, has_rivals: bool) -> None:
        self._budget = Budget(budget.left)
        self._minutes = max(budget.seconds / 60, 1)
        self._threads = threads
        self._has_rivals = has_rivals
        self._lock = threading.Lock()
        self._begun: Counter[Pairing] = Counter()
        self._seconds: dict[Pairing, float] = {}
        self._top = Pairing(RANDOM, RANDOM)
        self._trial: Pairing | None = None
        self._untried = [_FACTOR, _FACTOR]  # The factors that are left for the next level.
        self.games: dict[Pairing, list[GameLog]] = {}
        self.cut_short: list[GameLog] = []
        """The games that the time has ended, which count for nothing."""
        self._add(self._top)

    def tasks(self) -> Iterator[Task]:
        while task := self._next():
            yield task

    def note(self, pairing: Pairing, game: GameLog) -> None:
        with self._lock:
            if pairing == self._trial:
                self._end_trial(pairing, has_ended=not game.is_cut_short)
            if game.is_cut_short:
                self.cut_short.append(game)
            else:
                self.games[pairing].append(game)
                self._seconds[pairing] += game.seconds

    @property
    def count(self) -> int:
        with self._lock:
            return sum(map(len, self.games.values()))

    def _add(self, pairing: Pairing) -> None:
        self.games[pairing] = []
        self._seconds[pairing] = 0.0

    def _end_trial(self, pairing: Pairing, has_ended: bool) -> None:
        self._trial = None
        factor = self._untried.pop(0)
        if has_ended:
            is_the_last = factor < _FACTOR or pairing.a >= _HIGHEST_LEVEL
            self._untried = [] if is_the_last else list(_FACTORS)
            self._add(pairing)
            if self._has_rivals:
                self._add(Pairing(pairing.a, self._top.a))
            self._top = pairing

    def _next(self) -> Task | None:
        with self._lock:
            if self._is_time_for_a_trial():
                level = max(self._top.a, 1) * self._untried[0]
                self._trial = Pairing(level, level)
                seconds = _TOP_SHARE * self._threads * self._budget.left
                games = _LEAST_GAMES.get(level, _LEAST_GAMES_ABOVE)
                return self._begin(self._trial, seconds / games)
            # During a trial no thread may leave, since a new level would need it.
            wanted = [each for each in self.games if self._trial or not self._has_enough(each)]
            return self._begin(min(wanted, key=self._share_used)) if wanted else None

    def _begin(self, pairing: Pairing, seconds: float | None = None) -> Task:
        self._begun[pairing] += 1
        return Task(pairing, self._begun[pairing] - 1, seconds)

    def _is_time_for_a_trial(self) -> bool:
        if self._trial or not self._untried:
            return False
        games = self.games[self._top]
        if self._top.a == RANDOM:  # Random games come first, so that slow rules have some to show.
            is_late = self._budget.spent > self._budget.seconds / _RANDOM_GAMES_FIRST
            return len(games) >= (1 if is_late else _RANDOM_GAMES_FIRST)
        # If the search has solved every position, more nodes change nothing.
        return any(game.most_nodes >= self._top.a for game in games)

    def _has_enough(self, pairing: Pairing) -> bool:
        enough = _ENOUGH_TOP_GAMES if pairing == self._top else _ENOUGH_GAMES
        return self._begun[pairing] >= enough * self._minutes

    def _share_used(self, pairing: Pairing) -> float:
        """Return the pairing's seconds, with those of its running games, as a part of its share."""
        known = pairing if self.games[pairing] else self._top
        cost = self._seconds[known] / max(len(self.games[known]), 1)
        if pairing.a == self._top.a:
            share = _TOP_SHARE if pairing == self._top else _TOP_MATCH_SHARE
        else:
            share = (1 - _TOP_SHARE - _TOP_MATCH_SHARE) / max(len(self.games) - 2, 1)
        return self._begun[pairing] * cost / share
