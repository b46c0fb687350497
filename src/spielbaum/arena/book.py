"""`book`: the most balanced of many random openings."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spielbaum.arena.match import WorkDone
from spielbaum.core.game import Game, Position
from spielbaum.formats.openings import write_openings
from spielbaum.native import StopFlag
from spielbaum.parallel.executor import ActorLostError, Executor
from spielbaum.parallel.threads import Interrupted
from spielbaum.play.openings import Openings
from spielbaum.searches.player import Limits, Player
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName

CANDIDATES = 3  # So many openings are judged for each that is kept.
_TRIES = 5  # So many are drawn for each candidate, since openings repeat.


class BookSettings(NamedTuple):
    """Who judges a book's openings, and for how long."""

    game: Game
    player: Player
    limits: Limits
    seed: int


@dataclass(frozen=True)
class Book:
    """The most even of some random openings."""

    openings: tuple[Position, ...] = field(repr=False)
    candidates: int
    largest_value: float
    """The value of the least even opening, from 0 to 1."""
    seed: int

    def save(self, file: FileName) -> None:
        """Write the openings in the format that the file's ending names."""
        write_openings(Path(file), self.openings)


class _Judge:
    """The engine that values openings on one thread."""

    def __init__(self, settings: BookSettings, cancel: StopFlag) -> None:
        self._settings = settings
        self._cancel = cancel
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
    """Judge several times `size` openings from the source, and keep the most even."""
    candidates = _candidates(source, CANDIDATES * size, settings.seed)
    values: dict[int, float] = {}
    cancel = StopFlag()

    def judge(worker: _Judge, index: int) -> None:
        value = worker.imbalance(candidates[index])
        if cancel:
            raise ActorLostError
        values[index] = value

    def tick() -> None:
        report(WorkDone(len(values), len(candidates)))

    interrupted = executor.for_each(_Judge, settings, judge, range(len(candidates)), cancel, tick)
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
    """Draw different openings. Mirror images count as one where the game knows its symmetries."""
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
