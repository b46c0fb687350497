"""The codec of last resort, for any state that can be pickled. It does not compile."""

import io
import pickle
from collections.abc import Collection
from typing import Any

from spielbaum.games.user.lowering.codecs import Codec
from spielbaum.native.packing import read_integer, write_integer

_HEAD = 4  # Bytes for the pickle's length.


class _Unpickler(pickle.Unpickler):
    """It calls only what the game's own states need, since a checkpoint may hold these bytes."""

    def __init__(self, content: bytes, known: set[tuple[str, str]], may_learn: bool) -> None:
        super().__init__(io.BytesIO(content))
        self._known = known
        self._may_learn = may_learn

    def find_class(self, module: str, name: str) -> Any:
        if self._may_learn:
            self._known.add((module, name))
        if (module, name) not in self._known:
            raise pickle.UnpicklingError(f"The game's states have no {name}.")
        return super().find_class(module, name)


def pickling(states: Collection[Any]) -> Codec:
    pickles = list(map(pickle.dumps, states))
    room = 2 * max(map(len, pickles)) + 256
    known: set[tuple[str, str]] = set()
    for content in pickles:
        _Unpickler(content, known, may_learn=True).load()

    def pack(value: Any, cells: Any, at: int, seen: list[int]) -> bool:
        content = pickle.dumps(value)
        if len(content) > room:
            return False
        _Unpickler(content, known, may_learn=True).load()
        write_integer(cells, at, _HEAD, len(content))
        cells[at + _HEAD : at + _HEAD + len(content)] = content
        return True

    def unpack(cells: Any, at: int) -> Any:
        content = bytes(cells[at + _HEAD : at + _HEAD + read_integer(cells, at, _HEAD)])
        return _Unpickler(content, known, may_learn=False).load()

    return Codec(_HEAD + room, pack, unpack)
