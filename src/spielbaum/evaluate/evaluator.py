"""What a search may ask of an evaluator.

An evaluator is a NamedTuple whose methods are kernels. A search takes one as an argument, and is
compiled for its class. It may keep buffers, so each thread has its own.

A judgement comes in three units. *Points* are the evaluator's own. A *lead* is points divided by
the evaluator's `decisive_lead`. A *value* is the tanh of a lead, from -1 for a loss to 1 for a win.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.native import Array, blank, kernel, unsigned

CERTAIN = 1e12
"""The points for a win that is no guess."""


class Evaluator(Protocol):
    """An evaluator judges one position at a time."""

    @property
    def decisive_lead(self) -> int:
        """The number of points that make a lead of 1."""

    def evaluate(self, game: Rules, state: State) -> float:
        """Return side 0's points in a game that is not over. Only playouts change the state."""


class PayoffEvaluator(Protocol):
    """An evaluator for any kind of game."""

    def evaluate_for_all(self, game: Rules, state: State, out: Array) -> None:
        """Write a payoff for each side. The game may be over already."""


class BatchEvaluator(Protocol):
    """An evaluator for several positions together, up to one for each move of a position."""

    @property
    def leads(self) -> Array:
        """The answers to the last batch, by index."""

    def submit(self, game: Rules, index: int, state: State, side: int) -> None:
        """Ask for a side's lead in a game that is not over. A batch's indices count from 0."""

    def finish(self, game: Rules, count: int) -> None:
        """Put the answers for the `count` positions that were submitted into `leads`."""


class OneByOne(NamedTuple):
    """This makes a `BatchEvaluator` of any evaluator, by judging each position when submitted."""

    evaluator: Evaluator
    leads: Array

    @kernel
    def submit(self, game: Rules, index: int, state: State, side: int) -> None:
        points = self.evaluator.evaluate(game, state)
        self.leads[unsigned(index)] = (-points if side else points) / self.evaluator.decisive_lead

    @kernel
    def finish(self, game: Rules, count: int) -> None:
        pass


def new_leads(game: Rules) -> Array:
    """Return room for a batch's answers, on cache lines that no other thread uses."""
    leads: Array = blank(leads=(np.float64, game.max_moves)).leads
    return leads


@kernel
def value_of(game: Rules, evaluator: Evaluator, state: State) -> float:
    """Return side 0's value in a game that is not over."""
    points = float(evaluator.evaluate(game, state))
    if (points == 0) | (abs(points) == CERTAIN):  # A playout to the end needs no tanh.
        return points / CERTAIN
    return math.tanh(points / evaluator.decisive_lead)


@kernel
def sign_of(game: Rules, state: State) -> int:
    """Return the factor that turns side 0's points into those of the side to move, and back."""
    return -1 if game.to_move(state) else 1
