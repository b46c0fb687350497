import random

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.games.morpion.tracks import CROSSINGS, SIDE
from spielbaum.native import new_rng
from spielbaum.searches.morpion.lend import retiling, tiling
from spielbaum.searches.morpion.lend.line_set import new_line_set, points_on
from spielbaum.searches.morpion.lend.retiling import Retiler
from tests.helpers import ROOT, random_game

GAMES = ROOT / "docs" / "games"


def dots_of(position):
    words = position.state().dots[:SIDE].tolist()
    return {SIDE * y + x for y, word in enumerate(words) for x in range(SIDE) if word >> x & 1}


def lines_within(root, dots):
    rules, blocked = root.game.rules, root.state().blocked
    return [
        line
        for line in np.flatnonzero(np.isin(CROSSINGS & 0xFFFF, list(dots))).tolist()
        if dots.issuperset(points_on(rules, line)) and not blocked[line // SIDE] >> line % SIDE & 1
    ]


def tiled(root, dots, optional=frozenset()):
    lines = lines_within(root, dots | optional)
    return tiling.tile(root.game.rules, lines, dots - dots_of(root), optional)


def room_in(root, dots):
    """Pack the lines of each track toward its beginning, and count them."""
    packed = [-SIDE]
    for line in sorted({*lines_within(root, dots)} - {*lines_within(root, dots_of(root))}):
        if line - packed[-1] > root.game.rules.reach:
            packed.append(line)
    return len(packed) - 1


def retiler_for(root):
    return Retiler(root.game.rules, root.state(), new_line_set(root.state(), 5, 0).barred)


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


@pytest.mark.parametrize("variant", ["5T", "5D", "4T"])
def test_the_solver_finds_an_optional_dot_that_takes_only_slack(variant, monkeypatch):
    monkeypatch.setattr(tiling, "_MOST_SLACK", 99)
    verdicts = set()
    for seed in range(20):
        game = random_game(f"morpion:variant={variant}", seed)
        root, dots = game.rewound(game.score - 12), dots_of(game.rewound(game.score - 7))
        optional = dots_of(game) - dots
        found = tiled(root, dots, optional)
        if found is None:
            shapes = [dots | {dot} for dot in optional]
            room = room_in(root, dots)
            assert not any(
                room_in(root, each) == room and can_be_made(root, each) for each in shapes
            )
        else:
            assert dots_of(root.after(found)) in [dots | {dot} for dot in optional]
        verdicts.add(found is None)
    assert verdicts == {True, False}


def test_it_finds_a_long_game_from_its_dots_alone():
    root, dots = sb.start("morpion"), dots_of(sb.load(GAMES / "5T-175.spiel"))
    found = tiled(root, dots)
    assert (root.after(found).score, dots_of(root.after(found))) == (175, dots)


def test_a_retiled_game_is_longer_and_keeps_the_moves_of_its_root():
    given = sb.load(GAMES / "5T-175.spiel")
    root, moves = given.rewound(20), np.array(given.numbers[20:])
    retiler, rng = retiler_for(root), new_rng(1)
    tries = (retiler.attempt(moves, rng) for _ in range(30))
    assert root.after(next(found for found in tries if found is not None).tolist()).score > 175


def test_each_shape_is_new_and_has_room_for_a_longer_game(monkeypatch):
    asked = []
    monkeypatch.setattr(
        retiling, "tile", lambda _, __, wanted, ___: asked.append(frozenset(wanted))
    )
    given, root = sb.load(GAMES / "5T-175.spiel"), sb.start("morpion")
    retiler = retiler_for(root)
    for _ in range(20):
        retiler.attempt(np.array(given.numbers), new_rng(1))
    assert len(set(asked)) == 20
    assert all(room_in(root, dots_of(root) | each) > len(each) >= 175 for each in asked)


def test_with_a_free_start_it_needs_no_more_starting_dots():
    root = sb.start("morpion:start=any")
    moves = np.array(sb.load(GAMES / "5T-175.spiel").numbers)
    retiler, rng = retiler_for(root), new_rng(1)
    tries = (retiler.attempt(moves, rng) for _ in range(30))
    longer = next(found for found in tries if found is not None).tolist()
    points = {point for line in longer for point in points_on(root.game.rules, line)}
    assert len(longer) > 175
    assert len(points) - len(longer) <= 36


def test_a_search_retiles_once_its_walk_has_stalled():
    method = "lend:burst=1,patience=10,nodes=20000,retile={}"
    common = {"start_from": GAMES / "5T-175.spiel", "seed": 1, "threads": 1}
    assert sb.search("morpion", method.format(0), **common).best == 175
    assert sb.search("morpion", method.format(1), target=176, **common).best > 175
