"""A way for a running kernel to call plain Python, as when it has to wait."""

import ctypes
from collections.abc import Callable

_Function = ctypes.CFUNCTYPE(ctypes.c_int64)


class Callback:
    """A function that a kernel can call by its `address`, for as long as this object is kept."""

    def __init__(self, function: Callable[[], int]) -> None:
        self._function = _Function(function)
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value


def call_back(address: int) -> int:
    """Call the function at the address. It holds the GIL meanwhile, and must not raise."""
    return int(_Function(int(address))())
