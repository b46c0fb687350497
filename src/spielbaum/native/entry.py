"""A kernel's one way in: the C function `int32_t entry(int64_t *row)`.

The row holds the game's data and the arguments, a word for each of their `words.leaves_of`. The
function returns 0 and leaves its result at the row's beginning. If the kernel has raised, it
returns 1 and leaves the address and the length of the pickled exception there.
"""

import ctypes
import pickle
import struct
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from spielbaum.native.fingerprint import Fingerprint
from spielbaum.native.words import leaves_of
from spielbaum.support.binary_files import pack, unpacked

ENTRY = "entry"
WEBASSEMBLY = "wasm32-unknown-unknown"
DRAFT = "draft "
"""It stands before a processor's name if the code is to be hardly optimised."""
_KIND = "kernel"
_VERSION = 1


class Pair(NamedTuple):
    """A kernel and a game, with examples of what their machine code is handed."""

    search: Callable[..., Any]
    fingerprint: Fingerprint
    data: tuple[Any, ...]
    arguments: tuple[Any, ...]


class ObjectCode(NamedTuple):
    """A compiled kernel as an object file, with the layouts of its row in the terms of `struct`."""

    arguments: str
    result: str
    content: bytes

    def as_file(self) -> bytes:
        layouts = {"arguments": self.arguments, "result": self.result}
        return pack(_KIND, _VERSION, layouts, [self.content])

    @classmethod
    def from_file(cls, name: str, file: bytes) -> Self:
        with unpacked(_KIND, _VERSION, name, file) as (header, content):
            return cls(header["arguments"], header["result"], content)


class Entry:
    """A loaded kernel. `function` takes the address of a row."""

    def __init__(self, code: ObjectCode, function: Callable[[int], int]) -> None:
        self._function = function
        self._arguments = struct.Struct(code.arguments)
        self._result = struct.Struct(code.result)
        self._new_row = ctypes.c_int64 * (max(self._arguments.size, self._result.size) // 8 + 2)

    def __call__(self, data: tuple[Any, ...], arguments: tuple[Any, ...]) -> Any:
        """Run the kernel, and return None, a number or a tuple of several."""
        row = self._new_row()
        self._arguments.pack_into(row, 0, *leaves_of(data + arguments))
        if self._function(ctypes.addressof(row)):
            kind, values, _ = pickle.loads(ctypes.string_at(row[0], row[1]))
            raise kind(*values or ())
        numbers = self._result.unpack_from(row)
        return numbers if len(numbers) > 1 else next(iter(numbers), None)
