"""What the two ways to analyse a game's graph have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

from spielbaum.native import Array, StopFlag
from spielbaum.searches.graph.table import Table

Limit = Literal["time", "plan", "memory", "length"]
"""What has kept an analysis from its end. A flag that was set counts as the time. It pauses with a
`plan` that must be saved before it overwrites what the last save refers to."""
NO_GAME = ()
"""A kernel that knows no game is bound to this, so that it is compiled once for all games."""


class GraphAnalysis(ABC):
    """It works out a table of all positions that can follow a root, and can pause at any time."""

    name: ClassVar[str]
    basis: int
    """What its fingerprints are made of."""

    @property
    @abstractmethod
    def positions(self) -> int:
        """How many it has stored so far. Any thread may ask."""

    @abstractmethod
    def run(self, stop: StopFlag) -> Table | Limit:
        """Return the table, or what has stopped it. It can go on after `time` or `plan`."""

    @abstractmethod
    def saved(self) -> tuple[dict[str, Any], Iterator[Array]]:
        """Return its work so far, as facts for JSON and the pieces of a row of bytes."""

    @abstractmethod
    def restore(self, facts: dict[str, Any], content: Array) -> bool:
        """Take over saved work before the first run. Return False if it does not fit in memory."""
