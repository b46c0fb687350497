"""Compile one search and one game into one piece of machine code."""

import contextlib
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning
from numba.core.target_extension import target_override

from spielbaum.native import words
from spielbaum.native.compiler import machines, rows, target
from spielbaum.native.compiler.copying import Copier
from spielbaum.native.compiler.game_type import GameType, game_maker
from spielbaum.native.compiler.pipeline import Function
from spielbaum.native.entry import ObjectCode, Pair
from spielbaum.native.marks import is_exact


def compile_pair(pair: Pair, levels: Counter[int], machine: str) -> ObjectCode:
    """Return a pair's code for the machine of this name."""
    quiet = warnings.catch_warnings(action="ignore", category=NumbaWarning)
    with global_compiler_lock, target_override(target.NAME), _flag_arrays(), quiet:
        compiled = _compiled(pair, levels)
        libraries = rows.by_row(compiled).with_all_needed()
        content = machines.object_file(libraries, machines.named(machine))
    arguments = "".join(map(rows.layout_in_a_row, compiled.signature.args))
    return ObjectCode(arguments, rows.layout_in_a_row(compiled.signature.return_type), content)


def _compiled(pair: Pair, levels: Counter[int]) -> Any:
    """Return Numba's result for a function of two tuples: the game's data, and the arguments."""
    search, fingerprint, data, arguments = pair
    if fingerprint.needs_context:
        from spielbaum.native.compiler import users_code

        game = GameType(fingerprint.data_names, tuple(map(numba.typeof, data)))
        kernel = users_code.kernel_for(search, fingerprint, game, arguments, levels)
    else:
        kernel = Copier(fingerprint, {}).translate(search)
    if is_exact(search):
        arguments = words.result_row(), words.result_row()
    signature = numba.typeof(data), numba.typeof(arguments)
    scope = {"search": kernel, "game": game_maker(fingerprint.data_names), "__name__": __name__}
    call = eval("lambda data, arguments: search(game(data), *arguments)", scope)
    function = Function(call, _nrt=False, forceinline=True)
    function.compile(signature)
    return function.overloads[signature]


@contextlib.contextmanager
def _flag_arrays() -> Iterator[None]:
    """Allow arrays of booleans in records, which Numba refuses only for lack of their width."""
    types.boolean.bitwidth = 8
    try:
        yield
    finally:
        del types.boolean.bitwidth
