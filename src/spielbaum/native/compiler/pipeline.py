"""The passes that turn one Python function into LLVM code."""

# mypy: allow-subclassing-any, allow-untyped-decorators

import contextlib
from collections.abc import Iterator
from types import CodeType
from typing import Any

from numba import types
from numba.core import (
    compiler,
    dispatcher,
    funcdesc,
    imputils,
    ir_utils,
    ssa,
    typed_passes,
    untyped_passes,
)
from numba.core.compiler_machinery import LoweringPass, PassManager, register_pass
from numba.core.errors import NumbaError
from numba.core.target_extension import (
    dispatcher_registry,
    jit_registry,
    target_override,
    target_registry,
)
from numba.core.typing import templates

from spielbaum.native.compiler.lowering import Lowering
from spielbaum.native.compiler.target import NAME, TARGET

# These serve lists, inner functions and whole-array arithmetic, which all need to allocate.
_FOR_ALLOCATION = {
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,
}
_NEVER = {typed_passes.AnnotateTypes, typed_passes.DumpParforDiagnostics}


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lower(LoweringPass):
    _name = "spielbaum_lowering"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        context = state.targetctx
        flags = state.flags
        library = state.library = context.codegen().create_library(state.func_id.func_qualname)
        state.func_ir.blocks = ir_utils.rename_labels(state.func_ir.blocks)  # Dominators first.
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir,
            state.typemap,
            state.return_type,
            state.calltypes,
            mangler=context.mangler,
            inline=flags.forceinline,
            noalias=False,
            abi_tags=(),
        )
        with context.push_code_library(library):
            lowering = Lowering(context, library, description, state.func_ir, state.metadata)
            lowering.lower()
        # Callers need no more of the function than a key by which to find it.
        context.insert_user_function(description, description, [library])
        state.cr = compiler._LowerResult(
            description, lowering.call_helper, description, lowering.env
        )
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _ReconstructSSA(untyped_passes.ReconstructSSA):
    _name = "spielbaum_reconstruct_ssa"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = ssa.reconstruct_ssa(state.func_ir)
        self._patch_locals(state)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _StripPhis(typed_passes.PreLowerStripPhis):
    _name = "spielbaum_strip_phis"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = self._strip_phi_nodes(state.func_ir)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


# Numba's own also work out each variable's lifetime, which a simple function has no use for.
_WITHOUT_LIFETIMES = {
    untyped_passes.ReconstructSSA: _ReconstructSSA,
    typed_passes.PreLowerStripPhis: _StripPhis,
}


class _Passes(PassManager):
    def _runPass(self, index: int, step: Any, state: Any) -> None:  # noqa: N802
        """Run a pass without Numba's timers and events, which take longer than most passes."""
        step.analysis = self._analysis
        step.run_pass(state)


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        constants = self.state.func_id.code.co_consts
        is_simple = not self.state.flags.nrt and CodeType not in map(type, constants)
        left_out = _NEVER | _FOR_ALLOCATION if is_simple else _NEVER
        ours: dict[Any, Any] = {typed_passes.NativeLowering: _Lower}
        if is_simple and not self.state.func_id.is_generator:
            ours |= _WITHOUT_LIFETIMES
        passes = _Passes("nopython")
        for step, name in compiler.DefaultPassBuilder.define_nopython_pipeline(self.state).passes:
            if step not in left_out:
                passes.add_pass(ours.get(step, step), name)
        passes.finalize()
        return [passes]


class Function(dispatcher.Dispatcher):
    """A function that is compiled for each list of argument types that it is called with."""

    targetdescr = TARGET
    _compiler: Any

    def __init__(self, function: Any, **options: Any) -> None:
        options |= {"nopython": True, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
        local_types = options.pop("locals", None)
        super().__init__(function, local_types, options, _Compiler)

    def add_overload(self, compiled: Any) -> None:
        """Only keep it. Python never calls it through this object, so it needs no setting up."""
        self.overloads[tuple(compiled.signature.args)] = compiled

    def _make_finalizer(self) -> Any:
        return lambda: None

    def compile(self, signature: Any) -> Any:
        try:
            return super().compile(signature)
        except NumbaError:
            if not self.targetctx.load_whole_library():
                raise
        self._compiler._failed_cache.clear()
        return super().compile(signature)


class Helper(Function):
    """One of our kernels. Numba would compile it anew for `f(0)`, `f(1)` and other literals."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        keywords = {name: types.unliteral(kind) for name, kind in dict(keywords).items()}
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


def _jit(**options: Any) -> Any:
    """Return the decorator by which Numba compiles the Python parts of its own library."""
    return lambda function: Function(function, **options)


jit_registry[target_registry[NAME]] = _jit
dispatcher_registry[target_registry[NAME]] = Function


@contextlib.contextmanager
def extensions() -> Iterator[tuple[Any, Any]]:
    """Yield a registry of typing and one of lowering, and then add what they hold to our target."""
    typing_registry, lowering_registry = templates.Registry(), imputils.Registry()
    yield typing_registry, lowering_registry
    with target_override(NAME):  # Or Numba would load its whole library, for its own target.
        TARGET.typing_context.install_registry(typing_registry)
        TARGET.target_context.refresh()
        TARGET.target_context.install_registry(lowering_registry)
