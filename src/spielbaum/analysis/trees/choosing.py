"""The picture that suits a player: its own tree, a textbook's, or only its moves' values."""

import heapq
import itertools
from collections.abc import Callable, Sequence

from spielbaum.analysis.trees.picture import Node, SearchTree, gap
from spielbaum.analysis.trees.textbook import textbook_tree
from spielbaum.core.game import Position
from spielbaum.searches.minimax.alphabeta_player import AlphaBeta
from spielbaum.searches.minimax.iterative_deepening import DeepeningPlayer
from spielbaum.searches.perfect import Perfect
from spielbaum.searches.player import Analysis, Engine, Limits, MoveValue, Player
from spielbaum.support.units import counted

_MOST_NODES = 30
_MOST_ROWS = 5  # Below the root.
_FIRST_MOVES = 5
_LATER_MOVES = 3
_ONLY_FIRST_MOVES = 20  # A tree with one row has room for so many.
_LOOK_UP = Limits(0.02)
_OPPOSITE = {"win": "loss", "loss": "win", "draw": "draw"}
MovesAt = Callable[[Position], Sequence[MoveValue]]
"""Such a function returns what is known of a position's moves, the best first."""


def tree_of(player: Player, engine: Engine, found: Analysis) -> SearchTree:
    """Return the picture of the search that a player's engine has just made."""
    root = found.position
    if isinstance(player, DeepeningPlayer):
        evaluator = player.evaluator(root.game)
        return textbook_tree(root, evaluator, player.depth, prunes=isinstance(player, AlphaBeta))

    def in_the_tree(position: Position) -> list[MoveValue]:
        texts = position.numbered_moves()
        known = engine.moves_after(position.numbers[len(root.numbers) :]).items()
        return [
            MoveValue(texts[move], each.value, each.result, each.details)
            for move, each in known
            if each.details["visits"] or each.result
        ]

    def in_the_table(position: Position) -> Sequence[MoveValue]:
        return engine.think(position, _LOOK_UP, thorough=True).moves

    title = f"The moves as {player.name} values them"
    moves_at: MovesAt | None = None
    if engine.moves_after(()):
        title = f"Monte Carlo tree search: {counted(found.nodes, 'simulation')}"
        moves_at = in_the_tree
    elif isinstance(player, Perfect):
        title = "Perfect play"
        moves_at = in_the_table
    node = _grown(found, moves_at if root.game.traits.is_combinatorial else None)
    remarks = [f"Values are for {root.game.sides[root.to_move]}. The best line is yellow."]
    if moves_at is in_the_tree:
        remarks.append("The number under a node counts its visits. More visits thicken an edge.")
    if any(each.is_gap for each in node.walk()):
        remarks.append("+N stands for moves that are not drawn.")
    return SearchTree(title, tuple(remarks), node)


def _grown(found: Analysis, moves_at: MovesAt | None) -> Node:
    """Return a root with the best line, and then the most visited or else the nearest nodes."""
    start = found.position
    visits = sum(each.details.get("visits", 0) for each in found.moves)
    value = found.result or _text(found.moves[0].value)
    root = Node("", value, start, f"{visits:,}" if visits else "", is_best=True)
    waiting: list[tuple[tuple[bool, float, int], Node, MoveValue]] = []
    counts: list[tuple[Node, int]] = []
    order = itertools.count()
    last_row = len(start.history) + _MOST_ROWS

    def offer(parent: Node, moves: Sequence[MoveValue], most: int) -> None:
        counts.append((parent, len(moves)))
        if parent.is_best and parent.position:  # Follow the line that the analysis has named.
            expected = found.line[len(parent.position.history) - len(start.history) :][:1]
            moves = sorted(moves, key=lambda each: each.move not in expected)
        for index, move in enumerate(moves[:most]):
            is_best = parent.is_best and index == 0
            rank = not is_best, -move.details.get("visits", 0), next(order)
            heapq.heappush(waiting, (rank, parent, move))

    offer(root, found.moves, _FIRST_MOVES if moves_at else _ONLY_FIRST_MOVES)
    for _ in range(_MOST_NODES):
        if not waiting:
            break
        (is_aside, *_), parent, move = heapq.heappop(waiting)
        child = _node(start, parent, move, visits, is_best=not is_aside)
        parent.children.append(child)
        position = child.position
        if moves_at and position and not position.over and len(position.history) < last_row:
            offer(child, moves_at(position), _LATER_MOVES)
    for parent, count in counts:
        if 0 < len(parent.children) < count:
            parent.children.append(gap(count - len(parent.children)))
    return root


def _node(start: Position, parent: Node, move: MoveValue, total: float, is_best: bool) -> Node:
    before = parent.position
    assert before
    if before.to_move == start.to_move:
        value = move.result or _text(move.value)
    else:
        value = _OPPOSITE[move.result] if move.result else _text(move.value and -move.value)
    visits = move.details.get("visits")
    return Node(
        start.game.show_move(move.move),
        value,
        None if before.has_secrets else before.play_legal(move.move),
        "" if visits is None else f"{visits:,}",
        visits / total if visits else 0.0,
        is_best,
    )


def _text(value: float | None) -> str:
    if value is None:
        return "?"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:+.2f}"
