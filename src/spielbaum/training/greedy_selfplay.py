"""Self-play for a game that is not combinatorial, in the manner of TD-Gammon (Tesauro, 1995).

Each side plays the move after which the network expects most for it. Chance's positions are judged
too, so no move needs a search. With hidden information a side goes by its own view after each move,
which lets it see here, though never in play, whatever that one move would reveal.
"""

import time

import numpy as np

from spielbaum.core.protocol import CHANCE, MOVE, Rules, State
from spielbaum.evaluate.evaluator import PayoffEvaluator
from spielbaum.evaluate.networks import payoff_evaluator
from spielbaum.native import (
    Record,
    StopFlag,
    bind,
    blank,
    copy_items,
    kernel,
    new_rng,
    random_fraction,
    scratch,
)
from spielbaum.nnue.observed_inputs import outputs_for
from spielbaum.training.selfplay import LONGEST_GAME, Games, SelfPlaySettings

_RANDOM_MOVES = 0.3  # This times the exploration is the chance of a random move.
_RANDOM_PLIES = 256  # Later there are none, or a long puzzle would never get far.
LONGEST_PUZZLE = 2**14


class GreedySelfPlayWorker:
    """It plays one thread's games, as `SelfPlayWorker` does."""

    def __init__(self, settings: SelfPlaySettings, stop: StopFlag) -> None:
        rules = settings.game.rules
        network = settings.networks[0]
        longest = LONGEST_PUZZLE if rules.side_count == 1 else LONGEST_GAME
        rows = np.float64, (longest, rules.side_count)
        self._log = log = blank(
            hindsight=np.float64,
            randomness=np.float64,  # The chance of a random move.
            scale=np.float64,
            length=np.int64,
            moves=(MOVE, longest),
            estimates=rows,  # The game's own, which the network corrects.
            targets=rows,  # The payoffs after the best move,
            expected=rows,  # and after the one that was played.
        )
        log.hindsight = settings.hindsight if settings.nodes else 1
        log.randomness = _RANDOM_MOVES * settings.exploration if settings.nodes else 1
        log.scale = network.scale
        self._outputs = outputs_for(settings.game.traits)
        self._rng = new_rng(0)
        self._stop = stop
        states = rules.start(), rules.start(), rules.start()
        self._arguments = payoff_evaluator(settings.game, network), *states, self._rng, log
        self._play_game = bind(_play_game, rules).compiled(*self._arguments)

    def self_play(self, seed: int, count: int) -> tuple[Games, float]:
        began = time.thread_time()
        log = self._log
        self._rng.counter = new_rng(seed).counter
        games: list[Games] = []
        while len(games) < count and not (games and self._stop):
            self._play_game(*self._arguments)
            used = np.s_[: log.length, : self._outputs]
            leads = (log.targets[used] - log.estimates[used]) / log.scale
            rewards = (0.5 + 0.5 * np.tanh(leads)).astype(np.float32).ravel()
            moves = log.moves[: log.length].copy()
            games.append(Games(np.array([log.length], np.int32), moves, rewards))
        return Games.joined(games), time.thread_time() - began


@kernel
def _play_game(
    game: Rules,
    evaluator: PayoffEvaluator,
    start: State,
    state: State,
    child: State,
    rng: Record,
    log: Record,
) -> None:
    game.copy(state, start)
    log.length = 0
    while not game.is_over(state) and log.length < len(log.moves):
        ply = int(log.length)
        game.estimate_payoffs(state, log.estimates[ply])
        weighs_moves = game.to_move(state) != CHANCE and log.randomness < 1
        if weighs_moves:
            log.moves[ply] = _best_move(game, evaluator, state, child, log)
        if not weighs_moves or (ply < _RANDOM_PLIES and random_fraction(rng) < log.randomness):
            log.moves[ply] = game.random_move(state, rng)
        game.play(state, int(log.moves[ply]))
        evaluator.evaluate_for_all(game, state, log.expected[ply])
        if not weighs_moves:
            copy_items(log.targets[ply], log.expected[ply], game.side_count)
        log.length += 1

    # From the end back, each target learns from the surprise after its move.
    for ply in range(log.length - 2, -1, -1):
        for side in range(game.side_count):
            surprise = log.targets[ply + 1, side] - log.expected[ply, side]
            log.targets[ply, side] += log.hindsight * surprise


@kernel
def _best_move(
    game: Rules, evaluator: PayoffEvaluator, state: State, child: State, log: Record
) -> int:
    """Return the mover's best move, and make the payoffs after it this ply's targets."""
    moves = scratch(game.max_moves, MOVE)
    payoffs = scratch(game.side_count, np.float64)
    targets = log.targets[log.length]
    side = int(game.to_move(state))
    best = 0
    for index in range(game.moves(state, moves)):
        game.copy(child, state)
        game.play(child, int(moves[index]))
        evaluator.evaluate_for_all(game, child, payoffs)
        if index == 0 or payoffs[side] > targets[side]:
            best = int(moves[index])
            copy_items(targets, payoffs, game.side_count)
    return best
