"""An exchange swaps one line of the game for another on its track, and keeps every dot."""

from spielbaum.games.morpion.rules import Morpion
from spielbaum.native import Record, copy_items, kernel, unsigned
from spielbaum.searches.morpion.rebuild.dependencies import depends, maker_of, number_at
from spielbaum.searches.morpion.rebuild.trial_board import accept, finish


@kernel
def exchange(
    game: Morpion, board: Record, rng: Record, line: int, old: int, displaced: int
) -> bool:
    """Put a line in the place of move `old`'s, keeping every dot. Return whether that worked.

    The move `displaced` made the line's only dot that depends on `old`. If a single chain of moves
    leads from one to the other, it is played backwards: each line adds the dot of its predecessor.
    """
    moves = board.moves
    chain = board.aside
    chain[0] = line | moves[unsigned(displaced)] & ~0xFFFF
    chained = 1
    at = displaced
    while at != old:
        own_line = int(moves[unsigned(at)]) & 0xFFFF
        parents = parent = 0
        for place in range(game.length):
            maker = number_at(board, own_line, place)
            is_link = depends(board, maker, old) & (maker != at)
            parents += is_link
            parent |= maker & -is_link
        if parents > 1:
            return False
        chain[unsigned(chained)] = own_line | moves[unsigned(parent)] & ~0xFFFF
        chained += 1
        at = parent
    _reorder(game, board, line, old, chained)
    for each in (int(moves[unsigned(old)]) & 0xFFFF, line):
        board.trial_starts[each >> 6 & 255] ^= 1 << (each & 63)
    board.unscanned[line >> 12 & 3] |= 1 << (line >> 6 & 63)
    accept(board, old, finish(game, board, rng, int(board.length)))
    return True


@kernel
def _reorder(game: Morpion, board: Record, line: int, old: int, chained: int) -> None:
    """Write the draft from move `old` on: what the line needs, the chain, and then the rest."""
    needed = board.needed
    last = maker_of(game, board, line)
    needed[:] = 0
    for place in range(game.length):
        for word in range(len(needed)):
            needed[word] |= board.needs[unsigned(number_at(board, line, place)), word]
    length = old
    later = chained
    for index in range(old + 1, last + 1):
        is_needed = int(needed[unsigned(index >> 6)]) >> (index & 63) & 1
        board.draft[unsigned(length)] = board.aside[unsigned(later)] = board.moves[unsigned(index)]
        length += is_needed & ~depends(board, index, old)
        later += 1 - is_needed
    copy_items(board.draft[length:], board.aside, later)
    copy_items(board.draft[last + 1 :], board.moves[last + 1 :], board.length - last)
