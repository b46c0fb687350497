"""Test a game's keys, `bound`, `hope` and `dominant` against its rules, in plain Python.

Each of these makes a claim about the rest of the game. The audit explores a part of the game's
graph and looks for a counterexample. It works back from the ends of random games, where exact
values are cheap, and it follows two positions that share a key move by move until they differ.
"""

import itertools
import math
import random
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from spielbaum.core.protocol import State
from spielbaum.games.user.examiner import Examiner, spelt
from spielbaum.games.user.plain_rules import UnguardedRules
from spielbaum.native import StateView, clone, new_rng
from spielbaum.native.state_view import fields_of
from spielbaum.support.errors import GameError, OutgrownError

KEYS = "key", "search_key", "canonical_key"
_AUDITED = {*KEYS, "bound", "hope", "dominant"}
_ROUNDING = 2e-6  # Scores with fractions are compared to six decimal places.
_ENDGAME = 150  # Positions to visit at the end of each random game.
_NEIGHBOURHOOD = 60  # Positions to visit round one of its positions, where moves transpose.
_DRAWN_POSITIONS = 8
_DRAWS_A_MOVE = 300


@dataclass(eq=False)
class _Node:
    """A position, with what is known of the outcomes that can follow it."""

    state: State
    parent: "tuple[_Node, int] | None"
    """The position and the move by which it was first reached."""
    legal: list[int]
    side: int = 0
    score: float = 0
    """A puzzle's score so far."""
    keys: dict[str, int] = field(default_factory=dict)
    children: dict[int, "_Node"] = field(default_factory=dict)
    lowest: float = math.inf
    highest: float = -math.inf
    value: float | None = None
    """The outcome with perfect play, once every line is known."""


class _SpentError(Exception):
    """This is raised to end an audit that has used its positions or its time."""


class Audit:
    """A search for counterexamples, which raises a `GameError` for the first."""

    def __init__(self, examiner: Examiner, positions: int, seconds: float) -> None:
        self._examiner = examiner
        self._defined = examiner.defined
        self._keys = [name for name in KEYS if name in examiner.defined]
        self._positions = positions
        self._longest = positions // 10  # Moves in one line, since a game may be endless.
        self._end = time.thread_time() + seconds
        self._chance = random.Random(0)
        self._nodes: dict[bytes, _Node] = {}
        self._first_with_key: dict[tuple[object, ...], _Node] = {}
        self._pairs: list[tuple[str, _Node, _Node]] = []
        self.unkeyed: set[str] = set()
        """The fields in which positions with the same `key` have differed."""

    def run(self, states: Sequence[State]) -> None:
        """Test the shortcuts in these states and in what follows them."""
        if self._defined.isdisjoint(_AUDITED):
            return
        try:
            roots = [self._node(clone(state), None) for state in states]
            # A small game with cycles never runs out of positions, so the rounds are limited too.
            for root in itertools.islice(itertools.cycle(roots), self._positions // 4):
                self._follow_some_pairs()
                if root.value is None:
                    self._explore_a_game(root)
            while self._pairs:
                self._follow_some_pairs()
        except (_SpentError, OutgrownError):
            pass

    def _node(self, state: State, parent: tuple[_Node, int] | None) -> _Node:
        if known := self._nodes.get(state.tobytes()):
            return known
        if len(self._nodes) >= self._positions:
            raise _SpentError
        node = self._nodes[state.tobytes()] = _Node(state, parent, [])
        try:
            self._examine(node)
        except GameError as mistake:
            cause, *source = str(mistake).split("\n")
            where = f"{cause.rstrip('.')}. That is {self._place_of(node)}."
            raise GameError("\n".join([where, *source])) from mistake.__cause__
        self._check_claims(node)
        for name in self._keys:
            self._file_under_key(name, node)
        return node

    def _examine(self, node: _Node) -> None:
        examiner = self._examiner
        node.legal = examiner.legal_moves(node.state)
        node.keys = {name: examiner.ask(name, node.state) for name in self._keys}
        if not examiner.has_rivals:
            node.score = examiner.outcome(node.state)
        if examiner.has_turns and node.legal:
            node.side = examiner.ask("to_move", node.state)
        if not node.legal:
            node.lowest = node.highest = node.value = examiner.outcome(node.state)

    def _child(self, node: _Node, move: int) -> _Node:
        if time.thread_time() > self._end:
            raise _SpentError
        if move not in node.children:
            state = clone(node.state)
            self._examiner.rules.play(state, move)
            node.children[move] = self._node(state, (node, move))
        return node.children[move]

    def _explore_a_game(self, root: _Node) -> None:
        """Play a random game, and solve as much of its end as is cheap."""
        line = [root]
        while line[-1].value is None and len(line) <= self._longest:
            line.append(self._child(line[-1], self._chance.choice(line[-1].legal)))
        allowance = _ENDGAME if line[-1].value is not None else 0
        for node in reversed(line):
            allowance = self._solve(node, allowance)
        if self._keys:
            self._explore_round(self._chance.choice(line))

    def _solve(self, node: _Node, allowance: int) -> int:
        """Search depth first, and return what is left of the allowance of positions."""
        if node.value is not None:
            return allowance
        for move in node.legal:
            if allowance > 0:
                allowance = self._solve(self._child(node, move), allowance - 1)
        self._back_up(node)
        return allowance

    def _explore_round(self, centre: _Node) -> None:
        waiting = deque((centre, move) for move in centre.legal)
        for _ in range(_NEIGHBOURHOOD):
            if waiting:
                child = self._child(*waiting.popleft())
                waiting.extend((child, move) for move in child.legal)

    def _back_up(self, node: _Node) -> None:
        children = node.children.values()
        known = node.lowest, node.highest
        node.lowest = min([node.lowest, *(child.lowest for child in children)])
        node.highest = max([node.highest, *(child.highest for child in children)])
        values = [child.value for child in children if child.value is not None]
        if len(values) == len(node.legal):
            node.value = min(values) if node.side else max(values)
        if (node.lowest, node.highest) != known:
            self._check_claims(node)
        if "dominant" in self._defined:
            self._check_dominant(node)

    def _check_claims(self, node: _Node) -> None:
        """Test `bound` and `hope` against the outcomes that are known to be reachable."""
        examiner = self._examiner
        if "bound" in self._defined:
            bound = examiner.ask("bound", node.state)
            if node.highest > examiner.oriented(bound) + _ROUNDING:
                reached = examiner.oriented(node.highest)
                problem = f"gave {bound} {self._place_of(node)}, yet the score can become {reached}"
                raise examiner.mistake("bound", problem)
        if "hope" in self._defined and node.legal:
            for side, can_win in enumerate((node.highest > 0, node.lowest < 0)):
                if examiner.ask("hope", node.state, side) == 0 and can_win:
                    problem = f"has ruled out side {side} {self._place_of(node)}, yet it can win"
                    raise examiner.mistake("hope", problem)

    def _check_dominant(self, node: _Node) -> None:
        examiner = self._examiner
        for move, child in node.children.items():
            other = examiner.ask("dominant", node.state, move)
            if other not in node.legal:
                problem = f"returned {other} {self._place_of(node)}, which is not legal"
                raise examiner.mistake("dominant", problem)
            value = node.children[other].value if other in node.children else None
            if value is not None and child.highest > value + _ROUNDING:
                worse, better = (examiner.move_text(node.state, each) for each in (other, move))
                problem = f"prefers {worse} to {better} {self._place_of(node)}, yet that is worse"
                raise examiner.mistake("dominant", problem)

    def _file_under_key(self, name: str, node: _Node) -> None:
        first = self._first_with_key.setdefault(self._entry(name, node), node)
        if name == "key":
            same_key = self._first_with_key.setdefault((name, node.keys[name]), node)
            self.unkeyed.update(self._differing_fields(same_key, node))
            if set(same_key.legal) != set(node.legal):
                raise self._clash(name, same_key, node)
        if first is not node and (first.legal or node.legal):
            if not _look_alike(first, node):
                raise self._clash(name, first, node)
            self._pairs.append((name, first, node))

    def _entry(self, name: str, node: _Node) -> tuple[object, ...]:
        """Return what a search's table tells positions apart by, which is more than the key."""
        side = node.side if name == "canonical_key" else None
        return name, node.keys[name], side, round(node.score, 6)

    def _follow_some_pairs(self) -> None:
        for _ in range(min(len(self._pairs), 8)):
            self._follow(*self._pairs.pop(self._chance.randrange(len(self._pairs))))

    def _follow(self, name: str, one: _Node, other: _Node) -> None:
        """Play matching moves in two positions that share a key. They must go on alike."""
        left, right = one, other
        for _ in range(self._longest):
            if left.value is not None and right.value is not None:
                if abs(left.value - right.value) > _ROUNDING:
                    raise self._clash(name, one, other)
                return
            if left is right:
                return
            move = self._chance.choice(left.legal)
            left = self._child(left, move)
            matches = self._matches(name, left, right, move)
            if not matches:  # A key need not notice every symmetry.
                return
            if not _look_alike(left, matches[-1]):
                raise self._clash(name, one, other)
            right = matches[-1]

    def _matches(self, name: str, wanted: _Node, node: _Node, move: int) -> list[_Node]:
        """Return the node's children that stand for `wanted`, up to the first that is like it."""
        if name == "key":
            return [self._child(node, move)] if move in node.legal else []
        matches = []
        for each in sorted(node.legal, key=move.__ne__):
            child = self._child(node, each)
            if self._entry(name, child) == self._entry(name, wanted):
                matches.append(child)
                if _look_alike(child, wanted):
                    break
        return matches

    def _clash(self, name: str, one: _Node, other: _Node) -> GameError:
        fields = ", ".join(self._differing_fields(one, other))
        places = f"One is {self._place_of(one)}, and the other {self._place_of(other)}"
        problem = f"is the same for two positions that do not go on alike. They differ in {fields}"
        return self._examiner.mistake(name, f"{problem}. {places}")

    def _place_of(self, node: _Node) -> str:
        """Say how a position is reached, in words that can follow `That is`."""
        texts = []
        while node.parent:
            node, move = node.parent
            texts.append(self._examiner.move_text(node.state, move))
        moves = f"after the moves {spelt(texts[::-1])}"
        if node.state.tobytes() == self._examiner.rules.start().tobytes():
            return moves if texts else "at the start"
        fields = ", ".join(f"{name}={text}" for name, text in self._fields(node).items())
        shown = f"the state ({fields[:300]}{'…' * (len(fields) > 300)})"
        return f"{moves} from {shown}" if texts else f"at {shown}"

    def _fields(self, node: _Node) -> dict[str, str]:
        """Return each field of the state as its author knows it, in writing."""
        rules = self._examiner.rules
        is_users = isinstance(rules, UnguardedRules)
        fields = rules.describe(node.state) if is_users else fields_of(StateView(node.state))
        plain = (each.tolist() if hasattr(each, "tolist") else each for each in fields.values())
        return dict(zip(map(str, fields), map(str, plain), strict=True))

    def _differing_fields(self, one: _Node, other: _Node) -> list[str]:
        if one is other:
            return []
        theirs = self._fields(other)
        return [name for name, text in self._fields(one).items() if theirs.get(name) != text]


def require_every_move_drawn(examiner: Examiner, line: Sequence[int]) -> None:
    """Refuse a `random_move` that never draws some legal move in the first positions of a game."""
    state = clone(examiner.rules.start())
    rng = new_rng(0)
    for played in line[:_DRAWN_POSITIONS]:
        missing = set(examiner.legal_moves(state))
        for _ in range(_DRAWS_A_MOVE * len(missing)):
            missing.discard(examiner.rules.random_move(state, rng))
            if not missing:
                break
        else:
            move = examiner.move_text(state, min(missing))
            raise examiner.mistake("random_move", f"never draws the legal move {move}")
        examiner.rules.play(state, played)


def _look_alike(one: _Node, other: _Node) -> bool:
    if one.legal or other.legal:
        return (len(one.legal), one.side) == (len(other.legal), other.side)
    return abs(one.highest - other.highest) <= _ROUNDING
