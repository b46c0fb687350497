"""One step of the walk: try to get a random line into the finished game."""

import math

import numpy as np

from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, LINES
from spielbaum.native import (
    Record,
    blank,
    kernel,
    lowest_bit,
    popcount,
    random_bits,
    random_fraction,
    unsigned,
)
from spielbaum.searches.morpion.rebuild.dependencies import dots_lost, maker_of, refresh
from spielbaum.searches.morpion.rebuild.exchange import exchange
from spielbaum.searches.morpion.rebuild.repair import HOPELESS, complete_draft, force, mend
from spielbaum.searches.morpion.rebuild.trial_board import accept, dots_on, overlaps, reject

# A repair has failed if it ends more moves short than this. Most lines fail each time, so after n
# failures in a row, a line is skipped the next n times that it is chosen.
_MOST_MOVES_LOST = 8


def new_walk(shortcuts: bool) -> Record:
    walk = blank(
        temperature=np.float64,
        shortcuts=np.bool_,
        kept=np.int64,  # So many of the first moves must stay.
        failures=(np.uint8, LINES),
        skips=(np.uint8, LINES),
    )
    walk.shortcuts = shortcuts
    return walk


@kernel
def forget_failures(walk: Record) -> None:
    walk.failures[:] = walk.skips[:] = 0


@kernel
def step(game: Morpion, board: Record, rng: Record, walk: Record) -> None:
    """Try a random line through the dot of a random move."""
    bits = random_bits(rng)
    chosen = 1 + ((bits >> 32 & 0xFFFF) * int(board.length) >> 16)
    crossing = int(CROSSINGS[board.moves[unsigned(chosen)] >> 16 & 4095])
    line = (crossing >> 16 * (bits & 3) & 0x3FFF) - ((bits >> 8 & 0xFFFF) * game.length >> 16)
    track = line >> 6 & 255
    skips = int(walk.skips[unsigned(line)])
    walk.skips[unsigned(line)] = max(skips - 1, 0)
    dots = popcount(dots_on(game, board.dots[track], line))
    is_taken = (board.starts[track] | board.fixed[track]) >> (line & 63) & 1
    if (dots < game.length - 1) | is_taken | skips == 0:
        _make_room(game, board, rng, walk, line, chosen, dots == game.length)


@kernel
def _make_room(
    game: Morpion, board: Record, rng: Record, walk: Record, line: int, chosen: int, is_full: bool
) -> None:
    """Get a line into the game in place of the one or two in its way, if it then lacks one dot."""
    blockers = overlaps(game, board.starts[line >> 6 & 255], line)
    second = blockers & blockers - 1
    one = maker_of(game, board, line - game.reach + lowest_bit(blockers)) if blockers else chosen
    other = maker_of(game, board, line - game.reach + lowest_bit(second)) if second else one
    refresh(game, board, maker_of(game, board, line))
    third = one
    lost, displaced = dots_lost(game, board, line, one, other, third)
    if is_full and lost == 0:  # The chosen move goes as well, to make a hole.
        third = chosen
        lost, displaced = dots_lost(game, board, line, one, other, third)
    is_swap = is_full and blockers != 0 and second == 0 and third == one
    if lost != is_full or min(one, other, third) <= walk.kept:
        return
    if not (is_swap and exchange(game, board, rng, line, one, displaced)):
        _rebuild(game, board, rng, walk, line, (one, other, third), displaced)


@kernel
def _rebuild(
    game: Morpion,
    board: Record,
    rng: Record,
    walk: Record,
    line: int,
    removed: tuple[int, int, int],
    displaced: int,
) -> None:
    """Force the line in, mend the game, and keep the result by the Metropolis rule."""
    length, lost = force(game, board, line, removed, displaced)
    length = mend(game, board, rng, length, lost, walk.shortcuts)
    loss = board.length - length
    at = unsigned(line)
    has_failed = walk.shortcuts and loss > _MOST_MOVES_LOST
    walk.skips[at] = walk.failures[at] = min(int(walk.failures[at]) + 1, 255) if has_failed else 0
    if length == HOPELESS or loss > -walk.temperature * math.log(1 - random_fraction(rng)):
        reject(board)
    else:
        complete_draft(game, board, min(removed), lost, displaced)
        accept(board, min(removed), length)
