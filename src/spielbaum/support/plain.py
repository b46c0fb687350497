"""Results as plain data, for JSON."""

from typing import Any


def fields(result: object, *keys: str) -> dict[str, Any]:
    """Return these attributes of a result by their names."""
    return {key: getattr(result, key) for key in keys}
