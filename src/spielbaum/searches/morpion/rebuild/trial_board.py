"""A finished game, and a trial copy of its board on which moves are taken back and played.

Tracks and lines are numbered as in `morpion.tracks`. Here a move is `line | point << 16`, where
the point is its dot's horizontal number. Moves count from 1, and the start's dots have number 0.
Between steps both boards are equal, so a trial visits only the tracks that it has touched.
"""

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.morpion.rules import AT_THE_EDGE, Morpion
from spielbaum.games.morpion.tracks import (
    CROSSINGS,
    HORIZONTAL,
    OUTSIDE,
    SIDE,
    TRACKS,
    track_and_bit,
)
from spielbaum.native import (
    Array,
    Record,
    blank,
    copy_items,
    kernel,
    lowest_bit,
    mix,
    popcount,
    random_bits,
    unsigned,
    wrapping_multiply,
)
from spielbaum.support.errors import OutgrownError

_DOT_KEYS = np.array([mix(point + 1) for point in range(SIDE * SIDE)])


class FullError(Exception):
    """The game has more moves than this board has room for."""


def new_trial_board(words: int) -> Record:
    """Return a board for games of up to 64 * words - 1 moves."""
    boards = dict.fromkeys(("dots", "starts", "trial_dots", "trial_starts"), (np.int64, TRACKS))
    # Sets of tracks, with a word for each direction.
    track_sets = dict.fromkeys(("touched", "unscanned", "live"), (np.int64, 4))
    return blank(
        needs=(np.int64, (64 * words, words)),  # For each move, the set of all that it depends on.
        needed=(np.int64, words),  # The same for the new line of an exchange.
        fresh=np.int64,  # `needs` is up to date for the moves below this.
        length=np.int64,
        key=np.int64,  # A hash of the set of dots.
        trial_key=np.int64,
        **track_sets,
        **boards,  # `starts` holds the first point of each line.
        fixed=(np.int64, TRACKS),  # The lines that are ruled out, by the root position at least.
        legal=(np.int64, TRACKS),  # On the trial board's `live` tracks.
        moves=(np.int32, 64 * words),  # In a playable order.
        draft=(np.int32, 64 * words),  # The same for the trial.
        aside=(np.int32, 64 * words),
        postponed=(np.int32, 64 * words),
        fate=(np.uint8, SIDE * SIDE),  # What a repair does to each dot. It is zero between repairs.
        number=(np.uint16, SIDE * SIDE),  # The move that made each dot.
    )


@kernel
def dots_on(game: Morpion, dots: int, line: int) -> int:
    """Return a bit for each of a line's points that has a dot, given its track's word."""
    return int(dots) >> (line & 63) & (1 << game.length) - 1


@kernel
def overlaps(game: Morpion, starts: int, line: int) -> int:
    """Return the lines in this one's way, given its track's word of `starts`.

    Bit 0 is the line that starts `reach` points before it.
    """
    return int(starts) << game.reach >> (line & 63) & (2 << 2 * game.reach) - 1


@kernel
def toggle(board: Record, move: int) -> None:
    """Put a move on the trial board, or take it off."""
    point = move >> 16 & 4095
    crossing = int(CROSSINGS[point])
    for direction in range(4):
        track, bit = track_and_bit(crossing, direction)
        board.trial_dots[track] ^= 1 << bit
        board.unscanned[direction] |= 1 << (track & 63)
    board.trial_starts[move >> 6 & 255] ^= 1 << (move & 63)
    board.trial_key ^= _DOT_KEYS[point]


@kernel
def hole_of(board: Record, line: int) -> int:
    """Return the first point of a line that has no dot on the trial board."""
    along = lowest_bit(~int(board.trial_dots[line >> 6 & 255]) >> (line & 63))
    return int(HORIZONTAL[unsigned(line + along)])


@kernel
def draw(board: Record, line: int, length: int) -> int:
    """Play a legal line after `length` moves of the trial, and return the new length."""
    point = hole_of(board, line)
    if point == OUTSIDE:
        raise OutgrownError(AT_THE_EDGE)
    if length + 1 == len(board.draft):
        raise FullError
    board.draft[unsigned(length + 1)] = line | point << 16
    toggle(board, line | point << 16)
    return length + 1


@kernel
def is_playable(game: Morpion, board: Record, line: int) -> bool:
    track = line >> 6 & 255
    if popcount(dots_on(game, board.trial_dots[track], line)) != game.length - 1:
        return False
    return not overlaps(game, board.trial_starts[track], line)


@kernel
def finish(game: Morpion, board: Record, rng: Record, length: int) -> int:
    """Play the trial to its end, and return its length."""
    while True:
        line = preferred_line(game, board, random_bits(rng))
        if line < 0:
            return length
        length = draw(board, line, length)


@kernel
def preferred_line(game: Morpion, board: Record, noise: int) -> int:
    """Return a legal line of the trial, or -1 if there is none.

    A line of the old game comes first, and then one that adds an old dot. The rank of a line is
    these two bits, eight of noise, and its number.
    """
    best = -1
    for direction in range(4):
        tracks = _scan(game, board, direction)
        while tracks:
            track = 64 * direction + lowest_bit(tracks) & 255
            lines = int(board.legal[track])
            holes = ~int(board.trial_dots[track])
            while lines:
                first = lowest_bit(lines)
                old_dot = int(board.dots[track]) >> first + lowest_bit(holes >> first) & 1
                old_line = int(board.starts[track]) >> first & 1
                noise = wrapping_multiply(noise | 1, 0x5851_F42D_4C95_7F2D)
                rank = old_line << 9 | old_dot << 8 | noise >> 56 & 255
                best = max(best, rank << 14 | 64 * track + first)
                lines &= lines - 1
            tracks &= tracks - 1
    return best & 0x3FFF if best >= 0 else -1


@kernel
def _scan(game: Morpion, board: Record, direction: int) -> int:
    """Bring a direction's legal lines up to date, and return the tracks that have any."""
    tracks = int(board.unscanned[direction])
    live = int(board.live[direction]) & ~tracks
    board.touched[direction] |= tracks
    while tracks:
        track = 64 * direction + lowest_bit(tracks) & 255
        dots = int(board.trial_dots[track])
        starts = int(board.trial_starts[track])
        no_hole = dots
        one_hole = ~dots
        for step in range(1, game.length):
            one_hole = one_hole & dots >> step | no_hole & ~(dots >> step)
            no_hole &= dots >> step
        # No two lines of a track start within `reach`, so a product spreads each without a carry.
        after = starts * ((2 << game.reach) - 1)
        legal = board.legal[track] = one_hole & ~(after | after >> game.reach | board.fixed[track])
        live |= int(legal != 0) << (track & 63)
        tracks &= tracks - 1
    board.unscanned[direction] = 0
    board.live[direction] = live
    return live


@kernel
def accept(board: Record, first: int, length: int) -> None:
    """Make the finished trial the game. They differ only from move `first` on."""
    for index in range(first, board.length + 1):
        board.number[board.moves[unsigned(index)] >> 16 & 4095] = 0
    for index in range(first, length + 1):
        move = board.moves[unsigned(index)] = board.draft[unsigned(index)]
        board.number[move >> 16 & 4095] = index
    board.length = length
    board.key = board.trial_key
    board.fresh = min(board.fresh, first)
    _copy_touched(board, board.dots, board.starts, board.trial_dots, board.trial_starts)


@kernel
def reject(board: Record) -> None:
    board.trial_key = board.key
    board.live[:] = 0
    _copy_touched(board, board.trial_dots, board.trial_starts, board.dots, board.starts)


@kernel
def _copy_touched(
    board: Record, dots: Array, starts: Array, new_dots: Array, new_starts: Array
) -> None:
    for direction in range(4):
        tracks = int(board.touched[direction])
        while tracks:
            track = 64 * direction + lowest_bit(tracks) & 255
            dots[track] = new_dots[track]
            starts[track] = new_starts[track]
            tracks &= tracks - 1
        board.touched[direction] = 0


@kernel
def begin_loading(board: Record, root: State, lines: Array, count: int) -> None:
    """Clear the board, and play these lines from the root as a trial."""
    copy_items(board.trial_dots, root.dots, TRACKS)
    board.dots[:] = board.starts[:] = 0
    board.trial_starts[:] = board.live[:] = board.trial_key = 0
    board.unscanned[:] = -1
    for index in range(count):
        draw(board, int(lines[index]), index)


@kernel
def finish_loading(game: Morpion, board: Record, rng: Record, count: int) -> None:
    """Finish that trial of `count` lines at random, and make it the board's game."""
    board.fresh = 1
    accept(board, 1, finish(game, board, rng, count))


@kernel
def write_out(board: Record, lines: Array) -> None:
    for index in range(board.length):
        lines[index] = board.moves[index + 1] & 0xFFFF
