"""A value network. It gives the lead of the side to move, whose value is tanh(lead)."""

from dataclasses import dataclass, field
from typing import Any

from spielbaum.core.game import RULE_MEMBERS, Game
from spielbaum.core.observation import entries_of, names_of
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.observed_inputs import ObservedInput, heads_for
from spielbaum.nnue.pattern_weights import PatternWeights
from spielbaum.support.digests import Digests, require_unchanged
from spielbaum.support.errors import InputError

WIDEST = 2048
Weights = FeatureWeights | PatternWeights


def require_learnable(game: Game) -> None:
    """Refuse a game that can have no network, and say what would do."""
    if not game.traits.has_players:
        raise InputError(
            f"{game} is a puzzle with no chance, so it has no network. `search` learns as it goes, "
            "with the method nrpa."
        )
    game.begin().require_running()
    if not entries_of(game.rules):
        raise InputError(
            f"{game} has a state that a network cannot read. `spielbaum check` says how to make it "
            "compile."
        )


def kinds_for(game: Game) -> list[type[Weights]]:
    """Return the kinds of network whose inputs the game lists itself, the stronger first."""
    needs = {PatternWeights: "local_patterns", FeatureWeights: "features"}
    kinds = [kind for kind, member in needs.items() if game.rules.defines(member)]
    return kinds if game.traits.is_combinatorial else []


def digests_for(game: Game) -> Digests:
    """Return the digests of the members on which the meaning of a network's weights depends."""
    base = () if game.traits.is_combinatorial else ("evaluate",)  # It learns what that misses.
    return game.digests((*RULE_MEMBERS, "features", "local_patterns", "pattern_traits", *base))


@dataclass(frozen=True, eq=False)
class Network:
    """Integer weights, the game that they are for, and the notes that training has left."""

    name: str
    game: str
    weights: Weights = field(repr=False)
    notes: dict[str, Any] = field(default_factory=dict, repr=False)
    digests: Digests | None = field(default=None, repr=False)
    """Those of `digests_for`, or None if its file is from before version 5."""
    observed: tuple[ObservedInput, ...] = field(default=(), repr=False)
    """Its inputs, if it reads the game's observation."""
    scale: float = field(default=1.0, repr=False)
    """The payoff that a lead of 1 stands for, in a game that is not combinatorial."""

    def require_fit(self, game: Game) -> None:
        if self.game != game.identity:
            raise InputError(f"{self.name} is a network for {self.game}, not {game.identity}.")
        require_unchanged(
            self.digests,
            digests_for(game),
            whose=game,
            store=self.name,
            remedy=f"train on from its weights in a new store, with net:start={self.name}. "
            "To begin afresh, move it and its folder of games away",
        )
        self.require_shape(game)

    def require_shape(self, game: Game) -> None:
        if self.observed:
            require_learnable(game)
            if lacking := {each.name for each in self.observed} - set(names_of(game.rules)):
                raise InputError(f"{self.name} reads {min(lacking)}, which {game} does not have.")
            sizes = {"inputs": len(self.observed), "heads": heads_for(game.traits)}
        elif kinds := kinds_for(game):
            kind = type(self.weights) if type(self.weights) in kinds else kinds[0]
            sizes = kind.sizes_for(game.rules)
        else:
            raise InputError(f"{self.name} reads features or patterns, and {game} lists none.")
        own, wanted = map(_listed, (self.weights.sizes, sizes))
        if own != wanted:
            raise InputError(f"{self.name} has {own}, but {game} lists {wanted}.")


def _listed(sizes: dict[str, int]) -> str:
    return " and ".join(f"{size} {name}" for name, size in sizes.items())
