"""What the server offers."""

from typing import Any

from fastapi import Request

from spielbaum.formats.notations import read_setup
from spielbaum.native import COMPILING
from spielbaum.support.machine import thread_count
from spielbaum.support.version import VERSION
from spielbaum.web.bodies import Setup
from spielbaum.web.dependencies import Service
from spielbaum.web.routes import new_router
from spielbaum.web.rulebook import lessons_for

router = new_router()


@router.get("/status")
async def status(service: Service) -> dict[str, Any]:
    running = {
        "analyses": service.engines.analyses.taken,
        "searches": service.engines.searches.taken,
    }
    return {"version": VERSION, "compiling": COMPILING.is_set(), **running}


@router.get("/catalog")
def list_catalog(service: Service) -> dict[str, Any]:
    """List the games with their options, the puzzle methods, and the machine's cores."""
    return {
        "games": service.catalog.listing(),
        "methods": service.catalog.method_listing(),
        "cores": thread_count(None),
    }


@router.post("/preview")
def preview(service: Service, setup: Setup) -> dict[str, Any]:
    """Show a game's first position, and who can play or search it. Nothing is saved."""
    game = service.catalog.game(setup.game, setup.options)
    reading = None if game.start_is_free else read_setup(game, *setup.texts)
    return {
        "sides": game.sides,
        "puzzle": not game.traits.has_players,
        "players": service.catalog.players_for(game),
        "methods": service.catalog.methods_for(game),
        "records": game.published_scores(),
        "svg": reading and reading.position.seen_by(None).svg(),
        "notice": reading and reading.notice,
    }


@router.get("/rules/{game}")
def rules(service: Service, game: str, request: Request) -> list[dict[str, Any]]:
    """Explain a game in a few steps, with pictures. The query may hold the game's options."""
    return lessons_for(service.catalog.game(game, request.query_params))
