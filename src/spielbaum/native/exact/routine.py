"""One function of a user's with all that it calls, as a module in LLVM's assembly language."""

import contextlib
import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from spielbaum.native.exact import types
from spielbaum.native.exact.builder import (
    ALLOCATES,
    ANY_ORDER,
    KEEPS,
    RECURSES,
    WRITES_NUMBERS,
    Builder,
    Frame,
    Label,
    Manner,
)
from spielbaum.native.exact.constants import c_string_named
from spielbaum.native.exact.library.text import Text
from spielbaum.native.exact.program import FunctionCompiler, Instance, KernelCaller, Program
from spielbaum.native.exact.types import (
    ArrayType,
    Int,
    RecordType,
    Scalar,
    Struct,
    Type,
    Union,
    UnsupportedError,
)
from spielbaum.native.exact.values import Value, parts_of
from spielbaum.native.marks import is_named_tuple
from spielbaum.native.mistakes import Obstacle

ANY_RESULT = Union([types.BOOL, types.FLOAT, types.INT, types.NONE])
_SIMPLE_TYPES = {type(None): types.NONE, bool: types.BOOL, float: types.FLOAT}
_AS_USUAL = Manner()
_MAIN = "@ROUTINE.main"
_BY_WORDS = 64  # Bytes. A smaller record is saved in registers.


def type_of(example: Any, is_writable: bool = True) -> Type:
    """Return the type in which `Words` passes such a value."""
    cls = type(example)
    if cls in _SIMPLE_TYPES:
        return _SIMPLE_TYPES[cls]
    if cls is int:
        return Int.holding(example)
    if cls is str:
        return Struct(Text, [types.INT, types.POINTER])
    if isinstance(example, np.generic):
        return RecordType(example.dtype) if example.dtype.names else Scalar(example.dtype)
    if cls is np.ndarray and example.ndim:
        is_writable = is_writable and example.flags.writeable
        return ArrayType(example.dtype, example.ndim, is_writable, example.flags.c_contiguous)
    if cls is tuple or is_named_tuple(cls):
        return Struct(cls, [type_of(each, is_writable) for each in example])
    raise UnsupportedError(f"Compiled code cannot be given a {cls.__name__}.")


@contextlib.contextmanager
def _deep_recursion() -> Iterator[None]:
    """Allow deep recursion. The compiler goes some 30 calls deeper for each call that it meets."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(usual + 5000)
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)


def _shift_level(parameters: Sequence[Type]) -> int:
    """Return how often each `<<` is widened from the start.

    A game whose state has a wide field is likely to shift bits up to its top, if only seldom.
    """
    records = [each.dtype for each in parameters if isinstance(each, RecordType)]
    fields = [record[name] for record in records for name in record.names or ()]
    words = max((each.itemsize // 8 for each in fields if each.kind == "S"), default=1)
    return (words - 1).bit_length()


def _exported(definition: str) -> str:
    return definition.replace("define internal", "define", 1)


def _no_kernels(code: Builder, kernel: object, arguments: Sequence[Value]) -> Value:
    raise UnsupportedError(f"Compiled code cannot call {getattr(kernel, '__name__', 'this')} here.")


class Routine:
    """A compiled function. Its module has three ways in, whose names begin with `name`:

    - `.words` takes the context, a row of the arguments' words and room for the result. It
      returns the fault.
    - `.direct` takes the context and the arguments' parts, and returns the fault and the result.
    - `.or_plain` is like that, but after a fault it restores the records among the arguments and
      has plain Python do the call. It returns 1 in the place of a fault if that has raised.
    """

    def __init__(
        self,
        function: FunctionType,
        parameters: Sequence[Type],
        convert: Callable[[Any], Any],
        levels: Counter[int],
        member: str = "",
        call_kernel: KernelCaller = _no_kernels,
        manner: Manner = _AS_USUAL,
    ) -> None:
        self.function = function
        self.parameters = list(parameters)
        self._convert = convert
        self._member = member  # The name by which plain Python finds the method.
        self._call_kernel = call_kernel
        self._manner = manner
        self.levels = levels.copy()
        self.data_names: tuple[str, ...] = ()
        """The game's data whose addresses its first argument holds."""
        self._compile()

    def _compile(self) -> None:
        shift_level = _shift_level(self.parameters)
        self._program = Program(self.levels, self._call_kernel, shift_level, self._manner)
        code = self.function.__code__
        try:
            with _deep_recursion():
                main = self._program.settle(_MAIN, self.parameters, self.call)
        except (UnsupportedError, RecursionError) as error:
            advice = str(error) if isinstance(error, UnsupportedError) else "This nests too deeply."
            self.obstacles = [Obstacle(code.co_filename, code.co_firstlineno, advice)]
            return
        self.result = main.result
        notes = main.all_notes()
        self.obstacles = sorted(each for each in notes if isinstance(each, Obstacle))
        if self.obstacles or self._manner.is_a_survey:
            return
        self.has_any_order = ANY_ORDER in notes
        self.needs = [each for each in notes if not isinstance(each, Instance | str | Obstacle)]
        """What the calls of kernels have noted."""
        self.allocates = ALLOCATES in notes
        self._uses_context = self.allocates or RECURSES in notes
        self._keeps = KEEPS in notes
        self._writes = WRITES_NUMBERS in notes and not hasattr(self.function, "only_reads_records")
        self._write_modules(main, notes)

    def _write_modules(self, main: Instance, notes: list[Any]) -> None:
        """Make the texts of the functions among these notes, and of the ways in."""
        if self._uses_context:
            # Another call's objects will lie at the same addresses, so the two must not be mixed.
            main.text = main.text.replace("alwaysinline {", " {", 1)
            main.text = main.text.replace(" {\n", " noinline {\n", 1)
        main.text = _exported(main.text)
        functions = [each.text for each in notes if isinstance(each, Instance)]
        body = [*self._program.constants.definitions(), *functions]
        ways_in = [c_string_named("@member", self._member.encode())]
        for way_in in (self._direct, self._by_words, self._or_plain):
            code = FunctionCompiler(self._program, Frame(None, ""))
            ways_in.append(_exported(way_in(code)))
            notes = notes + [note for block in code.blocks for note in block.notes]
        texts = {each for each in notes if isinstance(each, str)}
        declarations = sorted(each for each in texts if each.startswith("declare"))
        digest = hashlib.sha256("".join([*body, *ways_in]).encode()).hexdigest()
        self.name = f"routine_{digest[:24]}"

        def module(*lines: str) -> str:
            return "\n".join([*declarations, *lines]).replace("@ROUTINE", f"@{self.name}")

        self.text = module(*body, *ways_in)
        self.parted: tuple[str, str] | None = None
        """If no kernel would inline it, these are two modules: its ways in, and all the rest."""
        if self._uses_context and not self.needs:
            head = main.text.partition("noinline {")[0].replace("define", "declare", 1)
            self.parted = module(head, *ways_in), module(*body)

    def call(self, code: Builder, *arguments: Value) -> Value:
        """Compile the call of the function, and the conversion of its result."""
        result = code.call(self._convert, code.call(self.function, *arguments))
        promised = self._convert.__annotations__["return"]
        if promised is Any:
            return code.cast(result, ANY_RESULT)
        example = None if promised is None else promised()
        return code.cast(result, type_of(example))

    def for_python(self, code: Builder, result: Value) -> Value:
        """Return the result as `result_in` reads it."""
        return code.cast(result, ANY_RESULT)

    def _direct(self, code: Builder) -> str:
        arguments = list(map(code.new_value, self.parameters))
        with contextlib.ExitStack() as after_the_call:
            if self._uses_context:
                after_the_call.enter_context(_stack_given_back(code))
            if self.allocates and not self._keeps:
                after_the_call.enter_context(_heap_given_back(code))
            fault, result = code.call_assembly(_MAIN, self.result, arguments)
        code.give_back(result, fault)
        return code.text("@ROUTINE.direct", arguments, self.result, "alwaysinline")

    def _by_words(self, code: Builder) -> str:
        row, room = code.new_value(types.POINTER), code.new_value(types.POINTER)
        arguments = code.load(Struct(tuple, self.parameters), row.part)
        fault, result = code.call_assembly("@ROUTINE.direct", self.result, arguments.items)
        code.store(self.for_python(code, result), room.part)
        code.give_back(Value(types.NONE), fault)
        return code.text("@ROUTINE.words", [row, room], types.NONE, "")

    def _or_plain(self, code: Builder) -> str:
        arguments = list(map(code.new_value, self.parameters))
        records = [each for each in arguments if isinstance(each.type, RecordType) and self._writes]
        restorers = [_saved(code, each) for each in records]
        fault, result = code.call_assembly("@ROUTINE.direct", self.result, arguments)
        code.frame.handler = failed = Label()
        code.pass_on(fault)
        code.give_back(result)
        code.arrive(failed)
        for restore in restorers:
            restore()
        given = Value(Struct(tuple, self.parameters[1:]), parts_of(arguments[1:]))
        row = code.on_stack(8 + given.type.size)
        code.store(given, code.offset(row, 8))
        run_plain = code.read_context("run_plain", types.POINTER)
        has_raised = code.emit(f"call i64 {run_plain}(ptr @member, i64 {fault}, ptr {row}) cold")
        code.give_back(code.load(self.result, row), has_raised)
        return code.text("@ROUTINE.or_plain", arguments, self.result, "alwaysinline")


@contextlib.contextmanager
def _stack_given_back(code: Builder) -> Iterator[None]:
    """Note where the stack begins, and after the call put the context back as it was."""
    depth = code.read_context("depth")
    stack_base = code.read_context("stack_base")
    here = code.stack_pointer()
    is_outermost = code.emit(f"icmp eq i64 {stack_base}, 0")
    code.write_context("stack_base", code.select(is_outermost, "i64", here, stack_base))
    yield
    code.write_context("depth", depth)
    code.write_context("stack_base", stack_base)


@contextlib.contextmanager
def _heap_given_back(code: Builder) -> Iterator[None]:
    """Free the room of all that the call has made at once, since none of it outlives the call."""
    top = code.read_context("top")
    refills = code.read_context("refills")
    yield
    is_same_hole = code.emit(f"icmp eq i64 {refills}, {code.read_context('refills')}")
    code.write_context("top", code.select(is_same_hole, "i64", top, code.read_context("top")))


def _saved(code: Builder, record: Value) -> Callable[[], None]:
    """Save a record's bytes, and return what compiles their restoring."""
    assert isinstance(record.type, RecordType)
    size = record.type.dtype.itemsize
    if size <= _BY_WORDS and size % 8 == 0:
        words = code.load(Struct(tuple, [types.INT] * (size // 8)), record.part)
        return lambda: code.store(words, record.part)
    copy = code.on_stack(size)
    code.copy_bytes(copy, record.part, size)
    return lambda: code.copy_bytes(record.part, copy, size)
