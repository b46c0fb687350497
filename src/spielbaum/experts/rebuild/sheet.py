"""A finished game, and a trial copy of its board on which moves are taken back and played.

Tracks and lines are numbered as in `morpion.tracks`. Here a move is `line | point << 16`, where
the point is its dot's horizontal number. Moves count from 1, and the start's dots have number 0.
Between steps both boards are equal, so a trial visits only the tracks that it has touched.
"""

import numpy as np

from spielbaum.games.morpion.rules import AT_THE_EDGE, Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, OUTSIDE, SIDE, TRACKS, track_and_bit
from spielbaum.games.protocols import State
from spielbaum.native import (
    Array,
    Record,
    blank,
    copy_items,
    kernel,
    lowest_bit,
    mix,
    random_bits,
    unsigned,
    wrapping_multiply,
)
from spielbaum.support.errors import OutgrownError

POINTS = (CROSSINGS & 0xFFFF).astype(np.uint16)  # From any number of a point to the horizontal one.
DOT_KEYS = np.array([mix(point + 1) for point in range(SIDE * SIDE)])


class FullError(Exception):
    """The game has more moves than this sheet has room for."""


def new_sheet(words: int) -> Record:
    """For games of up to 64 * words - 1 moves."""
    boards = dict.fromkeys(("dots", "starts", "trial_dots", "trial_starts"), (np.int64, TRACKS))
    # Sets of tracks, with a word for each direction.
    track_sets = dict.fromkeys(("touched", "unscanned", "live"), (np.int64, 4))
    return blank(
        needs=(np.int64, (64 * words, words)),  # The set of a move and all that it depends on,
        roots=(np.int64, words),
        fresh=np.int64,  # valid for the moves below this.
        length=np.int64,
        key=np.int64,  # Of the set of dots.
        trial_key=np.int64,
        **track_sets,
        **boards,  # `starts` holds the first point of each line.
        fixed=(np.int64, TRACKS),  # The lines that are ruled out, by the root position at least.
        legal=(np.int64, TRACKS),  # On the trial board's `live` tracks.
        moves=(np.int32, 64 * words),  # In a playable order.
        draft=(np.int32, 64 * words),  # The same for the trial.
        aside=(np.int32, 64 * words),
        postponed=(np.int32, 64 * words),
        fate=(np.uint8, SIDE * SIDE),  # Of each dot in a repair. Zero between repairs.
        number=(np.uint16, SIDE * SIDE),  # The move that made each dot.
    )


@kernel
def dots_on(game: Morpion, dots: int, line: int) -> int:
    """A bit for each of a line's points, given its track's word."""
    return int(dots) >> (line & 63) & (1 << game.length) - 1


@kernel
def overlaps(game: Morpion, starts: int, line: int) -> int:
    """The lines in its way, given its track's word. Bit 0 is the one `reach` points before it."""
    return int(starts) << game.reach >> (line & 63) & (2 << 2 * game.reach) - 1


@kernel
def toggle(sheet: Record, move: int) -> None:
    """Put a move on the trial board, or take it off."""
    point, crossing = move >> 16 & 4095, int(CROSSINGS[move >> 16 & 4095])
    for direction in range(4):
        track, bit = track_and_bit(crossing, direction)
        sheet.trial_dots[track] ^= 1 << bit
        sheet.unscanned[direction] |= 1 << (track & 63)
    sheet.trial_starts[move >> 6 & 255] ^= 1 << (move & 63)
    sheet.trial_key ^= DOT_KEYS[point]


@kernel
def hole_of(sheet: Record, line: int) -> int:
    """The first point of a line that has no dot on the trial board."""
    along = lowest_bit(~int(sheet.trial_dots[line >> 6 & 255]) >> (line & 63))
    return int(POINTS[unsigned(line + along)])


@kernel
def draw(sheet: Record, line: int, length: int) -> int:
    """Play a legal line after `length` moves of the trial, and return the new length."""
    point = hole_of(sheet, line)
    if point == OUTSIDE:
        raise OutgrownError(AT_THE_EDGE)
    if length + 1 == len(sheet.draft):
        raise FullError
    sheet.draft[unsigned(length + 1)] = line | point << 16
    toggle(sheet, line | point << 16)
    return length + 1


@kernel
def is_playable(game: Morpion, sheet: Record, line: int) -> bool:
    holes = dots_on(game, ~sheet.trial_dots[line >> 6 & 255], line)
    in_the_way = overlaps(game, sheet.trial_starts[line >> 6 & 255], line)
    return (holes != 0) & (holes & holes - 1 | in_the_way == 0)


@kernel
def finish(game: Morpion, sheet: Record, rng: Record, length: int) -> int:
    """Play the trial to its end."""
    while True:
        line = favourite(game, sheet, random_bits(rng))
        if line < 0:
            return length
        length = draw(sheet, line, length)


@kernel
def favourite(game: Morpion, sheet: Record, noise: int) -> int:
    """A legal line of the trial, or -1: an old one, or else one that adds an old dot, or any.

    The rank of a line is these two bits, eight of noise, and its number.
    """
    best = -1
    for direction in range(4):
        tracks = _scan(game, sheet, direction)
        while tracks:
            track = 64 * direction + lowest_bit(tracks) & 255
            lines, holes = int(sheet.legal[track]), ~int(sheet.trial_dots[track])
            while lines:
                first = lowest_bit(lines)
                old_dot = int(sheet.dots[track]) >> first + lowest_bit(holes >> first) & 1
                old_line = int(sheet.starts[track]) >> first & 1
                noise = wrapping_multiply(noise | 1, 0x5851_F42D_4C95_7F2D)
                rank = old_line << 9 | old_dot << 8 | noise >> 56 & 255
                best = max(best, rank << 14 | 64 * track + first)
                lines &= lines - 1
            tracks &= tracks - 1
    return best & 0x3FFF if best >= 0 else -1


@kernel
def _scan(game: Morpion, sheet: Record, direction: int) -> int:
    """Bring a direction's legal lines up to date, and return the tracks that have any."""
    tracks = int(sheet.unscanned[direction])
    live = int(sheet.live[direction]) & ~tracks
    sheet.touched[direction] |= tracks
    while tracks:
        track = 64 * direction + lowest_bit(tracks) & 255
        dots, starts = int(sheet.trial_dots[track]), int(sheet.trial_starts[track])
        no_hole, one_hole = dots, ~dots
        for step in range(1, game.length):
            no_hole, one_hole = (
                no_hole & dots >> step,
                one_hole & dots >> step | no_hole & ~(dots >> step),
            )
        # No two lines of a track start within `reach`, so a product spreads each without a carry.
        after = starts * ((2 << game.reach) - 1)
        legal = sheet.legal[track] = one_hole & ~(after | after >> game.reach | sheet.fixed[track])
        live |= int(legal != 0) << (track & 63)
        tracks &= tracks - 1
    sheet.unscanned[direction], sheet.live[direction] = 0, live
    return live


@kernel
def accept(sheet: Record, first: int, length: int) -> None:
    """Make the finished trial the game. They differ only from move `first` on."""
    for index in range(first, sheet.length + 1):
        sheet.number[sheet.moves[unsigned(index)] >> 16 & 4095] = 0
    for index in range(first, length + 1):
        move = sheet.moves[unsigned(index)] = sheet.draft[unsigned(index)]
        sheet.number[move >> 16 & 4095] = index
    sheet.length, sheet.key, sheet.fresh = length, sheet.trial_key, min(sheet.fresh, first)
    _copy_touched(sheet, sheet.dots, sheet.starts, sheet.trial_dots, sheet.trial_starts)


@kernel
def reject(sheet: Record) -> None:
    sheet.trial_key, sheet.live[:] = sheet.key, 0
    _copy_touched(sheet, sheet.trial_dots, sheet.trial_starts, sheet.dots, sheet.starts)


@kernel
def _copy_touched(
    sheet: Record, dots: Array, starts: Array, new_dots: Array, new_starts: Array
) -> None:
    for direction in range(4):
        tracks = int(sheet.touched[direction])
        while tracks:
            track = 64 * direction + lowest_bit(tracks) & 255
            dots[track], starts[track] = new_dots[track], new_starts[track]
            tracks &= tracks - 1
        sheet.touched[direction] = 0


@kernel
def load(game: Morpion, sheet: Record, root: State, rng: Record, lines: Array, count: int) -> None:
    """Make these lines, played from the root and finished at random, the game."""
    copy_items(sheet.trial_dots, root.dots, TRACKS)
    sheet.dots[:] = sheet.starts[:] = 0
    sheet.trial_starts[:] = sheet.live[:] = sheet.trial_key = 0
    sheet.unscanned[:] = -1
    for index in range(count):
        draw(sheet, int(lines[index]), index)
    sheet.fresh = 1
    accept(sheet, 1, finish(game, sheet, rng, count))


@kernel
def write_out(sheet: Record, lines: Array) -> None:
    for index in range(sheet.length):
        lines[index] = sheet.moves[index + 1] & 0xFFFF
