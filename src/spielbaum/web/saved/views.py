"""How saved games look to a page."""

import dataclasses
import functools
from typing import Any

from spielbaum.analysis.review import accuracy, is_the_only_good_move
from spielbaum.core.game import Game, Position
from spielbaum.formats.annotations import Judgement
from spielbaum.support.plain import fields
from spielbaum.web.reasons import reason_for
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.move_tree import START, MoveTree
from spielbaum.web.saved.service import GameService, Played, standing_of

View = dict[str, Any]
_MOST_FRAMES = 40


def summary(saved: SavedGame, node: int = START) -> View:
    """Return what the list shows. The credit is for the line through a node."""
    notes = saved.notes_for(saved.moves.end_of(node))
    credit = {key: notes.get(key) for key in ("author", "given_author", "given_moves")}
    credit["method"] = notes.get("solver", {}).get("method")
    own = fields(saved, "id", "revision", "game", "options", "seats", "name")
    return own | vars(saved.standing) | credit | {"names": notes.get("players")}


def view(service: GameService, saved: SavedGame, node: int | None = None) -> View:
    """Return the position at a node, or at the cursor, with all else that there is to show."""
    node = saved.cursor if node is None else node
    position = service.position(saved, node)
    at_cursor = service.position(saved)
    game = position.game
    moves = saved.moves
    end = moves.end_of(node)
    line = moves.path_to(end)
    learner = service.learner_in(saved, game)
    return {
        **summary(saved, node),
        **vars(standing_of(position)),
        **fields(saved, "cursor", "edits", "paused", "taught", "taught_at", "verdict"),
        "node": node,
        "at_cursor": {"over": at_cursor.over, "to_move": at_cursor.to_move},
        "opened_finished": at_cursor.over and saved.cursor == saved.source,
        "original": saved.is_original(end),
        "learner": learner and learner[1].name,
        "sides": game.sides,
        "puzzle": game.traits.side_count == 1,
        "players": service.catalog.players_for(game),
        "to_move": position.to_move,
        "prompt": game.prompt(position),
        "reason": reason_for(position),
        "remark": game.remark(position),
        "legal": {move: _shown(game, move) for move in position.moves},
        "svg": position.svg(),
        "line": [_step(game, moves, each) for each in line],
        "tree": [_branching(game, moves, each) for each in moves.nodes],
        "accuracy": _accuracy(moves, line) or _accuracy(moves, moves.line_from(START)[1:]),
    }


def view_after(service: GameService, played: Played) -> View:
    """Return the view after a move, with the pictures that lead up to it."""
    shown = view(service, played.saved, played.node)
    *earlier, move = played.after.history
    is_one_move = len(earlier) == len(played.before.history)
    shown["frames"] = frames_of(played.before, move) if is_one_move else []
    return shown | ({"notice": played.notice} if played.notice else {})


def frames_of(position: Position, move: str) -> list[str]:
    """Return the pictures between a position and the one that a move leads to."""
    return [frame.as_svg() for frame in position.game.animate(position, move)[:_MOST_FRAMES]]


def judgement_view(game: Game, judgement: Judgement) -> View:
    return dataclasses.asdict(judgement) | {
        "best_shown": _shown(game, judgement.best),
        "loss": judgement.loss,
        "mark": "!" if is_the_only_good_move(judgement) else judgement.mark,
    }


def _step(game: Game, moves: MoveTree, node: int) -> View:
    move = moves[node].move
    shown = _shown(game, move) if node != START else ""
    return {"node": node, "move": move, "shown": shown, "side": moves[node].side}


def _branching(game: Game, moves: MoveTree, node: int) -> View:
    review = moves[node].review
    links = fields(moves[node], "parent", "children", "comment")
    return _step(game, moves, node) | links | {"review": review and judgement_view(game, review)}


def _accuracy(moves: MoveTree, line: list[int]) -> list[float | None] | None:
    """Return each side's accuracy, once every move of the line has been reviewed."""
    nodes = [moves[each] for each in line]
    if not nodes or not all(node.review for node in nodes):
        return None
    return [accuracy(n.review for n in nodes if n.review and n.side == side) for side in (0, 1)]


@functools.lru_cache(maxsize=2**14)
def _shown(game: Game, move: str) -> str:
    return game.show_move(move)
