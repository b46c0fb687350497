"""A method for any puzzle. Try `spielbaum search morpion --method examples/beam.py --time 3s`."""

from typing import NamedTuple

import spielbaum as sb


class Beam(NamedTuple):
    """Beam search that judges each position by the best of a few random games from it."""

    width: int = 20
    playouts: int = 3

    def search(self, game: sb.SearchGame, state: sb.SearchState, run: sb.Run) -> None:
        beam = [state]
        while beam and run.running():
            rated = [(self.rating(game, child, run), child) for child in children(game, beam)]
            rated.sort(key=lambda pair: pair[0], reverse=True)
            beam = [child for _, child in rated[: self.width]]

    def rating(self, game: sb.SearchGame, state: sb.SearchState, run: sb.Run) -> float:
        return max(playout(game, game.copy(state), run) for _ in range(self.playouts))


def children(game: sb.SearchGame, beam: list[sb.SearchState]) -> list[sb.SearchState]:
    """Return the positions one move on, each once, however many orders of moves lead to it."""
    found = []
    seen = set()
    for state in beam:
        for move in game.moves(state):
            child = game.after(state, move)
            if game.key(child) not in seen:
                seen.add(game.key(child))
                found.append(child)
    return found


def playout(game: sb.SearchGame, state: sb.SearchState, run: sb.Run) -> float:
    """Finish the game at random, report it, and return its score."""
    move = game.random_move(state, run.rng)
    while move >= 0:
        game.play(state, move)
        move = game.random_move(state, run.rng)
    run.report(state)
    return game.score(state)
