"""A whole program: each function once for each list of argument types that it is called with.

Types and code are worked out together. A pass compiles everything with the types known so far, and
widens those that turn out too narrow. The first pass that widens nothing is the result.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from spielbaum.native.exact.builder import NOT_WIDENED, Builder, Frame, Manner, Widening
from spielbaum.native.exact.constants import Constants
from spielbaum.native.exact.coroutines import Coroutines
from spielbaum.native.exact.evaluation import global_value
from spielbaum.native.exact.exceptions import Exceptions
from spielbaum.native.exact.expressions import NotMaskableError
from spielbaum.native.exact.masks import masked_operations
from spielbaum.native.exact.patterns import Patterns
from spielbaum.native.exact.scopes import Definition
from spielbaum.native.exact.types import NEVER, Inference, Object, Type, UnsupportedError, join
from spielbaum.native.exact.values import Value

KernelCaller = Callable[[Builder, object, Sequence[Value]], Value]
"""It compiles a call of one of our kernels, which Numba compiles."""
_MOST_PASSES = 50
_MOST_INSTANCES = 20_000
# A function is inlined if it has at most so many lines, with all that is inlined into it.
_MOST_LINES_OF_OURS = 250
_MOST_LINES_OF_USERS = 1200


class FunctionCompiler(Coroutines, Patterns, Exceptions):
    """It compiles every kind of statement that compiles at all."""

    def run_instance(self, *values: Value) -> Value:
        is_generator = self.definition.is_generator
        return self.run_coroutine(*values) if is_generator else self.run_function(values)


@dataclass(eq=False)
class Instance:
    """One function, compiled for one list of argument types."""

    name: str
    definition: Definition | None
    parameters: list[Type]
    result: Type = NEVER
    is_in_progress: bool = False
    is_recursive: bool = False
    last_pass: int = -1
    """The last pass that has compiled it, or has found its code still right."""
    began_at: int = -1
    ended_at: int = -1
    """These two tell when it was last compiled, by the count of `Inference`."""
    consulted: set[Object] = field(default_factory=set)
    """The types on whose fields its code depends."""
    callees: set["Instance"] = field(default_factory=set)
    text: str = ""
    notes: list[Any] = field(default_factory=list)
    inlined_lines: int = 0

    def all_notes(self) -> list[Any]:
        """Return its notes and those of all the functions that it calls, each once."""
        found: dict[Any, None] = {self: None}
        waiting = [self]
        while waiting:
            for note in waiting.pop().notes:
                if isinstance(note, Instance) and note not in found:
                    waiting.append(note)
                found[note] = None
        return list(found)


class Program:
    """The functions, types and constants that are found from one outermost function."""

    def __init__(
        self, levels: Mapping[int, int], call_kernel: KernelCaller, shift_level: int, manner: Manner
    ) -> None:
        self.levels = levels
        self.shift_level = shift_level
        """How often each `<<` is widened from the first."""
        self.call_kernel = call_kernel
        self.manner = manner
        self._masked: dict[Definition, set[ast.AST]] = {}
        self._forget_types()

    def _forget_types(self) -> None:
        self.inference = Inference()
        self.constants = Constants(self.inference)
        self._pass = 0
        self._instances: dict[object, Instance] = {}
        self._in_progress: list[Instance] = []
        self._object_types: dict[object, Object] = {}
        self._carried: dict[object, dict[Any, Type]] = {}

    def settle(self, name: str, parameters: list[Type], body: Callable[..., Value]) -> Instance:
        """Compile the outermost function. `body` takes a builder and the arguments."""
        while self._pass < _MOST_PASSES:
            self._pass += 1
            self.inference.has_widened = False
            main = Instance(name, None, parameters)
            try:
                self._compile(main, "", NOT_WIDENED, body)
            except NotMaskableError as error:
                self._masked[error.definition] = set()
                self._forget_types()
            except UnsupportedError:
                if not self.inference.has_widened:
                    raise
            else:
                if not self.inference.has_widened:
                    return main
        raise UnsupportedError(
            "The types in this code never settle. Keep each list to one kind of item."
        )

    def instance(
        self, definition: Definition, parameters: list[Type], widening: Widening
    ) -> Instance:
        """Return the function for these types, which is compiled if need be."""
        for active in () if definition.is_ours else self._in_progress:
            # A recursion shares one instance, or it might not end.
            if active.definition is definition:
                active.parameters = list(map(self._widened, active.parameters, parameters))
                active.is_recursive = True
                return self._called(active)
        parameter_keys = ",".join([each.key for each in parameters])
        key = f"{id(definition)}.{widening.overflows}.{widening.negative_powers}({parameter_keys})"
        if key not in self._instances:
            if len(self._instances) > _MOST_INSTANCES:
                raise UnsupportedError("This code needs too many combinations of types.")
            name = f'@"{definition.function.__name__}.{len(self._instances)}"'
            self._instances[key] = Instance(name, definition, parameters)
        instance = self._instances[key]
        if instance.is_in_progress:
            instance.is_recursive = True
        elif not self._is_up_to_date(instance):
            self._compile(instance, key, widening, FunctionCompiler.run_instance)
        instance.last_pass = self._pass
        return self._called(instance)

    def _called(self, instance: Instance) -> Instance:
        self._in_progress[-1].callees.add(instance)
        return instance

    def _is_up_to_date(self, instance: Instance) -> bool:
        """Tell whether compiling it again in this pass would be needless."""
        if instance.last_pass == self._pass:
            return True
        if instance.is_recursive or not instance.text:
            return False
        if any(each.changed_at > instance.began_at for each in instance.consulted):
            return False
        return all(
            each.ended_at < instance.ended_at and self._is_up_to_date(each)
            for each in instance.callees
        )

    def _widened(self, known: Type, kind: Type) -> Type:
        joined = join(known, kind)
        self.inference.has_widened |= joined.key != known.key
        return joined

    def _compile(
        self, instance: Instance, path: str, widening: Widening, body: Callable[..., Value]
    ) -> None:
        code = FunctionCompiler(self, Frame(instance.definition, path, widening=widening))
        values = list(map(code.new_value, instance.parameters))
        instance.is_in_progress = True
        self._in_progress.append(instance)
        instance.text = ""
        instance.callees = set()
        instance.began_at = next(self.inference.numbers)
        callers_types = self.inference.consulted
        instance.consulted = self.inference.consulted = set()
        try:
            result = body(code, *values)
        except UnsupportedError:
            callers_types |= instance.consulted  # The caller may carry on without this call.
            if len(self._in_progress) > 1:
                self._in_progress[-2].callees |= instance.callees
            raise
        finally:
            self.inference.consulted = callers_types
            instance.ended_at = next(self.inference.numbers)
            instance.is_in_progress = False
            self._in_progress.pop()
        if instance.is_recursive:
            instance.result = self._widened(instance.result, result.type)
        else:
            instance.result = result.type
        if code.is_reachable:
            code.give_back(code.cast(result, instance.result))
        instance.notes = [note for block in code.blocks for note in block.notes]
        lines = sum(len(block.lines) for block in code.blocks)
        lines += sum(each.inlined_lines for each in instance.notes if isinstance(each, Instance))
        attribute = _inlining(instance, lines)
        instance.inlined_lines = lines if attribute == "alwaysinline" else 0
        instance.text = code.text(instance.name, values, instance.result, attribute)

    def object_type(self, site: object, cls: type) -> Object:
        """Return the type of the objects made at a site, or with None that of a user's class."""
        if site is None:
            return self.constants.type_of_class(cls)
        if (site, cls) not in self._object_types:
            self._object_types[site, cls] = Object(cls, self.inference)
        return self._object_types[site, cls]

    def carried_by(self, loop: object) -> dict[Any, Type]:
        """Return the types of the variables that change in a loop, which the caller widens."""
        return self._carried.setdefault(loop, {})

    def masked_in(self, definition: Definition) -> set[ast.AST]:
        """Return the function's operations that may wrap round. None of ours does."""
        if definition.is_ours:
            return set()
        if definition not in self._masked:
            variables = {*definition.locals, *definition.free}

            def look_up(name: str) -> Any:
                return None if name in variables else global_value(definition, name)

            self._masked[definition] = masked_operations(definition, look_up)
        return self._masked[definition]

    def constant(self, value: object) -> Value:
        return self.constants.value_of(value)

    def c_string(self, text: str) -> str:
        return self.constants.bytes_at(text.encode(errors="replace"))

    def table(self, items: Sequence[Value], kind: Type) -> str:
        return self.constants.table(items, kind)


def _inlining(instance: Instance, lines: int) -> str:
    """Return the attribute that tells LLVM whether to inline a function of so many lines."""
    definition = instance.definition
    if definition and hasattr(definition.function, "is_seldom_called"):
        return "noinline"
    is_ours = definition is not None and definition.is_ours
    is_small = lines <= (_MOST_LINES_OF_OURS if is_ours else _MOST_LINES_OF_USERS)
    return "alwaysinline" if is_small and not instance.is_recursive else ""
