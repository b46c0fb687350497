"""Try the program of one seed."""

import functools
import sys
import warnings
from types import ModuleType

import numpy as np

from spielbaum.native.state_view import new_state, record_of
from tests.native.differential import grammar
from tests.native.differential.comparing import compare
from tests.native.differential.programs import program

INPUTS = (0, 0), (1, -1), (2, 7), (3, 2), (4, -9), (5, 64), (6, 3), (7, 100)
INVALID = "is no Python"


def module_of(source, name, scope=()):
    """Run the source as a user's file is run."""
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(scope, __name__=name, __file__=f"{name}.py", __source__=source.encode())
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(compile(source, f"{name}.py", "exec"), vars(module))
    return module


@functools.cache
def _prelude():
    return vars(module_of(grammar.PRELUDE, "prelude"))


def _state(n):
    state = new_state(
        count=n - 2,
        wide=(2**80 + 5) * (n - 1),
        share=n / 8,
        narrow=np.int8(40 * n % 128),
        is_set=n > 3,
        cells=np.arange(8, dtype=np.int8) * n % 5,
        board=np.arange(9).reshape(3, 3) % 4 - 1,
    )
    return record_of(state, {"wide": 2})


def fuzz(seed):
    """Return how far the program compiled. One in five is optimised, which takes longer."""
    try:
        run = module_of(program(seed), "generated", _prelude()).run
    except SyntaxError:  # Python allows := only in some parts of a comprehension.
        return INVALID
    calls = [(n, m, _state(n)) for n, m in INPUTS]
    return compare(run, calls, optimisation=3 if seed % 5 == 0 else 0)
