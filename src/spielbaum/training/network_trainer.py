"""`train GAME net`: rounds of self-play and fitting, and matches that show what they are worth."""

import dataclasses
import logging
import math
import random
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any

from spielbaum.arena.elo import Rating, rate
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
from spielbaum.training.greedy_selfplay import GreedySelfPlayWorker
from spielbaum.training.measuring import Measurer
from spielbaum.training.recipe import NetRecipe
from spielbaum.training.replay_buffer import ReplayBuffer
from spielbaum.training.rounds import (
    NetworkTraining,
    Round,
    rounds_of,
)
from spielbaum.training.selfplay import Games, SelfPlaySettings, SelfPlayWorker

_FIRST_ROUND_GAMES = 500  # A young network learns quickly, so rounds start small.
# A new network first learns the results of random games, up to each of these limits.
_RANDOM_GAMES = 10_000
_RANDOM_POSITIONS = 600_000
_RANDOM_SHARE_OF_TIME = 0.2
_SLICE_NODES = 40_000  # A slice's games times their nodes a move. That takes a few seconds.
_SOLVABLE_LENGTH = 50  # A game whose end can be solved has about so many moves.
_IMITATION_ROUNDS = 2  # So many rounds learn the game's own evaluation, if it has one.
_PARTS_OF_A_GAME = 8  # A target looks ahead for about one such part.
# A long training has these defaults. A short one has no gate, and begins with far fewer nodes.
_LONG_NODES = 100
_LONG_GATE = 400
_LONG_RATE = 0.002
_SHORT_RATE = 0.0007
_GAMES_PER_NODE = 4000  # A short one gains a node with each so many games.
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
        self._executor = executor
        recipe.require_fit(game)
        self._champion = network = recipe.first_network(game, store, seed)
        require_writable(store)
        self._rounds = rounds_of(network)
        self._measurer = Measurer(game, network, executor, seed, may_become_best)
        # Patterns and the built-in games' features are made for hours of training.
        is_ours = game.is_built_in and not network.observed
        self._is_long = is_ours or isinstance(network.weights, PatternWeights)
        # The same seed must not bring the same games again when training carries on.
        self._chance = random.Random(f"{seed}/{len(self._rounds)}")
        self._buffer = ReplayBuffer(store.with_name(f"{store.name}.games"), game, recipe.window)
        if self._rounds and not store.exists():  # It has them from `start`.
            files.write(store, network)
        threads = executor.size() if executor.is_local else thread_count(None)
        floats = network.weights.as_floats()
        self._fitter = Fitter(game, floats, threads, self._seed(), network.observed)
        self._games = 0
        self._cpu_seconds = 0.0  # Of the round that is under way.
        self._doing = ""

    def standing(self) -> NetworkTraining:
        history = tuple(self._rounds), tuple(self._measurer.measurements), self._measurer.is_best
        return NetworkTraining(self._games, self._store, *history, self._doing)

    def run(self, games: int | None, stop: StopFlag) -> NetworkTraining:
        began = WORK_CLOCK.now()
        seconds = self._recipe.time or math.inf
        if not (self._rounds or self._is_long or self._can_imitate):
            count = min(_RANDOM_GAMES, 10 * (games or _RANDOM_GAMES))
            self._learn_from_playouts(count, stop, began + _RANDOM_SHARE_OF_TIME * seconds)
        while not stop and (games is None or self._games < games):
            size = min(max(_FIRST_ROUND_GAMES, self._games_in_all // 4), self._recipe.round)
            self._round(min(size, (games or 2**62) - self._games), stop, began + seconds)
            self._measure(stop, is_the_end=False)
            if WORK_CLOCK.now() > began + seconds:
                break
        self._measure(stop, is_the_end=True)
        return self.standing()

    @property
    def _games_in_all(self) -> int:
        return sum(each.games for each in self._rounds)

    @property
    def _can_imitate(self) -> bool:
        return self._game.traits.is_combinatorial and bool(self._game.rules.defines("evaluate"))

    def _learn_from_playouts(self, count: int, stop: StopFlag, deadline: float) -> None:
        """Fit the results of random games, which cost a small part of what self-play's do."""
        settings = SelfPlaySettings(self._game, (self._champion,), 0, 1.0, imitate=False)
        batches = self._share_out("playouts", "self_play", settings, count, stop, deadline)
        if batches and not stop:
            games = Games.joined(batches)
            self._champion = self._fit(games, min(len(games.moves), _RANDOM_POSITIONS), stop)

    def _round(self, size: int, stop: StopFlag, deadline: float) -> None:
        settings = self._settings(self._champion)
        batches = self._share_out("self-play", "self_play", settings, size, stop, deadline)
        if not batches:
            return
        fresh = Games.joined(batches)
        self._games += len(fresh.lengths)
        self._buffer.add(fresh)
        if stop:
            return
        try:
            error = self._fitter.error_on(fresh)
            count = int(self._recipe.passes * len(fresh.moves)) + 1
            candidate = self._fit(self._buffer.games(), count, stop)
        except InputError as problem:
            raise InputError(f"{problem} If so, delete the folder {self._buffer.folder}.") from None
        rating = self._gate(candidate, stop)
        if stop:
            return
        kept = rating is None or rating.score >= 0.5
        sizes = len(fresh.lengths), len(fresh.moves)
        elo, low, high = [round(each, 1) for each in rating[1:]] if rating else [None] * 3
        figures = round(self._cpu_seconds, 1), round(error, 6)
        self._rounds.append(Round(*sizes, *figures, elo, low, high, kept))
        self._cpu_seconds = 0.0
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

    def _fit(self, games: Games, count: int, stop: StopFlag) -> Network:
        """Return the network after a fit. The floats carry on even if a gate goes against them."""

        def report(share: float) -> None:
            self._doing = f"fitting, {share:.0%}"

        self._fitter.error_on(games.first())  # This compiles, which is no part of the effort.
        began = time.process_time()
        usual_rate = _LONG_RATE if self._is_long else _SHORT_RATE
        self._fitter.fit(games, count, self._recipe.rate or usual_rate, stop, report)
        self._cpu_seconds += time.process_time() - began
        return dataclasses.replace(self._champion, weights=self._fitter.weights.quantised())

    def _gate(self, candidate: Network, stop: StopFlag) -> Rating | None:
        """Return the candidate's rating in a match with the champion, if there is one."""
        pairs = (self._recipe.gate or _LONG_GATE * self._is_long) // 2
        settings = self._settings(candidate, self._champion)
        batches = self._share_out("gate", "gating", settings, pairs, stop) if pairs else []
        return rate(Counter(pair for batch in batches for pair in batch)) if batches else None

    def _measure(self, stop: StopFlag, is_the_end: bool) -> None:
        def report(doing: str) -> None:
            self._doing = doing

        if not stop and self._measurer.is_due(self._rounds, is_the_end):
            self._measurer.measure(self._champion, stop, report)
            self._save()

    def _settings(self, *networks: Network) -> SelfPlaySettings:
        recipe = self._recipe
        usual = _LONG_NODES if self._is_long else 2 + self._games_in_all // _GAMES_PER_NODE
        nodes = recipe.nodes or min(usual, _LONG_NODES)
        imitate = len(self._rounds) < _IMITATION_ROUNDS and self._can_imitate
        hindsight = self._hindsight()
        return SelfPlaySettings(
            self._game, networks, nodes, hindsight, imitate, recipe.exploration, recipe.solve
        )

    def _share_out(
        self,
        doing: str,
        method: str,
        settings: SelfPlaySettings,
        count: int,
        stop: StopFlag,
        deadline: float = math.inf,
    ) -> list[Any]:
        """Let the workers play in slices. Each has its seed, so no thread's speed matters."""
        nodes_per_move = max(settings.nodes + settings.solve // _SOLVABLE_LENGTH, 1)
        size = max(1, min(_SLICE_NODES // nodes_per_move, count // 16))
        slices = [(self._seed(), min(size, count - at)) for at in range(0, count, size)]

        done: dict[int, tuple[Any, float]] = {}
        has_begun = threading.Event()
        halt = stop.child()

        def play(worker: object, index: int) -> None:
            has_begun.set()
            done[index] = getattr(worker, method)(*slices[index])  # It may be a proxy.

        def report() -> None:
            self._doing = f"{doing}, {len(done) / len(slices):.0%}"
            if has_begun.is_set() and WORK_CLOCK.now() > deadline:
                halt.set()

        kind = SelfPlayWorker if self._game.traits.is_combinatorial else GreedySelfPlayWorker
        self._executor.for_each(kind, settings, play, range(len(slices)), halt, report)
        self._cpu_seconds += sum(seconds for _, seconds in done.values())
        return [done[index][0] for index in sorted(done)]

    def _hindsight(self) -> float:
        """Return the option `hindsight`, or by default one that grows with the games' length.

        A target must reach further ahead in a long game, or news of its end never gets back.
        """
        if self._recipe.hindsight is not None:
            return self._recipe.hindsight
        if not self._rounds:
            return 0.5
        length = self._rounds[-1].positions / self._rounds[-1].games
        return max(1 - _PARTS_OF_A_GAME / length, 0.5)

    def _seed(self) -> int:
        return self._chance.getrandbits(62)
