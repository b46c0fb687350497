"""How saved games look to a page."""

import dataclasses
import functools
from typing import Any

from spielbaum.analysis.review import accuracy, is_the_only_good_move, total_luck
from spielbaum.core.game import Game, Position
from spielbaum.formats.annotations import Judgement
from spielbaum.support.plain import fields
from spielbaum.web.reasons import reason_for
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.move_tree import START, MoveTree, Node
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


def view(
    service: GameService, saved: SavedGame, node: int | None = None, seat: int | None = None
) -> View:
    """Return the position at a node, or at the cursor, with all else that there is to show.

    While a game has secrets, all comes from the view of the service's `viewer`.
    """
    node = saved.cursor if node is None else node
    position = service.shown(saved, node, seat)
    at_cursor = service.position(saved)
    game = position.game
    moves = _as_seen(service, saved, seat) if saved.has_secrets else saved.moves
    end = moves.end_of(node)
    line = moves.path_to(end)
    reviewed = _reviewed(moves, line) or _reviewed(moves, moves.line_from(START)[1:])
    learner = service.learner_in(saved, game)
    is_covered = saved.has_secrets and service.viewer(saved, seat) is None
    is_due = is_covered and service.viewer(saved, at_cursor.to_move) is not None
    return {
        **summary(saved, node),
        **vars(standing_of(position)),
        **fields(saved, "cursor", "edits", "paused", "taught", "taught_at", "verdict"),
        "has_secrets": saved.has_secrets,
        "hand_over": at_cursor.to_move if is_due else None,
        "node": node,
        "at_cursor": {"over": at_cursor.over, "to_move": at_cursor.to_move},
        "opened_finished": at_cursor.over and saved.cursor == saved.source,
        "original": saved.is_original(end),
        "learner": learner and learner[1].name,
        "sides": game.sides,
        "puzzle": not game.traits.has_players,
        "zero_sum": game.traits.is_zero_sum,
        "players": service.catalog.players_for(game),
        "to_move": position.to_move,
        "prompt": game.prompt(position),
        "reason": reason_for(position),
        "remark": None if saved.has_secrets else game.remark(position),
        "legal": {move: _shown(game, move) for move in position.moves},
        "svg": position.svg(),
        "line": [_step(game, moves, each) for each in line],
        "tree": [_branching(game, moves, each) for each in moves.nodes],
        "accuracy": _accuracy(game, reviewed),
        "luck": total_luck(each.review for each in reviewed if each.review),
    }


def _as_seen(service: GameService, saved: SavedGame, seat: int | None) -> MoveTree:
    """Return only the main line, with each move named as the viewer knows it."""
    line = saved.moves.line_from(START)
    names = "", *service.shown(saved, line[-1], seat).history
    nodes = {}
    for at, (number, name) in enumerate(zip(line, names, strict=True)):
        node = saved.moves[number]
        nodes[number] = Node(node.parent, name, node.side, line[at + 1 : at + 2], node.comment)
    return MoveTree(nodes, saved.moves.newest)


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


def _reviewed(moves: MoveTree, line: list[int]) -> list[Node]:
    """Return a line's nodes, once every one of them has been reviewed."""
    nodes = [moves[each] for each in line]
    return nodes if all(node.review for node in nodes) else []


def _accuracy(game: Game, reviewed: list[Node]) -> list[float | None] | None:
    sides = range(len(game.sides) if reviewed else 0)
    return [accuracy(n.review for n in reviewed if n.review and n.side == s) for s in sides] or None


@functools.lru_cache(maxsize=2**14)
def _shown(game: Game, move: str) -> str:
    return game.show_move(move)
