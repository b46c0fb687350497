"""The API as an application, which a server or a published site runs."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from spielbaum.support.errors import SpielbaumError
from spielbaum.support.folders import make_folder
from spielbaum.web.catalog import WebCatalog
from spielbaum.web.engine_pool import EnginePool
from spielbaum.web.routes import about, analysis, files, games, searches
from spielbaum.web.saved.service import GameService
from spielbaum.web.saved.store import GameStore
from spielbaum.web.searches import BackgroundSearch

PAGE = Path(__file__).parent / "static"
SEARCH_FILE = "last-search.json"


def create_api(catalog: WebCatalog, folder: Path, search_file: str = SEARCH_FILE) -> FastAPI:
    """Return the API for these games. What it saves goes into the folder."""
    app = FastAPI(
        title="Spielbaum",
        version="1",
        description="Every refusal is an object with one key, `error`.",
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # Those pages would load scripts from the internet.
        redoc_url=None,
    )
    store = GameStore(make_folder(folder) / "games.sqlite")
    app.state.service = GameService(catalog, store, EnginePool())
    app.state.search = BackgroundSearch(app.state.service, folder / search_file)
    for part in (about, games, files, analysis, searches):
        app.router.routes += part.router.routes
    for kind in (SpielbaumError, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    return app


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    message = str(error)
    status = getattr(error, "status", 422)
    if isinstance(error, HTTPException):
        message = f"{error.detail}."
        status = error.status_code
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    text = message.encode(errors="replace").decode()
    return JSONResponse({"error": text}, status)
