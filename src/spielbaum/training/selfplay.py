"""Whole games in compiled code: a network against itself to learn from, or against another."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import MOVE, State, TwoPlayerRules
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    blank,
    blanks,
    kernel,
    new_rng,
    random_below,
    random_fraction,
    unsigned,
)
from spielbaum.nnue.accumulator import Accumulator, new_accumulator
from spielbaum.nnue.network import Network
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.mcts.puct import DOUBT, NODE, estimate, mcts
from spielbaum.searches.mcts.tree import LOSS, OPEN, Tree, new_tree
from spielbaum.training.endgames import Endgames

LONGEST_GAME = 1024  # A longer one is cut off, and counts as its last search has judged it.
_LONGEST_UNBOUNDED = 400  # So is this one, if the rules would let it go on for ever.
_OPENING = 4  # Up to this many random moves open a game.
EXPLORATION = 0.18  # A small search does best if it is narrow.
# These two and `DOUBT` grow in proportion to the exploration.
_RANDOM_MOVE = 0.04  # The chance of one later on, since a search must judge such moves too.
_NOISE = 0.04  # It is added to each move's reward, so that games differ.


class Games(NamedTuple):
    """Games one after another: each move, and the reward that its mover could expect before it."""

    lengths: Array
    moves: Array
    targets: Array

    @classmethod
    def joined(cls, many: Sequence["Games"]) -> "Games":
        return cls(*map(np.concatenate, zip(*many, strict=True)))


@kernel
def play_game(
    game: TwoPlayerRules,
    tree: Tree,
    accumulators: tuple[Accumulator, Accumulator],
    start: State,
    log: Record,
    stop: Array,
    nodes: int,
) -> float:
    """The reward for side 0. Of two networks each plays a side, and one alone explores."""
    head, state, explores = tree.head, tree.root_state, log.explores
    opening = random_below(tree.rng, _OPENING + 1) if explores else _OPENING
    game.copy(state, start)
    log.length, head.used, reward = 0, len(tree.nodes), 0.5
    while not game.is_over(state) and log.length < log.longest:
        ply, side = int(log.length), int(game.to_move(state))
        if not explores or head.used + nodes * game.max_moves > len(tree.nodes):
            head.root, head.used = 0, 1
            root = tree.nodes[0]
            root.total = root.visits = root.first = root.count = root.mover = root.proof = 0
        head.simulations = head.deepest = 0
        mcts(game, tree, accumulators[side & 1], stop, nodes, LONGEST_GAME)
        best = choose(tree, 0.0)
        chosen = choose(tree, _NOISE) if explores else best
        if ply < opening or (explores and random_fraction(tree.rng) < _RANDOM_MOVE * _scale(tree)):
            root = tree.nodes[unsigned(head.root)]
            chosen = int(root.first) + random_below(tree.rng, root.count)
        log.moves[ply], log.sides[ply] = tree.nodes[chosen].move, side
        log.targets[ply] = abs(side - worth(tree, tree.nodes[best]))
        log.expected[ply] = reward = abs(side - worth(tree, tree.nodes[chosen]))
        if log.imitate:
            log.targets[ply] = 0.5 + 0.5 * np.tanh(game.evaluate(state) / game.decisive_lead)
        game.play(state, int(log.moves[ply]))
        head.root, log.length = chosen, ply + 1
    return reward


@kernel
def _scale(tree: Tree) -> float:
    return float(tree.head.exploration) / EXPLORATION


@kernel
def worth(tree: Tree, node: Record) -> float:
    return float(estimate(tree, node) if node.proof == OPEN else node.minimax)


@kernel
def choose(tree: Tree, noise: float) -> int:
    """The root's best child."""
    root, best, highest = tree.nodes[unsigned(tree.head.root)], 0, -np.inf
    for index in range(root.first, root.first + root.count):
        child = tree.nodes[index]
        bonus = noise * random_fraction(tree.rng) if noise else 0.0
        bonus -= DOUBT / np.sqrt(child.visits) if child.proof == OPEN else 0.0
        merit = worth(tree, child) + _scale(tree) * bonus
        merit += 0 if child.proof == OPEN else child.proof - LOSS - 1
        best, highest = (index, merit) if merit > highest else (best, highest)
    return int(best)


@kernel
def look_back(game: TwoPlayerRules, log: Record, later: float, solved: int) -> None:
    """A target learns from the surprise after its move, so a bad move costs it nothing.

    The last `solved` targets are exact, and stay as they are.
    """
    for ply in range(log.length - 1, -1, -1):
        surprise = later - log.expected[ply] if ply < log.length - solved else 0.0
        later = max(0.0, min(1.0, log.targets[ply] + log.hindsight * surprise))
        log.targets[ply] = abs(log.sides[ply] - later)


class SelfPlaySettings(NamedTuple):
    game: Game
    networks: tuple[Network, ...]
    """One for self-play, or the candidate and the champion."""
    nodes: int
    hindsight: float
    """How far a position's target follows what the game showed later."""
    imitate: bool
    """The targets are the game's own evaluation, for a network that knows nothing yet."""
    exploration: float = EXPLORATION
    solve: int = 0
    """Nodes that the solver may spend on a game's last positions."""


class SelfPlayWorker:
    """One thread's games, here or on a cluster. Each call also returns its seconds of CPU."""

    def __init__(self, settings: SelfPlaySettings, stop: StopFlag) -> None:
        rules, self._nodes, self._stop = settings.game.rules, settings.nodes, stop
        accumulators = [new_accumulator(rules, network) for network in settings.networks]
        self._accumulators = accumulators[0], accumulators[-1]
        nodes = blanks(NODE, 4 * (settings.nodes + 1) * rules.max_moves)
        self._tree = new_tree(rules, nodes)
        Mcts(exploration=settings.exploration).tune_for_a_network(self._tree.head)
        rows = dict.fromkeys(("targets", "expected"), (np.float32, LONGEST_GAME))
        moves = dict.fromkeys(("moves", "sides"), (MOVE, LONGEST_GAME))
        flags = dict.fromkeys(("imitate", "explores"), np.bool_)
        lengths = dict.fromkeys(("length", "longest"), np.int64)
        self._log = blank(hindsight=np.float64, **lengths, **flags, **rows, **moves)
        self._log.longest = LONGEST_GAME if rules.defines("max_length") else _LONGEST_UNBOUNDED
        self._log.hindsight = 0 if settings.imitate else settings.hindsight
        self._log.imitate, self._log.explores = settings.imitate, len(accumulators) == 1
        self._start, self._never = rules.start(), StopFlag().cell
        self._kernel = bind(play_game, rules).compiled(*self._arguments(0))
        self._look_back = bind(look_back, rules).compiled(self._log, 0.0, 0)
        solves = settings.solve and self._log.explores and not settings.imitate
        self._endgames = Endgames(rules, settings.networks[0], settings.solve) if solves else None

    def self_play(self, seed: int, count: int) -> tuple[Games, float]:
        began, log, games = time.thread_time(), self._log, list[Games]()
        self._tree.rng.counter = new_rng(seed).counter
        if self._endgames:
            self._endgames.forget()
        while len(games) < count and not (games and self._stop):
            reward = self._kernel(*self._arguments(0))
            self._look_back(log, reward, self._endgames.label(log) if self._endgames else 0)
            length = np.array([log.length], np.int32)
            games.append(
                Games(length, log.moves[: log.length].copy(), log.targets[: log.length].copy())
            )
        return Games.joined(games), time.thread_time() - began

    def gating(self, seed: int, count: int) -> tuple[list[tuple[float, ...]], float]:
        """The first network's points in pairs of games, each pair from one opening."""
        began, pairs = time.thread_time(), list[tuple[float, ...]]()
        while len(pairs) < count and not (pairs and self._stop):
            pairs.append(tuple(self._points(new_rng(seed, len(pairs)), side) for side in (0, 1)))
        return pairs, time.thread_time() - began

    def _points(self, rng: Record, side: int) -> float:
        self._tree.rng.counter = rng.counter
        return round(2 * abs(side - self._kernel(*self._arguments(side)))) / 2

    def _arguments(self, side: int) -> tuple[Any, ...]:
        """The first network plays this side."""
        seated = self._accumulators[side], self._accumulators[1 - side]
        return self._tree, seated, self._start, self._log, self._never, self._nodes
