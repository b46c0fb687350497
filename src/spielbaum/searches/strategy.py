"""What puzzle methods and players have in common."""

from dataclasses import dataclass
from typing import ClassVar

from spielbaum.core.game import Game
from spielbaum.core.traits import Needs
from spielbaum.support.digests import Digests
from spielbaum.support.options import Configurable


@dataclass(frozen=True)
class Strategy(Configurable):
    """A search or a player with its options chosen. `catalog.require_fit` matches it to a game."""

    needs: ClassVar[Needs]
    only_for: ClassVar[str | None] = None
    """The name of the one game that it knows, if it is not generic."""

    def require_fit(self, game: Game) -> None:
        """Refuse a game for a reason that neither `needs` nor `only_for` can express."""

    def digests(self, game: Game) -> Digests:
        """Return the digests of whatever it consists of, besides its name and options."""
        found = {key: each.kind.digest(getattr(self, key)) for key, each in self.declared().items()}
        return {key: digest for key, digest in found.items() if digest}
