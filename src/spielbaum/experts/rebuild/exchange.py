"""Swapping one line of the game for another on its track, with every dot staying in place."""

from spielbaum.experts.rebuild.needs import depends, maker_of, number_at
from spielbaum.experts.rebuild.sheet import accept, finish
from spielbaum.games.morpion.rules import Morpion
from spielbaum.native import Record, copy_items, kernel, unsigned


@kernel
def exchange(game: Morpion, sheet: Record, rng: Record, line: int, old: int, victim: int) -> bool:
    """Put a line in the place of move `old`'s, and keep every dot.

    `victim` made the line's only dot that depends on `old`. If a single chain of moves leads from
    one to the other, that chain is played backwards: each line adds the dot of its predecessor.
    """
    moves, chain = sheet.moves, sheet.aside
    chain[0], chained, at = line | moves[unsigned(victim)] & ~0xFFFF, 1, victim
    while at != old:
        own_line, parents, parent = int(moves[unsigned(at)]) & 0xFFFF, 0, 0
        for place in range(game.length):
            maker = number_at(sheet, own_line, place)
            is_link = depends(sheet, maker, old) & (maker != at)
            parents, parent = parents + is_link, parent | maker & -is_link
        if parents > 1:
            return False
        chain[unsigned(chained)] = own_line | moves[unsigned(parent)] & ~0xFFFF
        chained, at = chained + 1, parent
    _reorder(game, sheet, line, old, chained)
    for each in (int(moves[unsigned(old)]) & 0xFFFF, line):
        sheet.trial_starts[each >> 6 & 255] ^= 1 << (each & 63)
    sheet.unscanned[line >> 12 & 3] |= 1 << (line >> 6 & 63)
    accept(sheet, old, finish(game, sheet, rng, int(sheet.length)))
    return True


@kernel
def _reorder(game: Morpion, sheet: Record, line: int, old: int, chained: int) -> None:
    """The draft, from move `old` on: what the line needs, then the chain, then all the rest."""
    needed, last = sheet.roots, maker_of(game, sheet, line)
    needed[:] = 0
    for place in range(game.length):
        for word in range(len(needed)):
            needed[word] |= sheet.needs[unsigned(number_at(sheet, line, place)), word]
    length, later = old, chained
    for index in range(old + 1, last + 1):
        is_needed = int(needed[unsigned(index >> 6)]) >> (index & 63) & 1
        sheet.draft[unsigned(length)] = sheet.aside[unsigned(later)] = sheet.moves[unsigned(index)]
        length, later = length + (is_needed & ~depends(sheet, index, old)), later + 1 - is_needed
    copy_items(sheet.draft[length:], sheet.aside, later)
    copy_items(sheet.draft[last + 1 :], sheet.moves[last + 1 :], sheet.length - last)
