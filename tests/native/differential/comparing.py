"""Run one function in CPython and compiled, and compare what it returns and what it changes."""

import collections
import ctypes
import dataclasses
import enum
import itertools
import math
import struct
import sys
import warnings

import numpy as np

from spielbaum.native import clone
from spielbaum.native.context import borrowed_context
from spielbaum.native.exact import types
from spielbaum.native.exact.library.sets import EMPTY, REMOVED
from spielbaum.native.exact.routine import Routine, type_of
from spielbaum.native.exact.standalone import executable_of
from spielbaum.native.faults import EXCEPTIONS, cause_of, widen
from spielbaum.native.state_view import StateView
from spielbaum.native.words import CODE_BITS, FIRST_SHIFT, Words, head_of

OBSTACLE, GUARDED, COMPILED = "has an obstacle", "failed a guard", "ran compiled"
TOO_LONG = "runs too long"


class DifferenceError(AssertionError):
    pass


class _TooLongError(BaseException):
    """A random program may never end, or fill the memory."""


class _WholeResult(Routine):
    """A routine whose result stays as it is, so that it can be read from its memory."""

    def call(self, code, *arguments):
        return code.call(self.function, *arguments)

    def for_python(self, code, result):
        return result


def compare(function, calls, optimisation=2):
    """Raise a DifferenceError, or return how far the function ran as machine code."""
    try:
        expected = [_in_python(function, arguments) for arguments in calls]
    except _TooLongError:
        return TOO_LONG
    parameters, levels = list(map(type_of, calls[0])), collections.Counter()
    while not (routine := _WholeResult(function, parameters, None, levels)).obstacles:
        executable = executable_of(routine, optimisation)
        found = [_compiled(routine, executable, arguments) for arguments in calls]
        executable.close()
        for arguments, wanted, outcome in zip(calls, expected, found, strict=True):
            _require_agreement(arguments, wanted, outcome)
        faults = {
            outcome
            for wanted, outcome in zip(expected, found, strict=True)
            if isinstance(outcome, int) and not isinstance(wanted, Exception)
        }
        if not widen(levels, faults):
            return GUARDED if faults else COMPILED
    return OBSTACLE


def _require_agreement(arguments, wanted, outcome):
    if isinstance(outcome, int):
        claimed = EXCEPTIONS.get(cause_of(outcome))
        if claimed is None or type(wanted) is claimed:
            return
        outcome = claimed
    if outcome != wanted:
        raise DifferenceError(f"for {arguments[:2]}\nPython:   {wanted!r}\ncompiled: {outcome!r}")


def _copies(arguments):
    return [clone(each) if isinstance(each, np.void) else each for each in arguments]


def _records(arguments):
    return [each.tobytes() for each in arguments if isinstance(each, np.void)]


def _limiter():
    lines = itertools.count()

    def trace(frame, event, _):
        if frame.f_code.co_filename != "generated.py":
            return None
        sizes = (getattr(each, "nbytes", sys.getsizeof(each)) for each in frame.f_locals.values())
        if next(lines) > 3000 or max(sizes, default=0) > 20_000:
            raise _TooLongError
        return trace

    return trace


def _in_python(function, arguments):
    arguments = _copies(arguments)
    viewed = [StateView(each) if isinstance(each, np.void) else each for each in arguments]
    tracer = sys.gettrace()
    sys.settrace(_limiter())
    try:
        with np.errstate(all="raise", under="ignore"), warnings.catch_warnings(action="error"):
            return _described(function(*viewed)), _records(arguments)
    except Exception as error:
        return error
    finally:
        sys.settrace(tracer)


def _compiled(routine, executable, arguments):
    arguments = _copies(arguments)
    given, room = Words(tuple(arguments)), np.zeros(routine.result.size // 8 + 1, np.int64)
    with borrowed_context() as context:
        fault = executable.call(context.address, given.row.ctypes.data, room.ctypes.data)
    return fault or (_described(_read(routine.result, room.tobytes())), _records(arguments))


@dataclasses.dataclass
class _Ordered:
    """A container as compiled code holds it, with its items in their order."""

    kind: type
    items: list


def _described(value):
    """Return what compares equal only for values of the same types, in the same order."""
    if isinstance(value, _Ordered):
        return value.kind.__name__, list(map(_described, value.items))
    if isinstance(value, dict):
        return _described(_Ordered(type(value), list(value.items())))
    if isinstance(value, list | tuple | set | frozenset | collections.deque):
        return _described(_Ordered(type(value), list(value)))
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, repr(value.tolist())
    return "nan" if isinstance(value, float | np.floating) and math.isnan(value) else repr(value)


def _read(kind, content):
    """Return the Python value that these bytes of compiled code's memory stand for."""
    if isinstance(kind, types.Union):
        member = kind.members[_words(content)[0]]
        pieces = _split(content, map(types.size_of_part, kind.parts))
        return _read(member, b"".join(pieces[at] for at in kind.places_of(member)))
    if kind.python is str:
        return _text(*_words(content))
    if isinstance(kind, types.Struct):
        pieces = _split(content, [each.size for each in kind.items])
        items = list(map(_read, kind.items, pieces))
        return tuple(items) if kind.python is tuple else kind.python(*items)
    if isinstance(kind, types.ArrayType):
        return _array(kind, _words(content))
    if isinstance(kind, types.Object):
        return _object(kind, _words(content)[0])
    if kind.parts == ("double",):
        return kind.python(struct.unpack("d", content)[0])
    if issubclass(kind.python, enum.Enum) and not kind.holds_value:
        return list(kind.python)[_words(content)[0]]
    is_signed = kind.python is not np.uint64
    return kind.python(int.from_bytes(content, "little", signed=is_signed)) if content else None


def _text(head, address):
    if head >= 0:
        codes = [head >> FIRST_SHIFT - 7 * at & 127 for at in range(head & 15)]
    else:
        codes = np.frombuffer(ctypes.string_at(address, 4 * (~head >> CODE_BITS)), np.uint32)
    text = "".join(map(chr, codes))
    assert head_of(text) == head, "Equal texts must have equal heads."
    return text


def _words(content):
    return np.frombuffer(content, np.int64).tolist()


def _split(content, sizes):
    ends = np.cumsum([0, *sizes])
    return [content[begin:end] for begin, end in itertools.pairwise(ends)]


def _array(kind, words):
    shape, strides = words[1 : 1 + kind.ndim], words[1 + kind.ndim :]
    array = np.zeros(shape, kind.dtype)
    for index in np.ndindex(*shape):
        address = words[0] + int(np.dot(index, strides))
        array[index] = np.frombuffer(ctypes.string_at(address, array.itemsize), kind.dtype)[0]
    return array


def _object(kind, address):
    def content(name):
        return ctypes.string_at(address + kind.offset_of(name), kind.fields[name].size)

    def number(name):
        return _read(kind.fields[name], content(name))

    def item(name, index):
        item_kind = kind.fields[name].fields["item"]
        begin = _words(content(name))[0] + index * item_kind.size
        return _read(item_kind, ctypes.string_at(begin, item_kind.size))

    if issubclass(kind.python, set | frozenset):
        entries = [item("_slots", at) for at in range(number("_size"))]
        used = [at for at in entries if at != EMPTY and item("_hashes", at) != REMOVED]
        return _Ordered(kind.python, [item("_keys", at) for at in used])
    if issubclass(kind.python, dict):
        entries = [at for at in range(number("_entries")) if item("_hashes", at) != -1]
        return _Ordered(kind.python, [(item("_keys", at), item("_values", at)) for at in entries])
    return _Ordered(kind.python, [item("_items", at) for at in range(number("_length"))])
