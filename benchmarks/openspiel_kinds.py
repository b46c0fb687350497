"""Chance and hidden information beside OpenSpiel, on one thread. It needs `pip install open_spiel`.

`trees` compares our games with OpenSpiel's, `cfr` times both solvers at Leduc poker, and `einstein`
plays our `mcts` against OpenSpiel's.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pyspiel
from harness import match, seconds_of, show_score

import spielbaum as sb
from spielbaum import catalog
from spielbaum.core.game import Game
from spielbaum.core.traits import TWO_SIDES_AND_DICE
from spielbaum.core.view import View
from spielbaum.searches.mcts.player import Mcts, MctsEngine
from spielbaum.searches.player import Analysis, Engine, Limits, Player, SearchRequest, choice_of
from spielbaum.support.options import Number, option

ROOT = Path(__file__).resolve().parents[1]
PIG = f"{ROOT}/examples/pig.py"
KUHN = f"{ROOT}/tests/kinds/games/kuhn.py"
LEDUC = f"{ROOT}/examples/leduc.py"
EINSTEIN = f"{ROOT}/examples/einstein.py"
TARGET = 0.001

# Our moves in the order of OpenSpiel's actions: first a side's, and then those of chance.
Names = tuple[str, str]
PIG_NAMES = "roll hold", "1 2 3 4 5 6"
KUHN_NAMES = "pass bet", "jack queen king"
LEDUC_NAMES = "fold call raise", "J♠ J♥ Q♠ Q♥ K♠ K♥"


def moves_in(state: pyspiel.State, names: Names) -> dict[int, str]:
    words = names[state.is_chance_node()].split()
    return {action: words[action] for action in state.legal_actions()}


def both_trees(
    ours: str, theirs: str, names: Names, merges: bool = False
) -> Iterator[tuple[sb.Position, pyspiel.State]]:
    """Yield the nodes of both trees in pairs. If it `merges`, each of our states comes once."""
    waiting = [(sb.start(ours), pyspiel.load_game(theirs).new_initial_state())]
    seen = set()
    for position, state in waiting:  # It grows on the way.
        yield position, state
        for action, move in moves_in(state, names).items():
            child = position.play_legal(move)
            if not merges or child.state().tobytes() not in seen:
                seen.add(child.state().tobytes())
                waiting.append((child, state.child(action)))


def compare_trees(ours: str, theirs: str, names: Names, merges: bool = False) -> None:
    nodes = 0
    information_sets = set()
    for position, state in both_trees(ours, theirs, names, merges):
        nodes += 1
        moves = moves_in(state, names)
        assert sorted(position.moves) == sorted(moves.values()), position.history
        if position.over:
            assert list(position.payoffs) == state.returns(), position.history
            continue
        assert position.to_move == state.current_player(), position.history
        if position.awaits_chance:
            for action, probability in state.chance_outcomes():
                assert abs(position.odds[moves[action]] - probability) < 1e-12, position.history
        elif isinstance(view := position.seen_by(position.to_move), View):
            information_sets.add((view.information_key, state.information_state_string()))
    assert all(
        len(set(each)) == len(information_sets) for each in zip(*information_sets, strict=True)
    )
    print(f"{theirs}: the same {nodes:,} nodes and {len(information_sets)} information sets")


def trees() -> None:
    compare_trees(f"{PIG}:goal=12", "pig(winscore=12)", PIG_NAMES, merges=True)
    compare_trees(KUHN, "kuhn_poker", KUHN_NAMES)
    compare_trees(LEDUC, "leduc_poker", LEDUC_NAMES)


def cfr() -> None:
    game = pyspiel.load_game("leduc_poker")
    sb.solve(LEDUC, exploitability=0.1)  # This loads the machine code.
    times = [
        seconds_of(lambda: sb.solve(LEDUC, exploitability=TARGET, threads=1)) for _ in range(5)
    ]
    ours = statistics.median(times)
    with tempfile.TemporaryDirectory() as folder:
        found = sb.solve(LEDUC, exploitability=TARGET, threads=1, table=folder)
        confirmed = pyspiel.exploitability(game, stored_policy(folder))
    print(
        f"Ours: {ours:.3f} s, to {found.exploitability:.6f}, which OpenSpiel finds {confirmed:.6f}"
    )
    solver = pyspiel.CFRPlusSolver(game)
    theirs = iterations = 0
    while not iterations or pyspiel.exploitability(game, solver.average_policy()) > TARGET:
        theirs += sum(seconds_of(solver.evaluate_and_update_policy) for _ in range(10))
        iterations += 10
    print(f"OpenSpiel's CFR+: {theirs:.2f} s for {iterations} iterations, without their tests")
    print(f"Ours is {theirs / ours:.0f} times sooner.")


def stored_policy(folder: str) -> dict[str, list[tuple[int, float]]]:
    """Return the strategy that the player `perfect` reads from a folder, in OpenSpiel's terms."""
    game = catalog.game(LEDUC)
    engine = catalog.player(f"perfect:table={folder}", game).engine(game, 0)
    policy = {}
    for position, state in both_trees(LEDUC, "leduc_poker", LEDUC_NAMES):
        if state.current_player() >= 0 and state.information_state_string() not in policy:
            found = engine.think(position, Limits(), thorough=True)
            odds = {each.move: each.details["probability"] for each in found.moves}
            moves = moves_in(state, LEDUC_NAMES).items()
            policy[state.information_state_string()] = [(at, odds[move]) for at, move in moves]
    return policy


@dataclass(frozen=True)
class OpenSpielMcts(Player):
    """OpenSpiel's C++ MCTS at EinStein würfelt nicht, with its solver."""

    name = "openspiel"
    needs = TWO_SIDES_AND_DICE

    exploration: float = option(1.2, Number(0.0, 10.0), "on its scale of -1 to 1")

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        return OpenSpielEngine(self.exploration)


class OpenSpielEngine(Engine):
    """Its board is ours turned half round, so that our Red is its White, who moves first."""

    def __init__(self, exploration: float) -> None:
        self._exploration = exploration
        self._game = pyspiel.load_game("einstein_wurfelt_nicht")
        start = self._game.new_initial_state()
        # Its set-up is one of 720 actions for Black, and then one for White.
        self._blue = {stones(start.child(at))[:6]: at for at in range(720)}
        self._red = {stones(start.child(0).child(at))[6:]: at for at in range(720)}

    def new_game(self, seed: int) -> None:
        self._seed = seed % 2**31

    def time_limit(self, limits: Limits) -> None:
        """It keeps the time itself."""

    def answer(self, request: SearchRequest) -> Analysis:
        history = request.position.history
        state = self._game.new_initial_state()
        state.apply_action(self._blue["".join(history[6:12])])
        state.apply_action(self._red["".join(history[5::-1])])
        for move in history[12:]:
            state.apply_action(int(move) - 1 if move.isdigit() else actions(state)[move])
        assert sorted(actions(state)) == sorted(request.position.moves)
        evaluator = pyspiel.RandomRolloutEvaluator(1, self._seed + len(history))
        options = self._exploration, 10**9, 1000, True, self._seed, False
        seconds = request.limits.seconds
        bot = pyspiel.MCTSBot(self._game, evaluator, *options, max_wall_clock_time=seconds)
        while not (root := bot.mcts_search(state)).children:
            pass  # A busy machine has left it a single simulation, after which it has no move.
        move = next(move for move, at in actions(state).items() if at == root.best_child().action)
        return replace(choice_of(request, move), nodes=root.explore_count)


def stones(state: pyspiel.State) -> str:
    return "".join(filter(str.isdigit, str(state)))


def actions(state: pyspiel.State) -> dict[str, int]:
    """Return OpenSpiel's legal actions by our names for them."""
    named = {}
    for action in state.legal_actions():
        colour, way = state.action_to_string(action).rstrip("*").split("-")
        step = {"diag": 6, "up": 5, "down": 5, "left": 1, "right": 1}[way]
        source = 24 - action // 12
        cells = source, source + (step if colour[0] == "W" else -step)
        named["".join("abcde"[cell % 5] + str(5 - cell // 5) for cell in cells)] = action
    return named


def einstein(games: int, seconds: float, player: str, rival: str) -> None:
    spent: dict[str, list[tuple[float, int]]] = defaultdict(list)

    def timed(name: str, answer: Callable[..., Analysis]) -> Callable[..., Analysis]:
        def call(engine: Engine, request: SearchRequest) -> Analysis:
            began = time.thread_time()
            found = answer(engine, request)
            if len(request.position.moves) > 1:
                spent[name].append((time.thread_time() - began, found.nodes))
            return found

        return call

    MctsEngine.answer = timed(Mcts.name, MctsEngine.answer)
    OpenSpielEngine.answer = timed(OpenSpielMcts.name, OpenSpielEngine.answer)
    catalog.PLAYERS[OpenSpielMcts.name] = OpenSpielMcts()
    result = match(EINSTEIN, player, rival, games, time=seconds, threads=1)
    print(f"{player} scores {result.score:.1%} against {rival}: {show_score(result)}")
    for name, moves in spent.items():
        used, nodes = map(statistics.fmean, zip(*moves, strict=True))
        print(f"  {name}: {1000 * used:.2f} ms of CPU time and {nodes:.0f} simulations a move")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["trees", "cfr", "einstein"])
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=0.004)
    parser.add_argument("--player", default="mcts:time=3ms", help="it needs 1 ms beside its search")
    parser.add_argument("--rival", default="openspiel")
    given = parser.parse_args()
    if given.what == "einstein":
        einstein(given.games, given.seconds, given.player, given.rival)
    else:
        {"trees": trees, "cfr": cfr}[given.what]()


if __name__ == "__main__":
    main()
