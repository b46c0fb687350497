"""The libraries that only some commands need, and that are installed as extras."""

import importlib.util
import shlex
import sys
from pathlib import Path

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
        # The `pip` on the PATH is seldom that of our environment, and a checkout stays editable.
        is_a_checkout = (Path(__file__).parents[3] / "pyproject.toml").exists()
        install = "install -e" if is_a_checkout else "install"
        command = f'{shlex.quote(sys.executable)} -m pip {install} ".[{extra}]"'
        raise InputError(f"{what} needs the extra {extra}. In Spielbaum's folder, run: {command}")
