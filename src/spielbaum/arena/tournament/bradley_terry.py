"""Elo ratings for many players at once: the Bradley-Terry model, by maximum likelihood.

In a game, a player's lead is the difference of the two strengths, plus or minus the worth of the
first move. The intervals come from the profile likelihood, which stays sensible for a player who
wins every game. Draws and paired openings make results vary less than the model's coin tosses do,
so the likelihood is scaled by the variance that the pairs have shown (a sandwich estimate).
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spielbaum.arena.elo import OrderedPairs
from spielbaum.native import Array
from spielbaum.support.statistics import Z

_ELO = 400 / math.log(10)  # A unit of log-odds is so many Elo.
# Both of these are added to each pairing's games, once for each way round.
_IMAGINED_GAMES = 0.25  # So many draws give a sweep a finite rating.
_IMAGINED_VARIANCE = 0.25  # Equal results must not pass for certainty.
_FIRST_MOVE = 1, -1  # A has it in the first game of a pair, and B in the second.


class Estimate(NamedTuple):
    """A lead in Elo, with its 95% interval."""

    elo: float
    elo_low: float
    elo_high: float


class Fit(NamedTuple):
    """The players' ratings by their indices, and what the first move is worth."""

    ratings: dict[int, Estimate]
    first_move: Estimate | None


def fit(
    results: Mapping[tuple[int, int], OrderedPairs],
    anchor: int | None = None,
    has_first_move: bool = True,
) -> Fit:
    """Rate a linked group of players, from the first one's points in each pairing.

    A rating is the lead over the `anchor`, in its group, or else over the largest group's mean.
    """
    players = _group(list(results), anchor)
    if not players:
        return Fit({}, None)
    linked = {pairing: pairs for pairing, pairs in results.items() if pairing[0] in players}
    model = _Model(linked, players, has_first_move)
    strengths = model.strengths
    zero = np.mean(list(strengths.values()), axis=0) if anchor is None else strengths[anchor]
    ratings = {player: model.estimate(strength - zero) for player, strength in strengths.items()}
    return Fit(ratings, model.estimate(model.first_move) if has_first_move else None)


def _group(pairings: list[tuple[int, int]], anchor: int | None) -> list[int]:
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(player for pairing in pairings for player in pairing)
    for pairing in pairings:
        groups.merge(*pairing)
    wanted = (group for group in groups.subsets() if anchor is None or anchor in group)
    return sorted(max(wanted, key=len, default=()))


class _Model:
    """The likelihood of the results.

    Its parameters are the strengths, which add up to zero, and then any worth of the first move,
    all in log-odds. A quantity, such as a lead, is a vector by which to multiply them.
    """

    def __init__(
        self,
        results: Mapping[tuple[int, int], OrderedPairs],
        players: list[int],
        has_first_move: bool,
    ) -> None:
        units = np.eye(len(players) + has_first_move)
        self.strengths = dict(zip(players, units, strict=False))
        self.first_move = units[-1] * has_first_move
        # Each pairing has two rows in these arrays, one for each way round.
        self._leads = np.array(
            [
                self.strengths[a] - self.strengths[b] + sign * self.first_move
                for a, b in results
                for sign in _FIRST_MOVE
            ]
        )
        self._tables = [  # A game that does not count is NaN.
            (np.array(list(pairs), float), np.array(list(pairs.values())))
            for pairs in results.values()
        ]
        games = [counts @ np.isfinite(points) for points, counts in self._tables]
        totals = [counts @ np.nan_to_num(points) for points, counts in self._tables]
        self._games = np.concatenate(games) + _IMAGINED_GAMES
        self._points = np.concatenate(totals) + _IMAGINED_GAMES / 2
        self._best = self._likeliest(np.zeros(len(units)))
        self._inverse = np.linalg.pinv(self._information(self._best), rtol=1e-10, hermitian=True)
        self._sandwich = self._inverse @ self._observed_information() @ self._inverse

    def estimate(self, quantity: Array) -> Estimate:
        if not quantity.any():
            return Estimate(0.0, 0.0, 0.0)
        variance = quantity @ self._inverse @ quantity
        scale = float(quantity @ self._sandwich @ quantity / variance)
        step = self._inverse @ quantity / math.sqrt(variance)  # One standard error.
        low, high = (self._bound(quantity, sign * step, scale) for sign in (-1, 1))
        return Estimate(*(float(_ELO * quantity @ each) for each in (self._best, low, high)))

    def _bound(self, quantity: Array, step: Array, scale: float) -> Array:
        """Return how far the steps take a quantity, as all else follows, until it is ruled out."""
        from scipy.optimize import brentq

        limit = self._loss(self._best) + scale * Z**2 / 2

        def excess(steps: float) -> float:
            return self._loss(self._likeliest(self._best + steps * step, quantity)) - limit

        far = 1.0
        while excess(far) < 0:
            far *= 2
        return np.asarray(self._best + brentq(excess, 0, far, xtol=1e-3) * step)

    def _likeliest(self, start: Array, *fixed: Array) -> Array:
        """Return the likeliest parameters. The `fixed` quantities stay as they are in `start`."""
        from scipy.linalg import null_space
        from scipy.optimize import minimize

        free = null_space([sum(self.strengths.values()), *fixed])
        if not free.size:
            return start
        found = minimize(
            lambda shift: self._loss(start + free @ shift),
            np.zeros(free.shape[1]),
            jac=lambda shift: free.T @ self._gradient(start + free @ shift),
            hess=lambda shift: free.T @ self._information(start + free @ shift) @ free,
            method="trust-exact",
        )
        return np.asarray(start + free @ found.x)

    def _loss(self, parameters: Array) -> float:
        """Return the negative log-likelihood."""
        leads = self._leads @ parameters
        return float(self._games @ np.logaddexp(0, leads) - self._points @ leads)

    def _scores(self, parameters: Array) -> Array:
        return np.asarray((1 + np.tanh(self._leads @ parameters / 2)) / 2)

    def _gradient(self, parameters: Array) -> Array:
        return np.asarray((self._games * self._scores(parameters) - self._points) @ self._leads)

    def _variances(self, parameters: Array) -> Array:
        """Return the variance of each row's points, if its games were coin tosses."""
        scores = self._scores(parameters)
        return np.asarray(self._games * scores * (1 - scores))

    def _information(self, parameters: Array) -> Array:
        """Return the information matrix, if the games were coin tosses."""
        return np.asarray(self._leads.T @ (self._variances(parameters)[:, None] * self._leads))

    def _observed_information(self) -> Array:
        """Return that matrix for the covariances that each pairing's pairs of games have shown."""
        variances = self._variances(self._best)
        shrunk = np.sqrt(variances / (variances + _IMAGINED_VARIANCE))[:, None] * self._leads
        scores = self._scores(self._best)
        information = np.zeros_like(self._inverse)
        for index, (points, counts) in enumerate(self._tables):
            rows = slice(2 * index, 2 * index + 2)
            errors = np.nan_to_num(points - scores[rows])
            covariances = errors.T @ (counts[:, None] * errors) + _IMAGINED_VARIANCE * np.eye(2)
            information += shrunk[rows].T @ covariances @ shrunk[rows]
        return information
