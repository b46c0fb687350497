"""How saved games look to a page."""

import dataclasses
import functools
from typing import Any

from spielbaum.analysis.review import accuracy
from spielbaum.core.game import Game
from spielbaum.formats.annotations import Judgement
from spielbaum.support.plain import fields
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.move_tree import START, MoveTree
from spielbaum.web.saved.service import GameService, Played, standing_of

View = dict[str, Any]
_MOST_FRAMES = 40


def summary(saved: SavedGame, node: int | None = None) -> View:
    """What the list shows. The credit is for the line through a node, or through the cursor."""
    notes = saved.notes_for(saved.end_of_line(saved.cursor if node is None else node))
    credit = {key: notes.get(key) for key in ("author", "given_author", "given_moves")}
    credit["method"] = notes.get("solver", {}).get("method")
    own = fields(saved, "id", "revision", "game", "options", "seats", "name")
    return own | vars(saved.standing) | credit | {"names": notes.get("players")}


def view(service: GameService, saved: SavedGame, node: int | None = None) -> View:
    """The position at a node, or at the cursor, with all else that there is to show."""
    node = saved.cursor if node is None else node
    position, standing = service.position(saved, node), service.position(saved)
    game, moves, end = position.game, saved.moves, saved.end_of_line(node)
    line, learner = moves.path_to(end), service.learner_in(saved, game)
    return {
        **summary(saved, node),
        **vars(standing_of(position)),
        **fields(saved, "cursor", "edits", "paused", "taught", "verdict"),
        "node": node,
        "at_cursor": {"over": standing.over, "to_move": standing.to_move},
        "original": saved.is_original(end),
        "learner": learner and learner[1].name,
        "sides": game.sides,
        "puzzle": game.is_puzzle,
        "players": service.catalog.players_for(game),
        "to_move": position.to_move,
        "prompt": game.prompt(position),
        "remark": game.remark(position),
        "legal": {move: _shown(game, move) for move in position.moves},
        "svg": position.svg(),
        "line": [_step_with_others(game, moves, each) for each in line],
        "tree": [_branching(game, moves, each) for each in moves.nodes],
        "accuracy": _accuracy(moves, line) or _accuracy(moves, moves.line_from(START)[1:]),
    }


def view_after(service: GameService, played: Played) -> View:
    """With the pictures that lead up to it."""
    before, after = played.before, played.after
    is_one_move = len(after.history) == len(before.history) + 1
    frames = before.game.animate(before, after.history[-1])[:_MOST_FRAMES] if is_one_move else []
    shown = view(service, played.saved, played.node)
    shown["frames"] = [frame.as_svg() for frame in frames]
    return shown | ({"notice": played.notice} if played.notice else {})


def judgement_view(game: Game, judgement: Judgement) -> View:
    return dataclasses.asdict(judgement) | {"best_shown": _shown(game, judgement.best)}


def _step(game: Game, moves: MoveTree, node: int) -> View:
    move = moves[node].move
    shown = _shown(game, move) if node != START else ""
    return {"node": node, "move": move, "shown": shown, "side": moves[node].side}


def _step_with_others(game: Game, moves: MoveTree, node: int) -> View:
    siblings = moves[moves[node].parent].children
    others = [_step(game, moves, each) for each in siblings if each != node]
    return _step(game, moves, node) | {"others": others}


def _branching(game: Game, moves: MoveTree, node: int) -> View:
    review = moves[node].review
    links = fields(moves[node], "parent", "children", "comment")
    return _step(game, moves, node) | links | {"review": review and judgement_view(game, review)}


def _accuracy(moves: MoveTree, line: list[int]) -> list[float | None] | None:
    """Of each side, once every move of the line has been reviewed."""
    nodes = [moves[each] for each in line]
    if not nodes or not all(node.review for node in nodes):
        return None
    return [accuracy(n.review for n in nodes if n.review and n.side == side) for side in (0, 1)]


@functools.lru_cache(maxsize=2**14)
def _shown(game: Game, move: str) -> str:
    return game.show_move(move)
