from typing import NamedTuple


class Greedy(NamedTuple):
    rank: int = -1

    def choose(self, game, state, run):
        return game.moves(state)[self.rank]
