"""The work behind a hint, a live analysis and a review, and the events that tell of it."""

import functools
from typing import Any

from spielbaum import catalog
from spielbaum.analysis.hints import Adviser
from spielbaum.analysis.review import MISTAKE, SECONDS_A_MOVE, ReviewedMove, review_backwards
from spielbaum.api.plain import plain_analysis
from spielbaum.core.game import Game, Position
from spielbaum.games.heat import heat_picture
from spielbaum.native import StopFlag
from spielbaum.searches.player import Analysis, Limits, Player
from spielbaum.support.errors import InputError
from spielbaum.support.seeds import choose_seed
from spielbaum.web import limits
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.move_tree import START
from spielbaum.web.saved.service import GameService, read_typed
from spielbaum.web.saved.views import judgement_view
from spielbaum.web.streams import INTERVAL, Emit

_MOST_MOVES = 81
_HINT_SECONDS = 0.6
_FAULTS = {"?": "mistake", "??": "blunder"}


def hint(service: GameService, saved: SavedGame, node: int) -> dict[str, Any]:
    position = service.position(saved, node)
    position.require_running()
    if position.game.traits.side_count == 1:
        adviser = _adviser(saved.tree, position.game)
        found = adviser.advise(position, _HINT_SECONDS, service.engines.closing)
    else:
        found = _brief_analysis(service, position).moves[0]
    return {"best": found.move, "value": found.value, "score": found.details.get("score")}


@functools.lru_cache(maxsize=20)
def _adviser(tree: str, puzzle: Game) -> Adviser:
    """Return the adviser of one saved game, which keeps its plan from one hint to the next."""
    return Adviser(puzzle, choose_seed(None), 1)


def is_good(service: GameService, saved: SavedGame, node: int, typed: str) -> bool:
    """Return whether a move costs under half as much as this node's, and as any mistake."""
    played = saved.moves[node]
    if played.review is None:
        raise InputError("That move has not been reviewed.")
    before = service.position(saved, played.parent)
    catalog.require_two_players(before.game)
    move = read_typed(before, typed).position.history[len(before.history)]
    if move in (played.review.best, played.move):
        return move == played.review.best
    found = _brief_analysis(service, before)
    value = next(each.value for each in found.moves if each.move == move)
    return value is not None and found.value - value < min(played.review.loss, MISTAKE) / 2


def _brief_analysis(service: GameService, position: Position) -> Analysis:
    game = position.game
    with service.engines.analyst(game, catalog.player("best", game)) as analyst:
        limit = Limits(_HINT_SECONDS)
        return analyst.think(position, limit, service.engines.closing, thorough=True)


def analyse(
    service: GameService, position: Position, player: Player, emit: Emit, cancel: StopFlag
) -> None:
    shown = -INTERVAL

    def report(found: Analysis) -> None:
        nonlocal shown
        if found.seconds >= shown + INTERVAL:
            shown = found.seconds
            emit(_analysis_event(found))

    own = player.limits(limits.ANALYSIS_SECONDS)
    bounded = own._replace(seconds=own.seconds or limits.ANALYSIS_SECONDS)
    with service.engines.analyst(position.game, player) as analyst:
        found = analyst.think(position, bounded, cancel, thorough=True, report=report)
    emit(_analysis_event(found))


def _analysis_event(found: Analysis) -> dict[str, Any]:
    position = found.position
    event = plain_analysis(found, _MOST_MOVES)
    event["line_shown"] = [position.game.show_move(move) for move in found.line]
    return event | ({"svg": heat_picture(position, found.heat).as_svg()} if found.heat else {})


def review(service: GameService, saved: SavedGame, last: int, emit: Emit, cancel: StopFlag) -> None:
    """Emit each position of a line, with its value for side 0 and the review of its move."""
    nodes = [START, *saved.moves.path_to(last)]
    end = service.position(saved, last)
    game = end.game
    judgements = {}
    allowed = Limits(min(SECONDS_A_MOVE, limits.REVIEW_SECONDS / len(nodes)))

    def emit_position(ply: int, mover: int, value: float, **more: object) -> None:
        place = {"ply": ply, "node": nodes[ply], "length": len(nodes) - 1}
        emit(place | {"value": 0.0 - value if mover else value} | more)

    with service.engines.analyst(game, catalog.player("best", game)) as analyst:
        if end.over:
            emit_position(len(nodes) - 1, 0, 2 * end.points(0) - 1)
        else:
            found = analyst.think(end, allowed, cancel, thorough=True)
            emit_position(len(nodes) - 1, end.to_move, found.value)
        for each in review_backwards(end, analyst, allowed, cancel):
            judgements[nodes[each.number]] = each.judgement()
            emit_position(each.number - 1, each.side, each.best_value or 0.0, **_about(game, each))
    if judgements:
        service.keep_review(saved, judgements)


def _about(game: Game, move: ReviewedMove) -> dict[str, Any]:
    shown = judgement_view(game, move.judgement())
    if not move.mark:
        return {"review": shown}
    better = {"best": move.best, "best_shown": shown["best_shown"]}
    return {"review": shown, "fault": _FAULTS[move.mark], "side": move.side, **better}
