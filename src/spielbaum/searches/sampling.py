"""`random`: play at random and keep the best game."""

from collections.abc import Sequence
from dataclasses import dataclass

from spielbaum.games.protocols import Puzzle, State
from spielbaum.native import Record, copies, kernel, record
from spielbaum.searches.ledger import NO_SCORE, UNLIMITED, Ledger, book
from spielbaum.searches.method import Method, Searcher
from spielbaum.searches.playouts import playout
from spielbaum.support.options import COUNT, Choice, option


@kernel
def sampling(game: Puzzle, ledger: Ledger, state: State, progress: Record, tuned: bool) -> bool:
    pause = False
    while progress.left and not pause:
        game.copy(state, ledger.root)
        length = playout(game, ledger, state, 0, tuned)
        progress.left -= 1
        progress.total += game.score(state)
        pause = book(game, ledger, state, length)
    return bool(progress.left == 0)


@dataclass(frozen=True)
class Sampling(Method):
    """Random playouts from the start."""

    name = "random"
    playouts: int | None = option(None, COUNT, "end after this many playouts")
    policy: str = option("uniform", Choice("uniform", "tuned"), "how playouts choose moves")

    @property
    def ends(self) -> bool:
        return self.playouts is not None

    def searcher(self, game: Puzzle, ledger: Ledger) -> "Sampler":
        return Sampler(self, game, ledger)


class Sampler(Searcher):
    def __init__(self, method: Sampling, game: Puzzle, ledger: Ledger) -> None:
        self._playouts = method.playouts or UNLIMITED
        self._progress = record(left=0, total=0.0)
        state = copies(ledger.root, 1)[0]
        super().__init__(sampling, game, ledger, state, self._progress, method.policy == "tuned")

    def restart(self, guide: Sequence[int] = (), score: int = NO_SCORE) -> None:
        self._progress.left = self._playouts

    @property
    def mean_score(self) -> float:
        return float(self._progress.total / self.ledger.tally.playouts)
