"""What has happened in the last turn of Fox and Hens, which may have taken several moves."""

import itertools
from typing import NamedTuple

from spielbaum.core.game import Position
from spielbaum.games.foxhens.board import members
from spielbaum.games.foxhens.rules import HENS, is_jump


class Turn(NamedTuple):
    route: tuple[int, ...] = ()
    """The points that the piece has stood on, in order."""
    eaten: tuple[int, ...] = ()
    """The points of the hens that it has jumped over."""
    penalised: int | None = None
    """The point of a fox that has left the board for declining a jump."""


def last_turn(position: Position) -> Turn:
    if not position.numbers:
        return Turn()
    # The hens never jump, so the jumps at the end of a history are one fox's chain.
    jumps = list(itertools.takewhile(is_jump, reversed(position.numbers)))[::-1]
    if jumps:
        route = jumps[0] >> 6, *(jump & 63 for jump in jumps)
        return Turn(route, tuple((one + other) // 2 for one, other in itertools.pairwise(route)))
    source, target = divmod(position.numbers[-1], 64)
    return Turn((source, target), (), _penalised(position, source, target))


def _penalised(position: Position, source: int, target: int) -> int | None:
    state = position.state()
    foxes = set(members(state.foxes))
    if state.side != HENS or len(foxes) == 2:
        return None
    before = position.rewound(len(position.numbers) - 1).state()
    expected = {target if fox == source else fox for fox in members(before.foxes)}
    return next(iter(expected - foxes), None)
