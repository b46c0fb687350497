"""What a pattern network sees of Meta tic-tac-toe and of Ti-Tan-Toe.

The places are the nine small boards, the board that the mover must play in, and the top board. A
pattern is a board as it bears on the rest of the game, so boards that play alike are one pattern.

Each of Ti-Tan-Toe's nine middle boards is a region with those places. In Meta tic-tac-toe the head
tells which board is forced. Here one more place does, as a board with a mark on that cell.
"""

import functools
from typing import Any

import numpy as np

from spielbaum.core.protocol import State
from spielbaum.games.nested import tables
from spielbaum.games.nested.tables import HAS_ROW, MEMBERS, TERNARY
from spielbaum.native import Array, kernel, unsigned

PLACES = 11
REGION_PLACES = 12
_FORCED, _TOP, _WHICH = 9, 10, 11  # The places that follow the nine small boards.
_FREE_CHOICE = 9
_WON = int(TERNARY[0b111])  # No move is ever forced into it, so it can stand for a free choice.


@functools.cache
def _numbering() -> tuple[Array, Array]:
    """Return a board for each pattern, and the pattern of each board."""
    _, own, foe = tables.every_board()
    kinds = tables.board_kinds() ^ np.where(HAS_ROW[own], 1, 2 * HAS_ROW[foe])
    _, boards, numbers = np.unique(kinds, return_index=True, return_inverse=True)
    order = np.argsort(boards)  # By the boards, since stored networks must not rest on a hash.
    return boards[order], np.argsort(order)[numbers].astype(np.uint16)


def board_patterns() -> Array:
    """Return the pattern of each board, at the index TERNARY[own] + 2 * TERNARY[foe]."""
    return _numbering()[1]


@kernel
def patterns(game: Any, state: State, out: Array) -> int:
    """Write the patterns of Meta tic-tac-toe, and return the forced board as the head."""
    side = int(state.side) & 1
    forced = int(game.forced_leaf(state))
    own, foe = state.marks[side], state.marks[1 - side]
    out[_FORCED] = game.board_patterns[_WON]
    for leaf in range(9):
        out[leaf] = _pattern(game, int(own[leaf + 1]), int(foe[leaf + 1]))
    out[_FORCED] = out[unsigned(forced)]
    out[_TOP] = _pattern(game, int(own[0]), int(foe[0]))
    return forced


@kernel
def region_patterns(game: Any, state: State, out: Array) -> int:
    """Write the patterns of Ti-Tan-Toe, and return the head: 1 for a free choice, or else 0."""
    side = int(state.side) & 1
    forced = int(game.forced_leaf(state))
    own, foe = state.marks[side], state.marks[1 - side]
    for region in range(9):
        at = region * REGION_PLACES
        board = region + 1
        top = out[at + _TOP] = _pattern(game, int(own[board]), int(foe[board]))
        out[at + _FORCED] = out[at + _WHICH] = game.board_patterns[_WON]
        if (own[0] | foe[0]) >> region & 1:
            out[at : at + 9] = top
        else:
            for leaf in range(9):
                below = 9 * board + 1 + leaf
                out[at + leaf] = _pattern(game, int(own[below]), int(foe[below]))
    if forced == game.leaves:
        return 1
    at = forced // 9 * REGION_PLACES
    leaf = forced % 9
    out[unsigned(at + _FORCED)] = out[unsigned(at + leaf)]
    out[unsigned(at + _WHICH)] = _pattern(game, 1 << leaf, 0)
    return 0


@kernel
def _pattern(game: Any, own: int, foe: int) -> int:
    board = TERNARY[unsigned(own)] + 2 * TERNARY[unsigned(foe)]
    return int(game.board_patterns[unsigned(board)])


@functools.cache
def traits() -> Array:
    """Describe each pattern by its free cells, and each side's chance and least winning sets."""
    boards = _numbering()[0]
    free, own, foe = (each[boards] for each in tables.every_board())
    free = np.where(HAS_ROW[own] | HAS_ROW[foe], 0, free)
    rows = (1 << tables.rows_of_three(2)).sum(axis=1)
    sets = np.arange(1, 512)
    sets = sets[(sets[:, None] & ~rows == 0).any(axis=1)]
    chances = tables.winning_chances()
    columns = [MEMBERS[free], free == 0]
    for mine, theirs in ((own, foe), (foe, own)):
        wins = HAS_ROW[mine[:, None] | sets] & (sets & ~free[:, None] == 0)
        has_a_part = (sets[:, None] & ~sets == 0) & (sets[:, None] != sets)
        least = wins & (wins.astype(np.float32) @ has_a_part == 0)
        by_size = [least[:, MEMBERS[sets].sum(axis=1) == size].any(axis=1) for size in (1, 2, 3)]
        chance = chances[TERNARY[mine] + 2 * TERNARY[theirs]] * (free != 0)
        columns += [least, *by_size, chance, HAS_ROW[mine]]
    return np.column_stack(columns).astype(np.float32)


@functools.cache
def symmetries() -> Array:
    rows = tables.symmetries(2)
    return np.array([[*row, _FORCED, _TOP, *_images(row), *row, _FREE_CHOICE] for row in rows])


@functools.cache
def region_symmetries() -> Array:
    images = []
    for row in tables.symmetries(2):
        places = REGION_PLACES * row[:, None] + [*row, _FORCED, _TOP, _WHICH]
        images.append([*places.ravel(), *_images(row), 0, 1])
    return np.array(images)


def _images(cells: Array) -> Array:
    """Return the image of each pattern under the symmetry that takes a board's cells to these."""
    boards, numbers = _numbering()
    return np.asarray(numbers[boards[:, None] // 3 ** np.arange(9) % 3 @ 3**cells])
