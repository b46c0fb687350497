"""Elo ratings for many players at once: the Bradley-Terry model, by maximum likelihood.

The intervals come from the profile likelihood, which stays sensible for a player who wins every
game. Draws and paired openings make results vary less than the model's coin tosses do, so the
likelihood is scaled by the variance that the pairs have shown (a sandwich estimate).
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spielbaum.arena.elo import Pairs, games_in, points_in
from spielbaum.native import Array
from spielbaum.support.statistics import Z

_ELO = 400 / math.log(10)  # A unit of log-odds is so many Elo.
_IMAGINED_GAMES = 0.5  # Each pairing gets so many draws, so that a sweep has a finite rating.
_IMAGINED_VARIANCE = 0.5  # A win and a loss add this, so equal results are not certainty.


class JointRating(NamedTuple):
    """A player's lead over the mean of all rated players, with its 95% interval."""

    elo: float
    elo_low: float
    elo_high: float


def fit(results: Mapping[tuple[int, int], Pairs]) -> dict[int, JointRating]:
    """Rate the largest linked group of players, from the first one's points in each pairing."""
    players = _largest_group(list(results))
    if not players:
        return {}
    model = _Model({key: pairs for key, pairs in results.items() if key[0] in players}, players)
    return dict(zip(players, model.ratings(), strict=True))


def _largest_group(pairings: list[tuple[int, int]]) -> list[int]:
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(player for pairing in pairings for player in pairing)
    for pairing in pairings:
        groups.merge(*pairing)
    return sorted(max(groups.subsets(), key=len, default=()))


class _Model:
    """The likelihood of the results. Strengths are in log-odds, and add up to zero."""

    def __init__(self, results: Mapping[tuple[int, int], Pairs], players: list[int]) -> None:
        self._results = list(results.values())
        self._identity = np.eye(len(players))
        unit = dict(zip(players, self._identity, strict=True))
        # Times the strengths, this gives the first player's lead in each pairing.
        self._leads = np.array([unit[a] - unit[b] for a, b in results])
        self._games = np.array(list(map(games_in, self._results))) + _IMAGINED_GAMES
        self._points = np.array(list(map(points_in, self._results))) + _IMAGINED_GAMES / 2

    def ratings(self) -> list[JointRating]:
        best = self._likeliest(np.zeros(len(self._identity)))
        inverse = np.linalg.pinv(
            self._information(self._variances(best)), rtol=1e-10, hermitian=True
        )
        sandwich = inverse @ self._information(self._observed_variances(best)) @ inverse
        ratings = []
        for player, strength in enumerate(best):
            scale = sandwich[player, player] / inverse[player, player]
            step = inverse[player] / math.sqrt(inverse[player, player])  # One standard error.
            low, high = (self._bound(best, player, sign * step, scale) for sign in (-1, 1))
            ratings.append(JointRating(*(float(_ELO * each) for each in (strength, low, high))))
        return ratings

    def _bound(self, best: Array, player: int, step: Array, scale: float) -> float:
        """Return how far one strength can go, as the others follow, until it is ruled out."""
        from scipy.optimize import brentq

        limit = self._loss(best) + scale * Z**2 / 2

        def excess(steps: float) -> float:
            return self._loss(self._likeliest(best + steps * step, fixed=player)) - limit

        far = 1.0
        while excess(far) < 0:
            far *= 2
        return float(best[player] + brentq(excess, 0, far, xtol=1e-3) * step[player])

    def _likeliest(self, start: Array, fixed: int | None = None) -> Array:
        """Return the likeliest strengths. That of the player `fixed` stays as it is in `start`."""
        from scipy.linalg import null_space
        from scipy.optimize import minimize

        held = [np.ones(len(start))] + ([] if fixed is None else [self._identity[fixed]])
        free = null_space(held)
        if not free.size:
            return start
        found = minimize(
            lambda shift: self._loss(start + free @ shift),
            np.zeros(free.shape[1]),
            jac=lambda shift: free.T @ self._gradient(start + free @ shift),
            hess=lambda shift: (
                free.T @ self._information(self._variances(start + free @ shift)) @ free
            ),
            method="trust-exact",
        )
        return np.asarray(start + free @ found.x)

    def _loss(self, strengths: Array) -> float:
        """Return the negative log-likelihood."""
        leads = self._leads @ strengths
        return float(self._games @ np.logaddexp(0, leads) - self._points @ leads)

    def _scores(self, strengths: Array) -> Array:
        return np.asarray((1 + np.tanh(self._leads @ strengths / 2)) / 2)

    def _gradient(self, strengths: Array) -> Array:
        return np.asarray((self._games * self._scores(strengths) - self._points) @ self._leads)

    def _variances(self, strengths: Array) -> Array:
        """Return the variance of each pairing's points, if its games were coin tosses."""
        scores = self._scores(strengths)
        return np.asarray(self._games * scores * (1 - scores))

    def _observed_variances(self, strengths: Array) -> Array:
        squares = [
            sum((sum(pair) - score * len(pair)) ** 2 * count for pair, count in pairs.items())
            for pairs, score in zip(self._results, self._scores(strengths), strict=True)
        ]
        expected = self._variances(strengths)
        ratios = (np.array(squares) + _IMAGINED_VARIANCE) / (expected + _IMAGINED_VARIANCE)
        return np.asarray(expected * ratios)

    def _information(self, weights: Array) -> Array:
        """Return the information matrix for these variances of the pairings."""
        return np.asarray(self._leads.T @ (weights[:, None] * self._leads))
