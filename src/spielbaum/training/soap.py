"""The optimiser SOAP (Vyas et al., 2024): Adam along the principal axes of a layer's gradients.

A game's inputs are much alike, which slows plain Adam down. On those axes they are independent.
"""

import math

import numpy as np

from spielbaum.native import Array

# Each running mean keeps this share of itself in a step.
_MOMENTUM = 0.95
_SQUARES = 0.99
_COVARIANCE = 0.98
_WARM_UP_STEPS = 30
_REFRESH_STEPS = 40  # The axes are found anew this often, and at each power of two.
_LONGEST = 600  # The axes of a longer side would take too long to find.
_TINY = np.float32(1e-12)  # Keeps the means of an unused weight from becoming slow denormals.
_EPSILON = np.float32(1e-8)  # And this keeps such a weight where it is.


class Soap:
    """The optimiser of one vector, matrix or stack of matrices."""

    def __init__(self, weights: Array) -> None:
        self._mean, self._square = np.zeros((2, *np.atleast_2d(weights).shape), np.float32)
        self._rows, self._columns = _Axes(self._mean), _Axes(self._mean.mT)
        self._steps = 0

    def direction(self, gradient: Array) -> Array:
        """Return what to subtract from the weights, at a learning rate of 1."""
        slope = np.atleast_2d(gradient) + _TINY
        rows, columns = self._rows, self._columns
        self._steps += 1
        is_due = self._steps.bit_count() == 1 or self._steps % _REFRESH_STEPS == 0
        rows.observe(slope, is_due)
        columns.observe(slope.mT, is_due)
        self._mean += np.float32(1 - _MOMENTUM) * (slope - self._mean)
        slope, mean = (rows.onto(columns.onto(each.mT).mT) for each in (slope, self._mean))
        self._square += np.float32(1 - _SQUARES) * (slope * slope + _TINY**2 - self._square)
        unbiased = math.sqrt(1 - _SQUARES**self._steps) / (1 - _MOMENTUM**self._steps)
        step = mean / (np.sqrt(self._square) + _EPSILON)
        step *= np.float32(unbiased * min(self._steps / _WARM_UP_STEPS, 1))
        return rows.back(columns.back(step.mT).mT).reshape(gradient.shape)


class _Axes:
    """The eigenvectors of the covariance among a matrix's rows."""

    def __init__(self, like: Array) -> None:
        *stack, size, _ = like.shape
        self._covariance = np.zeros((*stack, size, size), np.float32) if size <= _LONGEST else None
        self._vectors: Array | None = None

    def observe(self, slope: Array, refresh: bool) -> None:
        if self._covariance is not None:
            self._covariance *= np.float32(_COVARIANCE)
            self._covariance += slope @ slope.mT
            if refresh:
                self._vectors = np.linalg.eigh(self._covariance).eigenvectors

    def onto(self, matrix: Array) -> Array:
        return matrix if self._vectors is None else self._vectors.mT @ matrix

    def back(self, matrix: Array) -> Array:
        return matrix if self._vectors is None else self._vectors @ matrix
