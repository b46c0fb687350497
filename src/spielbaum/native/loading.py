"""Load a kernel into this process. LLVM links its object file, and Numba takes no part."""

import ctypes
import functools
import os
from collections import Counter

import llvmlite.binding as llvm

from spielbaum.native.cache import object_code
from spielbaum.native.entry import DRAFT, ENTRY, Entry, Pair

_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)  # It is called without the GIL.


def load(pair: Pair, levels: Counter[int]) -> Entry | None:
    """Return a pair's machine code, or None if compiling is turned off."""
    if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
        return None
    draft = DRAFT if os.environ.get("SPIELBAUM_DRAFT") else ""
    code = object_code(pair, draft + _processor(), levels)
    # Each kernel has a linker to itself, since all name their entry alike.
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly("", llvm.create_context()), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(code.content))
    linker.finalize_object()
    function = _FUNCTION(linker.get_function_address(ENTRY))
    vars(function)["linker"] = linker  # It owns the memory that the code lies in.
    return Entry(code, function)


@functools.cache
def _processor() -> str:
    """Set LLVM up for this processor, and return its kind and its features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell them on every system.
        features = ""
    return f"{llvm.get_process_triple()} {llvm.get_host_cpu_name()} {features}"
