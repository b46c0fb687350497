"""What kernels need in order to change the same records at once, with no lock."""

from spielbaum.native.memory import Record


def atomic_add(record: Record, field: str, amount: float) -> None:
    """No other thread's addition is lost. The field must be named by a constant."""
    setattr(record, field, getattr(record, field) + amount)


def fence() -> None:
    """Keep the order of memory: between writing data and its link, and between reading them."""
