"""The foxes' evaluation: each empty point has a potential, and draws them from afar."""

from typing import NamedTuple

from spielbaum.core.protocol import State
from spielbaum.games.foxhens.board import STALL, landings, neighbours
from spielbaum.games.foxhens.rules import is_jump, sets_of
from spielbaum.native import kernel, lowest_bit, popcount

_REAR = (1 << 24) - 1  # Ranks 1 to 3.


class Field(NamedTuple):
    """The terms of a point's potential."""

    unguarded: float = 10.0  # For each hen that a fox could jump from the point.
    line: float = 1.5  # For each open line from it.
    near_stall: float = 2.0  # For each rank nearer the stall,
    in_stall: float = 1.0  # and in the stall, for each hen that is already there.
    decoy: float = 1.0  # For each rear hen beside it, once they are kept back as decoys.
    behind: float = -1.0  # For each hen above it: hens cannot be caught from behind.
    fading: float = 3.0  # What a potential loses with each step of distance.
    hen: float = 40.0  # For eating one.


@kernel
def potential(field: Field, hens: int, empty: int, point: int) -> float:
    """Return how much a fox would like to stand on a point."""
    here = 1 << point
    rank = point >> 3
    around = neighbours(here, 8)
    value = field.unguarded * popcount(landings(here, hens, empty))
    value += field.line * popcount(around & empty)
    value -= field.near_stall * (max(4 - rank, 0) + max(abs((point & 7) - 3) - 1, 0))
    value += field.in_stall * popcount(hens & STALL) * (here & STALL != 0)
    value += field.decoy * popcount(around & hens & _REAR) * (popcount(hens & _REAR) <= 5)
    return value + field.behind * popcount(hens >> 8 * (rank + 1))


@kernel
def pull(field: Field, hens: int, empty: int, point: int) -> float:
    """Return the strongest potential that a fox on this point can reach, less the way there."""
    empty |= 1 << point
    strongest = potential(field, hens, empty, point)
    distance = 0
    ring = 1 << point  # The points at that distance.
    reached = ring
    while ring:
        ring = neighbours(ring, 8) & empty & ~reached
        distance += 1
        reached |= ring
        points = ring
        while points:
            value = potential(field, hens, empty, lowest_bit(points)) - field.fading * distance
            strongest = max(strongest, value)
            points &= points - 1
    return strongest


@kernel
def rate_fox_move(field: Field, before: State, after: State, move: int) -> float:
    """Return what a fox's move gains in pull, in hens eaten and in foxes on the board."""
    hens, _, empty = sets_of(before)
    rating = -pull(field, hens, empty, move >> 6)
    hens, foxes, empty = sets_of(after)
    rating += pull(field, hens, empty, move & 63)
    if is_jump(move):
        rating += field.hen * (1 + (after.jumper != 0))
    return rating + 3 * field.hen * (popcount(foxes) - popcount(before.foxes))
