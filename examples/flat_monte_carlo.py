"""A player for any game. Try `spielbaum match meta examples/flat_monte_carlo.py random`."""

from typing import NamedTuple

import spielbaum as sb


class FlatMonteCarlo(NamedTuple):
    """Play random games after each move, and choose the move that scores best in them."""

    length: int = 1000  # A random game that lasts this long counts as a draw.

    def choose(self, game: sb.SearchGame, state: sb.SearchState, run: sb.Run) -> int:
        moves = game.moves(state)
        side = game.to_move(state)
        totals = [0.0] * len(moves)
        rounds = 0
        while rounds == 0 or run.running():
            rounds += 1
            state = run.sample()  # If cards are hidden, each round deals them anew.
            for index, move in enumerate(moves):
                totals[index] += self.playout(game, game.after(state, move), side, run)
                run.rate(move, totals[index] / rounds)
        return moves[totals.index(max(totals))]

    def playout(self, game: sb.SearchGame, state: sb.SearchState, side: int, run: sb.Run) -> float:
        for _ in range(self.length):
            move = game.random_move(state, run.rng)
            if move < 0:
                return game.payoffs(state)[side]
            game.play(state, move)
        return 0.0
