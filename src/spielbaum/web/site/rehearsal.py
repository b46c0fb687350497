"""What `publish` has Pyodide do under Node.js. Each visitor's Python goes on from there."""

import gc
import importlib
import importlib.util
import json
import marshal
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from spielbaum.support.errors import SpielbaumError
from spielbaum.web.site import threads

_NEEDED_FOR_A_MOVE = "numpy.random", "spielbaum.native.wasm.loading", "anyio._backends._asyncio"


class _Placeholders(ModuleType):
    """A module that has an empty class of any name."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return type(name, (), {})


def rehearse(*specs: str) -> str:
    """Load the API and these games, and return the findings as JSON."""
    threads.install()
    # These models are large, and a site does not describe its API.
    sys.modules["fastapi.openapi.models"] = _Placeholders("models")
    for name in _NEEDED_FOR_A_MOVE:
        importlib.import_module(name)
    try:
        behaviours = _load(specs)
    except SpielbaumError as error:
        return json.dumps({"error": str(error)})
    importlib.invalidate_caches()  # The archives will lose what has been imported.
    gc.collect()
    gc.freeze()
    return json.dumps({"behaviours": behaviours, "imported": list(_imported())})


def write_bytecode(folder: str) -> None:
    """Write the bytecode of each module that has been imported from its source."""
    for path, found in _imported().items():
        if path.endswith(".py"):
            level = 0 if found.name.startswith("spielbaum") else 2  # We show our docstrings.
            source = found.loader.get_data(path)
            code = compile(source, path, "exec", dont_inherit=True, optimize=level)
            header = importlib.util.MAGIC_NUMBER + bytes(12)
            Path(folder, path.replace("/", "+")).write_bytes(header + marshal.dumps(code))


def _load(specs: tuple[str, ...]) -> dict[str, str]:
    """Load the games, and return the behaviour of each that is a user's."""
    from spielbaum.nnue.files import shipped
    from spielbaum.web.rulebook import lessons_for
    from spielbaum.web.site.behaviour import behaviour_of
    from spielbaum.web.site.worker import SITE, seed_generators

    SITE.load(specs)
    for game in SITE.games.values():
        lessons_for(game)
        if network := shipped(game):
            network.require_fit(game)
    own = {spec: game for spec, game in SITE.games.items() if not game.is_built_in}
    behaviours = {spec: behaviour_of(game) for spec, game in own.items()}
    seed_generators(0)
    return behaviours


def _imported() -> dict[str, Any]:
    """Return the specs of the imported modules by their files."""
    specs = (getattr(module, "__spec__", None) for module in list(sys.modules.values()))
    return {found.origin: found for found in specs if found and found.has_location}
