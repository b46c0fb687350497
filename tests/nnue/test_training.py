import dataclasses
import logging
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.native import StopFlag
from spielbaum.nnue import files
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.pattern_weights import PatternWeights
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.training.feature_gradient import FeatureGradient
from spielbaum.training.fitting import Fitter
from spielbaum.training.network_trainer import NetworkTrainer
from spielbaum.training.pattern_gradient import PatternGradient
from spielbaum.training.recipe import NetRecipe
from spielbaum.training.replay_buffer import ReplayBuffer
from spielbaum.training.samples import Samples
from spielbaum.training.selfplay import SelfPlaySettings, SelfPlayWorker
from spielbaum.training.soap import Soap
from tests.helpers import launch, run, run_json, wait_until

SAMPLES = Path(__file__).parent / "samples"
QUICK = "net:width=128,nodes=8,gate=20"


def test_a_network_learns_from_nothing_and_carries_on():
    first = sb.train("meta", QUICK, games=1500, store="mine.net", seed=1)
    assert [each.games for each in first.rounds] == [500, 500, 500]
    won = sb.match("meta", "mcts:net=mine.net,nodes=1", "mcts:nodes=30", games=100, seed=1)
    assert won.score > 0.65
    shutil.rmtree("mine.net.games")
    again = run_json("train", "meta", QUICK, "--games", 50, "--store", "mine.net", "--out", "a.svg")
    assert (again["games"], again["facts"]["games"], len(again["rounds"])) == (50, 1550, 4)
    assert Path("a.svg").exists()


def test_the_same_seed_gives_the_same_network():
    for store in ("a.net", "b.net"):
        sb.train("meta", QUICK, games=400, store=store, seed=1, threads=2)
    one, other = (files.read(Path(name)).weights for name in ("a.net", "b.net"))
    assert all(map(np.array_equal, one, other))
    assert one.last.any()


def test_training_carries_on_from_the_shipped_network_and_keeps_the_better_one():
    shipped = files.shipped(catalog.game("meta"))
    recipe = "net:start=shipped,nodes=8,rate=0.1,gate=60"  # A rate that wrecks it.
    result = sb.train("meta", recipe, games=100, store="mine.net", seed=1)
    assert len(result.rounds) == len(shipped.notes["rounds"]) + 1
    assert not result.rounds[-1].kept
    assert all(map(np.array_equal, files.read(Path("mine.net")).weights, shipped.weights))


def test_a_training_holds_its_store_and_ctrl_c_keeps_the_finished_rounds():
    with launch("train", "meta", QUICK + ",round=30", "--store", "mine.net") as process:
        wait_until(Path("mine.net").exists)
        with pytest.raises(sb.InputError, match=f"in use by a training, process {process.pid}"):
            sb.train("meta", QUICK, games=1, store="mine.net")
        process.send_signal(signal.SIGINT)
        assert "mine.net has learnt from" in process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert files.read(Path("mine.net")).notes["rounds"]


def test_a_store_that_holds_something_else_is_left_alone():
    Path("mine.net").write_text("my notes")
    assert "not a network file" in run("train", "meta", "net", "--store", "mine.net", code=2).stderr
    assert Path("mine.net").read_text() == "my notes"


def test_stored_games_of_version_1_open_and_damaged_ones_are_skipped(caplog):
    folder = Path(shutil.copytree(SAMPLES / "self-play-v1", "games"))
    (folder / "000002.games").write_bytes((folder / "000001.games").read_bytes()[:-5])
    with caplog.at_level(logging.WARNING):
        games = ReplayBuffer(folder, catalog.game("meta"), 8).games()
    assert len(games.lengths) == 3
    assert sb.start("meta").after(games.moves[: games.lengths[0]]).over
    assert "000002.games is damaged" in caplog.text


@pytest.mark.parametrize(
    ("game", "kind", "gradient", "below"),
    [
        ("meta", FeatureWeights, FeatureGradient, 2**12),
        ("meta", PatternWeights, PatternGradient, 8000),
        ("titan", PatternWeights, PatternGradient, 8000),
    ],
)
def test_the_gradient_is_the_slope_of_the_error(game, kind, gradient, below):
    rules, chance = catalog.game(game).rules, np.random.default_rng(1)
    weights, of = kind.fresh(rules, 128, 1), gradient(rules)
    for part in weights:
        part += chance.normal(0, 0.01 if part.any() else 0.2, part.shape)
    inputs, picks = chance.integers(below, size=(20, of.inputs.size)), np.arange(0, 160, 3)
    heads = chance.integers(rules.feature_heads, size=20)
    samples = Samples(inputs, heads, chance.random(20, np.float32))
    for index, slope in enumerate(of(weights, samples, picks)[1]):
        ends = [kind(*map(np.copy, weights)) for _ in range(2)]
        step = 1e-3 * slope / np.linalg.norm(slope)
        ends[0][index][:] += step
        ends[1][index][:] -= step
        rise = (of(ends[0], samples, picks)[0] - of(ends[1], samples, picks)[0]) / 2e-3
        assert rise == pytest.approx(np.linalg.norm(slope), rel=0.02)


def test_the_optimiser_fits_inputs_that_are_much_alike():
    chance = np.random.default_rng(1)
    inputs = (chance.normal(size=(500, 1)) + 0.03 * chance.normal(size=(500, 20))).astype("f")
    wanted, weights = chance.normal(size=(20, 3)), np.zeros((20, 3), np.float32)
    optimiser = Soap(weights)
    for step in range(500):
        gradient = inputs.T @ inputs @ (weights - wanted).astype("f") / 500
        weights -= 0.05 * (1 - step / 500) * optimiser.direction(gradient)
    assert weights == pytest.approx(wanted, abs=0.05)


def test_the_optimiser_leaves_an_unused_weight_alone():
    chance, optimiser = np.random.default_rng(1), Soap(np.zeros((5, 3), np.float32))
    is_used = np.array([[1], [1], [0], [1], [1]], np.float32)
    gradients = 1e-3 * chance.normal(size=(300, 5, 3)).astype("f") * is_used
    moved = np.abs(sum(map(optimiser.direction, gradients))).max(axis=1)
    assert moved[2] < 1 < moved[0]


def test_a_released_network_on_features_trains_on():
    shutil.copy(SAMPLES / "meta-v1.net", "mine.net")
    before = files.read(Path("mine.net")).weights
    new = sb.train("meta", QUICK, games=1000, store="mine.net", seed=1).rounds[3:]
    assert [each.games for each in new] == [500, 500]
    after = files.read(Path("mine.net")).weights
    assert after.sizes == before.sizes
    assert np.array_equal(after.first, before.first) != any(each.kept for each in new)


def test_a_wider_encoder_begins_with_the_same_values_and_learns():
    def values(file):
        seen = sb.analyse("meta", f"mcts:net={file},nodes=300", threads=1, seed=1)
        return [(each.move, each.value) for each in seen.moves]

    game, old = catalog.game("meta"), SAMPLES / "meta-v2.net"
    start = dataclasses.replace(files.read(old), notes=files.shipped(game).notes)
    recipe = NetRecipe(start=start, encoder=192)
    NetworkTrainer(game, recipe, Path("mine.net"), ThreadExecutor(), seed=1)
    wide = files.read(Path("mine.net")).weights
    assert (wide.encoder_units, wide.embedded) == (192, 72)
    assert values("mine.net") == values(old)
    fitter = Fitter(game, wide.as_floats(), 1, seed=1)
    games = ReplayBuffer(SAMPLES / "self-play-v1", game, 1).games()
    fitter.fit(games, 200, 0.001, StopFlag(), lambda share: None)
    assert not wide.first[24:72].any()
    assert fitter.weights.first[24:72].any(axis=1).all()


@pytest.mark.parametrize(
    ("sample", "cause"), [("meta-v1.net", "has no encoder"), ("meta-v4.net", "can only grow")]
)
def test_an_encoder_is_not_made_smaller_or_out_of_nothing(sample, cause):
    shutil.copy(SAMPLES / sample, "mine.net")
    with pytest.raises(sb.InputError, match=cause):
        sb.train("meta", "net:encoder=64", games=1, store="mine.net")
    assert Path("mine.net").read_bytes() == (SAMPLES / sample).read_bytes()


def test_a_smaller_window_leaves_no_old_games_behind():
    game = catalog.game("meta")
    games = ReplayBuffer(SAMPLES / "self-play-v1", game, 1).games()
    for size in (3, 3, 3, 1):
        ReplayBuffer(Path("games"), game, size).add(games)
    assert [path.name for path in Path("games").iterdir()] == ["000004.games"]


def test_a_start_is_stored_at_once_even_if_it_is_for_other_options():
    game = catalog.game("foxhens:stall=13")
    NetworkTrainer(game, NetRecipe(start="shipped"), Path("mine.net"), ThreadExecutor(), seed=1)
    assert files.read(Path("mine.net")).game == game.identity


def test_the_solver_makes_the_last_targets_of_a_game_exact():
    game = catalog.game("meta:tiebreak=boards")
    settings = SelfPlaySettings(game, (files.shipped(game),), 2, 0.7, False, solve=100_000)
    worker = SelfPlayWorker(settings, StopFlag())
    for seed in range(3):
        (_, moves, targets), _ = worker.self_play(seed, 1)
        for ply in range(len(moves) - 8, len(moves)):
            result = sb.solve(game.begin().after(moves[:ply]), memory="1MB", threads=1).result
            assert targets[ply] == {"loss": 0, "draw": 0.5, "win": 1}[result]


def test_a_game_without_a_bound_on_its_length_has_no_exact_targets():
    with pytest.raises(sb.InputError, match="cannot solve endgames of explode"):
        sb.train("explode", "net:solve=1000", games=1, store="mine.net")
