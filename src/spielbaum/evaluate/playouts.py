"""Judging a position by playing on from it at random."""

from typing import NamedTuple

import numpy as np

from spielbaum.core.move_notes import SLOTS, new_move_notes, note_slot, slot_of
from spielbaum.core.protocol import NO_MOVE, Rules, State
from spielbaum.evaluate.evaluator import CERTAIN
from spielbaum.native import Array, Record, blank, kernel, unsigned

_MEMORY = 300  # A move's average follows about so many of its latest rewards.


class Playouts(NamedTuple):
    """An evaluator that plays to the end, or for `cutoff` moves and then asks the game."""

    rng: Record
    cutoff: int
    is_tuned: bool
    """Whether the game's `playout_move` chooses the moves. Otherwise all are equally likely."""
    decisive_lead: int

    @kernel
    def evaluate(self, game: Rules, state: State) -> float:
        self.play_on(game, state)
        return _points_at_the_end(game, state)

    @kernel
    def evaluate_for_all(self, game: Rules, state: State, out: Array) -> None:
        """Write a payoff for each side. The game may be over already."""
        self.play_on(game, state)
        if game.is_over(state):
            game.write_payoffs(state, out)
        else:
            game.estimate_payoffs(state, out)

    @kernel
    def play_on(self, game: Rules, state: State) -> None:
        rng = self.rng
        if self.is_tuned:
            for _ in range(self.cutoff):
                move = game.playout_move(state, rng)
                if move == NO_MOVE:
                    break
                game.play(state, move)
        else:
            game.play_at_random(state, rng, self.cutoff)


@kernel
def _points_at_the_end(game: Rules, state: State) -> float:
    if game.is_over(state):
        return game.result(state) * CERTAIN
    return float(game.evaluate(state))


class NotedPlayouts(NamedTuple):
    """Playouts that note their moves, and may choose them by their average rewards."""

    playouts: Playouts
    notes: Record
    credits: Record
    """`noted` lists its fields."""
    decisive_lead: int

    @kernel
    def evaluate(self, game: Rules, state: State) -> float:
        rng = self.playouts.rng
        if self.playouts.is_tuned:
            for _ in range(self.playouts.cutoff):
                move = game.playout_move(state, rng)
                if move == NO_MOVE:
                    break
                note_slot(self.notes, slot_of(move, game.to_move(state)))
                game.play(state, move)
        else:
            game.play_by_averages(state, rng, self.playouts.cutoff, self.notes)
        return _points_at_the_end(game, state)

    @kernel
    def credit_its_moves(self, reward: float) -> None:
        """Begin the credits for a simulation, with side 0's reward for the playout's moves."""
        self.credits.simulation += 1
        for index in range(self.notes.length):
            self.credit(int(self.notes.played[unsigned(index)]), reward)
        self.notes.length = 0

    @kernel
    def credit(self, slot: int, reward: float) -> None:
        at = unsigned(slot)
        self.credits.latest[at] = self.credits.simulation
        if self.notes.draws > 1:
            count = min(self.credits.counts[at] + np.float32(1), np.float32(_MEMORY))
            self.credits.counts[at] = count
            surprise = np.float32(abs((slot & 1) - reward)) - self.notes.averages[at]
            self.notes.averages[at] += surprise / count

    @kernel
    def was_credited(self, slot: int) -> bool:
        """Return whether a move has had the reward of this simulation."""
        return bool(self.credits.latest[unsigned(slot)] == self.credits.simulation)

    def forget(self) -> None:
        """Let every move begin with one win, so that playouts try it."""
        self.notes.averages[:] = 1
        self.credits.counts[:] = 1


def noted(playouts: Playouts, draws: int) -> NotedPlayouts:
    """Return playouts that draw so many moves, and play the one with the best average."""
    notes = new_move_notes()
    notes.draws = draws
    credits = blank(
        simulation=np.int64,
        latest=(np.int64, SLOTS),  # The last simulation in which each move was played,
        counts=(np.float32, SLOTS),  # and how many rewards its average stands for.
    )
    return NotedPlayouts(playouts, notes, credits, playouts.decisive_lead)
