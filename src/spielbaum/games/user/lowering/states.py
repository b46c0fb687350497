"""A plain game's states as records, whose field `packed` holds their bytes."""

import inspect
import pickle
import zlib
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from spielbaum.core.protocol import MEMBERS, State
from spielbaum.games.user.lowering.codecs import Codec
from spielbaum.games.user.lowering.layout import Layouts, NoLayoutError
from spielbaum.games.user.lowering.pickling import pickling
from spielbaum.native import exact_kernel, mistake_at, record
from spielbaum.native.mistakes import Obstacle
from spielbaum.native.packing import bytes_of, leave_to_python

_LARGEST_STATE = 2**20  # Bytes.
_LONGEST_WORD = 12
_TRIED_STATES = 30


class MisfitError(Exception):
    """A state does not fit the layout that its game's other states have shown."""

    def __init__(self, state: object) -> None:
        super().__init__()
        self.state = state


class PackedStates:
    """The layout that holds the states which have been seen, and the ways into it and out."""

    def __init__(self, definition: Any, seen: Sequence[Any], must_compare: bool) -> None:
        """With `must_compare`, the rules need equal states to have equal bytes."""
        self.obstacle: Obstacle | None = None
        code = definition.start.__code__
        self._place = code.co_filename, code.co_firstlineno
        layouts = Layouts(_words_in(definition), sorts_dictionaries=must_compare)
        try:
            self._use(layouts.codec_for(seen), layouts.choices)
            self._require_fit([*seen[:: len(seen) // _TRIED_STATES + 1], *seen[-8:]])
        except NoLayoutError as error:
            if must_compare:
                problem = f"`repetitions` needs a method key(self, state) here, since {error}."
                raise mistake_at(*self._place, problem) from None
            self._use_pickles(seen, str(error))

    def _use(self, codec: Codec, choices: object) -> None:
        if codec.size > _LARGEST_STATE:
            raise mistake_at(*self._place, "A state must not take more than 1 MB.")
        size, pack, unpack = codec
        self._size = max(size, 1)
        # A record's type names its layout, so stored states are never read by another layout.
        self._label = f"layout_{zlib.crc32(repr(choices).encode()):08x}"

        @exact_kernel
        def store(record: State, state: Any) -> None:
            seen: list[int] = []
            record.packed[:] = 0
            if not pack(state, bytes_of(record.packed), 0, seen) or len(set(seen)) < len(seen):
                leave_to_python()
                raise MisfitError(state)

        @exact_kernel
        def load(record: State) -> Any:
            return unpack(bytes_of(record.packed), 0)

        self.store = store
        self.load = load

    def new_record(self, state: object) -> State:
        made = record(packed=np.zeros(self._size, np.uint8), **{self._label: False})
        self.store(made, state)
        return made

    def _require_fit(self, states: Sequence[Any]) -> None:
        try:
            for state in states:
                self.new_record(state)
        except MisfitError:
            raise NoLayoutError("the state holds one list or object in two places") from None

    def _use_pickles(self, seen: Sequence[Any], reason: str) -> None:
        try:
            self._use(pickling(seen), "pickles")
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise mistake_at(*self._place, f"The state cannot be copied: {error}.") from None
        advice = "Keep numbers and words in it, and containers and objects of them."
        self.obstacle = Obstacle(*self._place, f"It does not compile, since {reason}. {advice}")


def _words_in(definition: Any) -> list[str]:
    """Return the short texts that the rules may put in a state, the shortest first."""
    methods = inspect.getmembers(definition, inspect.isfunction)
    makers = [each for name, each in methods if name in ("start", "play") or name not in MEMBERS]
    values = (value for each in makers for value in _values_in(each.__code__, each))
    words = {each for each in values if type(each) is str and len(each) <= _LONGEST_WORD}
    words -= {each.__doc__ for each in makers}
    return sorted(words, key=lambda word: (len(word), word))


def _values_in(code: CodeType, function: FunctionType) -> Iterator[object]:
    """Yield the constants in the code and in its inner functions, and the globals that it names."""
    yield from map(function.__globals__.get, code.co_names)
    for constant in code.co_consts:
        yield from _values_in(constant, function) if isinstance(constant, CodeType) else [constant]
