"""`astar`: best-first search, for puzzles whose moves can be undone (weighted A*, Pohl, 1970).

It stores each position once, and always expands the one whose `bound` is best. A position is
dropped if its `bound` cannot beat the best game, so that game is optimal once none is left.

The gap between the score so far and the `bound` is an estimate of the rest of the game. The first
round gives it much weight, which finds some game soon. Each better game begins a round with less.
"""

import enum
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, TOO_LONG, Rules, State
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    blank,
    blanks,
    copies,
    copy_record,
    kernel,
    mix,
    scratch,
    size_of,
    stopped,
    unsigned,
)
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.graph.fingerprints import NO_NODE, copy_whole, find_slot
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame, best_game, count_playout
from spielbaum.searches.puzzle.method import Method, Searcher
from spielbaum.support.errors import OutgrownError
from spielbaum.support.machine import default_memory, require_memory
from spielbaum.support.units import show_size

NO_END = "No game comes to an end."
_WEIGHTS = 8.0, 3.0, 2.0, 1.5, 1.25, 1.0
_NO_BOUND = 2**62
_USUAL_MEMORY = 256 * 2**20
_NODE = blank(
    hash=np.int64,
    check=np.int64,  # This is the score so far, which a key may leave out.
    parent=np.int32,
    move=MOVE,
    depth=np.int32,
)
_ITEM = blank(priority=np.float64, gap=np.float32, node=np.int32)
_SLOTS_A_NODE = 2
_IMPROVED, _PAUSED, _EXHAUSTED, _FULL = range(4)


class Status(enum.Enum):
    """Why the search has returned."""

    IMPROVED = _IMPROVED
    PAUSED = _PAUSED
    EXHAUSTED = _EXHAUSTED
    FULL = _FULL


class Frontier(NamedTuple):
    states: Array
    nodes: Array
    lookup: Array
    heap: Array  # The nodes that wait to be expanded, in a binary heap with the best on top.
    child: State
    info: Record


@kernel
def best_first(game: Rules, frontier: Frontier, stop: Array) -> int:
    """Expand nodes until there is a better game, or none is left, or a limit is reached."""
    info = frontier.info
    moves = scratch(game.max_moves, MOVE)
    if info.stored == 0:
        _add(game, frontier, NO_NODE, NO_MOVE)
    while info.waiting:
        index = int(frontier.heap[0].node)
        state = frontier.states[unsigned(index)]
        if game.bound(state) <= info.best_score:  # The best game is newer than the node.
            _pop(frontier)
            continue
        count = game.moves(state, moves)
        if info.stored + count > len(frontier.nodes):
            return _FULL
        _pop(frontier)
        info.expanded += 1
        if count == 0 and game.score(state) > info.best_score:
            info.best_score = game.score(state)
            info.best_node = index
            return _IMPROVED
        for offset in range(count if frontier.nodes[unsigned(index)].depth < info.longest else 0):
            copy_whole(game, frontier.child, state)
            game.play(frontier.child, int(moves[unsigned(offset)]))
            _add(game, frontier, index, int(moves[unsigned(offset)]))
        if info.expanded >= info.budget or stopped(stop):
            return _PAUSED
    return _EXHAUSTED


@kernel
def _add(game: Rules, frontier: Frontier, parent: int, move: int) -> None:
    """Store `frontier.child` and let it wait, unless it is hopeless or stored already."""
    info = frontier.info
    state = frontier.child
    bound = game.bound(state)
    if bound <= info.best_score:
        return
    score = game.score(state)
    hashed = mix(mix(game.canonical_key(state)) ^ score)
    slot = unsigned(find_slot(frontier.lookup, frontier.nodes, hashed, score))
    if frontier.lookup[slot] != NO_NODE:
        return
    index = int(info.stored)
    info.stored += 1
    frontier.lookup[slot] = index
    copy_record(frontier.states[unsigned(index)], state)
    node = frontier.nodes[unsigned(index)]
    node.hash = hashed
    node.check = score
    node.parent = parent
    node.move = move
    node.depth = 0 if parent == NO_NODE else frontier.nodes[unsigned(parent)].depth + 1
    info.deepest = max(info.deepest, node.depth)
    if bound >= _NO_BOUND:  # The cheapest goes first, or else the oldest.
        _push(frontier, float(score) if game.merit_scale < 0 else 0.0, 0.0, index)
        return
    gap = float(bound - score)
    info.has_gaps |= gap != 0
    weighted = gap * info.weight if gap < 0 else gap / info.weight
    _push(frontier, score + weighted, abs(gap), index)


@kernel
def _goes_first(one: Record, other: Record) -> bool:
    """Return whether `one` comes first: by priority, then by nearness to its bound, then by age."""
    if one.priority != other.priority:
        return bool(one.priority > other.priority)
    return bool(one.gap < other.gap if one.gap != other.gap else one.node < other.node)


@kernel
def _push(frontier: Frontier, priority: float, gap: float, node: int) -> None:
    heap = frontier.heap
    item = heap[-1]  # The last place is never in use.
    item.priority = priority
    item.gap = gap
    item.node = node
    place = int(frontier.info.waiting)
    frontier.info.waiting += 1
    while place and _goes_first(item, heap[unsigned((place - 1) // 2)]):
        copy_record(heap[unsigned(place)], heap[unsigned((place - 1) // 2)])
        place = (place - 1) // 2
    copy_record(heap[unsigned(place)], item)


@kernel
def _pop(frontier: Frontier) -> None:
    heap = frontier.heap
    frontier.info.waiting -= 1
    size = int(frontier.info.waiting)
    item = heap[unsigned(size)]
    place = 0
    while 2 * place + 1 < size:
        below = 2 * place + 1
        below += below + 1 < size and _goes_first(heap[unsigned(below + 1)], heap[unsigned(below)])
        if _goes_first(item, heap[unsigned(below)]):
            break
        copy_record(heap[unsigned(place)], heap[unsigned(below)])
        place = below
    if size:
        copy_record(heap[unsigned(place)], item)


class BestFirstSearch:
    """The search and its buffers. Any thread may read its progress."""

    def __init__(
        self, game: Rules, root: State, memory: int, best: FoundGame, longest: int = UNLIMITED
    ) -> None:
        """Set up a search for games that beat `best` in at most `longest` moves."""
        require_memory(memory)
        node_size = size_of(root) + size_of(_NODE) + size_of(_ITEM) + 4 * _SLOTS_A_NODE
        capacity = min(memory // node_size + 1, 2**30)
        counters = "stored", "waiting", "expanded", "budget", "deepest", "longest"
        self._info = blank(
            **dict.fromkeys((*counters, "best_score", "best_node"), np.int64),
            weight=np.float64,
            has_gaps=np.bool_,  # Without any, the weight makes no difference.
        )
        self._info.longest = longest
        self._frontier = Frontier(
            states=blanks(root, capacity),
            nodes=blanks(_NODE, capacity),
            lookup=np.empty(_SLOTS_A_NODE * capacity, np.int32),
            heap=blanks(_ITEM, capacity + 1),
            child=copies(root, 1)[0],
            info=self._info,
        )
        self._root = root
        self._weights = list(_WEIGHTS)
        self.best = best
        self.best_state = root
        self._begin_round()
        self._best_first = bind(best_first, game).compiled(self._frontier, StopFlag().cell)

    @property
    def nodes(self) -> int:
        return int(self._info.expanded)

    @property
    def depth(self) -> int:
        return int(self._info.deepest)

    def advance(self, stop: StopFlag, nodes: int = UNLIMITED) -> Status:
        """Search on, for at most so many more nodes."""
        info = self._info
        info.budget = min(self.nodes + nodes, UNLIMITED)
        info.best_score = self.best.merit
        status = Status(self._best_first(self._frontier, stop.cell))
        if status is Status.IMPROVED:
            self.best = FoundGame(int(info.best_score), self._line_to(int(info.best_node)))
            self.best_state = copies(self._frontier.states[info.best_node], 1)[0]
            if info.has_gaps and self._weights:
                self._begin_round()
        return status

    def _begin_round(self) -> None:
        self._info.weight = self._weights.pop(0)
        self._info.stored = self._info.waiting = 0
        self._frontier.lookup[:] = NO_NODE
        copy_record(self._frontier.child, self._root)

    def _line_to(self, index: int) -> tuple[int, ...]:
        nodes = self._frontier.nodes
        moves = []
        while nodes[index].parent != NO_NODE:
            moves.append(int(nodes[index].move))
            index = int(nodes[index].parent)
        return tuple(reversed(moves))


@dataclass(frozen=True)
class AStar(Method):
    """Best-first search by the puzzle's `bound`, for puzzles whose moves can be undone."""

    name = "astar"
    uses_chance = False

    def searcher(self, game: Rules, context: Context) -> Searcher:
        return _AStarSearcher(game, context, self.memory or default_memory(_USUAL_MEMORY))


class _AStarSearcher(Searcher):
    """`astar` at work. A checkpoint keeps only its best games, from which it begins again."""

    def __init__(self, game: Rules, context: Context, memory: int) -> None:
        self.context = context
        self._game = game
        self._memory = memory
        self._search = BestFirstSearch(game, context.root, memory, NO_GAME, game.max_length)

    def state(self) -> tuple[Any, ...]:
        return (self.context,)

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        self._search.best = max(self._search.best, guide)

    def advance(self, stop: StopFlag) -> bool:
        search = self._search
        context = self.context
        counters = context.counters
        search.best = max(search.best, best_game(context))
        before = search.nodes
        status = search.advance(stop, int(counters.budget - counters.playouts))
        counters.playouts += search.nodes - before - (status is Status.IMPROVED)
        if status is Status.IMPROVED:
            length = len(search.best.line)
            context.line[:length] = search.best.line
            count_playout(self._game, context, search.best_state, length)
        if status in (Status.FULL, Status.EXHAUSTED) and search.best == NO_GAME:
            if search.depth == self._game.max_length:
                raise OutgrownError(TOO_LONG)
            if status is Status.EXHAUSTED:
                raise OutgrownError(NO_END)
        if status is Status.FULL:
            raise OutgrownError(f"The positions outgrew the memory of {show_size(self._memory)}.")
        return status is Status.EXHAUSTED
