"""Bytes, as `tobytes` gives them for a key."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.native.exact.library.primitives import Immutable, read_only, replaces, unsupported


@replaces(bytes)
@dataclass(frozen=True, eq=False)
class Bytes(Immutable):
    codes: Any

    def __len__(self) -> int:
        return len(self.codes)

    def __eq__(self, other: Any) -> bool:
        if type(other) is not type(self) or len(self) != len(other):
            return False
        return all(self.codes[index] == other.codes[index] for index in range(len(self)))

    def __iter__(self) -> Iterator[int]:
        for code in self.codes:
            yield int(code)

    def __add__(self, other: Any) -> "Bytes":
        if type(other) is not type(self):
            unsupported("Python adds bytes only to bytes.")
        return Bytes(read_only(np.concatenate((self.codes, other.codes))))
