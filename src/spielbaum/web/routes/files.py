"""Games as files and as text."""

from typing import Any, Literal
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from spielbaum.core.game import Position
from spielbaum.formats import notations
from spielbaum.support.errors import InputError
from spielbaum.web.dependencies import Service
from spielbaum.web.routes import new_router
from spielbaum.web.saved.files import export_game, import_game
from spielbaum.web.saved.views import View, view

router = new_router()


@router.post("/uploads", status_code=201)
async def upload(service: Service, request: Request, game: str | None = None) -> View:
    """Verify the game file in the body, and save its legal moves. `game` overrules the file's."""

    def open_file(content: bytes) -> View:
        chosen = service.catalog.game(game, {}) if game else None
        return view(service, import_game(service, content, chosen))

    return await run_in_threadpool(open_file, await request.body())


@router.get("/games/{game_id}/file.{ending}")
def download(
    service: Service,
    game_id: str,
    ending: Literal["spiel", "psol", "msr", "json", "lines", "svg", "png"],
    node: int | None = None,
) -> Response:
    """Return the game as a file.

    `.spiel` and pictures hold all of it, and a picture shows the node. The other formats hold only
    the line through the node, which by default is the end of the main line.
    """
    saved = service.store.get(game_id)
    node = saved.moves.main_end if node is None else node
    name, content = export_game(service, saved, node, f".{ending}")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, 200, headers, "application/octet-stream")


@router.get("/games/{game_id}/text")
def read_as_text(
    service: Service, game_id: str, node: int | None = None, notation: str | None = None
) -> dict[str, Any]:
    """Return the `position` at a node, if the notation can spell it, and the `moves` to it."""
    saved = service.store.get(game_id)
    saved.require_no_secrets()
    position = service.position(saved, node)
    game = position.game
    start = position.rewound(0)
    notation = notations.require_notation(game, notation)
    return {
        "position": _text_of(position, notation),
        "start": position.origin,
        "moves": " ".join(notations.write_moves(start, position.history, notation)),
        "notations": notations.NAMES if notations.has_other_notations(game) else [],
    }


def _text_of(position: Position, notation: str | None) -> str | None:
    if position.text == " ".join(position.history):
        return None
    try:
        return notations.write_position(position, notation)
    except InputError:  # The notation spells only moves, or cannot spell this position.
        return None
