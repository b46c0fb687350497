"""Exact targets for the last positions of a game of self-play."""

from spielbaum.core.protocol import State, TwoPlayerRules
from spielbaum.native import Record, bind, kernel
from spielbaum.nnue.network import Network
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.solve.proof import UNKNOWN, Prover, attacker_wins, new_provers

_BYTES_A_NODE, _LARGEST_TABLE = 64, 64 * 2**20


class Endgames:
    def __init__(self, game: TwoPlayerRules, network: Network, nodes: int) -> None:
        table = new_table(min(_BYTES_A_NODE * nodes, _LARGEST_TABLE))
        [self._prover] = new_provers(game, network, None, table, threads=1)
        self._prover.stack.info.budget = nodes
        self._label, self._start = bind(_label, game), game.start()

    def forget(self) -> None:
        """Proofs let later games be solved further, so a seed would not give the same targets."""
        self._prover.table[:] = 0

    def label(self, log: Record) -> int:
        """Return how many of the game's last targets are now exact."""
        return self._label(self._prover, self._start, log)


@kernel
def _label(game: TwoPlayerRules, prover: Prover, start: State, log: Record) -> int:
    """From the end back, since each proof is a part of the one before it."""
    info, state = prover.stack.info, prover.stack.states[0]
    info.nodes = 0
    for solved in range(log.length):
        ply = log.length - 1 - solved
        game.copy(state, start)
        for move in log.moves[:ply]:
            game.play(state, int(move))
        info.root_count, reward = game.moves(state, info.moves[0]), 0.5
        for side in range(2):
            wins = attacker_wins(game, prover, 0, side) if reward == 0.5 else 0
            if wins == UNKNOWN:
                return solved
            reward = 1.0 - side if wins else reward
        log.targets[ply] = reward
    return int(log.length)
