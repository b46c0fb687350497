"""Morpion Solitaire for searches: a fixed board whose list of moves is updated, never rebuilt.

`tracks` explains the numbering. Each track has three words: its `dots`, the first points of lines
that are `blocked` by a line already drawn, and the first points of its `legal` lines.
"""

import functools
from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import NO_MOVE, State
from spielbaum.games.morpion import heuristics, keys
from spielbaum.games.morpion.tracks import (
    CROSSINGS,
    LINES,
    MARGIN,
    OUTSIDE,
    TRACKS,
    USABLE,
    numbers_of,
    track_and_bit,
)
from spielbaum.native import (
    Array,
    Record,
    copy_items,
    kernel,
    lowest_bit,
    random_below,
    record,
    shift_right,
    unsigned,
)
from spielbaum.support.errors import OutgrownError

MOST_MOVES = 2048
LONGEST_GAME = USABLE * USABLE
AT_THE_EDGE = f"The game has reached the edge of the search's board, {USABLE} points square."
TOO_WIDE = f"The start pattern does not fit the search's board, {USABLE} points square."
TOO_MANY_MOVES = f"The game has more legal moves than the search's limit of {MOST_MOVES:,}."
_BLOCK = 32
_MOST_NEW_MOVES = 4 * 6  # One dot lies on six lines in each direction.


@functools.cache
def _one_hole_table(length: int) -> Array:
    """Tabulate which lines through a dot lack one dot, by the 2 * length - 1 points round it."""
    full = (1 << length) - 1
    return np.array(
        [
            sum(
                ((dots >> first & full).bit_count() == length - 1) << first
                for first in range(length)
            )
            for dots in range(1 << 2 * length - 1)
        ],
        np.uint8,
    )


class Morpion(NamedTuple):
    length: int = 5
    disjoint: bool = False
    first_dots: tuple[tuple[int, int], ...] = ()  # In the board's own coordinates.
    free_dots: int = 0  # How many more a search may place before the first move.
    side_count: int = 1

    @property
    def max_moves(self) -> int:
        return MOST_MOVES

    @property
    def max_length(self) -> int:
        return LONGEST_GAME

    @property
    def move_range(self) -> int:
        return LINES

    @property
    def reach(self) -> int:
        """A line blocks those on its track that start up to this far from its own start."""
        return self.length - 1 if self.disjoint else self.length - 2

    @property
    def span(self) -> int:
        """A move affects no line that starts further than this before its dot."""
        return self.reach + self.length - 1

    @property
    def one_hole(self) -> Array:
        return _one_hole_table(self.length)

    def start(self) -> State:
        dots = sorted(self.first_dots)
        if not all(MARGIN <= at < MARGIN + USABLE for dot in dots for at in dot):
            raise OutgrownError(TOO_WIDE)
        state = record(
            count=0,
            played=0,
            frame=keys.frame_of(dots),
            dots=np.zeros(TRACKS, np.int64),
            blocked=np.zeros(TRACKS, np.int64),
            legal=np.zeros(TRACKS, np.int64),
            listed=np.zeros(MOST_MOVES, np.uint16),  # The `count` legal moves, in no order.
            drawn=np.zeros(LONGEST_GAME, np.uint16),  # The `played` moves so far.
            hole=np.zeros(LINES, np.int64),  # The crossing at which each legal move adds its dot.
            place=np.zeros(LINES, np.uint16),  # Where each legal move stands in `listed`.
        )
        for x, y in dots:
            self.add_dot(state, int(CROSSINGS[numbers_of(x, y)[0]]))
        return state

    def moves(self, state: State, out: Array) -> int:
        # In whole blocks, since the end of a short loop is hard to predict.
        for index in range(state.count + _BLOCK - 1 & -_BLOCK):
            out[index] = state.listed[index]
        return int(state.count)

    def random_move(self, state: State, rng: Record) -> int:
        if state.count == 0:
            return NO_MOVE
        return int(state.listed[unsigned(random_below(rng, state.count))])

    def play(self, state: State, move: int) -> None:
        state.blocked[move >> 6 & 255] |= self.blocked_by(move & 63)
        state.drawn[unsigned(state.played)] = move
        state.played += 1
        self.add_dot(state, int(state.hole[unsigned(move)]))

    def score(self, state: State) -> int:
        return int(state.played)

    def copy(self, target: State, source: State) -> None:
        target.count = source.count
        target.played = source.played
        copy_items(target.frame, source.frame, len(source.frame))
        copy_items(target.dots, source.dots, TRACKS)
        copy_items(target.blocked, source.blocked, TRACKS)
        copy_items(target.legal, source.legal, TRACKS)
        copy_items(target.drawn, source.drawn, source.played)
        for place in range(source.count):
            move = target.listed[place] = source.listed[place]
            target.place[move] = place
            target.hole[move] = source.hole[move]

    def key(self, state: State) -> int:
        return keys.key(state)

    def canonical_key(self, state: State) -> int:
        return keys.canonical_key(self, state)

    def family(self, state: State) -> int:
        return keys.dots_key(state)

    def dominant(self, state: State, move: int) -> int:
        return heuristics.dominant(self, state, move)

    def weight(self, state: State, move: int) -> float:
        return heuristics.weight(self, state, move)

    def blocked_by(self, first: int) -> int:
        """Return the lines of a track that the one starting at this bit blocks, itself included."""
        return (2 << 2 * self.reach) - 1 << first - self.reach

    def lines_through(self, bit: int) -> int:
        """Return the lines of a track that pass through this bit."""
        return (1 << self.length) - 1 << bit - (self.length - 1)

    def new_lines(self, dots: int, blocked: int, bit: int) -> int:
        """Return the legal lines through a track's newest dot, with the first one as bit 0."""
        lowest = bit - (self.length - 1)
        return int(self.one_hole[dots >> lowest & len(self.one_hole) - 1]) & ~(blocked >> lowest)

    def add_dot(self, state: State, crossing: int) -> None:
        """Add a dot, and update the moves on its four tracks (Buzer and Cazenave, 2021)."""
        if crossing == OUTSIDE:
            raise OutgrownError(AT_THE_EDGE)
        # Sixteen bits for each direction, so that two hard-to-predict loops serve all four:
        # which lines have `gone` and which are `new`, counted from `span` points before the dot.
        gone = new = 0
        for direction in range(4):
            track, bit = track_and_bit(crossing, direction)
            dots = state.dots[track] = int(state.dots[track]) | 1 << bit
            legal = int(state.legal[track])
            blocked = int(state.blocked[track])
            closed = legal & (self.lines_through(bit) | blocked)
            opened = self.new_lines(dots, blocked, bit)
            state.legal[track] = legal ^ closed | opened << bit - (self.length - 1)
            gone |= shift_right(closed << self.span, bit) << 16 * direction
            new |= opened << self.reach + 16 * direction
        self.update_list(state, gone, new, crossing - self.span * 0x0001_0001_0001_0001)

    def update_list(self, state: State, gone: int, new: int, bases: int) -> None:
        """Take the lines that have `gone` off the list of moves, and add the `new` ones.

        These have 16 bits for each direction, and `bases` has the number of each one's first line.
        """
        count = int(state.count)
        while gone:
            count -= 1
            place = state.place[_lowest_line(gone, bases)]
            last = state.listed[place] = state.listed[unsigned(count)]
            state.place[last] = place
            gone &= gone - 1
        if count > MOST_MOVES - _MOST_NEW_MOVES:
            raise OutgrownError(TOO_MANY_MOVES)
        while new:
            move = state.listed[unsigned(count)] = _lowest_line(new, bases)
            state.place[move] = count
            # Found now, while the processor has time to spare, rather than when it is played.
            state.hole[move] = CROSSINGS[move + _first_hole(state, move)]
            count += 1
            new &= new - 1
        state.count = count


class TwoPlayerMorpion(Morpion):
    """Two sides take turns, and the one that cannot move loses."""

    def to_move(self, state: State) -> int:
        return int(state.played) & 1

    def result(self, state: State) -> int:
        return 1 if self.to_move(state) else -1

    def is_over(self, state: State) -> bool:
        return bool(state.count == 0)


class ManyPlayerMorpion(TwoPlayerMorpion):
    """Three sides or more take turns. The first that cannot move loses, and the others share 1."""

    def to_move(self, state: State) -> int:
        return int(state.played) % self.side_count

    def write_payoffs(self, state: State, out: Array) -> None:
        for side in range(self.side_count):
            out[side] = -1 if side == self.to_move(state) else 1 / (self.side_count - 1)


@kernel
def _lowest_line(lines: int, bases: int) -> int:
    bit = lowest_bit(lines)
    return (bases >> (bit & 48) & 0xFFFF) + (bit & 15)


@kernel
def _first_hole(state: State, line: int) -> int:
    """Return how far along a line its first missing dot lies."""
    return lowest_bit(~int(state.dots[line >> 6 & 255]) >> (line & 63))
