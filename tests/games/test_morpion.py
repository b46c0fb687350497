import random
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.core.protocol import MOVE
from spielbaum.native import StopFlag, bind, copies, kernel, new_rng
from spielbaum.searches.puzzle.context import new_context
from spielbaum.searches.puzzle.sampling import Sampling
from tests.helpers import random_game

SIXES = "XXXXX.XXXXX/X.XXX.XXX.X/XX.XXXXX.XX/XXXXX.XXXXX/XXXXXXXXXXX/.X.X.X.X.X./XXXXX.XXXXX"
GAMES = [f"morpion:variant={v}" for v in ("3T", "3D", "4T", "4D", "5T", "5D", "6T", "6D")]
GAMES += [f"morpion:variant={variant},start={SIXES}" for variant in ("6T", "6D", "5T")]


@kernel
def play_on_a_copy(game, state, spare, move, out):
    game.copy(spare, state)
    game.play(spare, move)
    game.copy(state, spare)
    return game.moves(state, out)


@pytest.mark.parametrize("game", GAMES)
def test_the_incremental_moves_are_those_of_the_plain_board(game):
    rules = sb.start(game).game.rules
    step, out = bind(play_on_a_copy, rules), np.zeros(rules.max_moves, MOVE)
    for seed in range(4):
        position, chance = sb.start(game), random.Random(seed)
        state, spare = copies(position.state(), 2)
        while not position.over and position.score < 70:
            move = chance.choice(position.moves)
            count = step(state, spare, position.number_of(move), out)
            position = position.play(move)
            assert sorted(out[:count]) == sorted(position.numbered_moves())
        assert position.score > 0


@pytest.mark.parametrize(
    ("variant", "opening", "distinct", "mean"),
    [
        ("5T", 28, [4, 56, 428, 2741, 13247, 52059], 53.6),
        ("5D", 28, [4, 55, 404, 2462, 11196, 41135], 42.9),
        ("4T", 40, [5, 107, 1212, 11307, 82008, 492459], 37.1),
        ("4D", 40, [5, 106, 1174, 10608, 73709, 419916], 24.05),
    ],
)
def test_published_counts_and_means(variant, opening, distinct, mean):
    root = sb.start(f"morpion:variant={variant}")
    assert len(root.moves) == opening
    assert sb.perft(root, 6, symmetry=True) == distinct
    context = new_context(root.game.rules, root.state(), new_rng(1))
    sampler = Sampling(playouts=150_000).searcher(root.game.rules, context)
    sampler.restart()
    while not sampler.advance(StopFlag()):
        pass
    assert sampler.mean_score == pytest.approx(mean, abs=0.2)


def test_perft_counts_sequences_and_distinct_sets():
    root = sb.start("morpion")
    pairs = [(first, second) for first in root.moves for second in root.play(first).moves]
    lines = {frozenset(root.play(pair).board.lines) for pair in pairs}
    assert sb.perft(root, 2) == [28, len(pairs)]
    assert sb.perft(root, 2, distinct=True) == [28, len(lines)]


@pytest.mark.parametrize(
    ("moves", "why"),
    [
        ("H,3,0,0", r"already a dot at \(3,0\)"),
        ("H,1,0,0", r"no dot at \(2,0\)"),
        ("H,2,0,7", "0 to 4"),
        ("H,2,0,0 H,7,0,4", "Move 2.*overlaps that of move 1"),
        ("north", "not a move such as"),
    ],
)
def test_an_illegal_move_says_why(moves, why):
    with pytest.raises(sb.InputError, match=why):
        sb.start("morpion").play(moves)


def test_lines_may_touch_only_in_the_touching_variant():
    moves = "H,4,3,4 H,5,3,1"
    assert sb.start("morpion", moves=moves).score == 2
    with pytest.raises(sb.IllegalMoveError, match=r"touches that of move 1 at \(4,3\)"):
        sb.start("morpion:variant=5D", moves=moves)


@pytest.mark.parametrize("variant", ["5T", "4D", "4T"])
def test_a_dominant_move_leaves_every_move_that_the_dominated_one_does(variant):
    replaced = 0
    for seed in range(25):
        position = random_game(f"morpion:variant={variant}", seed, most=seed + 3)
        state, numbered = position.state(), position.numbered_moves()
        for number, move in numbered.items():
            better = numbered[position.game.rules.dominant(state, number)]
            if better != move:
                replaced += 1
                worse, chance = position.play(move), random.Random(seed)
                while not worse.over:
                    worse = worse.play(chance.choice(worse.moves))
                assert position.play([better, *worse.history[position.score + 1 :]])
    assert replaced


def test_a_start_pattern_is_read_as_people_type_it():
    Path("start.txt").write_bytes("\ufeff x*\r\nXo.X  \r\n\r\n".encode())
    game = sb.start("morpion:start=start.txt").game
    assert game.start_dots == {(1, 0), (2, 0), (0, 1), (1, 1), (3, 1)}
    assert sb.start(str(game)).game == game


def test_a_start_pattern_names_a_stray_character():
    Path("start.txt").write_text("XX\nX?")
    with pytest.raises(sb.InputError, match="row 2, column 2"):
        sb.start("morpion:start=start.txt")


def test_the_picture_numbers_every_move_and_marks_every_legal_one():
    position = random_game("morpion", 1, most=12)
    svg = position.svg()
    assert all(f">{number}</text>" in svg for number in range(1, 13))
    assert all(f'data-move="{move}"' in svg for move in position.moves)
