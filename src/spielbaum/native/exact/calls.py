"""Calls: of functions, closures, methods and classes."""

import ast
import collections
import contextlib
import dataclasses
import enum
import functools
import inspect
import itertools
import math
import operator
import typing
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple, Protocol

from spielbaum.native.exact import attributes, classes, objects, types
from spielbaum.native.exact.builder import (
    ALLOCATES,
    CALLS_A_KERNEL,
    NOT_WIDENED,
    RECURSES,
    Builder,
    Frame,
    SharedData,
    Widening,
)
from spielbaum.native.exact.intrinsics import INTRINSICS, TAKING_UNIONS, Intrinsic
from spielbaum.native.exact.intrinsics.built_in import apply_getter
from spielbaum.native.exact.library import (  # noqa: F401 (They register their replacements.)
    array_functions,
    array_methods,
    copying,
    dictionaries,
    functions,
    mathematics,
    sequences,
    standard_modules,
)
from spielbaum.native.exact.library.primitives import REPLACEMENTS, Immutable
from spielbaum.native.exact.scopes import (
    KEEP_A_LIST,
    Definition,
    definition_of,
    holds_fresh_generator,
    is_generator,
)
from spielbaum.native.exact.types import Static, Struct, Type, UnsupportedError
from spielbaum.native.exact.values import (
    NO_VALUE,
    NONE,
    MethodForm,
    Value,
    flag,
    has_no_value,
    is_a,
    is_tuple,
    static,
    struct_of,
    word,
)
from spielbaum.native.faults import Cause
from spielbaum.native.marks import (
    MISSING,
    is_compilable,
    is_exact,
    is_generated,
    is_named_tuple,
)

MOST_STACK = 400_000  # Bytes. The threads of some systems have little more.
_signature_of = functools.cache(inspect.signature)
_SPREAD = object()  # The form of a struct that holds a call's last arguments, as one tuple.
_TAKING_ROWS = {zip: functions.zip_rows, itertools.product: standard_modules.product_of_rows}
_WAYS_ROUND: dict[type, str] = {
    functools.partial: "Use a lambda.",
    complex: "Use a pair of numbers.",
    collections.OrderedDict: "A dict keeps its order too.",
}
Named = Mapping[str, Value]


class KernelMember:
    """A member of a game that is a kernel, and not the user's own code."""

    def __init__(self, name: str) -> None:
        self.name = name

    @staticmethod
    @functools.cache
    def named(name: str) -> "KernelMember":
        """Return the one object for this name, since types tell them apart by identity."""
        return KernelMember(name)


class Callee(Protocol):
    """A function that has been compiled for certain types, or is being compiled."""

    name: str
    parameters: list[Type]
    result: Type
    is_in_progress: bool
    notes: list[Any]


class Functions(SharedData, Protocol):
    """What a program offers for the bodies of its functions."""

    shift_level: int

    def masked_in(self, definition: Definition) -> set[ast.AST]: ...
    def carried_by(self, loop: object) -> dict[Any, Type]: ...
    def instance(
        self, definition: Definition, parameters: list[Type], widening: Widening
    ) -> Callee: ...
    def call_kernel(self, code: Builder, kernel: object, arguments: Sequence[Value]) -> Value: ...


def _begins_early(kind: Type) -> bool:
    """Tell whether it can show that Python begins to run over this when a generator is made."""
    if len(kind.members) > 1:
        return any(map(_begins_early, kind.members))
    if isinstance(kind, Struct) and is_generator(kind):
        definition = kind.form.definition
        if definition.is_ours:
            return any(map(_begins_early, kind.items))
        return definition.is_comprehension and _begins_early(kind.items[-1])
    if isinstance(kind, Struct) and classes.is_in_library(kind.form):
        return any(map(_begins_early, kind.items))
    return is_a(kind, dict | set | collections.deque) or classes.has_own(kind, "__iter__")


def require_late_beginning(value: Value) -> None:
    """Refuse a new generator, which must wait, if Python's would have begun to run by then."""
    if holds_fresh_generator(value.type) and _begins_early(value.type):
        raise UnsupportedError(KEEP_A_LIST)


def is_library_function(callee: Type) -> bool:
    """Tell whether a call is sure to run a function or a class of the library."""
    form = callee.form if isinstance(callee, Struct) else None
    target = form.function if isinstance(form, MethodForm) else Value(callee).known
    is_replaced = _look_up(REPLACEMENTS, target) or _look_up(INTRINSICS, target)
    return classes.is_in_library(target) or bool(is_replaced)


def _look_up(table: Mapping[Any, Any], key: object) -> Any:
    return table.get(key) if callable(key) and type(key).__hash__ is not None else None


class Calls(Builder):
    """It compiles a call of whatever a value stands for."""

    program: Functions

    def __init__(self, program: Functions, frame: Frame) -> None:
        super().__init__(program, frame)
        self.turns = self.on_stack(8)
        """The address of a count of this call's turns in `while` loops."""
        self.store(word(0), self.turns)
        self.call_count = 0
        """So many calls have been compiled. Without one, an expression changes no container."""

    def call_value(self, callee: Value, arguments: Sequence[Value], named: Named) -> Value:
        given = [*arguments, *named.values()]
        if self.is_surveying and has_no_value(callee, *given):
            for each in given:
                self.survey(each)
        is_surveyed = self.is_surveying and not any(map(is_library_function, callee.type.members))
        if has_no_value(*given) and not is_surveyed:
            return self.give_up()
        return self.dispatch(lambda each: self._call(each, list(arguments), named), callee)

    def survey(self, value: Value) -> None:
        """Look for obstacles in a function or a generator that has been lost on the way."""
        form = value.type.form if isinstance(value.type, Struct) else None
        is_function = isinstance(form, Definition | MethodForm) or is_exact(value.known)
        frame = self.frame
        self.is_reachable = True
        with contextlib.suppress(UnsupportedError):
            if is_generator(value.type):
                self.call(list, value)
            elif is_function:
                self.call_value(value, [NO_VALUE] * _arity(value).least, {})
        self.frame = frame

    def call_spread(self, callee: Value, arguments: Sequence[Value], items: Value) -> Value:
        """Compile `callee(*arguments, *items)`, where only the running code knows their number."""

        def call(callee: Value, items: Value) -> Value:
            if is_tuple(items.type):
                return self.call_value(callee, [*arguments, *items.items], {})
            if not arguments and (taking_rows := _look_up(_TAKING_ROWS, callee.known)):
                return self.call(taking_rows, items)
            least, takes_more = _arity(callee)
            count = max(least - len(arguments), 0)
            rest = self.call(sequences.beyond, items, word(count), flag(takes_more))
            first = [self.call(operator.getitem, items, word(at)) for at in range(count)]
            more = [struct_of(_SPREAD, [rest])] if takes_more else []
            return self.call_value(callee, [*arguments, *first, *more], {})

        return self.dispatch(call, callee, self.call(tuple, items))

    def _call(self, callee: Value, arguments: list[Value], named: Named) -> Value:
        kind = callee.type
        if isinstance(kind, Static):
            return self._call_known(kind.value, arguments, named)
        if isinstance(kind, Struct) and isinstance(kind.form, MethodForm):
            return self._call_known(kind.form.function, [*callee.items, *arguments], named)
        if isinstance(kind, Struct) and isinstance(definition := kind.form, Definition):
            count = len(definition.free)
            captured, defaults = callee.items[:count], callee.items[count:]
            own = [callee] if definition.own_name in definition.used else []
            given = self._parameter_values(definition, arguments, named, defaults.__getitem__)
            return self._enter(definition, [*captured, *own, *given])
        return self.refuse("call", callee)

    def _call_known(self, function: Any, arguments: list[Value], named: Named) -> Value:
        """Compile a call of a function or a class that is known while compiling."""
        if intrinsic := _look_up(INTRINSICS, function):
            return self._call_intrinsic(function, intrinsic, arguments, named)
        if isinstance(function, Definition):  # That of a coroutine, which is resumed.
            return self._call_instance(function, arguments)
        if isinstance(function, operator.attrgetter | operator.itemgetter) and not named:
            return apply_getter(self, function, arguments)
        function = dict if typing.is_typeddict(function) else function
        function = _look_up(REPLACEMENTS, function) or function
        if hasattr(function, "runs_while_compiling"):
            return self.constant(function(*(each.known for each in arguments)))
        if isinstance(function, type):
            return self._construct(function, arguments, named)
        if is_exact(function):
            if hasattr(function, "is_mutator"):
                self.dispatch(functools.partial(objects.require_changeable, self), arguments[0])
            defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
            definition = definition_of(function)
            given = self._parameter_values(
                definition, arguments, named, lambda at: self.constant(defaults[at])
            )
            return self._enter(definition, given)
        if isinstance(function, KernelMember) or (is_compilable(function) and not named):
            self._note_kernel_call()
            return self.dispatch(
                lambda *each: self.program.call_kernel(self, function, each), *arguments
            )
        raise UnsupportedError(_advice_on(function))

    def _parameter_values(
        self,
        definition: Definition,
        arguments: Sequence[Value],
        named: Named,
        default_at: Callable[[int], Value],
    ) -> list[Value]:
        """Return a value for each parameter. In the library, `**named` is a tuple of pairs."""
        if not named and len(arguments) == definition.positional_count:
            return list(arguments)
        given = _arguments_by_name(definition.signature, arguments, named)
        values = []
        for name, parameter in definition.signature.parameters.items():
            if parameter.kind is parameter.VAR_POSITIONAL:
                values.append(self._gathered(given.get(name, ())))
            elif parameter.kind is not parameter.VAR_KEYWORD:
                values.append(given[name] if name in given else default_at(parameter.default))
            elif classes.is_in_library(definition.function):
                pairs = ((self.constant(key), each) for key, each in given.get(name, {}).items())
                values.append(struct_of(tuple, (struct_of(tuple, each) for each in pairs)))
            else:
                raise UnsupportedError(f"Compiled code has no **{name}. Name each parameter.")
        return values

    def _gathered(self, arguments: Sequence[Value]) -> Value:
        """Return the tuple for a parameter such as `*others`."""
        match arguments:
            case [*first, Value(Struct(form=form)) as last] if form is _SPREAD:
                return self.call(operator.add, struct_of(tuple, first), *last.items)
        return struct_of(tuple, arguments)

    def _call_intrinsic(
        self, function: Any, intrinsic: Intrinsic, arguments: list[Value], named: Named
    ) -> Value:
        try:
            if named and function not in TAKING_UNIONS:
                raise TypeError("it takes no keywords")
            _signature_of(intrinsic).bind(self, *arguments, **named)
        except TypeError as error:
            raise UnsupportedError(f"In this call of {function.__name__}: {error}.") from None
        if function in TAKING_UNIONS:
            return intrinsic(self, *arguments, **named)
        return self.dispatch(lambda *each: intrinsic(self, *each), *arguments)

    def _enter(self, definition: Definition, values: list[Value]) -> Value:
        """Call a function with a value for each of its variables. A generator only keeps them."""
        if not definition.is_ours:
            values = list(map(self.kept, values))
        if definition.is_generator:
            return struct_of(definition.as_generator, [NONE, *values])
        if definition.is_ours:
            return self.dispatch(lambda *each: self._call_instance(definition, each), *values)
        return self._call_instance(definition, values)

    def _call_instance(self, definition: Definition, values: Sequence[Value]) -> Value:
        widening = self.frame.widening if definition.is_ours else NOT_WIDENED
        callee = self.program.instance(definition, [each.type for each in values], widening)
        self.block.notes.append(callee)
        self.call_count += 1
        arguments = list(map(self.cast, values, callee.parameters))
        if callee.is_in_progress:
            depth = self._go_deeper()
        fault, result = self.call_assembly(callee.name, callee.result, arguments)
        if callee.is_in_progress:
            self.write_context("depth", depth)
        self.pass_on(fault)
        self.block.notes += [each for each in (ALLOCATES, RECURSES) if each in callee.notes]
        if CALLS_A_KERNEL in callee.notes:
            self._note_kernel_call()
        return self.give_up() if result.type is types.NEVER else result

    def _note_kernel_call(self) -> None:
        """Count the turns anew. A search may loop for ever, as our kernels watch the clock."""
        self.block.notes.append(CALLS_A_KERNEL)
        self.store(word(0), self.turns)

    def _go_deeper(self) -> str:
        """Count a recursive call, and return the count before it."""
        depth = self.read_context("depth")
        most_depth = self.read_context("most_depth")
        self.require_that(f"slt i64 {depth}, {most_depth}", Cause.DEEP_RECURSION)
        here = self.stack_pointer()
        used = self.emit(f"sub i64 {self.read_context('stack_base')}, {here}")
        self.require_that(f"slt i64 {used}, {MOST_STACK}", Cause.DEEP_RECURSION)
        self.write_context("depth", self.emit(f"add i64 {depth}, 1"))
        self.block.notes.append(RECURSES)
        return depth

    def kept(self, value: Value) -> Value:
        """Give a generator a flag that tells how far it has run, since it may now be used twice."""

        def with_flag(each: Value) -> Value:
            if not isinstance(each.type, Struct) or not holds_fresh_generator(each.type):
                return each
            if each.type.form is tuple:
                return struct_of(tuple, map(self.kept, each.items))
            require_late_beginning(each)
            progress = objects.new_box(self, "flag", word(0))
            return struct_of(each.type.form, [progress, *each.items[1:]])

        return self.dispatch(with_flag, value) if holds_fresh_generator(value.type) else value

    # Classes

    def _construct(self, cls: type, arguments: list[Value], named: Named) -> Value:
        if classes.is_in_library(cls):
            return self._construct_ours(cls, arguments, named)
        if not classes.is_users_class(cls):
            advice = _WAYS_ROUND.get(cls, "Use a loop, a list or a class of your own.")
            raise UnsupportedError(f"Compiled code has no {_name_of(cls)}. {advice}")
        classes.require_plain_class(cls)
        arguments = list(map(self.kept, arguments))
        named = {name: self.kept(each) for name, each in named.items()}
        if issubclass(cls, enum.Enum):
            if classes.find_member(types.Member(cls), "_missing_") is not MISSING:
                raise UnsupportedError("Compiled code has no enumerations with _missing_.")
            arguments = [self.members_of(cls), *arguments]
            return self.call_value(static(functions.member_with), arguments, named)
        if is_named_tuple(cls):
            given = _arguments_by_name(inspect.signature(cls.__new__), [NONE, *arguments], named)
            defaults = cls._field_defaults
            items = [given.get(name) or self.constant(defaults[name]) for name in cls._fields]
            return struct_of(cls, items)
        this = objects.new_object(self, self.program.object_type(None, cls))
        if cls is SimpleNamespace and not arguments:
            for name, each in named.items():
                attributes.set_field(self, this, name, each)
            return this
        initializer = classes.find_member(this.type, "__init__")
        if is_generated(initializer):
            return self._fill_dataclass(this, initializer, arguments, named)
        if initializer is MISSING:
            initializer = attributes.do_nothing
        returned = self.call_value(static(initializer), [this, *arguments], named)
        return self.dispatch(
            lambda each: this if each.type is types.NONE else self.give_up(), returned
        )

    def _construct_ours(self, cls: type, arguments: list[Value], named: Named) -> Value:
        if issubclass(cls, Immutable) and not self.frame.is_users:
            return struct_of(cls, arguments)
        initializer = inspect.getattr_static(cls, "__init__")
        if issubclass(cls, Immutable) or not is_exact(initializer):
            original = inspect.getattr_static(cls, "stands_for")
            raise UnsupportedError(f"Compiled code cannot call {original.__name__}.")
        this = objects.new_object(self, self.new_type(cls))
        returned = self.call_value(static(initializer), [this, *arguments], named)
        return returned if returned.type is types.NEVER else this

    def _fill_dataclass(
        self, this: Value, initializer: FunctionType, arguments: list[Value], named: Named
    ) -> Value:
        given = _arguments_by_name(inspect.signature(initializer), [this, *arguments], named)
        fields = dataclasses.fields(this.type.python)
        if len(inspect.signature(initializer).parameters) != 1 + sum(each.init for each in fields):
            raise UnsupportedError("Compiled code has no InitVar. Write an `__init__`.")
        for field in fields:
            if field.name in given:
                attributes.set_field(self, this, field.name, given[field.name])
            elif field.default_factory is not dataclasses.MISSING:
                attributes.set_field(self, this, field.name, self._from_factory(field))
            elif field.default is not dataclasses.MISSING:
                attributes.set_field(self, this, field.name, self.constant(field.default))
        if "__post_init__" not in initializer.__code__.co_names:
            return this
        finisher = classes.find_member(this.type, "__post_init__")
        return self.dispatch(lambda _: this, self.call(finisher, this))

    def _from_factory(self, field: dataclasses.Field[Any]) -> Value:
        site = self.frame.site
        self.frame.site = field  # So that the lists of two fields have a type each.
        value = self.call(field.default_factory)
        self.frame.site = site
        return value

    def members_of(self, enumeration: Any) -> Value:
        return struct_of(tuple, map(self.constant, enumeration))


def _arguments_by_name(
    signature: inspect.Signature, arguments: Sequence[Value], named: Named
) -> dict[str, Any]:
    try:
        return signature.bind(*arguments, **named).arguments
    except TypeError as error:
        raise UnsupportedError(f"In this call: {error}.") from None


class _Arity(NamedTuple):
    least: int
    takes_more: bool
    """Whether a parameter such as `*others` takes all further arguments."""


def _arity(callee: Value) -> _Arity:
    """Return how many arguments a function takes by position."""
    form = callee.type.form if isinstance(callee.type, Struct) else None
    target = form.function if isinstance(form, MethodForm) else callee.known
    target = _look_up(REPLACEMENTS, target) or target
    is_written = is_exact(target) and not _look_up(INTRINSICS, target)
    if not (isinstance(form, Definition) or is_written or classes.is_users_class(target)):
        raise UnsupportedError("Here compiled code takes * only before a tuple of a fixed length.")
    signature = form.signature if isinstance(form, Definition) else _signature_of(target)
    parameters = list(signature.parameters.values())[isinstance(form, MethodForm) :]
    leading = [each for each in parameters if each.kind < each.VAR_POSITIONAL]
    has_star = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    if has_star and not isinstance(target, type):
        return _Arity(len(leading), True)
    return _Arity(sum(each.default is each.empty for each in leading), False)


def _name_of(function: Any) -> str:
    module = getattr(function, "__module__", None) or "builtins"
    name = getattr(function, "__name__", "this")
    return name if module == "builtins" else f"{module.lstrip('_')}.{name}"


def _advice_on(function: Any) -> str:
    """Return what to tell a user who calls a function that does not compile."""
    name = _name_of(function)
    if hasattr(function, "cache_info"):
        return f"{function.__name__} has a cache. Remove that, or work out a table at module level."
    if name.startswith("numpy.") and hasattr(math, function.__name__):
        return f"Compiled code cannot call {name}. Call math.{function.__name__} for each number."
    if function is print:
        return "Compiled code cannot print. Put it under `if DEBUG:`, with DEBUG = False."
    if "random" in name.lower():
        return "Compiled code takes chance only from `rng`, as with sb.random_below(rng, n)."
    return f"Compiled code cannot call {name}. Write it as a loop, or work out a table."
