"""A network's matches at equal time: against plain `mcts`, and for the place of `best`."""

import itertools
import random
import time
from collections.abc import Callable, Sequence

from spielbaum import catalog
from spielbaum.arena.elo import score_of
from spielbaum.arena.match import Match, MatchResult, MatchSettings
from spielbaum.core.game import Game
from spielbaum.native import StopFlag
from spielbaum.nnue import files
from spielbaum.nnue.network import Network
from spielbaum.parallel.executor import Executor
from spielbaum.play.match_worker import GameSettings, MatchWorker
from spielbaum.play.openings import Openings
from spielbaum.play.referee import move_limit
from spielbaum.players.trial import TriedMcts, helpful_settings
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.perfect import Perfect
from spielbaum.searches.player import Player
from spielbaum.support.machine import short_pauses
from spielbaum.training.rounds import PLAIN_MCTS, Measurement, Round, measurements_of, rounds_of

# A network is measured after so many CPU seconds, then whenever they have grown by this factor,
_FIRST_SECONDS = 30
_GROWTH = 3
_LEAST_SECONDS = 10  # and at the end, if it has had so many since.
_SHARE = 0.08  # A match takes this share of the CPU time since the one before,
_USUAL_PAIRS = 10  # but goes on to so many pairs
_PATIENCE = 30  # for up to so many CPU seconds.
_MOST_PAIRS = 100
# Where luck counts, a real lead is small. So at the end, a match that is undecided is followed by
# one with fresh games. That lasts as long as the training has, but beyond so many CPU seconds only
# for this share of it.
_REMATCH_SECONDS = 60
_REMATCH_SHARE = 0.2
_REMATCH_PAIRS = 1000
# A move has the second of these times, or down to the first where a game would take too long.
_MOVE_SECONDS = 0.001, 0.005
_GAME_SECONDS = 2


class Measurer:
    """It keeps a training's curve, and hands its network to `best` once that is shown stronger."""

    def __init__(
        self, game: Game, network: Network, executor: Executor, seed: int, may_become_best: bool
    ) -> None:
        self.measurements = measurements_of(network)
        self.is_best = False
        self._needs_a_rematch = False
        self._game = game
        self._executor = executor
        self._seed = seed
        self._may_become_best = may_become_best
        # The effort at the last match. A training that Ctrl-C has ended may have gone beyond it.
        last = self.measurements[-1] if self.measurements else None
        self._measured = last.cpu_seconds if last else _seconds_of(rounds_of(network))

    def is_due(self, rounds: Sequence[Round], is_the_end: bool) -> bool:
        since = _seconds_of(rounds) - self._measured
        if is_the_end:
            return since > _LEAST_SECONDS or self._needs_a_rematch
        return since >= max(_FIRST_SECONDS, (_GROWTH - 1) * self._measured)

    def measure(
        self, network: Network, is_the_end: bool, stop: StopFlag, report: Callable[[str], None]
    ) -> None:
        rounds = rounds_of(network)
        usual_seconds = _SHARE * (_seconds_of(rounds) - self._measured)
        self._measured = _seconds_of(rounds)
        longest = max(_REMATCH_SECONDS, _REMATCH_SHARE * self._measured)
        move_seconds = _move_seconds(rounds[-1])

        def match(rival: Player, seconds: float, pairs: int) -> Measurement | None:
            name = PLAIN_MCTS if rival == Mcts() else "best"
            players = catalog.with_network(self._game, network), rival
            seed = random.Random(f"{self._seed}/{len(self.measurements)}").getrandbits(62)
            limit = move_limit(self._game, None)
            settings = GameSettings(self._game, players, move_seconds, limit, seed)
            report(f"match against {name}")
            result = _match(settings, seconds, pairs, self._executor, stop)
            if result is None or result.elo_low is None or result.elo_high is None:
                return None
            scores = result.score, score_of(result.elo_low), score_of(result.elo_high)
            effort = len(rounds), round(self._measured, 1)
            figures = (round(each, 4) for each in scores)
            found = Measurement(*effort, name, move_seconds, result.counted, *figures)
            self.measurements.append(found)
            return found

        def leads(rival: Player) -> bool:
            found = match(rival, usual_seconds, _MOST_PAIRS)
            self._needs_a_rematch = bool(found and found.score_low <= 0.5 < found.score_high)
            if is_the_end and self._needs_a_rematch:
                found = match(rival, min(self._measured, longest), _REMATCH_PAIRS)
            return bool(found and found.shows_a_lead)

        if not (leads(Mcts()) and self._may_become_best):
            return
        best = catalog.player("best", self._game)
        is_plain = best == Mcts() or (best == TriedMcts() and not helpful_settings(self._game))
        if not isinstance(best, Perfect) and (is_plain or leads(best)):
            files.write(files.learnt_file(self._game), network)
            self.is_best = True


def _seconds_of(rounds: Sequence[Round]) -> float:
    return sum(each.cpu_seconds for each in rounds)


def _move_seconds(latest: Round) -> float:
    least, most = _MOVE_SECONDS
    return min(max(round(_GAME_SECONDS * latest.games / latest.positions, 3), least), most)


def _match(
    each_game: GameSettings, cpu_seconds: float, most_pairs: int, executor: Executor, stop: StopFlag
) -> MatchResult | None:
    """Play for about so long, and return the result unless it is stopped."""
    game = each_game.game
    openings = Openings([game.begin()], game.opening_moves)
    match = Match(MatchSettings(openings, each_game, 2 * most_pairs))
    executor.warm_up(MatchWorker, each_game)
    began = time.monotonic()
    cancel = stop.child()

    def has_time_for(pair: int) -> bool:
        allowed = max(cpu_seconds, _PATIENCE) if pair < _USUAL_PAIRS else cpu_seconds
        return (time.monotonic() - began) * executor.size() < allowed

    def play(worker: MatchWorker, pair: int) -> None:
        match.play_pair(worker, pair, executor.slice, cancel)

    pairs = itertools.takewhile(has_time_for, range(most_pairs))
    with short_pauses():
        executor.for_each(MatchWorker, None, play, pairs, cancel, lambda: None)
    return match.result() if match.finished_games and not stop else None
