"""The functions that the compiler knows itself: some of Python's, and the library's primitives."""

from spielbaum.native.exact.intrinsics import built_in, machine, ndarrays  # noqa: F401 (They fill the table.)
from spielbaum.native.exact.intrinsics.registry import INTRINSICS, TAKING_UNIONS, Intrinsic

__all__ = ["INTRINSICS", "TAKING_UNIONS", "Intrinsic"]
