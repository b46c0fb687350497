"""`train GAME net`: rounds of self-play, fitting, and a match that decides which network stays."""

import dataclasses
import logging
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from spielbaum.arena.elo import Rating, rate
from spielbaum.core.game import Game
from spielbaum.native import LANES, StopFlag
from spielbaum.nnue import files
from spielbaum.nnue.network import INPUT_MEMBERS, WIDEST, Network, kinds_for
from spielbaum.nnue.option import NetworkKind, NetworkName, network_named
from spielbaum.nnue.pattern_weights import ENCODERS, PatternWeights
from spielbaum.parallel.executor import Executor
from spielbaum.searches.solve.solver import can_use_a_network
from spielbaum.support.errors import InputError
from spielbaum.support.files import require_writable
from spielbaum.support.folders import new_data_file
from spielbaum.support.machine import thread_count
from spielbaum.support.options import Choice, Configurable, Duration, Number, option
from spielbaum.training.fitting import Fitter
from spielbaum.training.replay_buffer import ReplayBuffer
from spielbaum.training.rounds import NetworkTraining, Round, rounds_of
from spielbaum.training.selfplay import EXPLORATION, Games, SelfPlaySettings, SelfPlayWorker

T = TypeVar("T")
_FIRST_ROUND_GAMES = 500  # A young network learns quickly, so rounds start small.
_SLICE_NODES = 40_000  # A slice's games times their nodes a move. That takes a few seconds.
_SOLVABLE_LENGTH = 50  # A game whose end can be solved has about so many moves.
_IMITATION_ROUNDS = 2  # So many rounds learn the game's own evaluation, if it has one.
_PARTS_OF_A_GAME = 8  # A target looks ahead for about one such part.
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class NetRecipe(Configurable):
    """A value network, trained by self-play."""

    name = "net"
    time: float | None = option(None, Duration(), "begin no round after this long")
    width: int | None = option(
        None,
        Choice(*range(LANES, WIDEST + 1, LANES)),
        "first layer; default: 128 on patterns, else 256",
    )
    start: NetworkName = option(None, NetworkKind(), "the weights that a new store begins with")
    nodes: int = option(100, Number(1, 5000), "simulations for a move")
    exploration: float = option(
        EXPLORATION, Number(0.0, 1.0), "how widely self-play looks and strays"
    )
    hindsight: float | None = option(
        None, Number(0.0, 1.0), "how far a target follows the game; default: by the games' length"
    )
    solve: int = option(0, Number(0, 10**7), "the solver's nodes for exact targets at a game's end")
    round: int = option(10_000, Number(1, 200_000), "the most games of a round")
    window: int = option(8, Number(1, 1000), "rounds whose games a fit draws on")
    passes: float = option(4.0, Number(0.1, 1000.0), "positions fitted for each new one")
    rate: float = option(0.002, Number(1e-6, 0.1), "the learning rate with which a fit begins")
    gate: int = option(400, Number(2, 100_000), "games of the match after each round")
    encoder: int | None = option(
        None, Choice(*ENCODERS), "units that read a pattern; more fit slower and play as fast"
    )


class NetworkTrainer:
    def __init__(
        self, game: Game, recipe: NetRecipe, store: Path, executor: Executor, seed: int
    ) -> None:
        self._game = game
        self._recipe = recipe
        self._store = store
        self._executor = executor
        if recipe.solve and not can_use_a_network(game):
            raise InputError(
                f"Training cannot solve endgames of {game}: it has no short max_length."
            )
        self._champion = _first_champion(game, recipe, store, seed)
        require_writable(store)
        self._rounds = rounds_of(self._champion)
        # The same seed must not bring the same games again when training carries on.
        self._chance = random.Random(f"{seed}/{len(self._rounds)}")
        self._buffer = ReplayBuffer(store.with_name(f"{store.name}.games"), game, recipe.window)
        if self._rounds and not store.exists():  # It has them from `start`.
            files.write(store, self._champion)
        threads = executor.size() if executor.is_local else thread_count(None)
        self._fitter = Fitter(game, self._champion.weights.as_floats(), threads, self._seed())
        self._games = 0
        self._cpu_seconds = 0.0
        self._doing = ""

    def standing(self) -> NetworkTraining:
        return NetworkTraining(self._games, self._store, tuple(self._rounds), self._doing)

    def run(self, games: int | None, stop: StopFlag) -> NetworkTraining:
        deadline = time.monotonic() + (self._recipe.time or float("inf"))
        while not stop and (games is None or self._games < games):
            size = max(_FIRST_ROUND_GAMES, sum(each.games for each in self._rounds) // 4)
            self._round(min(size, self._recipe.round, (games or 2**62) - self._games), stop)
            if time.monotonic() > deadline:
                break
        return self.standing()

    def _round(self, size: int, stop: StopFlag) -> None:
        self._cpu_seconds = 0.0
        batches = self._share_out(
            "self-play", SelfPlayWorker.self_play, (self._champion,), size, stop
        )
        if not batches:
            return
        fresh = Games.joined(batches)
        self._games += len(fresh.lengths)
        self._buffer.add(fresh)
        if stop:
            return
        error, candidate = self._fit(fresh, stop)
        rating = self._gate(candidate, stop)
        if rating is None:
            return
        kept = rating.score >= 0.5
        sizes = len(fresh.lengths), len(fresh.moves)
        elo, low, high = (round(each, 1) for each in rating[1:])
        figures = round(self._cpu_seconds, 1), round(error, 6), elo, low, high
        self._rounds.append(Round(*sizes, *figures, kept))
        notes = {"rounds": [dataclasses.asdict(each) for each in self._rounds]}
        self._champion = dataclasses.replace(candidate if kept else self._champion, notes=notes)
        self._save()

    def _save(self) -> None:
        """Write the champion to the store, or if that fails to a new file in the data folder."""
        try:
            files.write(self._store, self._champion)
        except InputError as error:
            spare = new_data_file("stores", f"net-{self._game.label}", ".net")
            files.write(spare, self._champion)
            log.warning("%s Training goes on, in %s.", error, spare)
            self._store = spare

    def _fit(self, fresh: Games, stop: StopFlag) -> tuple[float, Network]:
        """Return the error on the fresh games before the fit, and the network after it.

        The floats carry on from round to round, even if the match goes against them.
        """

        def report(share: float) -> None:
            self._doing = f"fitting, {share:.0%}"

        began = time.process_time()
        fitter = self._fitter
        error = fitter.error_on(fresh)
        count = int(self._recipe.passes * len(fresh.moves)) + 1
        try:
            fitter.fit(self._buffer.games(), count, self._recipe.rate, stop, report)
        except InputError as problem:
            raise InputError(f"{problem} If so, delete the folder {self._buffer.folder}.") from None
        self._cpu_seconds += time.process_time() - began
        return error, dataclasses.replace(self._champion, weights=fitter.weights.quantised())

    def _gate(self, candidate: Network, stop: StopFlag) -> Rating | None:
        """Return the candidate's rating in a match with the champion, unless it is stopped."""
        networks = candidate, self._champion
        pairs = self._recipe.gate // 2
        batches = self._share_out("match", SelfPlayWorker.gating, networks, pairs, stop)
        return None if stop else rate(Counter(pair for batch in batches for pair in batch))

    def _share_out(
        self,
        doing: str,
        method: Callable[[SelfPlayWorker, int, int], tuple[T, float]],
        networks: tuple[Network, ...],
        count: int,
        stop: StopFlag,
    ) -> list[T]:
        """Let the workers play in slices. Each has its seed, so no thread's speed matters."""
        imitate = len(self._rounds) < _IMITATION_ROUNDS and self._game.rules.defines("evaluate")
        recipe = self._recipe
        hindsight = self._hindsight()
        settings = SelfPlaySettings(
            self._game, networks, recipe.nodes, hindsight, imitate, recipe.exploration, recipe.solve
        )
        nodes_per_move = recipe.nodes + recipe.solve // _SOLVABLE_LENGTH
        size = max(1, min(_SLICE_NODES // nodes_per_move, count // 16))
        slices = [(self._seed(), min(size, count - at)) for at in range(0, count, size)]

        done: dict[int, tuple[T, float]] = {}

        def play(worker: SelfPlayWorker, index: int) -> None:
            done[index] = getattr(worker, method.__name__)(*slices[index])  # It may be a proxy.

        def report() -> None:
            self._doing = f"{doing}, {len(done) / len(slices):.0%}"

        tasks = range(len(slices))
        self._executor.for_each(SelfPlayWorker, settings, play, tasks, stop.child(), report)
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


def _first_champion(game: Game, recipe: NetRecipe, store: Path, seed: int) -> Network:
    if store.exists():
        network = files.read(store)
        network.require_fit(game)
    elif recipe.start:
        # It may be for other options of the game.
        given = network_named(game if files.shipped(game) else type(game)(), recipe.start)
        given.require_shape(game)
        network = dataclasses.replace(given, name=str(store), game=game.identity)
    else:
        kind = kinds_for(game)[0]
        width = recipe.width or (128 if kind is PatternWeights else 256)
        weights = kind.fresh(game.rules, width, seed).quantised()
        network = Network(str(store), game.identity, weights)
    network = dataclasses.replace(network, digests=game.digests(INPUT_MEMBERS))
    width = network.weights.width
    if recipe.width not in (None, width):
        raise InputError(f"{network.name} has a width of {width}, which cannot change.")
    return _with_encoder(network, recipe.encoder, seed) if recipe.encoder else network


def _with_encoder(network: Network, units: int, seed: int) -> Network:
    weights = network.weights
    if not isinstance(weights, PatternWeights):
        raise InputError(f"{network.name} is a network on features, which has no encoder.")
    if units < weights.encoder_units:
        raise InputError(
            f"{network.name} has an encoder of {weights.encoder_units} units, which can only grow."
        )
    wider = weights.as_floats().with_encoder(units, seed).quantised()
    return dataclasses.replace(network, weights=wider)
