import random

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.games.morpion.tracks import CROSSINGS, SIDE
from spielbaum.searches.morpion.lend import retiling, tiling
from spielbaum.searches.morpion.lend.line_set import new_line_set, points_on
from spielbaum.searches.morpion.lend.retiling import Retiler
from tests.helpers import ROOT, random_game

GAMES = ROOT / "docs" / "games"


def dots_of(position):
    words = position.state().dots[:SIDE].tolist()
    return {SIDE * y + x for y, word in enumerate(words) for x in range(SIDE) if word >> x & 1}


def tiled(root, dots):
    rules, blocked = root.game.rules, root.state().blocked
    lines = [
        line
        for line in np.flatnonzero(np.isin(CROSSINGS & 0xFFFF, list(dots))).tolist()
        if dots.issuperset(points_on(rules, line)) and not blocked[line // SIDE] >> line % SIDE & 1
    ]
    return tiling.tile(rules, lines, dots - dots_of(root))


def can_be_made(position, dots):
    """By trying every game on these dots."""
    rules = position.game.rules
    games = {frozenset(): position}
    for _ in dots - dots_of(position):
        games = {
            lines | {line}: game.after([line])
            for lines, game in games.items()
            for line in game.numbered_moves()
            if dots.issuperset(points_on(rules, line))
        }
    return bool(games)


@pytest.mark.parametrize("variant", ["5T", "5D", "4T"])
def test_the_solver_agrees_with_trying_every_game(variant, monkeypatch):
    monkeypatch.setattr(tiling, "_MOST_SLACK", 99)
    verdicts = set()
    for seed in range(12):
        game = random_game(f"morpion:variant={variant}", seed)
        root, dots = game.rewound(game.score - 8), dots_of(game)
        dots -= set(random.Random(seed).sample(sorted(dots - dots_of(root)), 2))
        found = tiled(root, dots)
        assert (found is not None) == can_be_made(root, dots)
        assert found is None or dots_of(root.after(found)) == dots
        verdicts.add(found is None)
    assert verdicts == {True, False}


def test_it_finds_a_long_game_from_its_dots_alone():
    root, dots = sb.start("morpion"), dots_of(sb.load(GAMES / "5T-175.spiel"))
    found = tiled(root, dots)
    assert (root.after(found).score, dots_of(root.after(found))) == (175, dots)


def test_a_retiled_game_has_a_new_dot_and_keeps_the_moves_of_its_root():
    given = sb.load(GAMES / "5T-175.spiel")
    root, moves = given.rewound(20), np.array(given.numbers[20:])
    barred = new_line_set(root.state(), 5, 0).barred
    retiler = Retiler(root.game.rules, root.state(), barred)
    tries = (retiler.attempt(moves, seed) for seed in range(400))
    game = root.after(next(found for found in tries if found is not None).tolist())
    assert dots_of(game) - dots_of(given)
    assert game.score > 165


def test_a_question_that_has_failed_is_not_asked_again(monkeypatch):
    asked = []
    monkeypatch.setattr(retiling, "tile", lambda _, lines, wanted: asked.append(frozenset(wanted)))
    given, root = sb.load(GAMES / "5T-175.spiel"), sb.start("morpion")
    retiler = Retiler(root.game.rules, root.state(), new_line_set(root.state(), 5, 0).barred)
    for seed in [*range(20), *range(20)]:
        retiler.attempt(np.array(given.numbers), seed)
    assert 15 < len(asked) == len(set(asked))


@pytest.mark.parametrize("game", ["morpion:variant=5D", "morpion:variant=5D,start=any,dots=20"])
def test_a_stalled_search_retiles_its_best_family(game, monkeypatch):
    results, attempt = [], Retiler.attempt

    def watched(*arguments):
        results.append(attempt(*arguments))
        return results[-1]

    monkeypatch.setattr(Retiler, "attempt", watched)
    method = "lend:burst=3000,patience=5,focus=100,nodes=3000000,retile={}"
    sb.search(game, method.format(0), seed=1, threads=1)
    assert not results
    assert sb.search(game, method.format(1), seed=1, threads=1).position.over
    assert any(found is not None for found in results)
