"""Hints, live analysis and reviews."""

import functools
from typing import Any

from fastapi import Response

from spielbaum import catalog
from spielbaum.web import analysis, limits
from spielbaum.web.bodies import Attempt, Inquiry, Look
from spielbaum.web.dependencies import Service
from spielbaum.web.routes import new_router
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.service import GameService
from spielbaum.web.streams import WorkStream

router = new_router("/games/{game_id}")


def _looked_at(service: GameService, game_id: str, look: Look) -> tuple[SavedGame, int]:
    saved = service.store.get(game_id, look.revision)
    return saved, saved.cursor if look.node is None else look.node


@router.post("/hint")
async def hint(service: Service, game_id: str, look: Look) -> dict[str, Any]:
    return await service.engines.in_turn(
        lambda: analysis.hint(service, *_looked_at(service, game_id, look))
    )


@router.post("/nodes/{node}/attempt")
async def attempt(service: Service, game_id: str, node: int, new: Attempt) -> dict[str, bool]:
    """Say whether a move is `good` in the place of this node's, which has been reviewed."""
    saved = service.store.get(game_id)
    is_good = await service.engines.in_turn(
        lambda: analysis.is_good(service, saved, node, new.move)
    )
    return {"good": is_good}


@router.post("/analysis")
def analyse(service: Service, game_id: str, inquiry: Inquiry) -> Response:
    """Analyse a position ever deeper, and answer in lines of JSON."""
    position = service.to_decide(*_looked_at(service, game_id, inquiry))
    player = service.catalog.player(inquiry.player, position.game)
    work = functools.partial(analysis.analyse, service, position, player)
    return WorkStream(work, service.engines.analyses, service.engines.closing)


@router.post("/tree")
async def tree(service: Service, game_id: str, inquiry: Inquiry) -> dict[str, str]:
    """Draw a brief search of a position, as `svg`."""

    def draw() -> str:
        position = service.to_decide(*_looked_at(service, game_id, inquiry))
        player = service.catalog.player(inquiry.player, position.game)
        return analysis.tree(service, position, player)

    return {"svg": await service.engines.in_turn(draw)}


@router.post("/review")
def review(service: Service, game_id: str, look: Look) -> Response:
    """Review the line through a position, from its end, as lines of JSON. The game keeps it."""
    saved, node = _looked_at(service, game_id, look)
    saved.require_no_secrets()
    catalog.require_players(service.position(saved, node).game)
    end = saved.moves.end_of(node)
    limits.require_moves(len(saved.moves.path_to(end)), limits.REVIEW_MOVES)
    work = functools.partial(analysis.review, service, saved, end)
    return WorkStream(work, service.engines.analyses, service.engines.closing)
