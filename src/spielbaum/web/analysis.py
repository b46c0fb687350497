"""The work behind a hint, a live analysis and a review, and the events that tell of it."""

import functools
from typing import Any

from spielbaum import catalog
from spielbaum.analysis.hints import Adviser
from spielbaum.analysis.review import MISTAKE, SECONDS_A_MOVE, review_backwards
from spielbaum.analysis.trees.choosing import tree_of
from spielbaum.api.beginning_again import beginning_again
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


@beginning_again
def hint(service: GameService, saved: SavedGame, node: int) -> dict[str, Any]:
    position = service.to_decide(saved, node)
    if not position.game.traits.has_players:
        adviser = _adviser(saved.tree, position.game, position.game.rules.start().dtype)
        found = adviser.advise(position, _HINT_SECONDS, service.engines.closing)
    else:
        found = _brief_analysis(service, position).moves[0]
    return {"best": found.move, "value": found.value, "score": found.details.get("score")}


@functools.lru_cache(maxsize=20)
def _adviser(tree: str, puzzle: Game, layout: object) -> Adviser:
    """Return the adviser of one saved game, which keeps its plan from one hint to the next."""
    return Adviser(puzzle, choose_seed(None), 1)


@beginning_again
def is_good(service: GameService, saved: SavedGame, node: int, typed: str) -> bool:
    """Return whether a move costs under half as much as this node's, and as any mistake."""
    saved.require_no_secrets()
    played = saved.moves[node]
    if played.review is None:
        raise InputError("That move has not been reviewed.")
    before = service.position(saved, played.parent)
    catalog.require_players(before.game)
    move = read_typed(before, typed).position.history[len(before.history)]
    if move in (played.review.best, played.move):
        return move == played.review.best
    found = _brief_analysis(service, before)
    value = next(each.value for each in found.moves if each.move == move)
    allowed = min(played.review.loss, MISTAKE) * (played.review.stake or 1) / 2
    return value is not None and found.value - value < allowed


def _brief_analysis(service: GameService, position: Position) -> Analysis:
    game = position.game
    with service.engines.analyst(game, service.catalog.player("best", game)) as analyst:
        limit = Limits(_HINT_SECONDS)
        return analyst.think(position, limit, service.engines.closing, thorough=True)


@beginning_again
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


@beginning_again
def tree(service: GameService, position: Position, player: Player) -> str:
    """Search briefly, and return the picture of that as SVG."""
    brief = player.own_limits().within(Limits(_HINT_SECONDS))
    with service.engines.analyst(position.game, player) as analyst:
        analyst.new_game(choose_seed(None))  # Or the tree would hold an earlier search's visits.
        found = analyst.think(position, brief, service.engines.closing, thorough=True)
        return tree_of(player, analyst, found).svg()


def _analysis_event(found: Analysis) -> dict[str, Any]:
    position = found.position
    event = plain_analysis(found, _MOST_MOVES)
    event["line_shown"] = [position.game.show_move(move) for move in found.line]
    return event | ({"svg": heat_picture(position, found.heat).as_svg()} if found.heat else {})


@beginning_again
def review(service: GameService, saved: SavedGame, last: int, emit: Emit, cancel: StopFlag) -> None:
    """Emit the review of each move up to a node, the last first, and store them all."""
    nodes = [START, *saved.moves.path_to(last)]
    end = service.position(saved, last)
    game = end.game
    judgements = {}
    allowed = Limits(min(SECONDS_A_MOVE, limits.REVIEW_SECONDS / len(nodes)))
    with service.engines.analyst(game, service.catalog.player("best", game)) as analyst:
        for move in review_backwards(end, analyst, allowed, cancel):
            node = nodes[move.number]
            judgements[node] = move.judgement()
            emit({"node": node, "review": judgement_view(game, judgements[node])})
    if judgements:
        service.keep_review(saved, judgements)
