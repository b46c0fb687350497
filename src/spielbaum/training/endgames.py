"""Exact targets for the last positions of a game of self-play."""

from spielbaum.core.protocol import Rules, State
from spielbaum.native import Record, bind, kernel
from spielbaum.nnue.network import Network
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.solve.depth_first import Prover, new_provers, prove_depth_first
from spielbaum.searches.solve.proof_table import UNKNOWN, YES

_BYTES_PER_NODE = 64
_LARGEST_TABLE = 64 * 2**20


class Endgames:
    def __init__(self, game: Rules, network: Network, nodes: int) -> None:
        table = new_table(min(_BYTES_PER_NODE * nodes, _LARGEST_TABLE))
        [self._prover] = new_provers(game, network, table, threads=1)
        self._prover.stack.info.budget = nodes
        self._label = bind(_label, game)
        self._start = game.start()

    def forget(self) -> None:
        """Drop the proofs, which would let the same seed give other targets the next time."""
        self._prover.table[:] = 0

    def label(self, log: Record) -> int:
        """Return how many of the game's last targets are now exact."""
        return self._label(self._prover, self._start, log)


@kernel
def _label(game: Rules, prover: Prover, start: State, log: Record) -> int:
    """Solve from the end back, since each proof is a part of the one before it."""
    info = prover.stack.info
    state = prover.stack.states[0]
    info.nodes = 0
    for solved in range(log.length):
        ply = log.length - 1 - solved
        game.copy(state, start)
        for move in log.moves[:ply]:
            game.play(state, int(move))
        info.root_count = game.moves(state, info.moves[0])
        reward = 0.5
        for side in range(2):
            answer = prove_depth_first(game, prover, side)
            if answer == UNKNOWN:
                return solved
            if answer == YES:
                reward = 1.0 - side
                break
        log.targets[ply] = reward
    return int(log.length)
