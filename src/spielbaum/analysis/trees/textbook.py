"""Minimax and alpha-beta as textbooks have them, in plain Python, with every step kept.

The players `minimax` and `alphabeta` keep no tree. The latter also orders its moves, uses a table
and searches some moves twice, which no picture could show. So a picture has a search of its own.
"""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from spielbaum.analysis.trees.picture import Node, SearchTree, gap
from spielbaum.core.game import Position
from spielbaum.core.protocol import CHANCE, MOVE, NO_MOVE, State
from spielbaum.evaluate.evaluator import Evaluator, value_of
from spielbaum.native import clone
from spielbaum.searches.minimax.stack import LARGEST_EVALUATION, final_score
from spielbaum.support.units import counted

MOST_POSITIONS = 5000
_MOST_SECONDS = 5.0
_USUAL_DEPTH = 3  # Unless a depth is asked for, only a tree that fits whole is searched deeper.
_MOST_DEPTH = 12
_MOST_COLUMNS = 26
_MOST_ROWS = 4  # Below the root, in a tree that does not fit whole.
# The moves to draw at a node on the best line, and at another. The first pair that fits is taken.
_BREADTHS = (24, 24), (8, 4), (6, 3), (9, 2), (6, 2), (4, 2), (3, 2), (2, 2), (2, 1)


@dataclass
class Visit:
    """What the search has found at one position. Scores are for the root's side."""

    move: int
    alpha: float
    beta: float
    score: float = 0.0
    has_cut_offs: bool = False
    """Whether any move below it was cut off, so that a score outside the window is only a bound."""
    best: int = NO_MOVE
    children: list["Visit"] = field(default_factory=list)
    cut: list[int] = field(default_factory=list)


class _TooLargeError(Exception):
    pass


class TextbookSearch:
    """One search to a fixed depth. The root's side maximises, and the other minimises."""

    def __init__(
        self, position: Position, evaluator: Evaluator, depth: int, prunes: bool, deadline: float
    ) -> None:
        self._game = position.game
        self._rules = position.game.rules
        self._evaluator = evaluator
        self._prunes = prunes
        self._deadline = deadline
        self._side = position.to_move
        self.depth = depth
        self.positions = 0
        self.cut_offs = 0
        self.is_complete = True
        """Whether each line that was searched has reached the end of the game."""
        self.root = self._search(position.state(), NO_MOVE, 0, -math.inf, math.inf)

    def _search(self, state: State, move: int, ply: int, alpha: float, beta: float) -> Visit:
        visit = Visit(move, alpha, beta)
        is_over = bool(self._rules.is_over(state))
        if is_over or ply == self.depth:
            self.is_complete &= is_over
            visit.score = self._leaf_score(state, ply, is_over) * (-1 if self._side else 1)
            return visit
        buffer = np.empty(self._rules.max_moves, MOVE)
        moves = buffer[: self._rules.moves(state, buffer)].tolist()
        mover = self._rules.to_move(state)
        if mover == CHANCE:  # Each outcome counts, so none has a window.
            visit.children = [self._after(state, each, ply, -math.inf, math.inf) for each in moves]
            odds = [self._rules.odds(state, each) for each in moves]
            visit.score = float(np.average([child.score for child in visit.children], weights=odds))
            return visit
        sign = 1 if mover == self._side else -1
        visit.score = -sign * math.inf
        for index, each in enumerate(moves):
            child = self._after(state, each, ply, alpha, beta)
            visit.children.append(child)
            visit.has_cut_offs |= child.has_cut_offs
            if sign * child.score > sign * visit.score:
                visit.score = child.score
                visit.best = each
            if sign > 0:
                alpha = max(alpha, visit.score)
            else:
                beta = min(beta, visit.score)
            if self._prunes and alpha >= beta and index + 1 < len(moves):
                visit.cut = moves[index + 1 :]
                visit.has_cut_offs = True
                self.cut_offs += 1
                break
        return visit

    def _after(self, state: State, move: int, ply: int, alpha: float, beta: float) -> Visit:
        self.positions += 1
        is_too_large = self.positions > MOST_POSITIONS or time.monotonic() > self._deadline
        if is_too_large and self.depth > 1:
            raise _TooLargeError
        child = clone(state)
        self._rules.play(child, move)
        return self._search(child, move, ply + 1, alpha, beta)

    def _leaf_score(self, state: State, ply: int, is_over: bool) -> float:
        """Return side 0's points, or with chance its value, which is fit to average."""
        rules = self._rules
        if self._game.traits.has_chance:
            return rules.result(state) if is_over else value_of(rules, self._evaluator, state)
        if is_over:
            return final_score(rules, state, ply)
        points = int(self._evaluator.evaluate(rules, state))
        return max(-LARGEST_EVALUATION, min(LARGEST_EVALUATION, points))


def textbook_tree(
    position: Position, evaluator: Evaluator, depth: int | None, prunes: bool
) -> SearchTree:
    """Search to the depth that is asked for, or as near to it as is quick, and draw that."""
    deadline = time.monotonic() + _MOST_SECONDS
    search = TextbookSearch(position, evaluator, 1, prunes, deadline)
    while search.depth < (depth or _MOST_DEPTH) and not search.is_complete:
        try:
            deeper = TextbookSearch(position, evaluator, search.depth + 1, prunes, deadline)
        except _TooLargeError:
            break
        if depth is None and deeper.depth > _USUAL_DEPTH and _leaves(deeper.root) > _MOST_COLUMNS:
            break
        search = deeper
    fits_whole = _leaves(search.root) <= _MOST_COLUMNS
    for breadths in _BREADTHS:
        root = _Folding(position, breadths, fits_whole, prunes).node(search.root, position)
        if root.width <= _MOST_COLUMNS:
            break
    return SearchTree(_title(search, prunes), _remarks(position, search, depth, fits_whole), root)


def _leaves(visit: Visit) -> int:
    return sum(map(_leaves, visit.children)) + len(visit.cut) or 1


def _title(search: TextbookSearch, prunes: bool) -> str:
    work = counted(search.positions, "position")
    if prunes:
        return f"Alpha-beta to depth {search.depth}: {work}, {counted(search.cut_offs, 'cut-off')}"
    return f"Minimax to depth {search.depth}: {work}"


def _remarks(
    position: Position, search: TextbookSearch, depth: int | None, fits_whole: bool
) -> tuple[str, ...]:
    side = position.game.sides[position.to_move]
    remarks = [f"Values are for {side}, who maximises. The best line is yellow."]
    if not fits_whole:
        remarks.append("+N stands for moves that were searched, and are not drawn.")
    if depth and search.depth < depth and not search.is_complete:
        remarks.append(f"Depth {depth} is too large to be searched for a picture.")
    return tuple(remarks)


class _Folding:
    """A way to turn visits into nodes, which folds the moves beyond a breadth into one."""

    def __init__(self, root: Position, breadths: tuple[int, int], is_whole: bool, prunes: bool):
        self._game = root.game
        self._last_row = math.inf if is_whole else len(root.history) + _MOST_ROWS
        self._breadths = (_MOST_COLUMNS, _MOST_COLUMNS) if is_whole else breadths
        self._is_whole = is_whole
        self._prunes = prunes

    def node(self, visit: Visit, position: Position, is_best: bool = True) -> Node:
        move = "" if visit.move == NO_MOVE else self._game.show_move(position.history[-1])
        node = Node(move, self._value(visit, position), position, is_best=is_best)
        if not visit.children or position.over or len(position.history) == self._last_row:
            return node
        if self._prunes and not position.awaits_chance:
            node.note = f"α={self._text(visit.alpha)} β={self._text(visit.beta)}"
        breadth = self._breadths[0 if is_best else 1]
        kept = sorted(visit.children, key=lambda child: child.move != visit.best)[:breadth]
        moves = {child.move for child in kept}
        node.children = [
            self.node(child, position.after([child.move]), is_best and child.move == visit.best)
            for child in visit.children
            if child.move in moves
        ]
        if left_out := len(visit.children) - len(kept):
            node.children.append(gap(left_out))
        node.children += self._cut_nodes(visit, position)
        return node

    def _cut_nodes(self, visit: Visit, position: Position) -> list[Node]:
        if self._is_whole or len(visit.cut) < 2:
            texts = position.numbered_moves()
            return [
                Node(self._game.show_move(texts[move]), "cut", is_cut=True) for move in visit.cut
            ]
        return [Node("", f"{len(visit.cut)} cut", is_cut=True, is_gap=True)]

    def _value(self, visit: Visit, position: Position) -> str:
        if position.over and not visit.children and visit.score == 0:
            return "draw"
        is_above = visit.has_cut_offs and visit.score >= visit.beta
        is_below = visit.has_cut_offs and visit.score <= visit.alpha
        return ("≥ " if is_above else "≤ " if is_below else "") + self._text(visit.score)

    def _text(self, score: float) -> str:
        if math.isinf(score):
            return "∞" if score > 0 else "−∞"
        if self._game.traits.has_chance:
            return f"{score + 0.0:+.2f}"
        if abs(score) > LARGEST_EVALUATION:
            return "win" if score > 0 else "loss"
        return str(int(score))
