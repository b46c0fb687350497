"""A second shipped network, for playing the side that is known to lose.

A network that has learnt from a proof calls all that side's moves lost, and puts up no fight. One
from self-play knows where an opponent goes wrong.
"""

import dataclasses
from typing import Any

from spielbaum.core.game import Game
from spielbaum.nnue.files import shipped, shipped_defence
from spielbaum.nnue.option import SHIPPED
from spielbaum.searches.player import Engine, SearchRequest
from spielbaum.searches.switching import SwitchingEngine

_DEFENDER = 1


def defending_engine(
    player: Any, game: Game, seed: int, threads: int, **in_defence: Any
) -> Engine | None:
    """Return an engine for both networks, if the player has `net=shipped` in such a game.

    Each gets half of the memory, and the defence gets these options.
    """
    defence = shipped_defence(game) if player.net == SHIPPED else None
    if defence is None:
        return None
    usual = dataclasses.replace(player, net=shipped(game), memory=player.memory // 2)
    defending = dataclasses.replace(usual, net=defence, **in_defence)
    engines = [each.engine(game, seed, threads) for each in (usual, defending)]
    return SwitchingEngine(engines, _defends)


def _defends(request: SearchRequest) -> bool:
    """An analysis always gets the usual network, so that the values of a game fit together."""
    return request.position.to_move == _DEFENDER and not request.thorough
