"""Relining cuts a game back to its first moves, so that other lines can fill its grid."""

from spielbaum.core.protocol import State
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import TRACKS
from spielbaum.native import Array, Record, copy_items, kernel, popcount
from spielbaum.searches.morpion.rebuild.dependencies import depends, refresh
from spielbaum.searches.morpion.rebuild.trial_board import begin_loading, finish_loading


@kernel
def cut_back(game: Morpion, board: Record, root: State, rng: Record, lines: Array) -> int:
    """Bring the largest set of moves that one move depends on to the front of `lines`.

    Return its size. All lines that leave the game's grid are then ruled out.
    """
    copy_items(board.fixed, root.blocked, TRACKS)
    begin_loading(board, root, lines, len(lines))
    finish_loading(game, board, rng, len(lines))
    refresh(game, board, int(board.length))
    deepest = largest = length = 0
    for move in range(1, board.length + 1):
        size = 0
        for word in board.needs[move]:
            size += popcount(word)
        if size > largest:
            deepest = move
            largest = size
    for move in range(1, min(deepest, len(lines)) + 1):  # Loading may have added moves.
        lines[length] = board.moves[move] & 0xFFFF
        length += depends(board, deepest, move)
    for track in range(TRACKS):
        for place in range(game.length):
            board.fixed[track] |= ~board.dots[track] >> place
    return length
