"""Whole games in compiled code: a network against itself to learn from, or against another."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.evaluate.evaluator import BatchEvaluator
from spielbaum.evaluate.networks import network_batch_evaluator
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
from spielbaum.nnue.network import Network
from spielbaum.searches.mcts import transpositions
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.mcts.puct import NODE, UNCERTAINTY, expected_reward, mcts, new_graph
from spielbaum.searches.mcts.tree import DRAW, OPEN, Tree, proven_reward, reset_links
from spielbaum.training.endgames import Endgames

LONGEST_GAME = 1024  # A longer one is cut off, and counts as its last search has judged it.
_LONGEST_UNBOUNDED = 400  # So is this one, if the rules would let it go on for ever.
_OPENING = 4  # Up to this many random moves open a game.
EXPLORATION = 0.18  # A small search does best if it is narrow.
# These two and `UNCERTAINTY` grow in proportion to the exploration.
_RANDOM_MOVE = 0.04  # The chance of one later on, since a search must judge such moves too.
_NOISE = 0.04  # It is added to each move's reward, so that games differ.


class Games(NamedTuple):
    """Games one after another: each move, and the reward that its mover could expect before it.

    With chance or payoffs, a move has a target for each of the network's outputs.
    """

    lengths: Array
    moves: Array
    targets: Array

    @classmethod
    def joined(cls, many: Sequence["Games"]) -> "Games":
        return cls(*map(np.concatenate, zip(*many, strict=True)))

    def first(self) -> "Games":
        length = int(self.lengths[0])
        outputs = len(self.targets) // len(self.moves)
        return Games(self.lengths[:1], self.moves[:length], self.targets[: outputs * length])


class SelfPlaySettings(NamedTuple):
    game: Game
    networks: tuple[Network, ...]
    """There is one for self-play. In a match they are the candidate and the champion."""
    nodes: int
    """With 0, all moves are random, and each target is the game's result."""
    hindsight: float
    """How far a position's target follows what the game showed later."""
    imitate: bool
    """Whether the targets are the game's own evaluation, for a network that knows nothing yet."""
    exploration: float = EXPLORATION
    solve: int = 0
    """The nodes that the solver may spend on a game's last positions."""


def _new_log(settings: SelfPlaySettings) -> Record:
    """Return the record of a game, with the settings by which it is played."""
    log = blank(
        hindsight=np.float64,
        length=np.int64,
        longest=np.int64,
        imitate=np.bool_,
        is_self_play=np.bool_,
        targets=(np.float32, LONGEST_GAME),  # Side 0's reward for the best move,
        expected=(np.float32, LONGEST_GAME),  # and for the move that was played.
        moves=(MOVE, LONGEST_GAME),
        sides=(MOVE, LONGEST_GAME),
    )
    log.hindsight = 0 if settings.imitate else settings.hindsight
    log.longest = LONGEST_GAME if settings.game.rules.defines("max_length") else _LONGEST_UNBOUNDED
    log.imitate = settings.imitate
    log.is_self_play = len(settings.networks) == 1
    return log


@kernel
def _play_game(
    game: Rules,
    tree: Tree,
    evaluators: tuple[BatchEvaluator, BatchEvaluator],
    start: State,
    log: Record,
    stop: Array,
    nodes: int,
) -> float:
    """Play a game with an evaluator for each side, and return side 0's reward."""
    info = tree.info
    state = tree.root_state
    is_self_play = log.is_self_play
    opening = random_below(tree.rng, _OPENING + 1) if is_self_play else _OPENING
    game.copy(state, start)
    log.length = 0
    reward = 0.5
    while not game.is_over(state) and log.length < log.longest:
        ply = int(log.length)
        side = int(game.to_move(state))

        if nodes == 0:
            log.moves[ply] = game.random_move(state, tree.rng)
            log.sides[ply] = side
            log.expected[ply] = log.targets[ply] = reward
            log.length += 1
            game.play(state, int(log.moves[ply]))
            continue

        # Search. In self-play the tree is kept from move to move, for as long as it has room.
        has_room = info.first_free + nodes * game.max_moves <= len(tree.nodes)
        if ply == 0 or not (is_self_play and has_room):
            reset_links(tree.nodes[0], move=0, mover=0)
            info.generation += 1
            info.root = 0
            info.first_free = 1
        info.root_ply = ply
        info.simulations = info.deepest = 0
        mcts(game, tree, evaluators[side & 1], stop, nodes, LONGEST_GAME)

        # Choose a move. Self-play strays from the best one, so that it meets many positions.
        best = _best_child(tree, 0.0)
        chosen = _best_child(tree, _NOISE) if is_self_play else best
        chance = _RANDOM_MOVE * _relative_exploration(tree)
        if ply < opening or (is_self_play and random_fraction(tree.rng) < chance):
            root = tree.nodes[unsigned(info.root)]
            chosen = int(root.first_child) + random_below(tree.rng, root.child_count)

        # Note it, with the rewards turned into those of side 0.
        reward = abs(side - _reward_of(tree, tree.nodes[chosen]))
        log.moves[ply] = tree.nodes[chosen].move
        log.sides[ply] = side
        log.expected[ply] = reward
        if log.imitate:
            log.targets[ply] = 0.5 + 0.5 * np.tanh(game.evaluate(state) / game.decisive_lead)
        else:
            log.targets[ply] = abs(side - _reward_of(tree, tree.nodes[best]))
        log.length += 1
        game.play(state, int(log.moves[ply]))
        info.root = chosen
    return 0.5 + 0.5 * game.result(state) if game.is_over(state) else reward


@kernel
def _relative_exploration(tree: Tree) -> float:
    return float(tree.info.exploration) / EXPLORATION


@kernel
def _reward_of(tree: Tree, node: Record) -> float:
    if node.proof == OPEN:
        return float(expected_reward(tree, node))
    return proven_reward(int(node.proof))


@kernel
def _best_child(tree: Tree, noise: float) -> int:
    """Return the root's best child, after adding up to `noise` to the reward of each."""
    root = tree.nodes[unsigned(tree.info.root)]
    best = 0
    highest = -np.inf
    for index in range(root.first_child, root.first_child + root.child_count):
        child = tree.nodes[index]
        bonus = noise * random_fraction(tree.rng) if noise else 0.0
        bonus -= UNCERTAINTY / np.sqrt(child.visits) if child.proof == OPEN else 0.0
        rank = _reward_of(tree, child) + _relative_exploration(tree) * bonus
        if child.proof != OPEN:  # A win ranks above every reward, and a loss below.
            rank += child.proof - DRAW
        if rank > highest:
            best = index
            highest = rank
    return int(best)


@kernel
def _apply_hindsight(game: Rules, log: Record, final_reward: float, solved: int) -> None:
    """Correct the targets from the end back, and turn each into the reward of its mover.

    A target learns only from the surprise after its move, so a bad move costs it nothing. The last
    `solved` targets are exact, and learn nothing.
    """
    later = final_reward
    for ply in range(log.length - 1, -1, -1):
        surprise = later - log.expected[ply] if ply < log.length - solved else 0.0
        later = max(0.0, min(1.0, log.targets[ply] + log.hindsight * surprise))
        log.targets[ply] = abs(log.sides[ply] - later)


class SelfPlayWorker:
    """It plays one thread's games, here or on a cluster. Each call also returns its CPU time."""

    def __init__(self, settings: SelfPlaySettings, stop: StopFlag) -> None:
        rules = settings.game.rules
        self._nodes = settings.nodes
        self._stop = stop
        evaluators = [network_batch_evaluator(rules, network) for network in settings.networks]
        self._evaluators = evaluators[0], evaluators[-1]
        nodes = blanks(NODE, 4 * (settings.nodes + 1) * rules.max_moves)
        self._tree = new_graph(rules, nodes, transpositions.new_table(len(nodes)), new_rng(0))
        Mcts(exploration=settings.exploration).set_puct_options(self._tree.info)
        self._log = _new_log(settings)
        self._start = rules.start()
        self._never = StopFlag().cell
        self._play_game = bind(_play_game, rules).compiled(*self._arguments(0))
        self._apply_hindsight = bind(_apply_hindsight, rules).compiled(self._log, 0.0, 0)
        solves = settings.solve and self._log.is_self_play and not settings.imitate
        self._endgames = Endgames(rules, settings.networks[0], settings.solve) if solves else None

    def self_play(self, seed: int, count: int) -> tuple[Games, float]:
        began = time.thread_time()
        log = self._log
        self._tree.rng.counter = new_rng(seed).counter
        if self._endgames:
            self._endgames.forget()
        games: list[Games] = []
        while len(games) < count and not (games and self._stop):
            reward = self._play_game(*self._arguments(0))
            solved = self._endgames.label(log) if self._endgames else 0
            self._apply_hindsight(log, reward, solved)
            moves = log.moves[: log.length].copy()
            targets = log.targets[: log.length].copy()
            games.append(Games(np.array([log.length], np.int32), moves, targets))
        return Games.joined(games), time.thread_time() - began

    def gating(self, seed: int, count: int) -> tuple[list[tuple[float, ...]], float]:
        """Return the first network's points in pairs of games, each pair from one opening."""
        began = time.thread_time()
        pairs: list[tuple[float, ...]] = []
        while len(pairs) < count and not (pairs and self._stop):
            pairs.append(tuple(self._points(new_rng(seed, len(pairs)), side) for side in (0, 1)))
        return pairs, time.thread_time() - began

    def _points(self, rng: Record, side: int) -> float:
        self._tree.rng.counter = rng.counter
        reward = abs(side - self._play_game(*self._arguments(side)))
        return round(2 * reward) / 2

    def _arguments(self, side: int) -> tuple[Any, ...]:
        """Return the arguments for a game in which the first network plays this side."""
        by_side = self._evaluators[side], self._evaluators[1 - side]
        return self._tree, by_side, self._start, self._log, self._never, self._nodes
