"""What `publish` has Pyodide do under Node.js, once the site has started there."""

import importlib
import importlib.util
import json
import marshal
import sys
from pathlib import Path
from typing import Any

from spielbaum.nnue.files import shipped
from spielbaum.support.errors import SpielbaumError
from spielbaum.web.rulebook import lessons_for
from spielbaum.web.site.behaviour import behaviour_of
from spielbaum.web.site.worker import Site

_NEEDED_FOR_A_MOVE = "numpy.random", "spielbaum.native.wasm.loading", "anyio._backends._asyncio"


def rehearse(specs: list[str], out: str) -> None:
    """Write `findings.json` on the games, and the bytecode of the modules that were needed."""
    findings: dict[str, Any] = {"behaviours": {}}
    try:
        for spec, game in Site(specs, [], print, print).games.items():
            lessons_for(game)
            if not game.is_built_in:
                findings["behaviours"][spec] = behaviour_of(game)
            if network := shipped(game):
                network.require_fit(game)
    except SpielbaumError as error:
        findings["error"] = str(error)
    Path(out, "findings.json").write_text(json.dumps(findings))
    for name in _NEEDED_FOR_A_MOVE:
        importlib.import_module(name)
    for module in list(sys.modules.values()):
        found: Any = getattr(module, "__spec__", None)
        if found and str(found.origin).endswith(".py"):
            source = found.loader.get_data(found.origin)
            level = 0 if module.__name__.startswith("spielbaum") else 2  # We show our docstrings.
            code = compile(source, found.origin, "exec", dont_inherit=True, optimize=level)
            header = importlib.util.MAGIC_NUMBER + bytes(12)
            Path(out, found.origin.replace("/", "+")).write_bytes(header + marshal.dumps(code))
