"""Weight files. They hold only text and the integers of `Weights`, so opening one runs no code."""

import contextlib
import dataclasses
import functools
import logging
import math
from collections.abc import Iterable, Iterator
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from spielbaum.core.game import Game
from spielbaum.native import LANES
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.network import WIDEST, Network, Weights
from spielbaum.nnue.observed_inputs import MOST_INPUTS, ObservedInput
from spielbaum.nnue.pattern_weights import ENCODERS, PatternWeights
from spielbaum.support.binary_files import pack, unpacked
from spielbaum.support.errors import InputError
from spielbaum.support.files import read_bytes, write_atomically

VERSION = 6
_FORMAT = "network"
# The kind of weights and the sizes that each early version holds. A later one is as 1 or as 4.
_KINDS: dict[int, tuple[type[Weights], tuple[str, ...]]] = {
    1: (FeatureWeights, ("inputs", "heads", "width")),
    2: (PatternWeights, ("places", "traits", "heads", "width")),
    3: (PatternWeights, ("places", "traits", "heads", "regions", "width")),
    4: (PatternWeights, ("places", "traits", "heads", "regions", "encoder", "width")),
}
_LARGEST_FILE = 32 * 2**20
_adopted: dict[str, Network] = {}
log = logging.getLogger("spielbaum")


def write(path: Path, network: Network) -> None:
    sizes = network.weights.stored_sizes
    parts = (part.tobytes() for part in network.weights)
    header: dict[str, Any] = {"game": network.game, **sizes}
    header |= {"notes": network.notes, "digests": network.digests}
    if network.observed:
        header |= {"observed": network.observed, "scale": network.scale}
    write_atomically(path, pack(_FORMAT, VERSION, header, parts))


def read(path: Path) -> Network:
    return _parse(str(path), read_bytes(path, _LARGEST_FILE))


def shipped(game: Game) -> Network | None:
    """Return the network that comes with Spielbaum for this game and its options."""
    built_in = _all_shipped() if game.is_built_in else {}
    return _adopted.get(game.identity) or built_in.get(game.identity)


def learnt_file(game: Game) -> Path:
    """Return where training puts a network that has shown itself stronger than `best`."""
    return game.knowledge_file("best", ".net")


def learnt(game: Game) -> Network | None:
    """Return that network, unless there is none or the game has changed since."""
    path = learnt_file(game)
    if not path.is_file():
        return None
    try:
        network = read(path)
        network.require_fit(game)
    except InputError:
        log.warning("`best` ignores %s, which is damaged or for earlier rules. Delete it.", path)
        return None
    return network


@contextlib.contextmanager
def adopting(networks: Iterable[Network]) -> Iterator[None]:
    """Let these networks count as shipped, as they do on a site that is published with them."""
    _adopted.update((network.game, network) for network in networks)
    try:
        yield
    finally:
        _adopted.clear()


def shipped_proof_costs(game: Game) -> Network | None:
    """Return the proof cost network for the game's default options, which serves all others."""
    return _all_shipped().get(proofs_of(type(game)())) if game.is_built_in else None


def shipped_defence(game: Game) -> Network | None:
    """Return the network for playing the second side, if it has its own."""
    is_ours = game.is_built_in and game.identity not in _adopted
    found = _all_shipped().get(f"defence in {game.identity}") if is_ours else None
    return found and dataclasses.replace(found, game=game.identity)


def proofs_of(game: Game) -> str:
    """Return what a proof cost network names as its game, so that no player accepts it."""
    return f"proofs of {game.identity}"


@functools.cache
def _all_shipped() -> dict[str, Network]:
    files = resources.files(__package__).joinpath("shipped").iterdir()
    networks = (
        _parse(file.name, file.read_bytes()) for file in files if file.name.endswith(".net")
    )
    return {network.game: network for network in networks}


def _parse(name: str, content: bytes) -> Network:
    with unpacked(_FORMAT, VERSION, name, content) as (header, numbers):
        weights = _weights(header, numbers)
        inputs = header.get("observed", ())
        observed = tuple(
            ObservedInput(str(at), float(low), float(high)) for at, low, high in inputs
        )
        scale = float(header.get("scale", 1))
        if not 0 < scale < math.inf or len(observed) > MOST_INPUTS:
            raise ValueError
        notes = {**header["notes"]}
        digests = header.get("digests")
        return Network(name, str(header["game"]), weights, notes, digests, observed, scale)


def _weights(header: dict[str, Any], numbers: bytes) -> Weights:
    """Return the weights that the header describes. Any exception means that it is damaged."""
    version = header["version"]
    if version in (5, 6):
        version = 1 if "inputs" in header else 4
    kind, names = _KINDS[version]
    sizes = {name: header[name] for name in names}
    if not all(type(size) is int and 0 < size < 2**20 for size in sizes.values()):
        raise ValueError
    if sizes.get("encoder", ENCODERS[0]) not in ENCODERS:
        raise ValueError
    parts = []
    offset = 0
    for shape, integers in kind.layout(**sizes):
        parts.append(np.frombuffer(numbers, integers, math.prod(shape), offset).reshape(shape))
        offset += parts[-1].nbytes
    weights = kind(*parts)
    width = sizes["width"]
    if offset != len(numbers) or width % LANES or width > WIDEST or weights.can_overflow():
        raise ValueError
    return weights
