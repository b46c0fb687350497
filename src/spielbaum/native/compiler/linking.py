"""Link-time optimisation: machine code is optimised and emitted once, for the entry alone.

Numba would optimise and emit each helper with all its callees inlined, and then do so again for
each of its callers.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.environment import lookup_environment

# Numba finds these by their names: the Python objects of a function, and addresses in this process.
_ENVIRONMENT = "_ZN08NumbaEnv"
_ADDRESS = "numba.dynamic.globals"
_RAISING = "__excinfo_unwrap_args"  # Numba defines these again in each module that needs them.


class Library(JITCodeLibrary):
    """One function's LLVM code, as it was generated, and the libraries that it needs."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.sources: list[str] = []

    def add_ir_module(self, module: Any) -> None:
        for each in module.functions:
            if each.name.startswith(_RAISING):
                each.linkage = "weak_odr"
        self.sources.append(cgutils.normalize_ir_text(str(module)))

    def add_linking_library(self, library: Any) -> None:
        self._linking_libraries.append(library)

    def finalize(self) -> None:
        """Do nothing, since only `emit` makes machine code."""

    def emit(self, entry: str) -> None:
        """Make machine code of the function `entry` and all that it calls."""
        program = self._final_module
        for library in self._needed(set()):
            for source in library.sources:
                program.link_in(llvm.parse_assembly(source))
        for each in (*program.functions, *program.global_variables):
            if not (each.is_declaration or each.name.startswith((entry, _ENVIRONMENT, _ADDRESS))):
                each.linkage = "internal"
        program.verify()
        passes, builder = self._codegen._module_pass_manager()
        passes.run(program, builder)
        self._finalize_final_module()
        for each in program.global_variables:
            if each.name.startswith(_ENVIRONMENT):
                self._codegen.set_env(each.name, lookup_environment(each.name))

    def _needed(self, seen: set["Library"]) -> Iterator["Library"]:
        seen.add(self)
        yield self
        for library in self._linking_libraries:
            if library not in seen:
                yield from library._needed(seen)


class Codegen(JITCPUCodegen):
    _library_class = Library

    def insert_unresolved_ref(self, builder: Any, shape: Any, name: str) -> Any:
        """Refer to a recursive function directly, as everything ends up in one module."""
        return cgutils.get_or_insert_function(builder.module, shape, name)
