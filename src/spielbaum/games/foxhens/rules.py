"""The rules of Fox and Hens. A move is `64 * from + to`. To put a fox back, both are equal."""

from typing import NamedTuple, Protocol

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.games.foxhens import evaluation
from spielbaum.games.foxhens.board import (
    BOARD,
    OFFSETS,
    STALL,
    WIDE_STALL,
    landings,
    neighbours,
    set_of,
    step,
)
from spielbaum.native import Array, kernel, lowest_bit, mix, popcount, record, unsigned

HENS, FOXES = 0, 1
QUIET_MOVES = 100
_FIRST_FOUR_RANKS = BOARD & (1 << 32) - 1


class FoxAndHens(NamedTuple):
    foxes_at_the_back: bool = False
    diagonals: bool = False
    wide_stall: bool = False
    penalty: bool = False

    @property
    def max_moves(self) -> int:
        return 112  # No fewer than the ends of all lines that a hen may use.

    @property
    def decisive_lead(self) -> int:
        return evaluation.DECISIVE_LEAD

    @property
    def playout_length(self) -> int:
        return 6

    @property
    def stall(self) -> int:
        return WIDE_STALL if self.wide_stall else STALL

    @property
    def hen_directions(self) -> int:
        return 5 if self.diagonals else 3

    def start(self) -> State:
        return record(
            hens=_FIRST_FOUR_RANKS,
            foxes=set_of("c7 e7" if self.foxes_at_the_back else "c5 e5"),
            side=HENS,
            jumper=0,  # The set of the one fox that must go on jumping, or none.
            returning=False,  # The hens must put a fox back before they move.
            quiet=0,  # Moves since the last capture or forward step.
        )

    def to_move(self, state: State) -> int:
        return int(state.side)

    def result(self, state: State) -> int:
        if self.decided(state):
            return self.decided(state)
        return 0 if self.can_move(state) else 2 * int(state.side) - 1

    def decided(self, state: State) -> int:
        """Return the result if it stands whatever moves there are, or else 0."""
        if state.hens & self.stall == self.stall or state.foxes == 0:
            return 1
        return -1 if popcount(state.hens) < popcount(self.stall) else 0

    def is_over(self, state: State) -> bool:
        return self.decided(state) != 0 or state.quiet >= QUIET_MOVES or not self.can_move(state)

    def can_move(self, state: State) -> bool:
        hens, foxes, empty = sets_of(state)
        if state.side == HENS:
            return bool(state.returning) or neighbours(hens, self.hen_directions) & empty != 0
        return neighbours(foxes, 8) & empty != 0 or landings(foxes, hens, empty) != 0

    def quiet_moves(self, state: State) -> int:
        return int(state.quiet)

    def is_unsettled(self, state: State) -> bool:
        hens, foxes, empty = sets_of(state)
        return bool(state.side == FOXES) and landings(foxes, hens, empty) != 0

    def moves(self, state: State, out: Array) -> int:
        if self.decided(state) or state.quiet >= QUIET_MOVES:
            return 0
        hens, foxes, empty = sets_of(state)
        count = 0
        if state.returning:
            return _append(out, 0, empty, 0)
        if state.side == HENS:
            for direction in range(self.hen_directions):
                count = _append(out, count, step(hens, direction) & empty, OFFSETS[direction])
            return count
        jumpers = int(state.jumper) or foxes
        for direction in range(8):
            ends = step(step(jumpers, direction) & hens, direction) & empty
            count = _append(out, count, ends, 2 * OFFSETS[direction])
        if count == 0 or (self.penalty and not state.jumper):
            for direction in range(8):
                count = _append(out, count, step(foxes, direction) & empty, OFFSETS[direction])
        return count

    def play(self, state: State, move: int) -> None:
        source, target = move >> 6, move & 63
        state.quiet += 1
        if state.returning:
            state.foxes |= 1 << target
            state.returning = False
        elif state.side == HENS:
            state.hens ^= 1 << source | 1 << target
            state.quiet *= target >> 3 == source >> 3
            state.side = FOXES
        elif is_jump(move):
            self.jump(state, source, target)
        else:
            self.step_fox(state, source, target)

    def jump(self, state: State, source: int, target: int) -> None:
        state.foxes ^= 1 << source | 1 << target
        state.hens ^= 1 << (source + target >> 1)
        hens, foxes, empty = sets_of(state)
        state.quiet = 0
        state.jumper = 1 << target
        if not landings(1 << target, hens, empty):
            state.side = HENS
            state.jumper = 0
            state.returning = self.penalty and popcount(foxes) == 1

    def step_fox(self, state: State, source: int, target: int) -> None:
        """Move a fox one step. With `penalty`, a fox that could have jumped leaves the board."""
        hens, foxes, empty = sets_of(state)
        moved = 1 << target
        other = foxes ^ 1 << source
        if self.penalty and landings(1 << source, hens, empty):
            moved = 0
        elif self.penalty and landings(other, hens, empty):
            other = 0
        state.foxes = moved | other
        state.side = HENS

    def key(self, state: State) -> int:
        return _key(state, int(state.hens), int(state.foxes), int(state.jumper))

    def canonical_key(self, state: State) -> int:
        image = _key(state, mirror(state.hens), mirror(state.foxes), mirror(state.jumper))
        return min(self.key(state), image)

    def evaluate(self, state: State) -> int:
        return evaluation.evaluate(self, state)

    def material(self, state: State) -> int:
        return evaluation.material(state)

    @property
    def feature_planes(self) -> int:
        return 5

    @property
    def feature_bits(self) -> int:
        return 56

    @property
    def feature_heads(self) -> int:
        return 4

    @property
    def feature_symmetries(self) -> Array:
        same = np.arange(5 * 56)
        mirrored = np.where((same < 4 * 56) & (same % 8 < 7), same + 6 - 2 * (same % 8), same)
        return np.array([[*images, 0, 1, 2, 3] for images in (same, mirrored)])

    def features(self, state: State, out: Array) -> int:
        """Write the hens, the foxes, the jumper, the foxes' landings and a plane of counts.

        Each count is written as that many low bits of its own part of the plane.
        """
        hens, foxes, empty = sets_of(state)
        jumps = landings(int(state.jumper) or foxes, hens, empty)
        out[0] = hens
        out[1] = foxes
        out[2] = state.jumper
        out[3] = jumps
        counts = (1 << min(popcount(hens), 20)) - 1 | int(popcount(foxes) < 2) << 20
        counts |= (1 << min(int(state.quiet), QUIET_MOVES) // 10) - 1 << 21
        out[4] = counts | (1 << popcount(hens & self.stall)) - 1 << 31 | int(state.returning) << 44
        return 2 * int(state.side) + int(jumps != 0)


class FoxHensRules(Rules, Protocol):
    """`FoxAndHens` as a search sees it, with the defaults filled in."""

    penalty: bool
    stall: int
    hen_directions: int


@kernel
def sets_of(state: State) -> tuple[int, int, int]:
    """Return the hens, the foxes and the empty points."""
    hens, foxes = int(state.hens), int(state.foxes)
    return hens, foxes, BOARD & ~(hens | foxes)


@kernel
def is_jump(move: int) -> bool:
    return abs((move >> 6) - (move & 63)) in (2, 14, 16, 18)


@kernel
def mirror(points: int) -> int:
    image = 0
    for file in range(7):
        image |= (int(points) >> file & 0x01_0101_0101_0101) << 6 - file
    return image


@kernel
def _append(out: Array, count: int, targets: int, offset: int) -> int:
    """Add a move to each target from `offset` before it, and return the new count of moves."""
    while targets:
        target = lowest_bit(targets)
        out[unsigned(count)] = 64 * (target - offset) + target
        targets &= targets - 1
        count += 1
    return count


@kernel
def _key(state: State, hens: int, foxes: int, jumper: int) -> int:
    turn = 4 * int(state.quiet) + 2 * int(state.returning) + int(state.side)
    return mix(mix(mix(hens) ^ foxes) ^ jumper) ^ turn
