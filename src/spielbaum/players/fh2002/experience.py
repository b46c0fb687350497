"""What Fh2002 learns from a game: the original program's rewards, and their keys in the store."""

import itertools
from collections.abc import Iterator

from spielbaum.core.game import Position
from spielbaum.core.protocol import State
from spielbaum.games.foxhens.board import NAMES, neighbours
from spielbaum.games.foxhens.rules import FOXES, HENS, mirror

_REMEMBERED = 3  # A reward goes to so many of each side's latest moves.
_SURROUNDINGS = {point: neighbours(1 << point, 8) for point in NAMES}
_IMAGES = {point: point & ~7 | 6 - (point & 7) for point in NAMES}


def rewards(game: Position) -> list[int]:
    """Return the reward of each move of a finished game. The hops of a chain are rewarded alike."""
    positions = [*(before for before, _ in game.turns()), game]
    hens = [int(position.state().hens) for position in positions]
    stall = game.game.rules.stall
    most_inside = (hens[0] & stall).bit_count()
    earned = [0] * len(game.history)
    played: tuple[list[range], list[range]] = [], []
    for side, hops in _whole_moves(positions):
        played[side].append(hops)
        eaten = hens[hops.start].bit_count() - hens[hops.stop].bit_count()
        # A hen enters only if the stall is fuller than ever: stepping in and out earns nothing.
        entered = max((hens[hops.stop] & stall).bit_count() - most_inside, 0)
        most_inside += entered
        for rewarded, sign in ((HENS, 1), (FOXES, -1)):
            for index in itertools.chain(*played[rewarded][-_REMEMBERED:]):
                earned[index] += sign * (entered - eaten)
    endings = [int(game.payoffs[before.to_move]) for before in positions[:-1]]
    return [points + ending for points, ending in zip(earned, endings, strict=True)]


def _whole_moves(positions: list[Position]) -> Iterator[tuple[int, range]]:
    """Yield each turn's side and the indices of its moves, of which a chain has several."""
    first = 0
    for index in range(1, len(positions)):
        if index == len(positions) - 1 or positions[index].to_move != positions[first].to_move:
            yield positions[first].to_move, range(first, index)
            first = index


def position_key(state: State) -> str:
    """Return a position's sets in hexadecimal, without its count of quiet moves."""
    return f"{state.hens:x} {state.foxes:x} {state.jumper:x} {state.side}"


def pattern_key(hens: int, foxes: int, move: int) -> str:
    """Return the key of a move and the pieces next to its ends. Mirror images share it."""
    source, target = move >> 6, move & 63
    near = _SURROUNDINGS[source] | _SURROUNDINGS[target] | 1 << source
    hens, foxes = hens & near, foxes & near
    image = _IMAGES[source], _IMAGES[target], mirror(hens), mirror(foxes)
    return "near {:x} {:x} {:x} {:x}".format(*min((source, target, hens, foxes), image))
