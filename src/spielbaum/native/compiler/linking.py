"""Libraries that only collect LLVM code, so that a kernel is optimised once and as a whole.

Numba would optimise and emit each helper with all its callees inlined, and then do so again for
each of its callers.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

from typing import Any

from numba.core import cgutils
from numba.core.codegen import CodeLibrary, JITCodeLibrary, JITCPUCodegen


class Library(JITCodeLibrary):
    """One function's LLVM code, as it was generated, and the libraries that it needs."""

    def __init__(self, codegen: Any, name: str) -> None:
        CodeLibrary.__init__(self, codegen, name)  # Its subclass would parse an empty module.
        self._linking_libraries: list[Library] = []
        self.sources: list[str] = []
        self.shared_sources: list[str] = []
        """No kernel inlines these, so they are optimised by themselves, once for all kernels."""

    def add_ir_module(self, module: Any) -> None:
        self.sources.append(cgutils.normalize_ir_text(str(module)))

    def add_linking_library(self, library: Any) -> None:
        self._linking_libraries.append(library)

    def finalize(self) -> None:
        """Do nothing, since only `machines` makes machine code."""

    def with_all_needed(self) -> list["Library"]:
        found = [self]
        for library in found:  # It grows on the way.
            needed = dict.fromkeys(library._linking_libraries)
            found += [each for each in needed if each not in found]
        return found


class Codegen(JITCPUCodegen):
    _library_class = Library

    def insert_unresolved_ref(self, builder: Any, shape: Any, name: str) -> Any:
        """Refer to a recursive function directly, as everything ends up in one module."""
        return cgutils.get_or_insert_function(builder.module, shape, name)
