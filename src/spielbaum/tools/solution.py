"""What `solve` is told, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.core.game import RESULTS, Position
from spielbaum.games.state_game import DisagreementError
from spielbaum.nnue.network import Network
from spielbaum.parallel.threads import ignore
from spielbaum.searches.graph.table import Table
from spielbaum.searches.player import Analysis

REPORT_INTERVAL = 0.5
REPLAY_SECONDS = 0.5  # A replay may take this long, and a tenth of its proof's time.
INTERRUPTED = "It was interrupted."
OUT_OF_TIME = "The time ran out."


@dataclass(frozen=True)
class Solution:
    """What `solve` has proven."""

    result: str
    """It is `win`, `draw` or `loss` for the mover, `optimal` for a puzzle, or `unknown`.

    With chance, payoffs or hidden information it is `solved`, `approximate` or `unknown`.
    """
    best: str | None
    """This move achieves the result. It is None if that is unknown, or the game is over."""
    depth: int = 0
    nodes: int = 0
    seconds: float = 0.0
    margin: int | None = None
    """The side to move wins by this much, if the game has a `margin` and it is proven."""
    score: float | None = None
    """This is a puzzle's best score. Unless the result is `optimal`, a better one may exist."""
    position: Position | None = field(default=None, repr=False)
    """This finished game has that score."""
    failure: str | None = None
    """This says why the checkpoint or the table could not be written in the end."""
    plies: int | None = None
    """With perfect play the win or loss takes so many moves. Only the graph tells that."""
    positions: int | None = None
    """The game's graph has so many positions, if the result comes from it."""
    risk: float = 0.0
    """A collision of two hashes has falsified the result with at most about this chance."""
    reason: str | None = None
    """This says what has stopped it, or that a player's proof could not be confirmed."""
    values: tuple[float, ...] | None = None
    """Each side's expected payoff, in a game with chance, payoffs or hidden information."""
    exploitability: float | None = None
    """Where anything is hidden, a side gains this much by a best response, on average."""
    depends_on_ties: bool = False
    """Whether the values may change if a side chooses otherwise among its equally good moves."""
    _needs_confirmation: bool = field(default=True, repr=False)
    """It is false if no shortcut of the game was used, or if they were confirmed earlier."""
    _table: Table | None = field(default=None, repr=False, compare=False)
    """This new table is to be stored once the result is confirmed."""


@dataclass(frozen=True)
class Settings:
    """How to solve."""

    seconds: float
    memory: int
    seed: int
    threads: int
    network: Network | None = None
    checkpoint: Path | None = None
    table: Path | None = None
    progress: Callable[[Analysis], None] = ignore


def value_of(position: Position, result: str) -> int:
    """Return 1, 0 or -1 for side 0, given the result for the side to move."""
    value = next(value for value, name in RESULTS.items() if name == result)
    return -value if position.to_move else value


def key_risk(nodes: int, entries: int) -> float:
    """Return the chance that a node has met another's 64-bit key in a table of this size."""
    return min(nodes * min(nodes, entries) / 2.0**64, 1.0)


def refuted(position: Position) -> DisagreementError:
    """Return the error for a line that the plain rules do not bear out."""
    moves = " ".join(position.history)
    return DisagreementError(
        f"{position.game}: the moves {moves} do not lead to what the search has found. "
        "The rules must depend on nothing but the state.",
        position.numbers,
    )
