import os
import subprocess
import sys

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.evaluate.evaluator import sign_of
from spielbaum.evaluate.networks import network_batch_evaluator, network_evaluator
from spielbaum.native import bind, kernel
from spielbaum.nnue import files
from spielbaum.nnue.feature_weights import LARGEST_HEAD, FeatureWeights
from spielbaum.nnue.network import Network
from spielbaum.nnue.pattern_weights import PatternWeights
from tests.helpers import ROOT, random_game

SAMPLES = ROOT / "tests" / "nnue" / "samples"


def shape_for(game):
    return tuple(FeatureWeights.sizes_for(game.rules).values())


def samples():
    return [files.read(SAMPLES / f"meta-v{version}.net") for version in (1, 2)]


def positions_of(game, games=3):
    most = 729 if game == "titan" else 150
    return [before for seed in range(games) for before, _ in random_game(game, seed, most).turns()]


def features_of(position):
    """The inputs that are set, and the head."""
    rules = position.game.rules
    planes, bits = np.zeros(rules.feature_planes, np.int64), rules.feature_bits
    head = rules.features(position.state(), planes)
    return np.flatnonzero(planes[:, None] >> np.arange(bits) & 1), head


def float_lead(weights, position):
    inputs, head = features_of(position)
    hidden = np.clip(weights.first[inputs].sum(axis=0) + weights.first[-1], 0, 1)
    return hidden**2 @ weights.heads[head] + weights.offsets[head]


def patterns_of(position):
    rules = position.game.rules
    patterns = np.zeros(rules.pattern_regions * rules.pattern_places, np.int64)
    return patterns, rules.local_patterns(position.state(), patterns)


def float_pattern_lead(weights, position):
    def through(layer, inputs):
        return inputs @ layer[:-1] + layer[-1]

    def clipped(sums):
        return np.clip(sums, 0, 255 / 256)

    patterns, head = patterns_of(position)
    encoded = np.maximum(through(weights.encoder, position.game.rules.pattern_traits[patterns]), 0)
    regions = through(weights.embedding, encoded).reshape(position.game.rules.pattern_regions, -1)
    left, right = np.split(clipped(through(weights.first, regions)), 2, axis=1)
    second = clipped(through(weights.second[head], left * right)).ravel()
    return through(weights.last[head], clipped(through(weights.third[head], second)))[0]


@kernel
def network_lead(game, evaluator, state):
    return sign_of(game, state) * evaluator.evaluate(game, state) / evaluator.decisive_lead


@kernel
def submit(game, evaluator, index, state, side):
    evaluator.submit(game, index, state, side)


@kernel
def finish(game, evaluator, count):
    evaluator.finish(game, count)


def compiled_leads(network, positions):
    """One evaluator for all, so that each lead rests on the updates before it."""
    rules = positions[0].game.rules
    evaluator, lead = network_evaluator(rules, network), bind(network_lead, rules)
    return [lead(evaluator, position.state()) for position in positions]


@pytest.mark.parametrize("game", ["explode", "foxhens"])
def test_a_network_on_features_in_integers_agrees_with_floats(game):
    positions, network = positions_of(game), files.shipped(catalog.game(game))
    expected = [float_lead(network.weights.as_floats(), position) for position in positions]
    assert compiled_leads(network, positions) == pytest.approx(expected, abs=1e-4)
    assert np.std(expected) > 0.1


@pytest.mark.parametrize("game", ["meta", "meta:tiebreak=boards", "titan"])
def test_a_network_on_patterns_in_integers_agrees_with_floats(game):
    positions, network = positions_of(game), files.shipped(catalog.game(game))
    expected = [float_pattern_lead(network.weights.as_floats(), each) for each in positions]
    misses = np.tanh(compiled_leads(network, positions)) - np.tanh(expected)
    assert np.abs(misses).max() < 0.1
    assert np.abs(misses).mean() < 0.015
    assert np.std(expected) > 0.1


@pytest.mark.parametrize(("game", "width"), [("meta", 384), ("titan", 128)])
def test_a_random_network_on_patterns_agrees_with_floats(game, width):
    positions = positions_of(game, 1)
    floats = PatternWeights.fresh(positions[0].game.rules, width, seed=1)
    floats.last[:] = np.random.default_rng(1).normal(0, 0.5, floats.last.shape)
    found = compiled_leads(Network("random", game, floats.quantised()), positions)
    assert found == pytest.approx([float_pattern_lead(floats, p) for p in positions], abs=0.03)


@pytest.mark.parametrize("width", [128, 384])
def test_quantising_changes_a_lead_only_a_little(width):
    (inputs, heads), chance = shape_for(catalog.game("meta")), np.random.default_rng(width)
    sizes = (inputs + 1, width), (heads, width), heads
    floats, positions = (
        FeatureWeights(*(chance.normal(0, 0.1, s) for s in sizes)),
        positions_of("meta"),
    )
    found = compiled_leads(Network("random", "meta", floats.quantised()), positions)
    assert found == pytest.approx([float_lead(floats, each) for each in positions], abs=0.08)


def test_the_largest_weights_do_not_overflow():
    (inputs, heads), width = shape_for(catalog.game("meta")), 2048
    first = np.zeros((inputs + 1, width))
    first[-1] = 1
    weights = FeatureWeights(first, np.full((heads, width), -LARGEST_HEAD), np.zeros(heads))
    (found,) = compiled_leads(Network("full", "meta", weights.quantised()), [sb.start("meta")])
    assert found == pytest.approx(-LARGEST_HEAD * width)


def test_plain_python_and_a_generic_processor_give_the_very_same_leads():
    positions = positions_of("meta", 1)
    rules, expected = positions[0].game.rules, [compiled_leads(n, positions) for n in samples()]
    for network, leads in zip(samples(), expected, strict=True):
        evaluator = network_evaluator(rules, network)
        assert [network_lead(rules, evaluator, each.state()) for each in positions] == leads
    code = (
        "from tests.nnue.test_inference import *\n"
        "print([compiled_leads(network, positions_of('meta', 1)) for network in samples()])"
    )
    generic = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    done = subprocess.run(
        [sys.executable, "-c", code], env=generic, cwd=ROOT, capture_output=True, text=True
    )
    assert done.stdout.strip() == str(expected), done.stderr


def test_plain_python_gives_the_very_same_leads_with_regions():
    positions, network = positions_of("titan", 1)[::20], files.read(SAMPLES / "titan-v3.net")
    rules = positions[0].game.rules
    evaluator = network_evaluator(rules, network)
    plain = [network_lead(rules, evaluator, each.state()) for each in positions]
    assert plain == compiled_leads(network, positions)


@pytest.mark.parametrize("game", ["meta", "titan", "explode"])
def test_a_batch_gives_one_side_the_very_leads_of_its_positions(game):
    positions, network = positions_of(game, 1)[:40], files.shipped(catalog.game(game))
    rules, alone = positions[0].game.rules, compiled_leads(network, positions)
    evaluator, add = network_batch_evaluator(rules, network), bind(submit, rules)
    for side, count in ((0, min(len(positions), rules.max_moves)), (1, 3)):
        states = [position.state() for position in positions[:count]]
        for index, state in enumerate(states):
            add(evaluator, index, state, side)
        bind(finish, rules)(evaluator, count)
        signs = [1 if rules.to_move(state) == side else -1 for state in states]
        assert evaluator.leads[:count].tolist() == (np.array(signs) * alone[:count]).tolist()


def images_of(position):
    inputs, head = features_of(position)
    count = shape_for(position.game)[0]
    rows = position.game.rules.feature_symmetries
    return {(tuple(sorted(row[inputs])), row[count + head]) for row in rows}


@pytest.mark.parametrize(
    ("game", "moves", "mirrored"),
    [
        ("meta", "B2A1 A1A1 A1B2 B2A2", "B2C1 C1C1 C1B2 B2C2"),
        ("meta", "B2A2 A2C1 C1B2", "B2B1 B1A3 A3B2"),
        ("explode", "2 20 2 19 2 20 2 25 2 20 3", "6 24 6 19 6 24 6 25 6 24 11"),
        ("foxhens", "d4-d5 c5-c6 c4-c5", "d4-d5 e5-e6 e4-e5"),
    ],
)
def test_the_features_of_a_mirror_image_are_a_listed_symmetry(game, moves, mirrored):
    one, other = (sb.start(game, moves=each) for each in (moves, mirrored))
    inputs, head = features_of(other)
    assert (tuple(inputs), head) in images_of(one)
    assert inputs.tolist() != features_of(one)[0].tolist()


@pytest.mark.parametrize("name", ["meta", "titan"])
def test_the_patterns_of_each_image_of_a_game_are_the_listed_symmetry(name):
    game, count = catalog.game(name), len(catalog.game(name).rules.pattern_traits)
    places, steps = len(patterns_of(game.begin())[0]), game.rules.levels
    for position in positions_of(name)[5 :: 9 if name == "meta" else 170]:
        patterns, head = patterns_of(position)
        for cells, row in zip(game.rules.symmetries, game.rules.pattern_symmetries, strict=True):
            digits = np.unravel_index(position.numbers, [9] * steps)
            moves = np.ravel_multi_index(
                tuple(cells[each] for each in digits), [9] * steps
            ).tolist()
            turned, turned_head = patterns_of(game.begin().after(moves))
            assert turned[row[:places]].tolist() == row[places + patterns].tolist()
            assert turned_head == row[places + count + head]


def test_no_two_patterns_have_the_same_traits():
    traits = catalog.game("meta").rules.pattern_traits
    assert len(np.unique(traits, axis=0)) == len(traits)
