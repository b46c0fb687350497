"""A value network. It gives the lead of the side to move, whose value is tanh(lead)."""

from dataclasses import dataclass, field
from typing import Any

from spielbaum.core.game import RULE_MEMBERS, Game
from spielbaum.core.traits import TWO_SIDES
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.pattern_weights import PatternWeights
from spielbaum.support.digests import Digests, require_unchanged
from spielbaum.support.errors import InputError

WIDEST = 2048
Weights = FeatureWeights | PatternWeights
INPUT_MEMBERS = *RULE_MEMBERS, "features", "local_patterns", "pattern_traits"
"""The members of a game on which the meaning of a network's weights depends."""


def kinds_for(game: Game) -> list[type[Weights]]:
    """Return the kinds of network that a game can have, the stronger first."""
    needs = {PatternWeights: "local_patterns", FeatureWeights: "features"}
    kinds = [kind for kind, member in needs.items() if game.rules.defines(member)]
    if game.traits.has_players and (misfit := TWO_SIDES.unmet_by(game.traits)):
        raise InputError(f"{game} {misfit}, so it can have no network. `mcts` needs none.")
    if game.traits.side_count == 1 or not kinds:
        raise InputError(f"{game} lists no features or patterns, so it can have no network.")
    return kinds


@dataclass(frozen=True, eq=False)
class Network:
    """Integer weights, the game that they are for, and the notes that training has left."""

    name: str
    game: str
    weights: Weights = field(repr=False)
    notes: dict[str, Any] = field(default_factory=dict, repr=False)
    digests: Digests | None = field(default=None, repr=False)
    """Those of the game's `INPUT_MEMBERS`, or None if its file is from before version 5."""

    def require_fit(self, game: Game) -> None:
        if self.game != game.identity:
            raise InputError(f"{self.name} is a network for {self.game}, not {game.identity}.")
        require_unchanged(
            self.digests,
            game.digests(INPUT_MEMBERS),
            whose=game,
            store=self.name,
            remedy=f"train on from its weights in a new store, with net:start={self.name}",
        )
        self.require_shape(game)

    def require_shape(self, game: Game) -> None:
        kinds = kinds_for(game)
        kind = type(self.weights) if type(self.weights) in kinds else kinds[0]
        own, wanted = map(_listed, (self.weights.sizes, kind.sizes_for(game.rules)))
        if own != wanted:
            raise InputError(f"{self.name} has {own}, but {game} lists {wanted}.")


def _listed(sizes: dict[str, int]) -> str:
    return " and ".join(f"{size} {name}" for name, size in sizes.items())
