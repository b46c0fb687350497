"""Results as plain data, for JSON."""

from typing import Any


def fields(result: object, *keys: str) -> dict[str, Any]:
    return {key: getattr(result, key) for key in keys}
