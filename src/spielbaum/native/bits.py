"""Bit tricks on 64-bit signed words.

Kernels keep to signed integers, because Numba can turn a mix of `uint64` and `int64` into a float.
The unmarked functions here have twins in `compiler.twins` that compile to single instructions.
"""

from spielbaum.native.marks import exact_kernel, kernel

_WORD = 2**64 - 1


def _signed(value: int) -> int:
    return (value + 2**63 & _WORD) - 2**63


_MIX_FIRST = _signed(0xBF58476D1CE4E5B9)
_MIX_SECOND = _signed(0x94D049BB133111EB)


def popcount(word: int) -> int:
    """Return the number of set bits. A negative number counts as a word of 64 bits."""
    return (int(word) & _WORD if word < 0 else int(word)).bit_count()


def lowest_bit(word: int) -> int:
    """Return the index of the lowest set bit. The word must not be 0."""
    return (int(word) & -int(word)).bit_length() - 1


def shift_right(word: int, places: int) -> int:
    """Return `word >> places`, filled with zeros whatever the sign."""
    return _signed((int(word) & _WORD) >> places)


def wrapping_add(left: int, right: int) -> int:
    return _signed(int(left) + int(right))


def wrapping_multiply(left: int, right: int) -> int:
    return _signed(int(left) * int(right))


@kernel
def nth_bit(word: int, skip: int) -> int:
    """Return the index of the set bit that has `skip` set bits below it."""
    for _ in range(skip):
        word &= wrapping_add(word, -1)
    return lowest_bit(word)


@kernel
def mix(word: int) -> int:
    """Scramble a word, one to one, as SplitMix64 does."""
    word = int(word)
    word = wrapping_multiply(word ^ shift_right(word, 30), _MIX_FIRST)
    word = wrapping_multiply(word ^ shift_right(word, 27), _MIX_SECOND)
    return word ^ shift_right(word, 31)


@exact_kernel
def mix_any(word: int) -> int:
    """Scramble a whole number into 64 bits. Chain it for a key: `mix(mix(a) ^ b)`."""
    rest = int(word)
    mixed = mix(wrapping_add(rest, 0))
    while not -(2**63) <= rest < 2**64:
        rest >>= 64
        mixed = mix(mixed ^ wrapping_add(rest, 0))
    return mixed
