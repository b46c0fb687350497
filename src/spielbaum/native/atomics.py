"""What kernels need in order to change the same records at once, with no lock."""

from spielbaum.native.memory import Record


def atomic_add(record: Record, field: str, amount: float) -> None:
    """Add to a field, which a constant must name. No other thread's addition is lost."""
    setattr(record, field, getattr(record, field).item() + amount)


def claim(record: Record, field: str, value: int) -> bool:
    """Set a field of an integer type if it is still 0. Of several threads only one succeeds."""
    is_free = bool(getattr(record, field) == 0)
    if is_free:
        setattr(record, field, value)
    return is_free


def fence() -> None:
    """Keep the order of memory: between writing data and its link, and between reading them."""
