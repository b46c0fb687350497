"""A Numba target of our own, so that nothing that we change reaches other users of Numba."""

# mypy: allow-subclassing-any, allow-untyped-decorators

import functools
import hashlib
import importlib
import operator
from typing import Any, ClassVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import callconv, cpu, typing
from numba.core.extending import _Intrinsic
from numba.core.registry import CPUTarget, cpu_target
from numba.core.runtime import rtsys
from numba.core.target_extension import CPU, target_registry
from numba.extending import models, register_model

from spielbaum.native.compiler.linking import Codegen

NAME = "spielbaum"
target_registry[NAME] = type("Spielbaum", (CPU,), {})

_BASICS = (
    *("core.optional", "cpython.iterators", "cpython.numbers", "cpython.rangeobj"),
    *("cpython.slicing", "cpython.tupleobj", "np.arrayobj"),
)


_OPERATORS = {range, len, abs, bool, float, *(getattr(operator, name) for name in operator.__all__)}


def _is_basic(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_basic, kind))
    return isinstance(kind, types.Number | types.Boolean | types.Array | types.Record)


class _Function(types.Function):
    """It remembers its signatures, which Numba would look for again at every `+` and `[]`."""

    def __init__(self, templates: Any) -> None:
        super().__init__(templates)
        self._signatures: dict[Any, Any] = {}

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        is_pure = self.typing_key in _OPERATORS or isinstance(self.typing_key, _Intrinsic)
        if keywords or not is_pure or not all(map(_is_basic, arguments)):
            return super().get_call_type(context, arguments, keywords)
        key = tuple(arguments)
        if key not in self._signatures:
            self._signatures[key] = super().get_call_type(context, arguments, keywords)
        return self._signatures[key]


register_model(_Function)(models.OpaqueModel)


class TypingContext(typing.Context):
    _has_registries = False
    _attributes: ClassVar[dict[tuple[Any, str], Any]] = {}

    def load_additional_registries(self) -> None:
        if not self._has_registries:
            self._has_registries = True
            super().load_additional_registries()

    def find_matching_getattr_template(self, owner: Any, name: str) -> Any:
        """Remember the fields of records, which are asked for again and again."""
        if not isinstance(owner, types.Record):
            return super().find_matching_getattr_template(owner, name)
        if (owner, name) not in self._attributes:
            self._attributes[owner, name] = super().find_matching_getattr_template(owner, name)
        return self._attributes[owner, name]

    def resolve_value_type(self, value: Any) -> Any:
        is_an_operator = callable(value) and value in _OPERATORS  # Numba would try all else first.
        found = self._get_global_type(value) if is_an_operator else None
        found = found or super().resolve_value_type(value)
        return _remembering(found) if type(found) is types.Function else found


@functools.cache
def _remembering(function: Any) -> _Function:
    return _Function(function.templates)


class _CallingConvention(callconv.CPUCallConv):
    """An exception is a constant. So it needs no library, and names no file of this machine."""

    def build_excinfo_struct(self, kind: Any, values: Any, _place: Any, _function: Any) -> Any:
        return kind, values, None

    def set_dynamic_user_exc(
        self, builder: Any, kind: Any, values: Any, *_: Any, **__: Any
    ) -> None:
        constants = tuple(each for each in values if not isinstance(each, ir.Value))
        self.set_static_user_exc(builder, kind, constants)


class TargetContext(cpu.CPUContext):
    """It starts with the parts of Numba's library that most kernels make do with."""

    def init(self) -> None:
        self.is32bit = self.address_size == 32
        self._internal_codegen = Codegen(NAME)
        self._tables: dict[str, Any] = {}
        self._sizes: dict[str, int] = {}
        self._names: dict[object, str] = {}
        self._has_whole_library = False

    @functools.cached_property
    def call_conv(self) -> _CallingConvention:
        return _CallingConvention(self)

    def load_additional_registries(self) -> None:
        if not self._registries:
            for name in _BASICS:
                importlib.import_module(f"numba.{name}")
            for name in ("cpython.mathimpl", "np.npyimpl"):
                self.install_registry(importlib.import_module(f"numba.{name}").registry)
        self.install_registry(next(iter(self._registries)))  # Numba adds intrinsics to the first.

    def load_whole_library(self) -> bool:
        """Load the rest, which takes half a second, and tell whether that was still to do."""
        top = TARGET.target_context
        if top._has_whole_library:
            return False
        top._has_whole_library = True
        rtsys.initialize(cpu_target.target_context)  # Or Numba's own would be made with ours.
        cpu.CPUContext.load_additional_registries(top)
        top.refresh()
        return True

    def get_abi_sizeof(self, kind: Any) -> int:
        """Remember the size, for which LLVM would parse a module each time."""
        if str(kind) not in self._sizes:
            self._sizes[str(kind)] = super().get_abi_sizeof(kind)
        return self._sizes[str(kind)]

    def mangler(self, name: str, kinds: Any, *, abi_tags: Any = (), uid: Any = None) -> str:
        """Return a short name for a function. Numba's would spell out all its arguments' types."""
        new = f"f{len(self._names)}.{name.rpartition('.')[2]}"
        return self._names.setdefault((name, tuple(kinds), uid), new)

    def post_lowering(self, module: Any, library: Any) -> None:
        """Do nothing. Our kernels do not allocate, so they need no run-time library."""

    def make_constant_array(self, builder: Any, array_type: Any, array: Any) -> Any:
        """Return a table, which stands once in the machine code however many functions read it."""
        array = array.copy() if array_type.layout == "A" else array  # A copy has no gaps.
        content = array.tobytes("F" if array_type.layout == "F" else "C")
        name = f"table_{hashlib.sha256(content).hexdigest()[:32]}"
        shape = ir.ArrayType(ir.IntType(8), len(content))
        if name not in self._tables:
            library = self._tables[name] = self.codegen().create_library(name)
            module = library.create_ir_module(name)
            table = ir.GlobalVariable(module, shape, name)
            table.initializer = shape(bytearray(content))
            table.global_constant = True
            table.align = 64
            library.add_ir_module(module)
        self.add_linking_libs([self._tables[name]])
        table = builder.module.globals.get(name) or ir.GlobalVariable(builder.module, shape, name)
        return self.view(builder, array_type, table, array.shape, array.strides)

    def view(self, builder: Any, array_type: Any, address: Any, shape: Any, strides: Any) -> Any:
        """Return an array of a known shape at an address, which owns no memory."""
        struct = self.get_value_type(array_type)
        item_size = self.get_abi_sizeof(self.get_data_type(array_type.dtype))
        known = struct([None, None, int(np.prod(shape)), item_size, None, shape, strides])
        return builder.insert_value(known, builder.bitcast(address, struct.elements[4]), 4)


class _Target(CPUTarget):
    @functools.cached_property
    def _toplevel_typing_context(self) -> TypingContext:
        return TypingContext()

    @functools.cached_property
    def _toplevel_target_context(self) -> TargetContext:
        return TargetContext(self.typing_context, NAME)


TARGET = _Target(NAME)
