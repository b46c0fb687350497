"""What puzzle methods and two-player players have in common."""

from dataclasses import dataclass
from typing import ClassVar

from spielbaum.core.game import Game
from spielbaum.support.errors import InputError
from spielbaum.support.options import Configurable


@dataclass(frozen=True)
class Strategy(Configurable):
    only_for: ClassVar[str | None] = None

    def require_fit(self, game: Game) -> None:
        if self.only_for not in (None, game.name):
            raise InputError(f"{self.name} plays only {self.only_for}, not {game}.")
