"""The garbage collector, which marks and sweeps, and never moves an object.

The heap is a row of chunks. Each begins with a word that holds its size and its flags. Any word on
the stack that points into a chunk keeps it, and so does any word of a kept chunk that may hold
pointers. So compiled code needs no counts of references, and no cleaning up after a fault.
"""

from typing import Any

from spielbaum.native.context_fields import FREE, HAS_POINTERS, MARKED, STARTS_PER_WORD
from spielbaum.native.exact.library.primitives import (
    highest_one,
    peek,
    poke,
    seldom_called,
    stack_top,
    this_context,
)

_FLAGS = 7
_SMALLEST_HOLE = 256  # A hole's second word leads to the next one.
_LEAST_FREE = 2**20


def refill(size: int) -> int:
    """Return the address of a hole for so many bytes, or 0 if the heap is full."""
    context = this_context()
    context.refills += 1
    if context.top < context.limit:
        poke(context.top, context.limit - context.top | FREE)
    context.top = context.limit
    if not _take_hole(context, size):
        kept = _collect(context)
        # The heap grows with what is kept, so that collecting takes a fixed share of the time.
        _extend(context, max(2 * kept + _LEAST_FREE - (context.used_end - context.heap), 0))
        if not _take_hole(context, size):
            _extend(context, size + _SMALLEST_HOLE)
            if not _take_hole(context, size):
                return 0
    return int(context.top)


def _take_hole(context: Any, size: int) -> bool:
    """Go on allocating in the next hole that has so many bytes, and tell whether there is one."""
    while hole := context.next_hole:
        context.next_hole = peek(hole + 8)
        if peek(hole) & ~_FLAGS >= size:
            context.top = hole
            context.limit = hole + (peek(hole) & ~_FLAGS)
            return True
    return False


def _add_hole(context: Any, begin: int, end: int) -> None:
    if begin < end:
        poke(begin, end - begin | FREE)
    if end - begin >= _SMALLEST_HOLE:
        poke(begin + 8, context.next_hole)
        context.next_hole = begin


def _extend(context: Any, size: int) -> None:
    """Begin to use so many more bytes of the heap, as far as it has them."""
    end = min(context.used_end + size, context.heap_end)
    _add_hole(context, context.used_end, end)
    context.used_end = end


@seldom_called
def _collect(context: Any) -> int:
    """Make holes of all that is not kept, and return the size of the rest."""
    _note_starts(context)
    pending = _mark_from(context, stack_top(), context.stack_base, context.pending)
    if context.kept:
        pending = _mark(_chunk_at(context, context.kept), pending)
    while pending > context.pending:
        chunk = peek(pending - 8)
        pending = _mark_from(context, chunk + 8, chunk + (peek(chunk) & ~_FLAGS), pending - 8)
    kept = 0
    chunk = unused_from = context.heap
    while chunk < context.used_end:
        header = peek(chunk)
        if header & MARKED:
            poke(chunk, header ^ MARKED)
            _add_hole(context, unused_from, chunk)
            unused_from = chunk + (header & ~_FLAGS)
            kept += header & ~_FLAGS
        chunk += header & ~_FLAGS
    _add_hole(context, unused_from, chunk)
    return kept


def _note_starts(context: Any) -> None:
    """Set a bit for each word at which a chunk begins."""
    for index in range((context.used_end - context.heap) // (8 * STARTS_PER_WORD) + 1):
        poke(context.starts + 8 * index, 0)
    chunk = context.heap
    while chunk < context.used_end:
        index, bit = divmod(chunk - context.heap >> 3, STARTS_PER_WORD)
        poke(context.starts + 8 * index, peek(context.starts + 8 * index) | 1 << bit)
        chunk += peek(chunk) & ~_FLAGS


def _mark_from(context: Any, begin: int, end: int, pending: int) -> int:
    """Mark the chunks that these words point into, and return the new end of the pending ones."""
    for place in range(begin, end, 8):
        address = peek(place)
        if context.heap <= address < context.used_end:  # LLVM may keep only the header's address.
            pending = _mark(_chunk_at(context, address), pending)
        if context.heap < address <= context.used_end:  # A view may begin just past an object.
            pending = _mark(_chunk_at(context, address - 1), pending)
    return pending


def _mark(chunk: int, pending: int) -> int:
    header = peek(chunk)
    if header & (MARKED | FREE):
        return pending
    poke(chunk, header | MARKED)
    if not header & HAS_POINTERS:
        return pending
    poke(pending, chunk)
    return pending + 8


def _chunk_at(context: Any, address: int) -> int:
    """Return the chunk in which the address lies."""
    index, bit = divmod(address - context.heap >> 3, STARTS_PER_WORD)
    starts = peek(context.starts + 8 * index) & (2 << bit) - 1
    while not starts:
        index -= 1
        starts = peek(context.starts + 8 * index)
    return int(context.heap + 8 * (STARTS_PER_WORD * index + highest_one(starts) - 1))
