"""Networks on the observation, for games that list no features, and how `best` comes by one."""

import dataclasses
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.evaluate.networks import payoff_evaluator
from spielbaum.nnue import files
from spielbaum.nnue.observed_inputs import ObservedInput
from spielbaum.training import measuring
from spielbaum.training.replay_buffer import ReplayBuffer
from tests.helpers import ROOT, run

SAMPLES = Path(__file__).parent / "samples"
HEX = "hex.py:size=5"


@pytest.fixture(autouse=True)
def _examples(_private_folders, monkeypatch):
    for name in ("examples/hex.py", "tests/kinds/games/race.py", "tests/kinds/games/kuhn.py"):
        shutil.copy(ROOT / name, ".")
    monkeypatch.setattr(catalog, "small_table", lambda game: None)


def test_a_plain_game_learns_and_best_gets_the_network_once_a_match_shows_it_stronger(monkeypatch):
    real = measuring._match
    lows = iter([-5, -5, -5, 5])  # A match that is undecided is followed by a longer one.

    def match(*arguments):
        found = real(*arguments)
        assert found.elo_low <= found.elo <= found.elo_high
        return dataclasses.replace(found, elo_low=next(lows), elo_high=500)

    monkeypatch.setattr(measuring, "_match", match)
    monkeypatch.setattr(measuring, "_LEAST_SECONDS", -1)
    monkeypatch.setattr(measuring, "_FIRST_SECONDS", 1000)
    monkeypatch.setattr(measuring, "_MOST_PAIRS", 1)
    monkeypatch.setattr(measuring, "_REMATCH_PAIRS", 2)
    game = catalog.game(HEX)
    first = sb.train(HEX, "net", games=200, seed=1, threads=1)
    assert (first.is_best, catalog.player("best", game).net) == (False, None)
    second = sb.train(HEX, "net", games=200, seed=1, threads=1)
    assert (second.is_best, [each.games for each in second.curve]) == (True, [2, 4, 2, 4])
    second.save("curve.svg")
    assert sb.match(HEX, "best:nodes=5", "mcts:nodes=50", games=60, seed=1).score > 0.75
    assert catalog.player("best:rave=10", game).net is None

    Path("hex.py").write_text(
        Path("hex.py").read_text().replace("1 if state.winner", "-1 if state.winner")
    )
    assert catalog.player("best", catalog.game(HEX)).net is None


def test_a_network_must_also_beat_what_best_plays_now(monkeypatch):
    rivals = []
    lows = iter([-5, 5, -5])

    def match(settings, *_):
        rival = settings.players[1]
        rivals.append((rival.name, rival.net is not None))
        low = 100 if rival == catalog.PLAYERS["mcts"] else next(lows)
        return SimpleNamespace(score=0.9, elo_low=low, elo_high=low + 1, counted=20)

    monkeypatch.setattr(measuring, "_match", match)
    monkeypatch.setattr(measuring, "_LEAST_SECONDS", -1)
    monkeypatch.setattr(catalog, "best_search", lambda game: catalog.PLAYERS["alphabeta"])
    kept = []
    for is_best in (False, True, False):
        assert sb.train(HEX, "net:passes=0.1", games=2, seed=1, threads=1).is_best == is_best
        network = files.learnt(catalog.game(HEX))
        kept.append(network and len(network.notes["rounds"]))
    assert kept == [None, 2, 2]
    assert rivals[1::2] == [("alphabeta", False), ("alphabeta", False), ("mcts", True)]


def test_a_short_training_says_that_it_is_not_measured():
    assert "too little to measure" in run("train", HEX, "net", "--games", 2).stdout


def test_a_game_with_dice_and_three_sides_learns():
    sb.train("race.py", "net", games=1000, store="race.net", seed=1, threads=1)
    player = "mcts:net=race.net,nodes=30"
    assert sb.match("race.py", player, "mcts:nodes=1", games=300, seed=1).score > 0.55
    with pytest.raises(sb.InputError, match="leave out `nodes`"):
        sb.train("race.py", "net:nodes=5", games=1, store="race.net")


def test_with_hidden_cards_a_side_learns_its_payoff_from_its_own_view_alone():
    sb.train("kuhn.py", "net", games=50_000, store="kuhn.net", seed=1, threads=1)
    game = catalog.game("kuhn.py")
    evaluator = payoff_evaluator(game, files.read(Path("kuhn.net")))

    def payoffs(cards):
        out = np.zeros(2)
        evaluator.evaluate_for_all(game.rules, sb.start(game, moves=cards).state(), out)
        return out

    assert payoffs("queen jack")[0] == payoffs("queen king")[0]
    assert payoffs("jack queen")[1] == payoffs("king queen")[1]
    assert payoffs("king queen")[0] > 0.5 > -0.5 > payoffs("jack queen")[0]
    assert payoffs("queen king")[1] > 0.5 > -0.5 > payoffs("queen jack")[1]


def test_stored_files_open_and_one_for_another_state_is_refused():
    network = files.read(SAMPLES / "hex-v6.net")
    player = f"mcts:net={network.name},nodes=5"
    assert sb.match(HEX, player, "mcts:nodes=50", games=40, seed=1).score > 0.7
    games = ReplayBuffer(SAMPLES / "self-play-v3", catalog.game("race.py"), 1).games()
    assert len(games.targets) == 3 * len(games.moves)
    strange = ObservedInput("board[9][9]='X'", 0.5, 2), *network.observed[1:]
    files.write(Path("strange.net"), dataclasses.replace(network, observed=strange))
    with pytest.raises(sb.InputError, match=r"reads board\[9\]\[9\]='X', which hex"):
        sb.analyse(HEX, "mcts:net=strange.net")
