"""What training a network has done so far. The network's file keeps it."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from annotated_types import Gt

from spielbaum.nnue.network import Network
from spielbaum.support.errors import InputError
from spielbaum.support.figures import figure_file
from spielbaum.support.files import FileName


@dataclass(frozen=True)
class Round:
    """Self-play, a fit, and a match of the new network against the best one before it."""

    games: Annotated[int, Gt(0)]
    positions: Annotated[int, Gt(0)]
    cpu_seconds: float
    error: float
    """The mean squared error on this round's games, before the fit has seen them."""
    elo: float
    elo_low: float
    elo_high: float
    kept: bool


def rounds_of(network: Network) -> list[Round]:
    from pydantic import TypeAdapter, ValidationError  # Only training needs it.

    try:
        return TypeAdapter(list[Round]).validate_python(network.notes.get("rounds", []))
    except ValidationError:
        raise InputError(f"{network.name} is damaged: its notes cannot be read.") from None


@dataclass(frozen=True)
class NetworkTraining:
    games: int
    """The games of self-play in this call."""
    store: Path
    rounds: Sequence[Round] = field(repr=False)
    """All that the network has been through, in earlier calls too."""
    doing: str = field(default="", repr=False)
    """The step of the round that is under way."""

    @property
    def facts(self) -> dict[str, int]:
        """Totals over all rounds."""
        names = "games", "positions", "cpu_seconds"
        totals = {name: round(sum(getattr(each, name) for each in self.rounds)) for name in names}
        return totals | {"rounds": len(self.rounds)}

    def _curve(self) -> tuple[list[int], list[float]]:
        """Return the games so far after each round, and the sum of the kept gains in Elo."""
        games = itertools.accumulate(each.games for each in self.rounds)
        gains = itertools.accumulate(each.elo * each.kept for each in self.rounds)
        return list(games), list(gains)

    def save(self, file: FileName) -> None:
        """Plot the learning curve, as .svg, .png or .pdf."""
        games, gains = self._curve()
        with figure_file(Path(file), 9, 3.4) as figure:
            strength, fit = figure.subplots(1, 2)
            strength.plot(games, gains, marker=".")
            strength.set(xscale="log", xlabel="games", ylabel="gains in Elo, summed")
            fit.plot(games, [each.error for each in self.rounds], marker=".")
            fit.set(xscale="log", xlabel="games", ylabel="squared error on new games")
