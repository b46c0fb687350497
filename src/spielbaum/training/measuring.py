"""A network's matches at equal time: against plain `mcts`, and for the place of `best`."""

import itertools
import time
from collections.abc import Callable, Sequence

from spielbaum import catalog
from spielbaum.arena.elo import score_of
from spielbaum.arena.match import Match, MatchSettings
from spielbaum.arena.match_worker import GameSettings, MatchWorker
from spielbaum.arena.openings import Openings
from spielbaum.core.game import Game
from spielbaum.native import StopFlag
from spielbaum.nnue.network import Network
from spielbaum.parallel.executor import Executor
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.player import Player
from spielbaum.support.machine import short_pauses
from spielbaum.training.rounds import PLAIN_MCTS, Measurement, Round

MOVE_SECONDS = 0.005
_FEWEST_PAIRS = 10
_MOST_PAIRS = 100
_LONGEST_GAME = 1000


def measure(
    game: Game,
    network: Network,
    rounds: Sequence[Round],
    rival: Player,
    *,
    cpu_seconds: float,
    seed: int,
    executor: Executor,
    stop: StopFlag,
    report: Callable[[int], None],
) -> Measurement | None:
    """Play for about so long, and return the result unless it is stopped."""
    own = catalog.with_network(game, network)
    each_game = GameSettings(game, (own, rival), MOVE_SECONDS, _LONGEST_GAME, seed)
    match = Match(
        MatchSettings(Openings([game.begin()], game.opening_moves), each_game, 2 * _MOST_PAIRS)
    )
    executor.warm_up(MatchWorker, each_game)
    deadline = time.monotonic() + cpu_seconds / max(executor.size(), 1)
    pairs = itertools.takewhile(
        lambda pair: pair < _FEWEST_PAIRS or time.monotonic() < deadline, range(_MOST_PAIRS)
    )
    cancel = stop.child()

    def play(worker: MatchWorker, pair: int) -> None:
        match.play_pair(worker, pair, executor.slice, cancel)

    with short_pauses():
        executor.for_each(
            MatchWorker, None, play, pairs, cancel, lambda: report(match.finished_games)
        )
    if stop:
        return None
    result = match.result()
    if result.elo_low is None or result.elo_high is None:
        return None
    scores = result.score, score_of(result.elo_low), score_of(result.elo_high)
    return Measurement(
        len(rounds),
        round(sum(each.cpu_seconds for each in rounds), 1),
        PLAIN_MCTS if rival == Mcts() else "best",
        MOVE_SECONDS,
        result.counted,
        *(round(each, 4) for each in scores),
    )
