"""Listing, playing and annotating saved games."""

from typing import Annotated

from fastapi import Query

from spielbaum.formats.notations import read_setup
from spielbaum.support.errors import InputError
from spielbaum.web.bodies import (
    Change,
    Comment,
    Details,
    NewCursor,
    NewGame,
    NewMove,
    NewSeats,
    Promotion,
)
from spielbaum.web.dependencies import Service
from spielbaum.web.routes import new_router
from spielbaum.web.saved import listing
from spielbaum.web.saved.move_tree import START
from spielbaum.web.saved.service import rolled
from spielbaum.web.saved.views import View, frames_of, summary, view, view_after

router = new_router("/games")


@router.get("")
def list_saved_games(
    service: Service,
    before: Annotated[str | None, Query(description="The `place` of the last game seen")] = None,
    search: Annotated[str, Query(max_length=200, description="Words that must all occur")] = "",
    game: str | None = None,
    status: listing.Status | None = None,
) -> list[View]:
    """List fifty saved games, the newest first."""
    return listing.page(service, listing.Filter(search, game, status), before)


@router.post("", status_code=201)
def create_game(service: Service, new: NewGame) -> View:
    game = service.catalog.game(new.game, new.options)
    if game.start_is_free:
        raise InputError(f"{game} can only be searched.")
    reading = read_setup(game, *new.texts)
    saved = service.new_game(rolled(reading.position), new.seats)
    service.store.add(saved)
    return view(service, saved) | ({"notice": reading.notice} if reading.notice else {})


@router.get("/{game_id}")
def read_game(
    service: Service, game_id: str, node: int | None = None, seat: int | None = None
) -> View:
    """Show the game at a node, or at the cursor. Looking changes nothing.

    If several people play a game with hidden information, `seat` shows the view of the one to move.
    """
    return view(service, service.store.get(game_id), node, seat)


@router.get("/{game_id}/edits")
def count_edits(service: Service, game_id: str) -> dict[str, int]:
    """Return a number that grows with every change, so that a page can tell it is stale."""
    return {"edits": service.store.get(game_id).edits}


@router.patch("/{game_id}")
def describe_game(service: Service, game_id: str, new: Details) -> View:
    """Name a game, or tell its pages not to ask for the computer's moves."""
    with service.store.editing(game_id, dated=False) as saved:
        if new.name is not None:
            saved.name = new.name.strip()
        if new.paused is not None:
            saved.paused = new.paused
    return summary(saved) | {"paused": saved.paused}


@router.delete("/{game_id}", status_code=204)
def delete_game(service: Service, game_id: str) -> None:
    service.store.delete(game_id)


@router.post("/{game_id}/moves")
def make_move(service: Service, game_id: str, new: NewMove) -> View:
    """Play the game on at the cursor or past its end, or else play a variation."""
    saved = service.store.get(game_id, new.revision)
    played = service.move(saved, new.move, new.node, new.notation, variation=new.variation)
    return view_after(service, played)


@router.post("/{game_id}/reply")
async def reply(service: Service, game_id: str, change: Change) -> View:
    """Let the computer that is to move at the cursor make one move."""
    return await service.engines.in_turn(
        lambda: view_after(service, service.reply(service.store.get(game_id, change.revision)))
    )


@router.put("/{game_id}/cursor")
def move_cursor(service: Service, game_id: str, new: NewCursor) -> View:
    """Undo, redo, or play on from another node, whose line becomes the main line."""
    return view(service, service.go_to(game_id, new.revision, new.node))


@router.put("/{game_id}/seats")
def change_seats(service: Service, game_id: str, new: NewSeats) -> View:
    return view(service, service.seat(game_id, new.revision, new.seats))


@router.get("/{game_id}/nodes/{node}/frames")
def list_frames(service: Service, game_id: str, node: int) -> list[str]:
    """Return the picture before a move, and those between that and the one after it."""
    saved = service.store.get(game_id)
    saved.require_no_secrets()
    before = service.position(saved, saved.moves[node].parent)
    return [before.svg(), *frames_of(before, saved.moves[node].move)] if node != START else []


@router.put("/{game_id}/nodes/{node}/comment")
def comment(service: Service, game_id: str, node: int, new: Comment) -> View:
    """Set a move's comment. An empty text removes it."""
    with service.store.editing(game_id) as saved:
        saved.moves.set_comment(node, new.text.strip())
    return view(service, saved, node)


@router.post("/{game_id}/nodes/{node}/promotion")
def promote(service: Service, game_id: str, node: int, new: Promotion) -> View:
    """Move a variation up by one level, or make it the main line."""
    return view(service, service.promote(game_id, new.revision, node, to_main=new.to_main), node)


@router.post("/{game_id}/nodes/{node}/deletion")
def delete_from(service: Service, game_id: str, node: int, change: Change) -> View:
    """Delete a move and all that follows it."""
    return view(service, *service.delete_from(game_id, change.revision, node))
