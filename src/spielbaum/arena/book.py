"""`book`: the most balanced of many random openings."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spielbaum.arena.match import WorkDone
from spielbaum.arena.openings import Openings
from spielbaum.core.game import Game, Position
from spielbaum.formats.openings import write_openings
from spielbaum.native import StopFlag
from spielbaum.parallel.executor import ActorLostError, Executor
from spielbaum.parallel.threads import Interrupted
from spielbaum.searches.player import Limits, Player
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName

CANDIDATES = 3  # For each opening that is kept.
_TRIES = 5  # For each candidate, since openings repeat.


class BookSettings(NamedTuple):
    game: Game
    player: Player
    limits: Limits
    seed: int


@dataclass(frozen=True)
class Book:
    openings: tuple[Position, ...] = field(repr=False)
    candidates: int
    largest_value: float
    """Of the least balanced opening: from 0, for an even game, to 1."""
    seed: int

    def save(self, file: FileName) -> None:
        """Write the openings in the format that the file's ending names."""
        write_openings(Path(file), self.openings)


class _Analyst:
    def __init__(self, settings: BookSettings, cancel: StopFlag) -> None:
        self._settings, self._cancel = settings, cancel
        self._engine = settings.player.engine(settings.game, settings.seed)
        self.close = self._engine.close

    def imbalance(self, position: Position) -> float:
        self._engine.new_game(self._settings.seed)
        best = self._engine.think(position, self._settings.limits, self._cancel, thorough=True)
        if best.moves[0].value is None and not self._cancel:
            raise InputError(f"{self._settings.player} gives no values, so it cannot judge a book.")
        return abs(best.value)


def balanced_book(
    settings: BookSettings,
    source: Openings,
    size: int,
    executor: Executor,
    report: Callable[[WorkDone], None],
) -> Book:
    candidates = _candidates(source, CANDIDATES * size, settings.seed)
    values, cancel = dict[int, float](), StopFlag()

    def judge(analyst: _Analyst, index: int) -> None:
        value = analyst.imbalance(candidates[index])
        if cancel:
            raise ActorLostError
        values[index] = value

    def tick() -> None:
        report(WorkDone(len(values), len(candidates)))

    interrupted = executor.for_each(_Analyst, settings, judge, range(len(candidates)), cancel, tick)
    if not values:
        raise KeyboardInterrupt
    # A book that is cut short keeps the same share, so that it is as even as a whole one.
    count = math.ceil(size * len(values) / len(candidates))
    kept = sorted(values, key=lambda index: (values[index], index))[:count]
    openings = tuple(candidates[index] for index in sorted(kept))
    book = Book(openings, len(values), values[kept[-1]], settings.seed)
    if interrupted:
        raise Interrupted(book)
    return book


def _candidates(source: Openings, count: int, seed: int) -> list[Position]:
    """No two are the same position, or mirror images where the game knows its symmetries."""
    found: dict[Hashable, Position] = {}
    for attempt in range(_TRIES * count + 100):
        position = source.for_pair(attempt, seed)
        rules = position.game.rules
        is_symmetric = rules.defines("canonical_key")
        key = int(rules.canonical_key(position.state())) if is_symmetric else position.text
        found.setdefault(key, position)
        if len(found) == count:
            break
    return list(found.values())
