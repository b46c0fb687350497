"""`random`: any legal move."""

import random
from dataclasses import dataclass

from spielbaum.core.game import Game
from spielbaum.core.traits import ANY_PLAYERS
from spielbaum.searches.player import Analysis, Engine, SearchingPlayer, SearchRequest, choice_of


@dataclass(frozen=True)
class RandomPlayer(SearchingPlayer):
    """Any legal move, each as likely as the others."""

    name = "random"
    needs = ANY_PLAYERS
    node_unit = None

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        return _RandomEngine(seed)


class _RandomEngine(Engine):
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def new_game(self, seed: int) -> None:
        self._random.seed(seed)

    def answer(self, request: SearchRequest) -> Analysis:
        return choice_of(request, self._random.choice(request.position.moves))
