"""The options of `train GAME net`, and the network that a training begins with."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from spielbaum.core.game import Game
from spielbaum.native import LANES
from spielbaum.nnue import files
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.network import WIDEST, Network, digests_for, kinds_for
from spielbaum.nnue.observed_inputs import choose_inputs, heads_for
from spielbaum.nnue.option import NetworkKind, NetworkName, network_named
from spielbaum.nnue.pattern_weights import ENCODERS, PatternWeights
from spielbaum.play.stakes import stakes_of
from spielbaum.searches.solve.solver import can_use_a_network
from spielbaum.support.errors import InputError
from spielbaum.support.options import Choice, Configurable, Duration, Number, option
from spielbaum.training.selfplay import EXPLORATION
from spielbaum.training.weight_sharing import WeightSharing

_PUZZLE_SCALE = (
    16  # Good play of a puzzle is taken to score so many times the spread of random play.
)


@dataclass(frozen=True)
class NetRecipe(Configurable):
    """A value network, trained by self-play."""

    name = "net"
    time: float | None = option(None, Duration(), "end self-play after this long")
    width: int | None = option(
        None,
        Choice(*range(LANES, WIDEST + 1, LANES)),
        "first layer; default: 128 on patterns or with chance or payoffs, else 256",
    )
    start: NetworkName = option(None, NetworkKind(), "the weights that a new store begins with")
    nodes: int | None = option(
        None, Number(1, 5000), "simulations for a move; default: more as training goes on"
    )
    exploration: float = option(
        EXPLORATION, Number(0.0, 1.0), "how widely self-play looks and strays"
    )
    hindsight: float | None = option(
        None, Number(0.0, 1.0), "how far a target follows the game; default: by the games' length"
    )
    solve: int = option(0, Number(0, 10**7), "the solver's nodes for exact targets at a game's end")
    round: int = option(10_000, Number(1, 200_000), "the most games of a round")
    window: int | None = option(None, Number(1, 1000), "rounds whose games a fit draws on")
    passes: float | None = option(None, Number(0.1, 1000.0), "positions fitted for each new one")
    rate: float | None = option(
        None, Number(1e-6, 0.1), "the learning rate with which a fit begins"
    )
    gate: int | None = option(
        None, Number(2, 100_000), "games that a round's network must not lose to the last one"
    )
    encoder: int | None = option(
        None, Choice(*ENCODERS), "units that read a pattern; more fit slower and play as fast"
    )

    def require_fit(self, game: Game) -> None:
        if self.solve and not (game.traits.is_combinatorial and can_use_a_network(game)):
            raise InputError(
                f"Training cannot solve endgames of {game}. That takes two sides, no chance and a "
                "short max_length."
            )
        if (self.nodes or self.gate) and not game.traits.is_combinatorial:
            raise InputError(
                f"Self-play at {game} looks only one move ahead, so leave out `nodes` and `gate`."
            )

    def first_network(self, game: Game, store: Path, seed: int) -> Network:
        if store.exists():
            network = files.read(store)
            network.require_fit(game)
        elif self.start:
            # It may be for other options of the game.
            given = network_named(game if files.shipped(game) else type(game)(), self.start)
            given.require_shape(game)
            network = dataclasses.replace(given, name=str(store), game=game.identity)
        else:
            network = self._new_network(game, str(store), seed)
        network = dataclasses.replace(network, digests=digests_for(game))
        width = network.weights.width
        if self.width not in (None, width):
            raise InputError(f"{network.name} has a width of {width}, which cannot change.")
        return _with_encoder(network, self.encoder, seed) if self.encoder else network

    def _new_network(self, game: Game, name: str, seed: int) -> Network:
        if kinds := kinds_for(game):
            width = self.width or (128 if kinds[0] is PatternWeights else 256)
            return Network(name, game.identity, kinds[0].fresh(game.rules, width, seed).quantised())
        inputs = choose_inputs(game.rules)
        heads = heads_for(game.traits)
        width = self.width or (256 if game.traits.is_combinatorial else 128)
        weights = FeatureWeights.random(len(inputs), heads, width, seed)
        WeightSharing(game.rules, inputs, weights).begin(weights, seed)
        scale = stakes_of(game).usual * (_PUZZLE_SCALE if game.traits.side_count == 1 else 2)
        return Network(name, game.identity, weights.quantised(), observed=inputs, scale=scale)


def _with_encoder(network: Network, units: int, seed: int) -> Network:
    weights = network.weights
    if not isinstance(weights, PatternWeights):
        raise InputError(f"{network.name} is not a network on patterns, and has no encoder.")
    if units < weights.encoder_units:
        raise InputError(
            f"{network.name} has an encoder of {weights.encoder_units} units, which can only grow."
        )
    wider = weights.as_floats().with_encoder(units, seed).quantised()
    return dataclasses.replace(network, weights=wider)
