import itertools
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.games.morpion.families import Grid
from spielbaum.games.morpion.keys import transform
from tests.helpers import random_game

GAMES = Path(__file__).parents[2] / "docs/games"


def save_turned(position, symmetry, name):
    """The cross lies between 0 and 9, so its centre is at half of 9."""
    ends = [(line.point(0), line.point(4)) for line in position.board.lines]
    turned = [
        [(at + 9) // 2 for x, y in pair for at in transform(2 * x - 9, 2 * y - 9, symmetry)]
        for pair in ends
    ]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(" ".join(map(str, row)) for row in turned))


def test_turned_games_and_near_twins_are_one_family(caplog):
    ours = sb.load(GAMES / "5T-175.spiel")
    for symmetry in range(8):
        save_turned(ours.rewound(175 - symmetry), symmetry, f"games/{symmetry}.lines")
    sb.save(random_game("morpion", 1), "other.spiel")
    Path("games/notes.txt").write_text("Tuesday")
    found = sb.families("other.spiel", "games").families
    assert [family.scores for family in found] == [
        tuple(range(175, 167, -1)),
        (random_game("morpion", 1).score,),
    ]
    assert (found[0].files[0], "notes.txt" in caplog.text) == (Path("games/0.lines"), True)


def overlap(one, other):
    """The definition itself, for grids whose middles are at 0."""
    shared = (
        len({(x + right, y + down) for x, y in (transform(*at, turn) for at in one)} & other)
        for turn, right, down in itertools.product(range(8), range(-2, 3), range(-2, 3))
    )
    return max(shared) / max(len(one), len(other))


@pytest.mark.parametrize("far", [1, 32, 1024])  # Points so far apart share the bits of a hash.
def test_the_quick_test_of_two_grids_agrees_with_the_definition(far):
    rng, verdicts = np.random.default_rng(far), set()
    for _ in range(12):
        one = np.unique(rng.integers(-4, 5, (90, 2)), axis=0)
        other = np.column_stack(transform(*one.T, rng.integers(8))) + rng.integers(-50, 50, 2)
        other[rng.choice(len(one), rng.integers(6), replace=False), 0] += far
        grids = Grid(one), Grid(np.unique(other, axis=0))
        expected = overlap(*({*map(tuple, grid._points.tolist())} for grid in grids)) >= 0.95
        assert grids[0].is_same_family(grids[1]) == grids[1].is_same_family(grids[0]) == expected
        verdicts.add(expected)
    assert verdicts == {True, False}


def test_a_shifted_pattern_is_the_same_family_but_another_variant_is_not():
    one = random_game("morpion:start=XXXX/XXXX/XXXX/XXXX", 1)
    moves = [f"{d},{int(x) + 7},{y},{at}" for d, x, y, at in (m.split(",") for m in one.history)]
    sb.save(one, "a.spiel")
    sb.save(sb.start("morpion:start=" + "/".join([".......XXXX"] * 4), moves=moves), "b.spiel")
    disjoint = random_game("morpion:variant=5D", 1)
    sb.save(disjoint, "c.spiel")
    sb.save(sb.start("morpion", moves=disjoint.history), "d.spiel")
    groups = [[file.stem for file in each.files] for each in sb.families(".").families]
    assert groups == [["c"], ["d"], ["a", "b"]]


def test_a_search_starts_from_every_family_of_a_folder_and_keeps_one_game_of_each():
    Path("games").mkdir()
    for seed in range(3):
        sb.save(random_game("morpion", seed), f"games/{seed}.spiel")
    sb.save(random_game("morpion:variant=5D", 1), "games/other.spiel")
    given = sb.families("games/0.spiel", "games/1.spiel", "games/2.spiel").families
    save_turned(given[0].position, 3, "games/turned.lines")
    result = sb.search("morpion", "lend:nodes=1", start_from="games")
    assert [game.score for game in result.games] == [family.score for family in given]
    assert result.started_from == given[0].score
    for one, other in itertools.combinations(sb.search("morpion", "best:nodes=300000").games, 2):
        assert not one.game.same_family(one, other)


def test_a_folder_without_games_is_refused():
    Path("empty").mkdir()
    with pytest.raises(sb.InputError, match="holds no game"):
        sb.search("morpion", start_from="empty")
    with pytest.raises(sb.InputError, match="No game"):
        sb.families("empty")
