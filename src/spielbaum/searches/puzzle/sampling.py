"""`random`: play at random and keep the best game."""

from dataclasses import dataclass

from spielbaum.core.protocol import Rules, State
from spielbaum.native import Record, copies, kernel, record
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame, count_playout
from spielbaum.searches.puzzle.method import Method, Searcher
from spielbaum.searches.puzzle.playouts import playout
from spielbaum.support.options import COUNT, Choice, option


@kernel
def sampling(game: Rules, context: Context, state: State, progress: Record, tuned: bool) -> bool:
    pause = False
    while progress.left and not pause:
        game.copy(state, context.root)
        length = playout(game, context, state, 0, tuned)
        progress.left -= 1
        progress.total += game.score(state)
        pause = count_playout(game, context, state, length)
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

    def searcher(self, game: Rules, context: Context) -> "Sampler":
        return Sampler(self, game, context)


class Sampler(Searcher):
    def __init__(self, method: Sampling, game: Rules, context: Context) -> None:
        self._playouts = method.playouts or UNLIMITED
        self._progress = record(left=0, total=0.0)
        state = copies(context.root, 1)[0]
        super().__init__(sampling, game, context, state, self._progress, method.policy == "tuned")

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        self._progress.left = self._playouts

    @property
    def mean_score(self) -> float:
        return float(self._progress.total / self.context.counters.playouts)
