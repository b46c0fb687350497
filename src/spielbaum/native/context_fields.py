"""The record through which a user's machine code reaches its heap and Python."""

import numpy as np

FIELDS = dict.fromkeys(
    (
        "top",  # Objects are laid side by side from here,
        "limit",  # up to here. Then the collector finds another hole in the heap.
        "refills",
        "next_hole",
        "heap",
        "used_end",
        "heap_end",
        "starts",  # A bit for each word of the heap, set where an object begins.
        "pending",  # The objects that have been marked, and not yet looked into.
        "kept",  # The box with what a search keeps from one call to the next, or 0.
        "stack_base",
        "depth",  # Of recursive calls.
        "most_depth",
        "run_plain",
        "game",  # Numba's, for the kernels that a user's search calls.
        "message",  # That of a `raise` statement.
        "kernel_status",  # These two tell Numba which exception one of our kernels has raised.
        "kernel_exception",
    ),
    np.int64,
)
OFFSETS = {name: 8 * place for place, name in enumerate(FIELDS)}
MARKED, HAS_POINTERS, FREE = 1, 2, 4  # The flags in the header of a chunk of the heap.
STARTS_PER_WORD = 32
