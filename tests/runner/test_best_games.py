from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.runner.settings import SearchSettings
from spielbaum.searches.morpion.lend.method import Lend
from spielbaum.searches.puzzle.context import FoundGame
from tests.helpers import ROOT, random_game, run_json


def shapes(game):
    """Its dots in all eight orientations, each pushed into the corner."""
    dots, found = list(game.board.dots), set()
    for turn in range(8):
        dots = [(y, x) for x, y in dots] if turn == 4 else [(-y, x) for x, y in dots]
        left, top = map(min, zip(*dots, strict=True))
        found.add(frozenset((x - left, y - top) for x, y in dots))
    return frozenset(found)


@pytest.mark.parametrize("method", ["nrpa", "rebuild"])
def test_the_ten_best_games_differ_up_to_symmetry(method):
    result = sb.search("morpion:variant=4D", f"{method}:nodes=60000", runs=4, seed=1)
    scores = [game.score for game in result.games]
    assert (result.games[0], scores) == (result.position, sorted(scores, reverse=True))
    assert len({shapes(game) for game in result.games}) == len(scores) == 10
    assert all(game.over for game in result.games)


def test_twins_of_one_family_crowd_out_no_others():
    root, rare = sb.start("morpion"), random_game("morpion", 1)
    ours = sb.load(ROOT / "docs/games/5T-175.spiel")
    games = SearchSettings(root, Lend()).new_best_games()
    games.add_families({0: FoundGame.of(rare, root)})
    shorter = FoundGame(174, ours.numbers[:174], finished=False)
    for key in range(1, 200):
        games.add_families({key: FoundGame.of(ours, root) if key > 9 else shorter})
    games.add(1, FoundGame.of(ours, root))
    assert [game.merit for game in games.families()] == [175, rare.score]
    assert games.distinct() == (ours, rare)


def test_the_28_first_moves_add_four_distinct_dots():
    start = sb.start("morpion")
    assert len({start.game.likeness(start.play(move)) for move in start.moves}) == 4


def test_a_checkpoint_holds_them_and_keeps_them_without_its_states():
    arguments = "search", "morpion", "--checkpoint", "saved", "--threads", 1, "--method"
    scores = [game["score"] for game in run_json(*arguments, "nrpa:nodes=5000")["games"]]
    for state in Path("saved").glob("*.state"):
        state.unlink()
    run_json(*arguments, "nrpa:nodes=1")
    stored = [sb.load(file).score for file in Path("saved/games").iterdir()]
    assert sorted(stored, reverse=True) == scores


def test_a_users_puzzle_has_distinct_games_too():
    games = sb.search(str(ROOT / "examples/pegs.py"), "random:playouts=500").games
    assert len({game.history for game in games}) == 10
