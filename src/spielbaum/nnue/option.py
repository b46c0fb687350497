"""The option by which a player names its network."""

from typing import Any

from spielbaum.core.game import Game
from spielbaum.nnue import files
from spielbaum.nnue.network import Network
from spielbaum.support.digests import digest_of
from spielbaum.support.errors import InputError
from spielbaum.support.files import typed_path
from spielbaum.support.options import Kind

SHIPPED = "shipped"
NetworkName = Network | str | None


class NetworkKind(Kind):
    """A file is read at once, so that the player can take its network to another machine."""

    def parse(self, text: str) -> NetworkName:
        if text.lower() != SHIPPED:
            raise InputError(f"here a network can only be {SHIPPED!r}.")
        return SHIPPED

    def parse_typed(self, text: str) -> NetworkName:
        return SHIPPED if text.lower() == SHIPPED else files.read(typed_path(text))

    def show(self, value: Any) -> str:
        return str(getattr(value, "name", value))

    def digest(self, value: NetworkName) -> str | None:
        if not isinstance(value, Network):
            return None
        return digest_of(part.tobytes() for part in value.weights)

    def __str__(self) -> str:
        return f"{SHIPPED}, or a file"


def network_named(game: Game, name: Network | str) -> Network:
    """Return the network that the option holds, or the shipped one that it names."""
    network = name if isinstance(name, Network) else files.shipped(game)
    if network is None:
        raise InputError(f"No network is shipped for {game}. `spielbaum train` makes one.")
    return network


def network_for(game: Game, name: NetworkName) -> Network | None:
    """Return the network that is named, if any, after checking that it is for this very game."""
    network = None if name is None else network_named(game, name)
    if network:
        network.require_fit(game)
    return network
