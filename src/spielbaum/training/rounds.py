"""What training a network has done so far. The network's file keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Gt

from spielbaum.nnue.network import Network
from spielbaum.support.errors import InputError
from spielbaum.support.figures import figure_file
from spielbaum.support.files import FileName

PLAIN_MCTS = "mcts"


@dataclass(frozen=True)
class Round:
    """Self-play and a fit. With a `gate`, the new network then plays the best one before it."""

    games: Annotated[int, Gt(0)]
    positions: Annotated[int, Gt(0)]
    cpu_seconds: float
    error: float
    """The mean squared error on this round's games, before the fit has seen them."""
    elo: float | None
    """It is None, like its bounds, if there was no gate."""
    elo_low: float | None
    elo_high: float | None
    kept: bool


@dataclass(frozen=True)
class Measurement:
    """A match of the network against a rival, at equal time. Its interval is one of 95%."""

    rounds: int
    """How many the network had been through,"""
    cpu_seconds: float
    """and how long those had taken."""
    rival: str
    move_seconds: float
    games: int
    score: float
    score_low: float
    score_high: float

    @property
    def shows_a_lead(self) -> bool:
        return self.score_low > 0.5


def rounds_of(network: Network) -> list[Round]:
    return _noted(network, "rounds", list[Round])


def measurements_of(network: Network) -> list[Measurement]:
    return _noted(network, "measurements", list[Measurement])


def _noted(network: Network, name: str, kind: Any) -> list[Any]:
    from pydantic import TypeAdapter, ValidationError  # Only training needs it.

    try:
        return list(TypeAdapter(kind).validate_python(network.notes.get(name, [])))
    except ValidationError:
        raise InputError(f"{network.name} is damaged: its notes cannot be read.") from None


@dataclass(frozen=True)
class NetworkTraining:
    games: int
    """The games of self-play in this call."""
    store: Path
    rounds: Sequence[Round] = field(repr=False)
    """All that the network has been through, in earlier calls too."""
    measurements: Sequence[Measurement] = field(default=(), repr=False)
    is_best: bool = False
    """Whether this call has made the network the one that `best` plays with."""
    doing: str = field(default="", repr=False)
    """The step of the round that is under way."""

    @property
    def facts(self) -> dict[str, int]:
        """Totals over all rounds."""
        names = "games", "positions", "cpu_seconds"
        totals = {name: round(sum(getattr(each, name) for each in self.rounds)) for name in names}
        return totals | {"rounds": len(self.rounds)}

    @property
    def curve(self) -> list[Measurement]:
        """The matches against plain `mcts`."""
        return [each for each in self.measurements if each.rival == PLAIN_MCTS]

    def save(self, file: FileName) -> None:
        """Plot the learning curve, as .svg, .png or .pdf."""
        minutes = [each.cpu_seconds / 60 for each in self.curve]
        with figure_file(Path(file), 9, 3.4) as figure:
            strength, fit = figure.subplots(1, 2)
            strength.axhline(50, color="grey", linewidth=0.8)
            (line,) = strength.plot(minutes, [100 * each.score for each in self.curve], marker="o")
            lows = [100 * each.score_low for each in self.curve]
            highs = [100 * each.score_high for each in self.curve]
            strength.vlines(minutes, lows, highs, color=line.get_color())
            strength.set(xlabel="CPU minutes", ylabel="% against plain mcts at equal time")
            strength.set(xlim=(0, None), ylim=(0, 100))
            fit.plot(range(1, len(self.rounds) + 1), [each.error for each in self.rounds], ".-")
            fit.set(xlabel="round", ylabel="squared error on new games")
