"""Whether two players' limits of `nodes` measure the same thing.

Most searches count each position that they enter, and so does a user's player, by the moves that it
plays. `mcts` counts simulations, and one of those may play a whole game.
"""

import logging
from collections.abc import Iterable

from spielbaum.searches.player import Player
from spielbaum.searches.user.player import UserPlayer
from spielbaum.support.errors import InputError

log = logging.getLogger("spielbaum")


def require_comparable(
    pairings: Iterable[tuple[Player, Player]], *, is_begun: bool = False
) -> None:
    """Refuse to rate a user's player at a limit of nodes that its opponent counts otherwise.

    It may well be the same kind of search, whose equal limits would pass for equal effort. Two of
    our own are known to differ in kind, and get a warning, as does a tournament that `is_begun`.
    """
    warning = None
    for a, b in pairings:
        units = [each.node_unit for each in (a, b) if each.own_limits().nodes and each.node_unit]
        if len(set(units)) < 2:
            continue
        warning = f"`nodes` counts {a.node_unit} for {a}, but {b.node_unit} for {b}."
        if not is_begun and (isinstance(a, UserPlayer) or isinstance(b, UserPlayer)):
            raise InputError(
                f"{warning} Give both the same --time, or give your player an option of its own "
                "that counts its simulations."
            )
    if warning:
        log.warning("%s Only --time gives them the same effort.", warning)
