"""One step of the walk: force a new line into the finished game, and repair what that breaks.

The order of moves does not matter, so only what depends on the lines in the way is taken back.
"""

import math

from spielbaum.experts.rebuild import sheet as sheets
from spielbaum.experts.rebuild.sheet import POINTS, accept, draw, finish, reject, toggle
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import CROSSINGS
from spielbaum.native import (
    Record,
    copy_items,
    kernel,
    lowest_bit,
    popcount,
    random_bits,
    random_fraction,
    unsigned,
)


@kernel
def step(game: Morpion, sheet: Record, rng: Record, temperature: float) -> None:
    """Try a random line through the dot of a random move."""
    dice = random_bits(rng)
    chosen = 1 + ((dice >> 32 & 0xFFFF) * int(sheet.length) >> 16)
    crossing = int(CROSSINGS[sheet.moves[unsigned(chosen)] >> 16 & 4095])
    line = (crossing >> 16 * (dice & 3) & 0x3FFF) - ((dice >> 8 & 0xFFFF) * game.length >> 16)
    track = line >> 6 & 255
    dots = popcount(sheets.dots_on(game, sheet.dots[track], line))
    if (dots < game.length - 1) | ((sheet.starts[track] | sheet.fixed[track]) >> (line & 63) & 1):
        return
    # At most two lines are in the way. With none, the chosen move goes, to make a hole.
    blockers = sheets.overlaps(game, sheet.starts[track], line)
    second = blockers & blockers - 1
    one = maker_of(game, sheet, line - game.reach + lowest_bit(blockers)) if blockers else chosen
    other = maker_of(game, sheet, line - game.reach + lowest_bit(second)) if second else one
    refresh(game, sheet, maker_of(game, sheet, line))
    lost, victim = casualties(game, sheet, line, one, other, one)
    if dots == game.length and lost == 0:
        if casualties(game, sheet, line, one, other, chosen)[0] == 1:
            rebuild(game, sheet, rng, line, (one, other, chosen), temperature)
    elif dots - lost == game.length - 1:
        is_swap = dots == game.length and blockers != 0 and second == 0
        if not (is_swap and exchange(game, sheet, rng, line, one, victim)):
            rebuild(game, sheet, rng, line, (one, other, one), temperature)


@kernel
def number_at(sheet: Record, line: int, place: int) -> int:
    return int(sheet.number[POINTS[unsigned(line + place)]])


@kernel
def maker_of(game: Morpion, sheet: Record, line: int) -> int:
    """The last move that put a dot on a line. For a line of the game, that is its own."""
    last = 0
    for place in range(game.length):
        last = max(last, number_at(sheet, line, place))
    return last


@kernel
def depends(sheet: Record, move: int, on: int) -> int:
    """1 or 0. A move depends on itself."""
    return int(sheet.needs[unsigned(move), unsigned(on >> 6)]) >> (on & 63) & 1


@kernel
def refresh(game: Morpion, sheet: Record, last: int) -> None:
    """Work out what each move depends on, as far as move `last`."""
    needs = sheet.needs
    for index in range(sheet.fresh, last + 1):
        line, own = int(sheet.moves[unsigned(index)]) & 0xFFFF, needs[unsigned(index)]
        own[:] = 0
        for place in range(game.length):
            parent = needs[unsigned(number_at(sheet, line, place))]
            for word in range(len(own)):
                own[word] |= parent[word]
        own[unsigned(index >> 6)] |= 1 << (index & 63)
    sheet.fresh = max(sheet.fresh, last + 1)


@kernel
def casualties(
    game: Morpion, sheet: Record, line: int, one: int, two: int, three: int
) -> tuple[int, int]:
    """How many dots a line loses if these moves go. If it is one, also the move that made it."""
    count = victim = 0
    for place in range(game.length):
        maker = number_at(sheet, line, place)
        lost = (
            depends(sheet, maker, one) | depends(sheet, maker, two) | depends(sheet, maker, three)
        )
        count, victim = count + lost, victim | maker & -lost
    return count, victim


@kernel
def rebuild(
    game: Morpion,
    sheet: Record,
    rng: Record,
    line: int,
    roots: tuple[int, int, int],
    temperature: float,
) -> None:
    """Replace the roots and what depends on them by the line, if the Metropolis rule allows."""
    one, two, three = roots
    first, old_length = min(one, two, three), int(sheet.length)
    refresh(game, sheet, old_length)
    length, lost = first - 1, 0
    for index in range(first, old_length + 1):
        goes = (
            depends(sheet, index, one) | depends(sheet, index, two) | depends(sheet, index, three)
        )
        move = sheet.moves[unsigned(index)]
        sheet.draft[unsigned(length + 1)] = sheet.aside[unsigned(lost)] = move
        length, lost = length + 1 - goes, lost + goes
    for index in range(lost):
        toggle(sheet, int(sheet.aside[index]))
    length = draw(sheet, line, length)
    for index in range(lost):
        old_line = int(sheet.aside[index]) & 0xFFFF
        if sheets.is_playable(game, sheet, old_line):
            length = draw(sheet, old_line, length)
    length = finish(game, sheet, rng, length)
    if length >= old_length or length - old_length >= temperature * math.log(
        1 - random_fraction(rng)
    ):
        accept(sheet, first, length)
    else:
        reject(sheet)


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
