"""Nested tic-tac-toe, for any number of levels.

Boards are numbered as in a heap: the top board is 0, and the parts of board b are the boards from
`parts * b + 1` on. The smallest boards, the leaves, come last. A move is `parts * leaf + cell`,
which is its path written in base `parts`.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import NO_MOVE, State
from spielbaum.games.nested import evaluation, features, patterns, proof_moves, tables
from spielbaum.games.nested.tables import COMPLETING, HAS_ROW, NTH_CELL, TERNARY
from spielbaum.native import (
    Array,
    Record,
    lowest_bit,
    mix,
    nth_bit,
    popcount,
    random_below,
    record,
    unsigned,
    wrapping_multiply,
)


class Nested(NamedTuple):
    levels: int = 2
    dims: int = 2
    boards_break_ties: bool = False

    @property
    def parts(self) -> int:
        return int(3**self.dims)

    @property
    def leaves(self) -> int:
        return int(self.parts ** (self.levels - 1))

    @property
    def first_leaf(self) -> int:
        return (self.leaves - 1) // (self.parts - 1)

    @property
    def boards(self) -> int:
        return self.first_leaf + self.leaves

    @property
    def max_moves(self) -> int:
        return self.leaves * self.parts

    @property
    def playout_length(self) -> int:
        return self.max_moves

    @property
    def decisive_lead(self) -> int:
        return evaluation.DECISIVE_LEAD

    @property
    def rows(self) -> Array:
        return tables.rows_of_three(self.dims)

    @property
    def row_sets(self) -> Array:
        return np.asarray((1 << self.rows).sum(axis=1))

    @property
    def symmetries(self) -> Array:
        return tables.symmetries(self.dims)

    @property
    def winning_chances(self) -> Array:
        return tables.winning_chances()

    def start(self) -> State:
        word = np.int16 if self.dims == 2 else np.int32
        return record(
            side=0,
            target=self.leaves if self.levels > 1 else 0,  # Binding while it has a free cell.
            winner=0,
            over=False,
            marks=np.zeros((2, self.boards), word),  # The parts that each side holds.
            closed=np.zeros(self.first_leaf + 1, word),  # The closed parts of each upper board.
            free=np.array([2**self.parts - 1] * self.leaves + [0], word),  # Playable cells.
        )

    def to_move(self, state: State) -> int:
        return int(state.side)

    def is_over(self, state: State) -> bool:
        return bool(state.over)

    def result(self, state: State) -> int:
        if state.winner or not self.boards_break_ties:
            return int(state.winner)
        return max(-1, min(1, popcount(state.marks[0, 0]) - popcount(state.marks[1, 0])))

    def forced_leaf(self, state: State) -> int:
        """Return the leaf that the side to move must play in, or `leaves` if it may choose."""
        return int(state.target) if state.free[unsigned(state.target)] else self.leaves

    def open_leaves(self, state: State) -> range:
        """Return the leaves in which the side to move may use any free cell."""
        target = int(state.target)
        return range(target, target + 1) if state.free[unsigned(target)] else range(self.leaves)

    def moves(self, state: State, out: Array) -> int:
        count = 0
        for leaf in self.open_leaves(state):
            cells = int(state.free[unsigned(leaf)])
            while cells:
                out[unsigned(count)] = self.parts * leaf + lowest_bit(cells)
                cells &= cells - 1
                count += 1
        return count

    def play(self, state: State, move: int) -> None:
        move &= 0xFFFF  # Known to be positive, it divides faster.
        leaf = move // self.parts
        cell = 1 << move % self.parts
        side = int(state.side) & 1
        board = unsigned(self.first_leaf + leaf)
        marks = state.marks[side, board] = int(state.marks[side, board]) | cell
        free = state.free[leaf] = int(state.free[leaf]) ^ cell
        if self.has_row(marks) | (free == 0):
            self.close(state, self.first_leaf + leaf, side, self.has_row(marks))
        state.target = move % self.leaves
        state.side = 1 - side

    def has_row(self, marks: int) -> bool:
        if self.dims == 2:
            return bool(HAS_ROW[unsigned(marks)])
        found = False
        for row in self.row_sets:
            found |= marks & row == row
        return found

    def close(self, state: State, board: int, side: int, won: bool) -> None:
        """Close a leaf, and each board above it that this decides."""
        leaf = board - self.first_leaf
        span = 1  # How many leaves the largest closed board holds.
        while board:
            part = 1 << (board - 1) % self.parts
            board = (board - 1) // self.parts
            marks = state.marks[side, board] = int(state.marks[side, board]) | part * won
            state.closed[board] |= part
            won = self.has_row(marks)
            if not won and state.closed[board] != 2**self.parts - 1:
                break
            span *= self.parts
        else:
            state.over = True
            state.winner = (1 - 2 * side) * won
        state.free[leaf] = 0
        if span > 1:
            state.free[leaf - leaf % span : leaf - leaf % span + span] = 0

    def random_move(self, state: State, rng: Record) -> int:
        leaf = int(state.target)
        cells = int(state.free[unsigned(leaf)])
        if cells:
            return self.nth_move(leaf, cells, random_below(rng, popcount(cells)))
        if state.over:
            return NO_MOVE
        total = 0
        for index in range(self.leaves):
            total += popcount(state.free[index])
        # Count the leaves that lie wholly before the chosen cell, with no branch to mispredict.
        chosen = skip = random_below(rng, total)
        leaf = 0
        for index in range(self.leaves):
            chosen -= popcount(state.free[index])
            leaf += chosen >= 0
            skip = chosen if chosen >= 0 else skip
        return self.nth_move(leaf, int(state.free[unsigned(leaf)]), skip)

    def nth_move(self, leaf: int, cells: int, skip: int) -> int:
        cell = int(NTH_CELL[unsigned(9 * cells + skip)]) if self.dims == 2 else nth_bit(cells, skip)
        return self.parts * leaf + cell

    def playout_move(self, state: State, rng: Record) -> int:
        """Return a move that wins a board and the one above it, or else a random move."""
        if self.dims == 2 and self.levels > 1:
            marks = state.marks[unsigned(state.side)]
            for leaf in self.open_leaves(state):
                board = unsigned(self.first_leaf + leaf)
                above = marks[unsigned((self.first_leaf + leaf - 1) // 9)]
                cells = int(COMPLETING[unsigned(marks[board])] & state.free[unsigned(leaf)])
                if cells * (int(COMPLETING[unsigned(above)]) >> leaf % 9 & 1):
                    return 9 * leaf + lowest_bit(cells)
        return self.random_move(state, rng)

    def key(self, state: State) -> int:
        key = 0
        for board in range(self.first_leaf, self.boards):
            key ^= mix(mix(board) ^ int(state.marks[0, board]) << 27 ^ int(state.marks[1, board]))
        target = int(state.target) if state.free[unsigned(state.target)] else -1
        return key ^ 2 * target + int(state.side)

    def canonical_key(self, state: State) -> int:
        smallest = 2**63 - 1
        for images in self.symmetries:
            key = int(state.side)
            if state.free[state.target]:
                key ^= mix(-1 - self.image(int(state.target), self.levels - 1, images))
            for move in range(self.max_moves):
                board = self.first_leaf + move // self.parts
                for side in range(2):
                    if state.marks[side, board] >> move % self.parts & 1:
                        key ^= mix(2 * self.image(move, self.levels, images) + side + 1)
            smallest = min(smallest, key)
        return smallest

    def image(self, path: int, steps: int, images: Array) -> int:
        """Return the path that results from applying one symmetry to each step of this one."""
        image = 0
        weight = 1
        for _ in range(steps):
            image += weight * int(images[path // weight % self.parts])
            weight *= self.parts
        return image

    def evaluate(self, state: State) -> int:
        return evaluation.evaluate(self, state)

    def material(self, state: State) -> int:
        return evaluation.boards_won(self, state)


class _WithPatterns(Nested):
    @property
    def max_length(self) -> int:
        return self.max_moves

    @property
    def pattern_traits(self) -> Array:
        return patterns.traits()

    @property
    def board_patterns(self) -> Array:
        return patterns.board_patterns()


class ThreeFlatLevels(_WithPatterns):
    """Ti-Tan-Toe, which a network reads as nine games of Meta tic-tac-toe."""

    pattern_regions = 9
    pattern_places = patterns.REGION_PLACES
    feature_heads = 2

    @property
    def pattern_symmetries(self) -> Array:
        return patterns.region_symmetries()

    def local_patterns(self, state: State, out: Array) -> int:
        return patterns.region_patterns(self, state, out)


class TwoFlatLevels(_WithPatterns):
    """Meta tic-tac-toe, for which there is more knowledge than for the rest of the family."""

    feature_planes = features.PLANES
    feature_bits = features.BITS
    feature_heads = features.HEADS
    pattern_places = patterns.PLACES

    @property
    def feature_symmetries(self) -> Array:
        return features.symmetries()

    @property
    def board_planes(self) -> Array:
        return features.board_planes()

    def features(self, state: State, out: Array) -> int:
        return features.features(self, state, out)

    @property
    def pattern_symmetries(self) -> Array:
        return patterns.symmetries()

    def local_patterns(self, state: State, out: Array) -> int:
        return patterns.patterns(self, state, out)

    def hope(self, state: State, side: int) -> float:
        return evaluation.hope(self, state, side & 1)

    def proof_moves(self, state: State, attacker: int, moves: Array, priorities: Array) -> int:
        return proof_moves.proof_moves(self, state, attacker, moves, priorities)

    @property
    def board_summaries(self) -> Array:
        return proof_moves.summaries()

    @property
    def board_outlooks(self) -> Array:
        return proof_moves.outlooks()

    def search_key(self, state: State) -> int:
        """Return a key that sees of an open board only its free cells and which sets win it."""
        key = int(state.marks[0, 0]) << 9 | int(state.marks[1, 0])
        for leaf in range(9):
            first, second = state.marks[0, leaf + 1], state.marks[1, leaf + 1]
            board = TERNARY[unsigned(first)] + 2 * TERNARY[unsigned(second)]
            kind = self.board_kinds[unsigned(board)]
            key ^= wrapping_multiply(int(kind), mix(leaf + 1) | 1)
        return key ^ (2 * self.forced_leaf(state) + int(state.side)) << 18

    @property
    def board_kinds(self) -> Array:
        return tables.board_kinds()
