"""Run a routine by itself, with no kernel round it."""

import ctypes
import functools
from collections import Counter
from typing import Any

import llvmlite.binding as llvm

from spielbaum.native.exact import types
from spielbaum.native.exact.allocation import ALLOCATE, ALLOCATE_DEFINED, REFILL
from spielbaum.native.exact.library import heap
from spielbaum.native.exact.routine import Routine
from spielbaum.native.results import as_word

_BY_WORDS = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)
_REFILL = """
define ptr @{refill}(ptr %context, i64 %size) noinline {{
  %both = call {{i64, i64}} @{name}.direct(ptr %context, i64 %size)
  %address = extractvalue {{i64, i64}} %both, 1
  %hole = inttoptr i64 %address to ptr
  ret ptr %hole
}}"""


class Executable:
    """A function in machine code. One that takes a routine's rows of words is there as `call`."""

    def __init__(self, text: str, entry: str, optimisation: int) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        target = llvm.Target.from_triple(llvm.get_process_triple())
        features = llvm.get_host_cpu_features().flatten()
        machine = target.create_target_machine(
            llvm.get_host_cpu_name(), features, opt=optimisation, jit=True
        )
        self._context = llvm.create_context()  # Numba's own is not safe on several threads.
        module = llvm.parse_assembly(text, self._context)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        for function in module.functions:
            if not function.is_declaration and function.name != entry:
                function.linkage = "internal"
        module.verify()
        if optimisation:
            options = llvm.create_pipeline_tuning_options(optimisation)
            passes = llvm.create_pass_builder(machine, options)
            passes.getModulePassManager().run(module, passes)
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(entry)
        self.call: Any = _BY_WORDS(self.address)

    def close(self) -> None:
        self._engine.close()
        self._context.close()


def executable_of(routine: Routine, optimisation: int = 0) -> Executable:
    """Return its way in that takes a row of words. It is quickest to make with no optimisation."""
    if routine.allocates:
        llvm.add_symbol(ALLOCATE, _allocator().address)
    return Executable(routine.text, f"{routine.name}.words", optimisation)


@functools.cache
def collector_text() -> str:
    """Return the module that each routine needs which allocates."""
    refill: Any = heap.refill
    routine = Routine(refill, [types.INT], as_word, Counter())
    hidden = routine.text.replace("\ndefine {", "\ndefine internal {")
    return hidden + _REFILL.format(refill=REFILL, name=routine.name)


@functools.cache
def _allocator() -> Executable:
    return Executable(collector_text() + ALLOCATE_DEFINED, ALLOCATE, 0)
