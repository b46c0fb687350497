"""`random`: any legal move."""

import random
from dataclasses import dataclass

from spielbaum.games.game import Game
from spielbaum.searches.player import Analysis, Question, SearchingPlayer, Thinker, choice_of


@dataclass(frozen=True)
class RandomPlayer(SearchingPlayer):
    """Any legal move, each as likely as the others."""

    name = "random"

    def thinker(self, game: Game, seed: int, threads: int = 1) -> Thinker:
        return _Dice(seed)


class _Dice(Thinker):
    def __init__(self, seed: int) -> None:
        self._chance = random.Random(seed)

    def new_game(self, seed: int) -> None:
        self._chance.seed(seed)

    def answer(self, question: Question) -> Analysis:
        return choice_of(question, self._chance.choice(question.position.moves))
