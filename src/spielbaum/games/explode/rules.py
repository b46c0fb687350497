"""Explode!, on sets of cells, so that a whole wave of explosions takes a few instructions.

A set is a word with bit `stride * row + column`. A spare column stays empty and catches what leaves
the board. From size 8 on, the rows after the fifth go into a second word. A move is its cell's bit,
plus 64 in the second word. For each word, the state has

    owned[side_count * word + side]     the side's cells
    over[FULL * word + k]               the cells that hold more than k
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import NO_MOVE, State
from spielbaum.native import (
    Array,
    Record,
    kernel,
    lowest_bit,
    mix,
    nth_bit,
    popcount,
    random_below,
    record,
    unsigned,
)

FULL = 5
_LARGEST_IN_ONE_WORD = 7
# The evaluation's points for a side's own cell, and for the two kinds of threatened enemy cell.
_CELL_POINTS = 10
_SLOWER_POINTS = 5
_IN_BLAST_POINTS = 8
_PLANES = 2 * (FULL + 2)  # A network has this many planes of inputs for each word.
Cells = tuple[int, int]  # A set's two words.


class Explode(NamedTuple):
    size: int
    stride: int
    rows: int  # How many rows the first word holds.
    words: int
    board: Cells
    cells: tuple[int, ...]  # The moves of all cells, row by row.
    side_count: int

    @property
    def max_moves(self) -> int:
        return len(self.cells)

    @property
    def decisive_lead(self) -> int:
        return 150

    @property
    def playout_length(self) -> int:
        return 0

    def start(self) -> State:
        """Return the first position, in which each side has the four cells of a corner."""
        kind = np.int32 if self.board[0] < 2**31 else np.int64
        sets = np.zeros(self.side_count * self.words, kind)
        state = record(side=0, owned=sets, over=np.zeros(FULL * self.words, kind))
        far = self.size - 2
        corners = (0, 0), (0, far), (far, far), (far, 0)  # Clockwise. Two sides face each other.
        homes = corners[::2] if self.side_count == 2 else corners[: self.side_count]
        for side, (row, column) in enumerate(homes):
            for index in (0, 1, self.size, self.size + 1):
                put(self, state, self.cells[self.size * row + column + index], side, 1)
        return state

    def to_move(self, state: State) -> int:
        return int(state.side)

    def is_over(self, state: State) -> bool:
        return not (any_of(owned(self, state, 0)) and any_of(owned(self, state, 1)))

    def result(self, state: State) -> int:
        return 1 if any_of(owned(self, state, 0)) else -1

    def moves(self, state: State, out: Array) -> int:
        count = 0
        for word in range(self.words):
            own = int(state.owned[unsigned(self.side_count * word + state.side)])
            cells = 0 if self.is_over(state) else own
            while cells:
                out[unsigned(count)] = 64 * word + lowest_bit(cells)
                cells &= cells - 1
                count += 1
        return count

    def random_move(self, state: State, rng: Record) -> int:
        if self.is_over(state):
            return NO_MOVE
        first, second = owned(self, state, state.side)
        skip = random_below(rng, popcount(first) + popcount(second))
        if self.words == 1 or skip < popcount(first):
            return nth_bit(first, skip)
        return 64 + nth_bit(second, skip - popcount(first))

    def play(self, state: State, move: int) -> None:
        bursting = charge(self, state, move)
        while any_of(bursting):
            bursting = wave(self, state, bursting)
        state.side ^= 1

    def key(self, state: State) -> int:
        over = state.over
        if self.size <= 5:  # Two sets fit one word.
            key = mix(int(over[0]) << 30 | int(over[1]))
            key = mix(key ^ (int(over[2]) << 30 | int(over[3])))
            return key ^ (int(over[4]) << 31 | int(state.owned[0]) << 1 | int(state.side))
        first, second = owned(self, state, 0)
        key = mix(first << 1 | int(state.side)) ^ second
        for index in range(FULL * self.words):
            key = mix(key) ^ int(over[index])
        return key

    def canonical_key(self, state: State) -> int:
        smallest = 2**63 - 1
        last = self.size - 1
        for symmetry in range(8):
            key = int(state.side)
            for index in range(self.size * self.size):
                row, column = divmod(index, self.size)
                row = last - row if symmetry & 1 else row
                column = last - column if symmetry & 2 else column
                image = row + self.size * column if symmetry & 4 else self.size * row + column
                side, count = content(self, state, self.cells[image])
                key = mix(key + 8) ^ (-count if side == 1 else count + FULL * side)
            smallest = min(smallest, key)
        return smallest

    def evaluate(self, state: State) -> int:
        return _points(self, state, 0) - _points(self, state, 1)

    def material(self, state: State) -> int:
        return _CELL_POINTS * (_count(owned(self, state, 0)) - _count(owned(self, state, 1)))

    @property
    def feature_planes(self) -> int:
        return _PLANES * self.words

    @property
    def feature_bits(self) -> int:
        return self.board[0].bit_length()

    @property
    def feature_symmetries(self) -> Array:
        word, bit = np.divmod(np.reshape(self.cells, (self.size, self.size)), 64)
        planes = _PLANES * word + np.arange(_PLANES)[:, None, None]
        inputs = self.feature_bits * planes + bit
        images = np.tile(np.arange(self.feature_planes * self.feature_bits + 1), (8, 1))
        for turn, image in enumerate(images):
            image[inputs] = np.rot90(inputs.swapaxes(1, 2) if turn > 3 else inputs, turn, (1, 2))
        images[:, -1] = 0  # The one head.
        return images

    def features(self, state: State, out: Array) -> int:
        """Write each side's cells by what they hold, and those it threatens, the mover's first."""
        for turn in range(2):
            side = (int(state.side) ^ turn) & 1
            for word in range(self.words):
                first = _PLANES * word + turn * (FULL + 2)
                own = int(state.owned[2 * word + side])
                for level in range(FULL):
                    out[first + level] = own & state.over[FULL * word + level]
                out[first + FULL] = _slower_enemies(self, state, side, turn == 0, word)
                out[first + FULL + 1] = _enemies_in_blast(self, state, side, word)
        return 0


class ManySidedExplode(Explode):
    """Three or four sides take turns. One that has no cell is out, and the last one wins."""

    def is_over(self, state: State) -> bool:
        left = 0
        for side in range(self.side_count):
            left += any_of(owned(self, state, side))
        return left < 2

    def play(self, state: State, move: int) -> None:
        bursting = charge(self, state, move)
        while any_of(bursting):
            bursting = wave(self, state, bursting)
        state.side = (state.side + 1) % self.side_count
        while not any_of(owned(self, state, state.side)):
            state.side = (state.side + 1) % self.side_count

    def write_payoffs(self, state: State, out: Array) -> None:
        for side in range(self.side_count):
            out[side] = 1 if any_of(owned(self, state, side)) else -1

    def estimate_payoffs(self, state: State, out: Array) -> None:
        """Let each side's chance to win grow with the square of its cells."""
        total = 0.0
        for side in range(self.side_count):
            out[side] = _count(owned(self, state, side)) ** 2
            total += out[side]
        for side in range(self.side_count):
            out[side] = 2 * out[side] / total - 1

    def key(self, state: State) -> int:
        key = int(state.side)
        for cells in state.owned:
            key = mix(key + 8) ^ int(cells)
        for cells in state.over:
            key = mix(key) ^ int(cells)
        return key


def explode(size: int, side_count: int) -> Explode:
    stride = size + 1
    rows = size if size <= _LARGEST_IN_ONE_WORD else 5
    places = (divmod(row, rows) for row in range(size))
    cells = tuple(64 * word + stride * row + at for word, row in places for at in range(size))
    second, first = divmod(sum(1 << cell for cell in cells), 2**64)
    rules = Explode if side_count == 2 else ManySidedExplode
    return rules(size, stride, rows, 2 if second else 1, (first, second), cells, side_count)


def put(game: Explode, state: State, cell: int, side: int, count: int) -> None:
    """Give an empty cell to a side, unless the count is 0."""
    word, bit = divmod(cell, 64)
    state.over[FULL * word : FULL * word + count] |= 1 << bit
    state.owned[game.side_count * word + side] |= bool(count) << bit


@kernel
def content(game: Explode, state: State, cell: int) -> tuple[int, int]:
    """Return a cell's side and its count. An empty cell has 0 for both."""
    word, bit = cell >> 6, cell & 63
    owner = count = 0
    for side in range(game.side_count):
        owner += side * (int(state.owned[game.side_count * word + side]) >> bit & 1)
    for level in range(FULL):
        count += int(state.over[FULL * word + level]) >> bit & 1
    return owner, count


@kernel
def held(state: State, cell: int) -> int:
    """Return what a cell holds in a game for two, as a positive count for Red and else negative."""
    word, bit = cell >> 6, cell & 63
    count = 0
    for level in range(FULL):
        count += int(state.over[FULL * word + level]) >> bit & 1
    return -count if int(state.owned[2 * word + 1]) >> bit & 1 else count


@kernel
def owned(game: Explode, state: State, side: int) -> Cells:
    second = int(state.owned[unsigned(game.side_count + side)]) if game.words == 2 else 0
    return int(state.owned[unsigned(side)]), second


@kernel
def _owned_over(game: Explode, state: State, side: int, level: int) -> Cells:
    """Return the side's cells that hold more than `level`."""
    first, second = owned(game, state, side)
    second &= int(state.over[FULL + level]) if game.words == 2 else 0
    return first & int(state.over[level]), second


@kernel
def any_of(cells: Cells) -> bool:
    return cells[0] | cells[1] != 0


@kernel
def _count(cells: Cells) -> int:
    return popcount(cells[0]) + popcount(cells[1])


@kernel
def _add_one(state: State, word: int, cells: int) -> int:
    """Add one to each of these cells, and return those that explode, which lose five at once."""
    over = state.over
    first = FULL * word
    bursting = cells & int(over[first + FULL - 1])
    for level in range(first + FULL - 1, first, -1):
        over[level] = (over[level] | over[level - 1] & cells) & ~bursting
    over[first] |= cells
    return bursting


@kernel
def charge(game: Explode, state: State, cell: int) -> Cells:
    """Add one to a cell, and return it if it explodes."""
    if game.words == 2 and cell >= 64:
        return 0, _add_one(state, 1, 1 << (cell - 64))
    return _add_one(state, 0, 1 << cell), 0


@kernel
def wave(game: Explode, state: State, bursting: Cells) -> Cells:
    """Give these cells' neighbours to the mover, add one to each, and return the next wave."""
    second = _hit(game, state, bursting, 1) if game.words == 2 else 0
    return _hit(game, state, bursting, 0), second


@kernel
def _hit(game: Explode, state: State, bursting: Cells, word: int) -> int:
    """Do the work of `wave` for one word."""
    sides = game.side_count
    side = int(state.side) & (1 if sides == 2 else 3)  # The mask tells the compiler its range.
    right, left, down, up = _steps(game, bursting, word)
    state.owned[sides * word + side] |= right | left | down | up
    for step in range(1, sides):
        state.owned[sides * word + (side + step) % sides] &= ~(right | left | down | up)
    following = _add_one(state, word, right) | _add_one(state, word, left)
    return following | _add_one(state, word, down) | _add_one(state, word, up)


@kernel
def _steps(game: Explode, cells: Cells, word: int) -> tuple[int, int, int, int]:
    """Return one word of the set after a step to the right, to the left, down and up."""
    last_row = game.stride * (game.rows - 1)
    if word == 0:
        own = cells[0]
        board = game.board[0]
        from_above = 0
        from_below = (cells[1] & (1 << game.size) - 1) << last_row
    else:
        own = cells[1]
        board = game.board[1]
        from_above = cells[0] >> last_row
        from_below = 0
    down = own << game.stride & board | from_above
    up = own >> game.stride | from_below
    return own << 1 & board, own >> 1 & board, down, up


@kernel
def _neighbours(game: Explode, cells: Cells, word: int) -> int:
    right, left, down, up = _steps(game, cells, word)
    return right | left | down | up


@kernel
def _slower_enemies(game: Explode, state: State, side: int, moves_first: bool, word: int) -> int:
    """Return the enemy cells that would explode later than a neighbour that the side owns."""
    slower = 0
    for level in range(FULL):
        safe = level + 1 if moves_first else level
        below = ~int(state.over[FULL * word + safe]) if safe < FULL else -1
        slower |= _neighbours(game, _owned_over(game, state, side, level), word) & below
    return slower & int(state.owned[2 * word + 1 - side])


@kernel
def _enemies_in_blast(game: Explode, state: State, side: int, word: int) -> int:
    """Return the enemy cells beside a full cell of the side's."""
    full = _owned_over(game, state, side, FULL - 1)
    return _neighbours(game, full, word) & int(state.owned[2 * word + 1 - side])


@kernel
def _points(game: Explode, state: State, side: int) -> int:
    """Return a side's points for its own cells and for the enemy cells that it threatens."""
    points = _CELL_POINTS * _count(owned(game, state, side))
    for word in range(game.words):
        slower = _slower_enemies(game, state, side, state.side == side, word)
        points += _SLOWER_POINTS * popcount(slower)
        points += _IN_BLAST_POINTS * popcount(_enemies_in_blast(game, state, side, word))
    return points
