"""`bench` measures this machine's speed on fixed work."""

from collections.abc import Iterator
from dataclasses import dataclass

from spielbaum import catalog
from spielbaum.native import working_on
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.parallel.threads import ignore, off_the_main_thread
from spielbaum.runner.batch import drive
from spielbaum.runner.run import SearchRun
from spielbaum.runner.settings import SearchSettings

_SEARCHES = (
    ("morpion", "random:playouts=300000"),
    ("morpion", "nmcs:nodes=400000"),
    ("morpion", "nrpa:nodes=100000"),
    ("morpion", "rebuild:nodes=5000000"),
)
_PLAYERS = (
    ("meta", "mcts:nodes=400000"),
    ("meta", "alphabeta:nodes=5000000"),
    ("foxhens", "alphabeta:nodes=5000000"),
    ("explode", "breadth:nodes=10000000"),
)


@dataclass(frozen=True)
class Measurement:
    """The time that one search has taken for its fixed work."""

    game: str
    method: str
    nodes: int
    seconds: float
    signature: str
    """This is what the work found. It changes only when the search does."""

    @property
    def per_second(self) -> float:
        return self.nodes / self.seconds


def measure_search(game: str, method: str, seed: int = 1) -> Measurement:
    """Measure one run of a puzzle method on one thread."""
    root = catalog.game(game).begin()
    run = SearchRun(SearchSettings(root, catalog.method(method, root.game)), seed, ThreadExecutor())
    if drive([run], ThreadExecutor(), ignore):
        raise KeyboardInterrupt
    return Measurement(game, method, run.playouts, run.seconds, str(run.verified().score))


def measure_player(game: str, player: str, seed: int = 1) -> Measurement:
    """Measure a player's first move of a game on one thread."""
    root = catalog.game(game).begin()
    chosen = catalog.player(player, root.game)
    engine = chosen.engine(root.game, seed)
    found = off_the_main_thread(lambda stop: engine.think(root, chosen.limits(None), stop))
    return Measurement(game, player, found.nodes, found.seconds, f"{found.best} {found.value:+.4f}")


def measurements() -> Iterator[Measurement]:
    """Yield the measurement of each search in turn."""
    for game, method in _SEARCHES:
        with working_on(game, method):
            yield measure_search(game, method)
    for game, player in _PLAYERS:
        with working_on(game, player):
            yield measure_player(game, player)
