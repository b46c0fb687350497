"""A position's fingerprint, which stands in for its state wherever many positions are stored.

It has a `hash` of 64 bits and a `check` of 11 more.
"""

from spielbaum.core.protocol import Rules, State
from spielbaum.native import (
    Array,
    copy_record,
    kernel,
    mix,
    shift_right,
    size_of,
    unsigned,
    word_at,
    wrapping_add,
)

# What a fingerprint is made of. The keys merge states that differ only in what has no bearing.
WHOLE_STATE, KEY, CANONICAL_KEY = range(3)
CHECK_BITS = 11
NO_NODE = -1
_SALT = 0x2545F4914F6CDD1D  # Without it, a run of zeros would leave a hash of 0 unchanged.


@kernel
def fingerprint(game: Rules, state: State, basis: int) -> tuple[int, int]:
    """Return the hash and the check of a position."""
    if basis == WHOLE_STATE:
        hashed = 0
        total = 0  # Two states whose hashes collide have got there by different steps.
        for offset in range(0, size_of(state), 8):
            hashed = mix(hashed ^ word_at(state, offset) ^ _SALT)
            total = wrapping_add(total, hashed)
        return hashed, shift_right(total, 64 - CHECK_BITS)
    # A key need not tell who moves, nor how a finished game has ended.
    ending = 2 + int(game.result(state)) if game.is_over(state) else 0
    hashed = mix(game.key(state)) if basis == KEY else mix(game.canonical_key(state))
    return hashed, 2 * ending + int(game.to_move(state))


@kernel
def copy_whole(game: Rules, target: State, source: State) -> None:
    """Copy a state so that every byte is the same, as a fingerprint needs."""
    game.copy(target, source)  # By this, the guards of a user's game follow the line of moves.
    copy_record(target, source)


def collision_risk(positions: int, basis: int) -> float:
    """Return the chance that two of these positions share a fingerprint, if it is as if random."""
    bits = 64 + CHECK_BITS if basis == WHOLE_STATE else 64
    return min(positions**2 / 2.0 ** (bits + 1), 1.0)


@kernel
def home_slot(slots: int, hashed: int) -> int:
    """Return the slot at which the search for a hash begins. It rises with the unsigned hash."""
    return shift_right(hashed, 33) * slots >> 31


@kernel
def find_slot(lookup: Array, nodes: Array, hashed: int, check: int) -> int:
    """Return the slot that has the node with this fingerprint, or the empty one where it belongs.

    `lookup` is a hash table of the nodes' numbers, and must never be full.
    """
    slot = home_slot(len(lookup), hashed)
    while lookup[unsigned(slot)] != NO_NODE:
        node = nodes[unsigned(int(lookup[unsigned(slot)]))]
        if node.hash == hashed and node.check == check:
            break
        slot = slot + 1 if slot + 1 < len(lookup) else 0
    return slot
