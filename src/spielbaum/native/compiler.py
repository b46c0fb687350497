"""Hand one search and one game to Numba.

Each pair is compiled from private copies of its functions, named after its fingerprint. So no two
pairs share a symbol or a method name, and a helper whose table has changed is never reused.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr, models, overload_method, register_model

from spielbaum.native import intrinsics
from spielbaum.native.diagnosis import explain_compile_error
from spielbaum.native.fingerprint import names_in
from spielbaum.native.marks import is_compilable, is_ours
from spielbaum.support.machine import rare_collections

# Without Numba's runtime there is no reference counting, and so no allocation.
OPTIONS = {"_nrt": False, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}
types.boolean.bitwidth = 8  # Without one, Numba refuses an array of booleans in a record.


def compile_pair(
    search: Callable[..., Any],
    game: object,
    members: Mapping[str, Any],
    arguments: tuple[Any, ...],
    key: str,
) -> Any:
    """Numba's compile result for a function of the tuple `arguments`."""
    copier = _Copier(key)
    scope = {
        "__name__": __name__,
        "search": copier.translate(search, []),
        "game": SimpleNamespace(_numba_type_=_game_type(members, copier)),
    }
    entry = eval("lambda arguments: search(game, *arguments)", scope)
    entry.__qualname__ = f"entry_{key}"
    dispatcher = numba.njit(entry, nogil=True, **OPTIONS)
    signature = (numba.typeof(arguments),)
    try:
        with global_compiler_lock, rare_collections():
            dispatcher.compile(signature)
    except (NumbaError, UnsupportedBytecodeError) as error:
        if is_ours(type(game)):
            raise
        raise explain_compile_error(error, copier.users_files) from error
    return dispatcher.overloads[signature]


def _options(function: FunctionType) -> dict[str, Any]:
    # A wrong index in a user's game must end in a message, never in a crash.
    return {**OPTIONS, "no_cpython_wrapper": True, "boundscheck": not is_ours(function)}


class _Copier:
    """Copies functions so that every function they call is a compiled one."""

    def __init__(self, key: str) -> None:
        self.key = key
        self.users_files: set[str] = set()
        self._dispatchers: dict[FunctionType, Any] = {}
        self._copies = 0

    def translate(self, value: Any, names: list[str], depth: int = 0) -> Any:
        """What compiled code sees in place of `value`, of whose attributes it may use `names`."""
        value = getattr(value, "py_func", value) if callable(value) else value
        if isinstance(value, FunctionType) and value in intrinsics.TWINS:
            return intrinsics.TWINS[value]
        if is_compilable(value) and (hasattr(value, "is_kernel") or not is_ours(value)):
            if value not in self._dispatchers:
                copy = self.copy(value)
                self._dispatchers[value] = numba.njit(copy, **_options(value))
                self.link(value, copy)
            return self._dispatchers[value]
        if isinstance(value, ModuleType) and depth < 3:
            found = {name: getattr(value, name) for name in names if name in dir(value)}
            seen = {name: self.translate(each, names, depth + 1) for name, each in found.items()}
            if any(seen[name] is not found[name] for name in found):
                value = ModuleType(f"{value.__name__}_{self.key}_{'_'.join(seen)}")
                vars(value).update(seen)
        return value

    def copy(self, function: FunctionType) -> FunctionType:
        """The function with empty globals, for `link` to fill: it may have to refer to itself."""
        cells = tuple(CellType() for _ in function.__closure__ or ())
        scope = {"__name__": __name__, "int": intrinsics.to_int64}
        copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)
        self._copies += 1
        copy.__qualname__ = f"{function.__name__}_{self._copies}_{self.key}"
        if not is_ours(function):
            self.users_files.add(function.__code__.co_filename)
        return copy

    def link(self, function: FunctionType, copy: FunctionType) -> None:
        names = names_in(function.__code__)
        for name in names:
            if name in function.__globals__:
                copy.__globals__[name] = self.translate(function.__globals__[name], names)
        for old, new in zip(function.__closure__ or (), copy.__closure__ or (), strict=True):
            new.cell_contents = self.translate(old.cell_contents, names)


def _game_type(members: Mapping[str, Any], copier: _Copier) -> Any:
    """A Numba type for this one game. It holds no data: its members are all constants."""
    kind = type(f"Game_{copier.key}", (types.Dummy,), {})
    register_model(kind)(models.OpaqueModel)
    for name, value in members.items():
        if isinstance(value, FunctionType):
            copy = copier.copy(value)
            copier.link(value, copy)
            _add_method(kind, name, copy, _options(value))
        else:
            _add_constant(kind, name, value)
    return kind(kind.__name__)


def _add_method(kind: type, name: str, method: FunctionType, options: dict[str, Any]) -> None:
    @functools.wraps(method)
    def choose(*_: object, **__: object) -> FunctionType:
        return method

    choose.__dict__["__signature__"] = inspect.signature(method)
    overload_method(kind, name, strict=False, jit_options=options)(choose)


def _add_constant(kind: type, name: str, value: object) -> None:
    def resolve(template: Any, _: object) -> Any:
        if type(value) is int:
            return types.literal(value)  # So that it can size a `scratch` buffer.
        found = template.context.resolve_value_type(value)
        return found.copy(readonly=True) if isinstance(found, types.Array) else found

    def lower(context: Any, builder: Any, game_type: Any, _: object) -> Any:
        found = context.typing_context.resolve_getattr(game_type, name)
        return context.get_constant_generic(builder, found, value)

    infer_getattr(type(name, (AttributeTemplate,), {"key": kind, f"resolve_{name}": resolve}))
    lower_getattr(kind, name)(lower)
