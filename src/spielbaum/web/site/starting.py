"""Make Pyodide ready for the API, and import that as quickly as it can be done."""

import gc
import os
import sys
from types import ModuleType
from typing import Any

from spielbaum.web.site import threads


class _Placeholders(ModuleType):
    """A module that has an empty class of any name."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return type(name, (), {})


def import_site() -> Any:
    """Return the class `Site`."""
    gc.disable()  # Importing makes many objects, and no garbage.
    os.chdir("/games")
    threads.install()
    # These models take a quarter of a second to build, and a site does not describe its API.
    sys.modules["fastapi.openapi.models"] = _Placeholders("models")
    from spielbaum.web.site.worker import Site

    gc.freeze()
    gc.enable()
    return Site
