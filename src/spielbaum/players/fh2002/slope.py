"""The hens' evaluation: the flock rolls down a slope into the stall, and round danger."""

from typing import NamedTuple

from spielbaum.core.protocol import State
from spielbaum.games.foxhens.board import landings, neighbours
from spielbaum.games.foxhens.rules import FoxAndHens, sets_of
from spielbaum.native import kernel, lowest_bit, popcount


class Slope(NamedTuple):
    """The terms of the flock's value."""

    rank: float = 10.0  # For each rank that a hen has advanced.
    easing: float = -0.7  # Times the rank squared: the rear catches up, so the flock stays closed.
    astray: float = -1.0  # For each file beside the stall's, times the rank.
    stall: float = 5.0  # For a hen in the stall,
    depth: float = 5.0  # and for each rank that she is further in.
    guarded: float = 0.5  # For each hen with another beside her.
    threatened: float = -30.0  # A fox can eat a hen,
    chain: float = -20.0  # and for each further point that it can jump on to,
    scarce: float = -100.0  # and more so, shared among the hens that can be spared.
    exposed: float = -4.0  # For each jump that a fox can threaten with one step.
    room: float = -2.0  # For each step that the foxes have.
    decoy: float = 6.0  # The jump leads out of the stall. For each hen in the stall.
    impatience: float = 0.5  # The cost of each move since the flock last advanced.


@kernel
def height(game: FoxAndHens, slope: Slope, point: int) -> float:
    """Return what a hen on this point is worth."""
    rank = point >> 3
    beside = max(abs((point & 7) - 3) - 1, 0)  # The files between her and the stall's.
    value = slope.rank * rank + slope.easing * rank * rank
    if game.stall >> point & 1:
        return value + slope.stall + slope.depth * (rank - 4)
    return value + slope.astray * beside * rank


@kernel
def flock_value(game: FoxAndHens, slope: Slope, state: State) -> float:
    """Return what a position is worth to the hens."""
    hens, foxes, empty = sets_of(state)
    steps = neighbours(foxes, 8) & empty
    value = 0.0
    flock = hens
    while flock:
        value += height(game, slope, lowest_bit(flock))
        flock &= flock - 1
    value += slope.guarded * popcount(hens & neighbours(hens, 8))
    value += slope.room * popcount(steps) - slope.impatience * int(state.quiet)
    value += slope.exposed * popcount(landings(steps, hens, empty | foxes))
    return value + danger(game, slope, hens, foxes, empty)


@kernel
def danger(game: FoxAndHens, slope: Slope, hens: int, foxes: int, empty: int) -> float:
    """Return what the jumps that the foxes have now are worth to the hens."""
    first = landings(foxes, hens, empty)
    if not first:
        return 0.0
    reached = first
    while landings(reached, hens, empty) & ~reached:
        reached |= landings(reached, hens, empty)
    spare = popcount(hens) - popcount(game.stall)
    value = slope.threatened + slope.chain * popcount(reached & ~first)
    value += slope.scarce / (spare + 0.25)
    is_decoy = landings(foxes & ~game.stall, hens, empty) == 0 and reached & game.stall == 0
    return value + slope.decoy * popcount(hens & game.stall) * is_decoy
