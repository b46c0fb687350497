"""`train GAME net`: rounds of self-play and fitting, and matches that show what they are worth."""

import dataclasses
import logging
import math
import random
import sys
import time
from pathlib import Path
from typing import Any

from spielbaum.core.game import Game
from spielbaum.native import WORK_CLOCK, StopFlag
from spielbaum.nnue import files
from spielbaum.nnue.network import Network
from spielbaum.nnue.pattern_weights import PatternWeights
from spielbaum.parallel.executor import Executor
from spielbaum.support.errors import InputError
from spielbaum.support.files import require_writable
from spielbaum.support.folders import new_data_file
from spielbaum.support.machine import thread_count
from spielbaum.training.fitting import Fitter
from spielbaum.training.measuring import Measurer
from spielbaum.training.recipe import NetRecipe
from spielbaum.training.replay_buffer import ReplayBuffer
from spielbaum.training.rounds import NetworkTraining, Round, rounds_of
from spielbaum.training.schedule import Schedule
from spielbaum.training.selfplay import Games, SelfPlaySettings
from spielbaum.training.workers import Workers

# These limit what a new network learns from random games.
_RANDOM_POSITIONS = 600_000
_RANDOM_SHARE_OF_TIME = 0.2
log = logging.getLogger("spielbaum")


class NetworkTrainer:
    def __init__(
        self,
        game: Game,
        recipe: NetRecipe,
        store: Path,
        executor: Executor,
        seed: int,
        may_become_best: bool = False,
    ) -> None:
        self._game = game
        self._recipe = recipe
        self._store = store
        recipe.require_fit(game)
        self._champion = network = recipe.first_network(game, store, seed)
        require_writable(store)
        self._rounds = rounds_of(network)
        self._measurer = Measurer(game, network, executor, seed, may_become_best)
        is_ours = game.is_built_in and not network.observed
        is_long = is_ours or isinstance(network.weights, PatternWeights)
        self._schedule = Schedule(game, recipe, self._rounds, is_long)
        # The same seed must not bring the same games again when training carries on.
        seeds = random.Random(f"{seed}/{len(self._rounds)}")
        self._workers = Workers(executor, seeds, self._report)
        folder = store.with_name(f"{store.name}.games")
        self._buffer = ReplayBuffer(folder, game, self._schedule.window)
        if self._rounds and not store.exists():  # It has them from `start`.
            files.write(store, network)
        threads = executor.size() if executor.is_local else thread_count(None)
        floats = network.weights.as_floats()
        self._fitter = Fitter(game, floats, threads, seeds.getrandbits(62), network.observed)
        self._games = 0
        self._fitting_seconds = 0.0  # Of the round that is under way.
        self._doing = ""

    def standing(self) -> NetworkTraining:
        history = tuple(self._rounds), tuple(self._measurer.measurements), self._measurer.is_best
        return NetworkTraining(self._games, self._store, *history, self._doing)

    def run(self, games: int | None, stop: StopFlag) -> NetworkTraining:
        began = WORK_CLOCK.now()
        seconds = self._recipe.time or math.inf
        most_games = games or sys.maxsize
        if count := min(self._schedule.random_games, 10 * most_games):
            self._learn_from_playouts(count, stop, began + _RANDOM_SHARE_OF_TIME * seconds)
        is_the_end = False
        while not (stop or is_the_end):
            size = min(self._schedule.games, most_games - self._games)
            self._round(size, stop, began + seconds)
            is_the_end = self._games >= most_games or WORK_CLOCK.now() > began + seconds
            if not stop and self._measurer.is_due(self._rounds, is_the_end):
                self._measurer.measure(self._champion, is_the_end, stop, self._report)
                self._save()
        return self.standing()

    def _report(self, doing: str) -> None:
        self._doing = doing

    def _learn_from_playouts(self, count: int, stop: StopFlag, deadline: float) -> None:
        """Fit the results of random games, which cost a small part of what self-play's do."""
        settings = SelfPlaySettings(self._game, (self._champion,), 0, 1.0, imitate=False)
        games = self._workers.self_play(settings, count, stop, deadline)
        if games and not stop:
            positions = min(len(games.moves), _RANDOM_POSITIONS)
            self._champion = self._fit(games, positions, self._schedule.rate, stop)

    def _round(self, size: int, stop: StopFlag, deadline: float) -> None:
        schedule = self._schedule
        fresh = self._workers.self_play(schedule.settings(self._champion), size, stop, deadline)
        if fresh is None:
            return
        self._games += len(fresh.lengths)
        self._buffer.add(fresh)
        if stop:
            return
        try:
            error = self._fitter.error_on(fresh)
            count = int(schedule.passes * len(fresh.moves)) + 1
            # A round that the time has cut short has smaller batches, which need smaller steps.
            rate = schedule.rate * math.sqrt(len(fresh.lengths) / size)
            candidate = self._fit(self._buffer.games(), count, rate, stop)
        except InputError as problem:
            raise InputError(f"{problem} If so, delete the folder {self._buffer.folder}.") from None
        rivals = schedule.settings(candidate, self._champion)
        rating = self._workers.gate(rivals, schedule.gate_pairs, stop)
        if stop:
            return
        kept = rating is None or rating.score >= 0.5
        sizes = len(fresh.lengths), len(fresh.moves)
        elo, low, high = [round(each, 1) for each in rating[1:]] if rating else [None] * 3
        figures = round(self._workers.cpu_seconds + self._fitting_seconds, 1), round(error, 6)
        self._rounds.append(Round(*sizes, *figures, elo, low, high, kept))
        self._workers.cpu_seconds = self._fitting_seconds = 0.0
        if kept:
            self._champion = candidate
        self._save()

    def _save(self) -> None:
        """Write the champion to the store, or if that fails to a new file in the data folder."""
        matches = self._measurer.measurements
        history: dict[str, list[Any]] = {"rounds": self._rounds, "measurements": matches}
        notes = {name: list(map(dataclasses.asdict, rows)) for name, rows in history.items()}
        self._champion = dataclasses.replace(self._champion, notes=notes)
        try:
            files.write(self._store, self._champion)
        except InputError as error:
            spare = new_data_file("stores", f"net-{self._game.label}", ".net")
            files.write(spare, self._champion)
            log.warning("%s Training goes on, in %s.", error, spare)
            self._store = spare

    def _fit(self, games: Games, count: int, rate: float, stop: StopFlag) -> Network:
        """Return the network after a fit. The floats carry on even if a gate goes against them."""

        def report(share: float) -> None:
            self._doing = f"fitting, {share:.0%}"

        self._fitter.error_on(games.first())  # This compiles, which is no part of the effort.
        began = time.process_time()
        self._fitter.fit(games, count, rate, stop, report)
        self._fitting_seconds += time.process_time() - began
        return dataclasses.replace(self._champion, weights=self._fitter.weights.quantised())
