"""Put the API and the page together, and listen."""

import contextlib
import errno
import mimetypes
import signal
import socket
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FrameType

import uvicorn
from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import Scope

from spielbaum.support.errors import InputError, quote
from spielbaum.support.folders import data_folder, make_folder
from spielbaum.support.locks import locked
from spielbaum.support.machine import short_pauses
from spielbaum.web.app import PAGE, SEARCH_FILE, create_api
from spielbaum.web.catalog import WebCatalog
from spielbaum.web.guard import Guard

USUAL_PORTS = range(8737, 8757)
_SEARCH_FILES = SEARCH_FILE, *(f"last-search-{number}.json" for number in range(2, 101))


def create_app(
    host: str,
    game_files: Iterable[str] = (),
    tables: Iterable[Path] = (),
    search_file: str = SEARCH_FILE,
) -> FastAPI:
    app = create_api(WebCatalog.with_files(game_files, tables), data_folder(), search_file)
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text.
    app.router.default = _Pages(directory=PAGE, html=True)
    app.add_middleware(Guard, host=host)
    return app


class _Pages(StaticFiles):
    """The page's files, which answer whatever is no route of the API."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        if scope["path"].startswith("/api/"):
            raise HTTPException(404)
        return await super().get_response(path, scope)


class Server(uvicorn.Server):
    """A server that ends cleanly on Ctrl-C or with its terminal. `announce` gets its address."""

    def __init__(
        self,
        host: str,
        port: int | None,
        game_files: Iterable[str],
        announce: Callable[[str], None],
        tables: Iterable[Path] = (),
    ) -> None:
        self._locks = contextlib.ExitStack()
        self._app = create_app(host, game_files, tables, self._lock_a_search_file())
        self._announce = announce
        self._socket = _listen(host, USUAL_PORTS if port is None else [port])
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        if ":" in shown:
            shown = f"[{shown}]"
        self._url = f"http://{shown}:{self._socket.getsockname()[1]}/"
        options = {"log_level": "warning", "lifespan": "off", "timeout_graceful_shutdown": 3}
        super().__init__(uvicorn.Config(self._app, **options))  # type: ignore[arg-type]

    def _lock_a_search_file(self) -> str:
        """Return the first name that no other server on this data folder keeps its search under."""
        folder = make_folder(data_folder())
        for name in _SEARCH_FILES:
            with contextlib.suppress(InputError):
                self._locks.enter_context(locked(folder / name, "a server"))
                return name
        return SEARCH_FILE  # The folder cannot be written, so no search is stored.

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn knows no SIGHUP. Under nohup that is ignored, and stays so.
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, lambda _, frame: self.handle_exit(signal.SIGTERM, frame))
        try:
            with short_pauses():
                super().run([self._socket])
        finally:
            self._app.state.service.engines.wait()
            self._locks.close()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._announce(self._url)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._app.state.service.engines.closing.set()
        super().handle_exit(sig, frame)


def _listen(host: str, ports: Iterable[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            listener = socket.create_server((host, port), family=family)
        except (TypeError, UnicodeError):
            raise InputError(f"{quote(host)} is not an address to listen on.") from None
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"Cannot listen on {host}: {error.strerror}.") from None
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Port {port} is in use. Choose another with --port, or any with --port 0.")
