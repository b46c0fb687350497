"""What the engines of `perfect` have in common."""

import functools
import random
from collections.abc import Callable
from typing import Generic, TypeVar

from spielbaum.searches.player import Engine

T = TypeVar("T")


class TableEngine(Engine, Generic[T]):
    """It plays by a table, and sets a search up only once the table has no answer."""

    def __init__(self, table: T, new_search: Callable[[], Engine], seed: int) -> None:
        self._table = table
        self._new_search = new_search
        self._chance = random.Random(seed)

    @functools.cached_property
    def _search(self) -> Engine:
        return self._new_search()

    def new_game(self, seed: int) -> None:
        self._chance.seed(seed)
        if "_search" in vars(self):
            self._search.new_game(seed)
