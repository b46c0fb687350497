"""The API in the browser's worker. This runs only in Pyodide, once `threads` is installed."""

import contextlib
import logging
import os
import random
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from pyodide.ffi import run_sync, to_js
from starlette.types import Message

from spielbaum import catalog
from spielbaum.formats import pictures
from spielbaum.nnue import files
from spielbaum.support.folders import data_folder
from spielbaum.web.app import create_api
from spielbaum.web.catalog import WebCatalog
from spielbaum.web.site.requests import request


class _Notices(logging.Handler):
    def __init__(self, show: Any) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())


def seed_generators(seed: int | None) -> None:
    """Seed the global generators, which the snapshot holds. None takes the system's randomness."""
    random.seed(seed)
    np.random.seed(seed)


class Site:
    """The API for some games. `publish` calls `load`, and each visit then calls `open`."""

    def load(self, specs: Iterable[str]) -> None:
        self._lasting = contextlib.ExitStack()
        self._lasting.enter_context(files.adopting(map(files.read, Path().glob("*.net"))))
        self.games = {spec: catalog.game(spec) for spec in specs}

    def open(self, folder: str, large: list[str], notice: Any, rasterise: Any) -> None:
        """Keep the visitor's games in a folder. The open pages show notices and draw pixels.

        The `large` games are known not to fit a table, which would take seconds to find out.
        """
        os.environ["SPIELBAUM_DATA"] = folder
        seed_generators(None)  # Or every visit would draw the same numbers.
        logging.getLogger("spielbaum").handlers = [_Notices(notice)]
        vars(pictures)["rasterise"] = lambda *picture: run_sync(rasterise(*picture)).to_bytes()
        if Path("layouts").exists():
            shutil.copytree("layouts", data_folder() / "layouts", dirs_exist_ok=True)
        for game in self.games.values():
            if game.name in large:
                setattr(type(game), "may_be_small", False)  # noqa: B010
        self._api = create_api(WebCatalog(self.games.values()), data_folder())

    async def answer(self, asked: Any, reply: Any, gone: Any) -> None:
        """Answer a page's request. `reply` takes the head, and then each piece of the body."""

        async def send(message: Message) -> None:
            headers = [[name.decode(), text.decode()] for name, text in message.get("headers", ())]
            body = message.get("body")
            await reply(message.get("status"), to_js(headers), to_js(body) if body else None)

        await request(self._api, asked.method, asked.target, asked.body.to_bytes(), send, gone)


SITE = Site()
