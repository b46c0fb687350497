"""What puzzle methods and players have in common."""

from dataclasses import dataclass
from typing import ClassVar

from spielbaum.core.game import Game
from spielbaum.core.traits import Needs
from spielbaum.support.options import Configurable


@dataclass(frozen=True)
class Strategy(Configurable):
    """A search or a player with its options chosen. `catalog.require_fit` matches it to a game."""

    needs: ClassVar[Needs]
    only_for: ClassVar[str | None] = None
    """The name of the one game that it knows, if it is not generic."""

    def require_fit(self, game: Game) -> None:
        """Refuse a game for a reason that neither `needs` nor `only_for` can express."""
