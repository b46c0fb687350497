"""The compiled core: `bind(search, game)` turns plain Python into machine code.

Everything exported here is also ordinary Python, so rules can be stepped through in a debugger.
Only `compiler/` needs Numba, and it is imported only for a kernel that is not in the cache.
"""

from spielbaum.native.atomics import atomic_add, claim, fence
from spielbaum.native.binding import Bound, bind
from spielbaum.native.bits import (
    lowest_bit,
    mix,
    mix_any,
    nth_bit,
    popcount,
    shift_right,
    wrapping_add,
    wrapping_multiply,
)
from spielbaum.native.callback import Callback, call_back
from spielbaum.native.lanes import (
    DENSE_UNITS,
    LANES,
    LEVEL_ONE,
    ONE,
    WEIGHT_ONE,
    add_rows,
    dense_layer,
    dense_output,
    in_pairs,
    multiply_halves,
    squared_dot,
)
from spielbaum.native.marks import (
    MISSING,
    default_member,
    exact_kernel,
    is_named_tuple,
    kernel,
)
from spielbaum.native.memory import (
    Array,
    Record,
    address_of,
    blank,
    blanks,
    clone,
    copies,
    copy_items,
    copy_record,
    large_table,
    prefetch,
    record,
    scratch,
    size_of,
    stack_of,
    unsigned,
    word_at,
)
from spielbaum.native.mistakes import mistake_at, mistake_in
from spielbaum.native.notice import COMPILING, WORK_CLOCK, working_on
from spielbaum.native.plain import OWN, PlainGame, Signature
from spielbaum.native.random import new_rng, random_below, random_bits, random_fraction
from spielbaum.native.state_view import StateView, new_state
from spielbaum.native.stopping import StopFlag, stopped

__all__ = [
    "COMPILING",
    "DENSE_UNITS",
    "LANES",
    "LEVEL_ONE",
    "MISSING",
    "ONE",
    "OWN",
    "WEIGHT_ONE",
    "WORK_CLOCK",
    "Array",
    "Bound",
    "Callback",
    "PlainGame",
    "Record",
    "Signature",
    "StateView",
    "StopFlag",
    "add_rows",
    "address_of",
    "atomic_add",
    "bind",
    "blank",
    "blanks",
    "call_back",
    "claim",
    "clone",
    "copies",
    "copy_items",
    "copy_record",
    "default_member",
    "dense_layer",
    "dense_output",
    "exact_kernel",
    "fence",
    "in_pairs",
    "is_named_tuple",
    "kernel",
    "large_table",
    "lowest_bit",
    "mistake_at",
    "mistake_in",
    "mix",
    "mix_any",
    "multiply_halves",
    "new_rng",
    "new_state",
    "nth_bit",
    "popcount",
    "prefetch",
    "random_below",
    "random_bits",
    "random_fraction",
    "record",
    "scratch",
    "shift_right",
    "size_of",
    "squared_dot",
    "stack_of",
    "stopped",
    "unsigned",
    "word_at",
    "working_on",
    "wrapping_add",
    "wrapping_multiply",
]
