"""The libraries that only some commands need, and that are installed as extras."""

import importlib.util

from spielbaum.support.errors import InputError

_MODULES = {
    "cluster": "distributed",
    "plots": "matplotlib",
    "rl": "pettingzoo",
    "statistics": "scipy",
    "training": "scipy",
}


def require_extra(extra: str, what: str) -> None:
    """Refuse work before it begins, if the library that it needs is missing."""
    if not importlib.util.find_spec(_MODULES[extra]):
        command = f'pip install ".[{extra}]"'
        raise InputError(f"{what} needs the extra {extra}. In Spielbaum's folder, run: {command}")
