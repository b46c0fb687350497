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
from spielbaum.native.packing import are_distinct, bytes_of, does_not_compile, leave_to_python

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

    def __init__(
        self, definition: Any, watched: Sequence[Any], misfits: Sequence[Any], must_compare: bool
    ) -> None:
        """With `must_compare`, the rules need equal states to have equal bytes."""
        seen = [*watched, *misfits]
        self.misfit_count = len(misfits)
        code = definition.start.__code__
        self._place = code.co_filename, code.co_firstlineno
        layouts = Layouts(_words_in(definition), sorts_dictionaries=must_compare)
        try:
            self._use(layouts.codec_for(seen), layouts.choices)
            self._require_fit(
                [*watched[:: len(watched) // _TRIED_STATES + 1], *watched[-8:], *misfits]
            )
        except NoLayoutError as error:
            if must_compare:
                problem = f"`repetitions` needs a method key(self, state) for this state: {error}."
                raise mistake_at(*self._place, problem) from None
            self._use_pickles(seen, error)

    def _use(self, codec: Codec, choices: object, obstacle: str = "") -> None:
        if codec.size > _LARGEST_STATE:
            raise mistake_at(*self._place, "A state must not take more than 1 MB.")
        size, pack, unpack = codec
        self.are_pickled = bool(obstacle)
        # A checkpoint tells layouts apart only by their sizes.
        self._size = max(size, 1) + self.misfit_count
        # Each state names its layout, so a table never takes it for one of another layout.
        self._label = np.frombuffer(zlib.crc32(repr(choices).encode()).to_bytes(4), np.uint8)

        @exact_kernel
        def store(record: State, state: Any) -> None:
            seen: list[int] = []
            record.packed[:] = 0
            if not pack(state, bytes_of(record.packed), 0, seen) or not are_distinct(seen):
                leave_to_python()
                raise MisfitError(state)

        @exact_kernel
        def load(record: State) -> Any:
            if obstacle:
                does_not_compile(obstacle)
            return unpack(bytes_of(record.packed), 0)

        self.store = store
        self.load = load

    def new_record(self, state: object) -> State:
        made = record(packed=np.zeros(self._size, np.uint8), label=self._label)
        self.store(made, state)
        return made

    def _require_fit(self, states: Sequence[Any]) -> None:
        try:
            for state in states:
                self.new_record(state)
        except MisfitError:
            advice = "Give each place a copy of its own, or freeze the class."
            raise NoLayoutError("it holds one list or object in two places", advice) from None

    def _use_pickles(self, seen: Sequence[Any], error: NoLayoutError) -> None:
        obstacle = f"The state does not compile, since {error}. {error.advice}"
        try:
            self._use(pickling(seen), "pickles", obstacle)
        except (pickle.PicklingError, TypeError, AttributeError) as refusal:
            raise mistake_at(*self._place, f"The state cannot be copied: {refusal}.") from None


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
