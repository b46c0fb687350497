"""The functions that the compiler knows itself: some of Python's, and the library's primitives.

Each module here adds its own to `INTRINSICS` when it is imported.
"""

from spielbaum.native.exact.intrinsics import built_in, machine, ndarrays, packing  # noqa: F401
from spielbaum.native.exact.intrinsics.registry import INTRINSICS, TAKING_UNIONS, Intrinsic

__all__ = ["INTRINSICS", "TAKING_UNIONS", "Intrinsic"]
