import functools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.evaluate.game_evaluation import FULL, game_evaluation
from spielbaum.native import StopFlag, atomic_add, bind, blank, blanks, fence, kernel, new_rng
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.mcts import uct
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.mcts.tree import attach_children, new_children, new_tree
from spielbaum.searches.minimax.alphabeta_player import AlphaBetaEngine
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.player import Limits
from spielbaum.support.errors import GameError
from tests.games.test_two_player_rules import MIDDLE_GAME
from tests.helpers import random_game

SEARCHERS = ["minimax", "alphabeta", "breadth", "mcts"]


def values(position, player, threads=1):
    found = sb.analyse(position, player, threads=threads, seed=1)
    return {each.move: (each.value, each.details) for each in found.moves}


def late_positions(game, seeds, before_the_end):
    for seed in range(seeds):
        whole = random_game(game, seed)
        yield whole.rewound(max(len(whole.history) - before_the_end, 0))


@functools.cache
def ending_of_meta(seed, open_cells=6):
    """The first position of a random game with so few open cells. `perfect` can search six."""
    for position, _ in list(random_game("meta", seed).turns())[50:]:
        with_a_free_choice = sb.start("meta", position.text.rpartition(" ")[0] + " -")
        if len(with_a_free_choice.moves) <= open_cells:
            return position
    return None


@functools.cache
def perfect(position):
    """For side 0."""
    if position.over:
        return {0: 1, None: 0, 1: -1}[position.winner]
    results = [perfect(position.play_legal(move)) for move in position.moves]
    return min(results) if position.to_move else max(results)


def perfect_result(position, side):
    return {1: "win", 0: "draw", -1: "loss"}[perfect(position) * (1 - 2 * side)]


@pytest.mark.parametrize("game", ["meta", "foxhens", "explode"])
def test_three_searches_agree_on_every_move_at_equal_depth(game):
    positions = [*late_positions(game, 3, 5), *(random_game(game, s, 6 * s) for s in range(1, 5))]
    for position in filter(lambda each: not each.over, positions):
        for depth in (1, 5):
            expected = values(position, f"minimax:depth={depth}")
            assert values(position, f"alphabeta:depth={depth},prune=no") == expected
            assert values(position, f"alphabeta:depth={depth},prune=no", threads=3) == expected
            assert values(position, f"breadth:depth={depth}") == expected
            assert values(position, f"breadth:depth={depth},merge=no") == expected
            player = catalog.player("alphabeta:prune=no,memory=1MB", position.game)
            played = player.engine(position.game, 1).think(position, Limits(depth=depth))
            assert expected[played.best][0] == max(value for value, _ in expected.values())


def test_a_side_that_moves_twice_keeps_the_sign():
    position = sb.start("foxhens", "2F/3/2F4/2H4/3H1HH/HHH/HHH f")
    for player in ("minimax:depth=4", "alphabeta:depth=4", "breadth:depth=4", "mcts:nodes=99"):
        found = sb.analyse(position, player)
        assert (found.result, found.line) == ("win", ("c5xc3", "c3xe3"))


@pytest.mark.parametrize("player", SEARCHERS)
def test_what_is_called_proven_is_true(player):
    for position in late_positions("tictactoe", 25, 5):
        found = sb.analyse(position, f"{player}:nodes=3000000", threads=2)
        assert found.result == perfect_result(position, position.to_move)
        assert perfect_result(position.play(found.best), position.to_move) == found.result
        for each in found.moves:
            assert each.result == perfect_result(position.play(each.move), position.to_move)


@pytest.mark.parametrize("threads", [1, 3])
def test_solve_agrees_with_exhaustive_search(threads):
    results, endings = set(), [ending_of_meta(seed) for seed in range(20)]
    endings = [ending for ending in endings if ending]
    assert len(endings) >= 6
    for position in [*endings, *late_positions("tictactoe", 12, 4)]:
        solved = sb.solve(position, memory="1MB", threads=threads)
        assert solved.result == perfect_result(position, position.to_move)
        assert solved.result == perfect_result(position.play(solved.best), position.to_move)
        results.add(solved.result)
    assert results == {"win", "draw", "loss"}
    assert sb.solve("tictactoe").result == "draw"


@pytest.mark.parametrize("game", ["meta", "meta:tiebreak=boards"])
def test_a_network_changes_no_proof(game):
    results = set()
    for position in late_positions(game, 16, 7):
        solved = sb.solve(position, memory="1MB", threads=2)
        # Breadth knows neither `hope` nor `search_key`.
        proven = sb.analyse(position, "breadth:depth=40,memory=4MB").moves
        mcts = "mcts:net=shipped,nodes=1000000"
        for player in (mcts, f"{mcts},expansion=1", "alphabeta:net=shipped,depth=40"):
            if proven[0].result:
                found = sb.analyse(position, f"{player},memory=16MB", threads=1)
                assert found.result == solved.result == proven[0].result
                for move in (found.best, solved.best):
                    after = sb.solve(position.play(move), memory="1MB").result
                    assert {after, solved.result} in ({"draw"}, {"win", "loss"})
        results.add(proven[0].result)
    assert results >= {"win", "loss"}


def test_a_guided_search_that_is_cut_short_takes_no_bound_for_a_result():
    game, claims = catalog.game("meta"), set()
    engine = catalog.player("alphabeta:net=shipped,memory=1MB", game).engine(game, 1)
    for seed in range(30):
        position = random_game("meta", seed).rewound(seed)
        while not position.over:  # Unlike random games, these end in draws too.
            position = position.play(engine.think(position, Limits(nodes=300)).best)
        position = position.rewound(len(position.history) - 2 - seed % 6)
        truths = {move: reached(position, move) for move in position.moves}
        for nodes in range(10, 500, 7):
            engine.new_game(nodes)
            for each in engine.think(position, Limits(nodes=nodes)).moves:
                assert each.result in (None, truths[each.move])
                claims.add(each.result)
    assert claims == {None, "win", "draw", "loss"}


HIDDEN_LOSS = """
from typing import NamedTuple
import spielbaum as sb

class HiddenLoss(NamedTuple):
    # After move 0, reply 0 looks best and draws, but reply 1 wins. Move 1 leads to a long game.
    def start(self):
        return sb.record(length=0, first=0, reply=0)

    def moves(self, state, out):
        out[0], out[1] = 0, 1
        return 2 if state.length < 2 else int(state.length < (9 if state.first else 3))

    def play(self, state, move):
        if state.length == 0:
            state.first = move
        if state.length == 1:
            state.reply = move
        state.length += 1

    def to_move(self, state):
        return state.length % 2

    def result(self, state):
        return -state.reply

    def evaluate(self, state):
        return 450 if state.first else 500 + state.reply
"""


def test_a_draw_below_the_aspiration_window_is_not_taken_for_the_moves_result():
    Path("hidden.py").write_text(HIDDEN_LOSS)
    root = sb.start("hidden.py")
    evaluators = [game_evaluation(root.game.rules, FULL)]
    engine = AlphaBetaEngine(root.game, evaluators, new_table(2**20), 1, prune=True, is_guided=True)
    assert engine.think(root, Limits(depth=2)).best == "0"
    engine.new_game(1)
    best, refuted = engine.think(root, Limits(depth=3)).moves
    assert perfect_result(root.play("0"), 0) == "loss"
    assert (best.move, refuted.value, refuted.result) == ("1", 0, None)


def reached(position, move):
    """The result for the side that plays it."""
    after = position.play(move)
    if after.over:
        return {1: "win", 0.5: "draw", 0: "loss"}[after.points(position.to_move)]
    return {"win": "loss", "loss": "win", "draw": "draw"}[sb.solve(after, memory="1MB").result]


def test_an_error_in_a_helper_thread_reaches_the_caller(monkeypatch):
    def fail(*_):
        raise GameError("in a helper")

    monkeypatch.setattr(AlphaBetaEngine, "_fill_table", fail)
    with pytest.raises(GameError, match="in a helper"):
        sb.analyse("meta", "alphabeta", time="1h", threads=2)


def test_solve_never_guesses():
    assert (sb.solve("meta", time=0.1).result, sb.solve("meta", time=0.1).best) == ("unknown", None)


@pytest.mark.parametrize("player", SEARCHERS)
def test_each_limit_ends_the_search(player):
    by_nodes = sb.analyse("explode", f"{player}:nodes=5000", threads=1)
    assert 5000 <= by_nodes.nodes < 5300
    assert sb.analyse("explode", f"{player}:depth=3", threads=1).depth == 3
    assert sb.analyse("explode", player, time=0.05).best in sb.start("explode").moves


@pytest.mark.parametrize("player", SEARCHERS)
def test_there_is_an_answer_even_with_no_time(player):
    position, cancel = sb.start("meta"), StopFlag()
    cancel.set()
    engine = catalog.player(player, position.game).engine(position.game, 1)
    assert engine.think(position, Limits(), cancel).best in position.moves


@pytest.mark.parametrize("player", ["random", *SEARCHERS])
@pytest.mark.parametrize("game", ["meta", "foxhens", "explode"])
def test_games_vary_unless_seeded(game, player):
    def games(seed):
        spec, options = f"{player}:nodes=300", {"opening_moves": 0, "max_moves": 12, "seed": seed}
        played = sb.match(game, spec, spec, games=6, **options).games
        return [sb.load(each.file).history for each in played]

    assert games(1) == games(1)
    assert len(set(games(1))) > 1


def test_material_on_meta_counts_won_boards():
    position = sb.start("meta", "XX7/9/9/9/9/9/9/9/OO7 x C1")
    found = sb.analyse(position, "minimax:depth=1,eval=material")
    assert (found.best, {each.value for each in found.moves[1:]}) == ("C1C3", {0})


def test_an_earlier_name_for_material_is_read_only_from_a_store():
    game = catalog.game("meta")
    assert catalog.player("minimax:depth=2,eval=boards", game, typed=False).eval == "material"
    with pytest.raises(sb.InputError, match="'cells' is not one of full, material"):
        catalog.player("minimax:eval=cells", game)


def test_merging_lets_breadth_see_deeper_in_the_same_memory():
    assert sb.analyse("explode", "breadth:memory=1MB,merge=no,depth=30").depth == 8
    assert sb.analyse("explode", "breadth:memory=1MB,depth=30").depth == 14


@pytest.mark.skipif(
    sys.platform != "linux", reason="it reads the peak of memory as Linux counts it"
)
def test_breadth_reaches_the_published_depths_within_its_memory():
    sb.analyse("explode", "breadth:depth=1")  # So that the child need not compile.
    script = f"""if True:
        import re, spielbaum as sb
        def memory():
            return int(re.search(r"VmRSS:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
        sb.analyse("explode", "breadth:depth=2")
        seen = [memory()]
        for text in (None, {MIDDLE_GAME!r}):
            note = lambda _: seen.append(memory())
            print(sb.analyse(sb.start("explode", text), "breadth:depth=99", progress=note).depth)
        print(max(seen) - seen[0])
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    start, middle, growth = map(float, done.stdout.split())
    assert (start >= 20, middle >= 7, growth <= 64 * 1.1) == (True, True, True), done.stdout


def test_a_networks_games_vary():
    played = sb.match("meta", "best:nodes=20", "best:nodes=20", games=6, opening_moves=0, seed=1)
    assert len({sb.load(each.file).history for each in played.games}) > 2


@pytest.mark.parametrize("player", ["mcts", "mcts:net=shipped"])
def test_mcts_keeps_its_tree_from_move_to_move(player):
    position = sb.start("meta")
    engine = catalog.player(player, position.game).engine(position.game, 1)
    expected = engine.think(position, Limits(nodes=50_000)).line
    found = engine.think(position.play(expected[:2]), Limits(nodes=1))
    assert sum(each.details["visits"] for each in found.moves) > 100


def test_mcts_goes_on_growing_when_its_memory_is_full():
    found = sb.analyse("meta", "mcts:nodes=300000,memory=1MB", threads=2, seed=1)
    assert sum(each.details["visits"] for each in found.moves) == found.nodes == 300_000
    assert len(found.line) > 3
    guided = sb.analyse("meta", "mcts:nodes=50000,memory=1MB,net=shipped", threads=2, seed=1)
    assert (guided.nodes, len(guided.line) > 3) == (50_000, True)


def test_threads_that_share_a_tree_lose_no_visit_and_agree_with_the_solver():
    found = sb.analyse("meta", "mcts:nodes=30000,net=shipped", threads=3, seed=1)
    # Each move is visited once as it is evaluated.
    assert sum(each.details["visits"] for each in found.moves) == pytest.approx(30_081, abs=30)
    results = set()
    for position in filter(None, (ending_of_meta(seed, open_cells=13) for seed in range(16))):
        truths = {move: reached(position, move) for move in position.moves}
        results.update(truths.values())
        for memory in (2**20, 2**24):
            engine = Mcts(net="shipped", memory=memory).engine(position.game, 1, threads=3)
            found = engine.think(position, Limits(nodes=1_000_000), thorough=True)
            assert {each.move: each.result for each in found.moves} == truths
    assert results == {"win", "draw", "loss"}


@pytest.mark.parametrize(("expansion", "visits"), [(9, 1), (4, 3), (1, 9)])
def test_a_leaf_with_nine_moves_is_expanded_once_it_has_enough_visits(expansion, visits):
    # With no exploration, every simulation after the root's own goes to the same move.
    position = sb.start("titan").play("A1A1B2")
    player = catalog.player(f"mcts:net=shipped,exploration=0,{expansion=}", position.game)
    engine, depths = player.engine(position.game, 1), []
    for nodes in (visits, visits + 1):
        engine.new_game(1)
        depths.append(engine.think(position, Limits(nodes=nodes)).depth)
    assert depths == [1, 2]


@kernel
def expand_in_step(game, tree, leaves, arrivals):
    for leaf in range(leaves):
        count = new_children(game, tree)
        atomic_add(arrivals, "count", 1)
        for _ in range(2000):  # Wait a moment for the other thread, which may have no core.
            fence()
            if arrivals.count >= 2 * (leaf + 1):
                break
        attach_children(tree, tree.nodes[leaf], count)


def test_of_two_threads_that_expand_a_leaf_at_once_only_one_keeps_its_children():
    rules, leaves, arrivals = catalog.game("tictactoe").rules, 50_000, blank(count=np.int64)
    nodes, starts = blanks(uct.NODE, 19 * leaves + 9), (leaves, 10 * leaves)
    trees = [new_tree(rules, nodes, new_rng(0)) for _ in starts]
    trees[0].info.first_free, trees[1].info.first_free = starts
    expand = bind(expand_in_step, rules).compiled(trees[0], leaves, arrivals)
    side_by_side([functools.partial(expand, tree, leaves, arrivals) for tree in trees])
    taken = [
        first
        for tree, start in zip(trees, starts, strict=True)
        for first in range(start, tree.info.first_free, 9)
    ]
    assert np.array_equal(np.sort(nodes["first_child"][:leaves]), taken)
    assert (nodes["child_count"][:leaves] == 9).all()


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_batch_of_simulations_keeps_to_the_depth(depth):
    assert sb.analyse("meta", f"mcts:net=shipped,{depth=}", threads=1).depth == depth


@pytest.mark.parametrize("game", ["meta", "titan", "explode", "foxhens"])
def test_best_beats_random(game):
    assert sb.match(game, "best:nodes=5000", "random", games=4, seed=1).wins == 4


def test_two_players_can_play_on_beyond_the_searchs_board():
    game = "morpion:players=2,variant=3T,start=XX" + "." * 70 + "XX"
    assert [each.length for each in sb.match(game, "random", "random", games=2).games] == [2, 2]


def test_a_game_that_outgrows_its_board_still_gets_an_answer(caplog):
    position = sb.start("morpion:players=2,variant=3T")
    assert sb.analyse(position, "mcts:nodes=50,cutoff=5000", threads=1).best in position.moves
    assert "stopped early" in caplog.text
