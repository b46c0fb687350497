"""The table by which the ways to one position share its children, so that the tree is a graph.

A position counts as the same only at the same ply, so the graph has no cycles. Threads use the
table with no lock. An entry's `check` is XORed with its `children`, so a torn entry matches no key.
"""

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.native import (
    Array,
    blank,
    kernel,
    large_table,
    mix,
    prefetch,
    unsigned,
    wrapping_add,
)
from spielbaum.searches.mcts.tree import Tree

NOT_FOUND = 0
_ENTRY = blank(check=np.int64, children=np.int64)  # `children` is the index of the first.
_NODES_PER_ENTRY = 8
_MOST_ENTRIES = 2**18  # A larger table would cost more in misses of the cache than it finds.


def new_table(nodes: int) -> Array:
    """Return an empty table for a tree of so many nodes. Its length is a power of two."""
    entries = min(1 << (nodes // _NODES_PER_ENTRY).bit_length(), _MOST_ENTRIES)
    table = large_table((entries,), _ENTRY.dtype)
    table["children"] = NOT_FOUND  # This fetches its pages now, and not within a move's time.
    return table


@kernel
def key_of(game: Rules, tree: Tree, state: State, depth: int) -> int:
    """Return the key of a position at this depth, and begin to fetch its entry."""
    # A user's `search_key` may join mirror images, in which the same move means something else.
    position = game.key(state) if game.is_users else game.search_key(state)
    key = mix(wrapping_add(mix(position), tree.info.root_ply + depth))
    prefetch(tree.transpositions, _slot(tree, key))
    return key


@kernel
def find(tree: Tree, key: int) -> int:
    """Return the index of the position's first child, or NOT_FOUND."""
    entry = tree.transpositions[_slot(tree, key)]
    children = int(entry.children)
    return children if entry.check == _check(tree, key, children) else NOT_FOUND


@kernel
def remember(tree: Tree, key: int, children: int) -> None:
    entry = tree.transpositions[_slot(tree, key)]
    entry.children = children
    entry.check = _check(tree, key, children)


def follow_copy(table: Array, copied_to: Array) -> None:
    """Point each entry to where `copy_tree` has put its children, or to NOT_FOUND."""
    moved = copied_to[table["children"]]
    table["check"] ^= table["children"] ^ moved
    table["children"] = moved


@kernel
def _slot(tree: Tree, key: int) -> int:
    return unsigned(key & len(tree.transpositions) - 1)


@kernel
def _check(tree: Tree, key: int, children: int) -> int:
    """The generation is a part of it, so that a new tree need not clear the table."""
    return key ^ children ^ int(tree.info.generation) << 32
