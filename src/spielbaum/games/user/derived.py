"""The members by which kernels reach a user's `payoffs` and `view`, which return no numbers."""

import enum
from collections.abc import Callable
from typing import Any

import numpy as np

from spielbaum.native import Array, exact_kernel, mix_any
from spielbaum.native.packing import in_any_order, unrolled

Method = Callable[..., Any]

LARGEST_PAYOFF = 1e15
_WORD = 2**64 - 1
_PRIME = 1099511628211


def _write_payoffs(payoffs: Method) -> Method:
    @exact_kernel
    def write_payoffs(game: Any, state: Any, out: Array) -> None:
        given = payoffs(game, state)
        fits = len(given) == len(out)
        for side in range(len(out)):
            out[side] = float(given[side]) if fits else np.nan  # Its guard refuses a NaN.

    return write_payoffs


def _view_key(view: Method) -> Method:
    @exact_kernel
    def view_key(game: Any, state: Any, side: int) -> int:
        return key_of(view(game, state, side))

    return view_key


@exact_kernel
def key_of(view: Any) -> int:
    """Hash a view. Python's own hash of a text differs from run to run, and -1 shares -2's."""
    if view is None:
        return 1
    if isinstance(view, str):
        key = 2
        for letter in view:
            key = (key * _PRIME + ord(letter)) & _WORD
        return mix_any(key)
    if isinstance(view, enum.Enum):
        return key_of(view.name)
    if isinstance(view, int | np.integer | np.bool_):
        return mix_any(mix_any(int(view)) ^ 3)
    if isinstance(view, float | np.floating):
        return key_of(hash(float(view)))
    return _key_of_parts(view)


@exact_kernel
def _key_of_parts(view: Any) -> int:
    key = 4
    if isinstance(view, set | frozenset):
        for member in in_any_order(view):
            key ^= mix_any(key_of(member))
    elif isinstance(view, dict):
        for pair in view.items():
            key ^= key_of(pair)
    else:
        for index in unrolled(len(view)):
            key = mix_any(mix_any(key) ^ key_of(view[index]))
    return key


def is_a_view(view: object) -> bool:
    """Tell whether `key_of` can hash it."""
    if isinstance(view, dict):
        return all(map(is_a_view, view.items()))
    if isinstance(view, tuple | list | set | frozenset | np.ndarray):
        return all(map(is_a_view, view))
    return isinstance(view, str | int | float | np.number | np.bool_ | enum.Enum | None)


DERIVED: dict[str, tuple[str, Callable[[Method], Method]]] = {
    "write_payoffs": ("payoffs", _write_payoffs),
    "view_key": ("view", _view_key),
}
"""For each, the user's method, and what makes the member of it."""
