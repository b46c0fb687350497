"""Link a kernel's LLVM code, optimise it, and make an object file of it for one machine.

That code is the same for every machine. It calls a few functions that each defines in its own way.
"""

import functools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from spielbaum.native.compiler.linking import Library
from spielbaum.native.compiler.target import TARGET
from spielbaum.native.entry import DRAFT, ENTRY, WEBASSEMBLY
from spielbaum.native.exact.allocation import ALLOCATE, ALLOCATE_DEFINED, REFILL, REFILL_DECLARED

_ENTRY = f"""
declare i32 @by_row(ptr)
define i32 @{ENTRY}(ptr %row) {{
  %status = call i32 @by_row(ptr %row)
  ret i32 %status
}}"""
# LLVM must not turn short loops into `memory.fill` or `memory.copy`, for which a browser calls into
# its own runtime. It looks for that ban on the function in which a loop ends up.
_ENTRY_IN_A_BROWSER = f"""
declare i32 @by_row(ptr)
define i32 @{ENTRY}(ptr %row) "wasm-export-name"="{ENTRY}"
    "no-builtin-memset" "no-builtin-memcpy" {{
  %status = call i32 @by_row(ptr %row) alwaysinline
  ret i32 %status
}}"""
_NTH_BIT_BY_A_LOOP = """
define i64 @nth_bit(i64 %word, i64 %skip) alwaysinline {
start:
  br label %loop
loop:
  %rest = phi i64 [%word, %start], [%fewer, %loop]
  %left = phi i64 [%skip, %start], [%next, %loop]
  %below = add i64 %rest, -1
  %fewer = and i64 %rest, %below
  %next = add i64 %left, -1
  %more = icmp sgt i64 %left, 0
  br i1 %more, label %loop, label %found
found:
  %index = call i64 @llvm.cttz.i64(i64 %rest, i1 false)
  ret i64 %index
}"""
_NTH_BIT_BY_PDEP = """
define i64 @nth_bit(i64 %word, i64 %skip) alwaysinline {
  %chosen = shl i64 1, %skip
  %bit = call i64 @llvm.x86.bmi.pdep.64(i64 %chosen, i64 %word)
  %index = call i64 @llvm.cttz.i64(i64 %bit, i1 true)
  ret i64 %index
}"""
_FLAG_OF_A_THREAD = """
define i8 @stop_flag(ptr %cell) alwaysinline {
  %flag = load atomic i8, ptr %cell monotonic, align 1
  ret i8 %flag
}"""
# In a browser nothing runs beside a kernel. So it calls `pause` now and then, which looks at the
# clock, lets other work have a turn when that is due, and says after how many polls to call again.
_FLAG_AFTER_A_PAUSE = """
@polls = internal global i32 1
declare i32 @pause() cold
define i8 @stop_flag(ptr %cell) alwaysinline {
start:
  %before = load i32, ptr @polls
  %left = add i32 %before, -1
  %is_due = icmp slt i32 %left, 1
  br i1 %is_due, label %pausing, label %reading
pausing:
  %granted = call i32 @pause()
  br label %reading
reading:
  %after = phi i32 [%left, %start], [%granted, %pausing]
  store i32 %after, ptr @polls
  %flag = load volatile i8, ptr %cell
  ret i8 %flag
}"""
_NO_COLLECTOR = f"""
define ptr @{REFILL}(ptr %context, i64 %size) alwaysinline {{
  ret ptr null
}}"""
_LANES_OF_PAIRS = 16, 32, 64
_FEATURES_OF_A_BROWSER = "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext"
_TARGET_LINES = re.compile(r"^target (triple|datalayout) = .*", re.MULTILINE)
_NUMBAS_OWN = "numba", "NRT_"


class Machine(NamedTuple):
    """LLVM's target machine, and the functions that are defined for it."""

    target: Any
    definitions: str
    refill: str = REFILL_DECLARED
    """This is what the heap calls once its hole is used up."""
    left_out: tuple[str, ...] = ()
    """The names of the libraries that those replace."""
    is_a_draft: bool = False


def _picks(lanes: range) -> str:
    """Return the mask by which `shufflevector` picks these lanes."""
    return f"<{len(lanes)} x i32> <{', '.join(f'i32 {lane}' for lane in lanes)}>"


def _pair_products_whole(lanes: int) -> str:
    """Return the function in plain arithmetic, in which LLVM finds x86's `pmaddwd`."""
    given, wide, result = f"<{lanes} x i16>", f"<{lanes} x i32>", f"<{lanes // 2} x i32>"
    return f"""
define {result} @pair_products.{lanes}({given} %left, {given} %right) alwaysinline {{
  %wide_left = sext {given} %left to {wide}
  %wide_right = sext {given} %right to {wide}
  %products = mul {wide} %wide_left, %wide_right
  %even = shufflevector {wide} %products, {wide} poison, {_picks(range(0, lanes, 2))}
  %odd = shufflevector {wide} %products, {wide} poison, {_picks(range(1, lanes, 2))}
  %sums = add {result} %even, %odd
  ret {result} %sums
}}"""


def _pair_products_by_halves(lanes: int) -> str:
    """Return the function by way of WebAssembly's `dot` of eight lanes, which LLVM would miss."""
    half = lanes // 2
    given, part, sums = f"<{lanes} x i16>", f"<{half} x i16>", f"<{half // 2} x i32>"
    inner = "llvm.wasm.dot" if half == 8 else f"pair_products.{half}"
    halves = (
        f"""
  %left{at} = shufflevector {given} %left, {given} poison, {_picks(range(at, at + half))}
  %right{at} = shufflevector {given} %right, {given} poison, {_picks(range(at, at + half))}
  %sums{at} = call {sums} @{inner}({part} %left{at}, {part} %right{at})"""
        for at in (0, half)
    )
    return f"""
define <{half} x i32> @pair_products.{lanes}({given} %left, {given} %right) alwaysinline {{
  {"".join(halves)}
  %sums = shufflevector {sums} %sums0, {sums} %sums{half}, {_picks(range(half))}
  ret <{half} x i32> %sums
}}"""


def named(name: str) -> Machine:
    if name == WEBASSEMBLY:
        return webassembly()
    return this_processor()._replace(is_a_draft=name.startswith(DRAFT))


@functools.cache
def this_processor() -> Machine:
    codegen = TARGET.target_context.codegen()
    _, name, features = codegen.magic_tuple()
    # ARM has no `pdep`, and AMD's before Zen 3 takes hundreds of cycles.
    has_fast_pdep = "+bmi2" in features.split(",") and name not in ("bdver4", "znver1", "znver2")
    nth_bit = _NTH_BIT_BY_PDEP if has_fast_pdep else _NTH_BIT_BY_A_LOOP
    pair_products = "".join(map(_pair_products_whole, _LANES_OF_PAIRS))
    return Machine(codegen._tm, _ENTRY + nth_bit + _FLAG_OF_A_THREAD + pair_products)


@functools.cache
def webassembly() -> Machine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(WEBASSEMBLY).create_target_machine(
        features=_FEATURES_OF_A_BROWSER, opt=3, codemodel="default"
    )
    definitions = _ENTRY_IN_A_BROWSER + _NTH_BIT_BY_A_LOOP + _FLAG_AFTER_A_PAUSE
    definitions += "".join(map(_pair_products_by_halves, _LANES_OF_PAIRS))
    return Machine(target, definitions, _NO_COLLECTOR, left_out=("collector",))


def object_file(libraries: Iterable[Library], machine: Machine) -> bytes:
    """Return the machine code of `by_row` in these libraries, and all that it calls."""
    libraries = [each for each in libraries if each.name not in machine.left_out]
    program = _parsed(machine.definitions, machine)
    for source in (source for library in libraries for source in library.sources):
        program.link_in(_parsed(source, machine))
    sources = (source for library in libraries for source in library.shared_sources)
    shared = [llvm.parse_bitcode(_optimised_alone(source, machine)) for source in sources]
    called = (each.name for module in shared for each in module.functions if each.is_declaration)
    _hide_all_but({ENTRY, *called}, program)
    _optimise(program, machine)
    for module in shared:
        program.link_in(module)
    if any(each.name == ALLOCATE for each in program.functions):
        _inline_allocation(program, machine)
    _hide_all_but({ENTRY}, program)
    for each in (*program.functions, *program.global_variables):
        if each.name.startswith(_NUMBAS_OWN):
            raise TypeError(f"A kernel must run without Numba, but this one needs {each.name}.")
    return bytes(machine.target.emit_object(program))


def _parsed(source: str, machine: Machine) -> Any:
    target = machine.target
    heading = f'target triple = "{target.triple}"\ntarget datalayout = "{target.target_data}"\n'
    return llvm.parse_assembly(heading + _TARGET_LINES.sub("", source, count=2))


def _hide_all_but(names: set[str], module: Any) -> None:
    for each in (*module.functions, *module.global_variables):
        if not (each.is_declaration or each.name in names):
            each.linkage = "internal"


def _optimise(module: Any, machine: Machine) -> None:
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = True
    options.slp_vectorization = False
    builder = llvm.create_pass_builder(machine.target, options)
    passes = _passes_of_a_draft() if machine.is_a_draft else builder.getModulePassManager()
    passes.run(module, builder)


def _inline_allocation(program: Any, machine: Machine) -> None:
    program.link_in(_parsed(machine.refill + ALLOCATE_DEFINED, machine))
    _hide_all_but({ENTRY}, program)
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_instruction_combine_pass()
    passes.add_jump_threading_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    passes.run(program, llvm.create_pass_builder(machine.target, options))


def _passes_of_a_draft() -> Any:
    """Return the passes that only inline, keep variables in registers and fold constants."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    return passes


@functools.lru_cache(64)
def _optimised_alone(source: str, machine: Machine) -> bytes:
    module = _parsed(source, machine)
    _optimise(module, machine)
    return bytes(module.as_bitcode())
