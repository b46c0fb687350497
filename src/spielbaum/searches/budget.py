"""Budgets of nodes or playouts."""

UNLIMITED = 2**62


def share_of(budget: int, thread: int, threads: int) -> int:
    """Return one thread's share of a budget. The first threads get the remainder."""
    return (budget + threads - 1 - thread) // threads
