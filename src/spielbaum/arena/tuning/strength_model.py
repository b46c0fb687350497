"""Bayesian optimisation from duels: a Gaussian process for strength, and Thompson sampling.

Settings are points of the unit cube. A duel's score, less a half, is taken as the difference of
two strengths. The Matérn 5/2 prior is approximated by random Fourier features, which makes the
posterior a linear regression whose size does not grow with the games.
"""

import math

import numpy as np

from spielbaum.native import Array

_FEATURES = 192
_CANDIDATES = 128  # So many points are compared to find a peak.
_SPREAD = 0.2  # The prior's standard deviation, as a score: about 150 Elo.
_LENGTH = 0.3  # The prior's length scale in one dimension. A longer one misses narrow peaks.
_NOISE = 0.35  # The standard deviation of a pair's score, without draws.
_NEARBY = 0.1  # The standard deviation of the candidates round the best point.


class StrengthModel:
    """What the duels so far say about the strength of every point."""

    def __init__(self, dimensions: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._random = rng
        tails = np.sqrt(rng.chisquare(5, _FEATURES) / 5)  # Matérn's spectrum is Student's t.
        length = _LENGTH * math.sqrt(dimensions)
        self._frequencies = rng.standard_normal((dimensions, _FEATURES)) / tails / length
        self._phases = rng.uniform(0, 2 * math.pi, _FEATURES)
        self._mean = np.zeros(_FEATURES)
        self._root = np.eye(_FEATURES)  # The covariance is this times its transpose.
        self._best = np.full(dimensions, 0.5)

    def propose(self) -> Array:
        """Draw a point, with the probability that it is the strongest."""
        return self._peak(self._mean + self._root @ self._random.standard_normal(_FEATURES))

    def observe(self, a: Array, b: Array, score: float) -> None:
        """Learn from A's score against B, by Potter's square-root form of the Kalman update."""
        difference = self._features(a) - self._features(b)
        projected = difference @ self._root
        variance = projected @ projected + _NOISE**2
        gain = self._root @ projected
        self._mean += gain * (score - 0.5 - difference @ self._mean) / variance
        self._root -= np.outer(gain, projected) / (variance + _NOISE * math.sqrt(variance))
        self._best = self._peak(self._mean)

    def best(self) -> Array:
        return self._best

    def _features(self, points: Array) -> Array:
        waves = np.cos(points @ self._frequencies + self._phases, dtype=np.float32)
        return np.asarray(_SPREAD * math.sqrt(2 / _FEATURES) * waves)

    def _peak(self, weights: Array) -> Array:
        """Return the best of some points from anywhere, and of as many near the best so far."""
        shape = _CANDIDATES // 2, len(self._best)
        near = self._best + _NEARBY * self._random.standard_normal(shape)
        points = np.vstack([self._best, self._random.random(shape), near.clip(0, 1)])
        return np.asarray(points[np.argmax(self._features(points) @ weights)])
