"""The JSON API, version 1."""

import functools
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from spielbaum import catalog
from spielbaum.api.listing import list_games
from spielbaum.api.plain import plain_verdict
from spielbaum.games.game import Game
from spielbaum.native import COMPILING
from spielbaum.records import formats
from spielbaum.records.record import HUMAN
from spielbaum.records.verdict import judge
from spielbaum.runs.advice import Adviser
from spielbaum.support.errors import InputError
from spielbaum.support.files import as_bytes
from spielbaum.support.options import Duration, require
from spielbaum.support.seeds import choose_seed
from spielbaum.support.version import VERSION
from spielbaum.web import insight, limits
from spielbaum.web.bodies import (
    Change,
    Inquiry,
    NewCursor,
    NewGame,
    NewMove,
    NewSearch,
    NewSeats,
    Refusal,
    Setup,
)
from spielbaum.web.desk import Desk, View, summary
from spielbaum.web.rulebook import lessons_for
from spielbaum.web.streams import WorkStream

router = APIRouter(prefix="/api/v1", responses={"4XX": {"model": Refusal}})


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]


@router.get("/status")
async def status(desk: AtDesk) -> dict[str, Any]:
    running = {"analyses": desk.minds.analyses.taken, "searches": desk.minds.searches.taken}
    return {"version": VERSION, "compiling": COMPILING.is_set(), **running}


@router.get("/catalog")
def list_catalog(desk: AtDesk) -> dict[str, Any]:
    """The games with their options, and the puzzle methods."""
    return {"games": desk.offer.listing(), "methods": list_games()["methods"]}


@router.post("/preview")
def preview(desk: AtDesk, setup: Setup) -> dict[str, Any]:
    """A game's first position and who can play it. Nothing is saved."""
    game = desk.offer.game(setup.game, setup.options)
    about = {"sides": game.sides, "puzzle": game.is_puzzle, "players": desk.offer.players_for(game)}
    return about | {"svg": game.begin(setup.position).svg()}


@router.get("/rules/{game}")
def rules(desk: AtDesk, game: str, request: Request) -> list[dict[str, Any]]:
    """In a few steps, with pictures. The query may hold the game's options."""
    return lessons_for(desk.offer.game(game, request.query_params))


@router.get("/games")
def list_saved_games(desk: AtDesk, skip: Annotated[int, Query(ge=0, le=10**9)] = 0) -> list[View]:
    """Fifty saved games, the newest first."""
    return [summary(saved) | {"changed": changed} for saved, changed in desk.shelf.newest(skip, 50)]


@router.post("/games", status_code=201)
def create_game(desk: AtDesk, new: NewGame) -> View:
    position = desk.offer.game(new.game, new.options).begin(new.position)
    return desk.view(desk.create(position, new.seats))


@router.post("/uploads", status_code=201)
async def upload(desk: AtDesk, request: Request) -> View:
    """Verify the game file in the body, and save its legal moves as a game."""
    return await run_in_threadpool(_upload, desk, await request.body())


def _upload(desk: Desk, content: bytes) -> View:
    try:
        record = formats.parse(content, own_games=desk.offer.own_game)
    except InputError as error:
        raise InputError(f"Cannot read the file: {error}") from None
    desk.offer.fitting(record.game)
    limits.require_moves(len(record.moves) + len((record.start or "").split()))
    verdict = judge(record)
    found = plain_verdict(verdict)
    return desk.view(desk.create(verdict.position, [HUMAN, HUMAN], record.notes, verdict=found))


@router.get("/games/{game_id}")
def read_game(desk: AtDesk, game_id: str) -> View:
    return desk.view(desk.shelf.get(game_id))


@router.delete("/games/{game_id}", status_code=204)
def delete_game(desk: AtDesk, game_id: str) -> None:
    desk.shelf.delete(game_id)


@router.get("/games/{game_id}/file.{ending}")
def export_game(
    desk: AtDesk,
    game_id: str,
    ending: Literal["spiel", "psol", "msr", "json", "lines", "svg", "png"],
) -> Response:
    """The line that is shown, to its end. A picture shows the position at the cursor."""
    saved = desk.shelf.get(game_id)
    record = desk.record(saved, saved.cursor if ending in ("svg", "png") else saved.tip)
    label = "".join(
        each if each.isascii() and each.isalnum() else "-" for each in record.game.label
    )
    name = Path(f"{label}-{len(record.moves)}.{ending}")
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(
        as_bytes(formats.encode(name, record)), 200, headers, "application/octet-stream"
    )


@router.post("/games/{game_id}/moves")
def make_move(desk: AtDesk, game_id: str, new: NewMove) -> View:
    """Play at the cursor. An earlier continuation stays as a branch."""
    return desk.move(desk.current(game_id, new.revision), new.move)


@router.post("/games/{game_id}/reply")
async def reply(desk: AtDesk, game_id: str, change: Change) -> View:
    """Let the computer that is to move make one move."""
    return await desk.minds.in_turn(lambda: desk.reply(desk.current(game_id, change.revision)))


@router.put("/games/{game_id}/cursor")
def move_cursor(desk: AtDesk, game_id: str, new: NewCursor) -> View:
    """Undo, redo, or go to another branch. Node 0 is the start."""
    return desk.go_to(desk.current(game_id, new.revision), new.node)


@router.put("/games/{game_id}/seats")
def change_seats(desk: AtDesk, game_id: str, new: NewSeats) -> View:
    return desk.seat(desk.current(game_id, new.revision), new.seats)


@functools.lru_cache(maxsize=20)
def _adviser(tree: str, puzzle: Game) -> Adviser:
    """It keeps its plan from one hint to the next."""
    return Adviser(puzzle, choose_seed(None), 1)


@router.post("/games/{game_id}/hint")
async def hint(desk: AtDesk, game_id: str, change: Change) -> dict[str, Any]:
    def advise() -> dict[str, Any]:
        saved = desk.current(game_id, change.revision)
        position = desk.position(saved)
        position.require_running()
        adviser = (
            _adviser(saved.tree, position.game)
            if position.game.is_puzzle
            else Adviser(position.game, choose_seed(None), 1)
        )
        found = adviser.advise(position, 0.6, desk.minds.closing)
        return {"best": found.move, "value": found.value, "score": found.details.get("score")}

    return await desk.minds.in_turn(advise)


@router.post("/games/{game_id}/analysis")
def analyse(desk: AtDesk, game_id: str, inquiry: Inquiry) -> Response:
    """Ever deeper analyses of the cursor's position, as lines of JSON."""
    position = desk.position(desk.current(game_id, inquiry.revision))
    position.require_running()
    player = desk.offer.player(inquiry.player, position.game)
    work = functools.partial(insight.analyse, desk, position, player)
    return WorkStream(work, desk.minds.analyses, desk.minds.closing)


@router.post("/games/{game_id}/review")
def review(desk: AtDesk, game_id: str, change: Change) -> Response:
    """Each position's value for the first side, and the mistakes, as lines of JSON."""
    saved = desk.current(game_id, change.revision)
    catalog.require_two_players(desk.position(saved).game)
    limits.require_moves(len(saved.path_to(saved.tip)), limits.REVIEW_MOVES)
    work = functools.partial(insight.review, desk, saved)
    return WorkStream(work, desk.minds.analyses, desk.minds.closing)


@router.post("/searches")
def search(desk: AtDesk, new: NewSearch) -> Response:
    """Search a puzzle, with progress as lines of JSON. The best game is saved as it is found."""
    if isinstance(new.start, str):
        position = desk.position(desk.shelf.get(new.start))
    else:
        position = desk.offer.game(new.start.game, new.start.options).begin(new.start.position)
    task = insight.search_task(position, new.method, require("time", new.time, Duration()))
    work = functools.partial(insight.search, desk, task)
    return WorkStream(work, desk.minds.searches, desk.minds.closing)
