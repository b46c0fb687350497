import pytest

import spielbaum as sb
from spielbaum.experts.rebuild import method
from spielbaum.experts.rebuild.sheet import load, new_sheet
from spielbaum.experts.rebuild.walk import begin_walk, new_walk, step
from spielbaum.native import bind, new_rng
from tests.games.test_morpion import SIXES
from tests.helpers import random_game


def wander(game, sheet, root, rng, walk, steps):
    if sheet.length == 0:
        load(game, sheet, root, rng, sheet.aside, 0)
    begin_walk(walk, 2.0)
    for _ in range(steps):
        step(game, sheet, rng, walk)


@pytest.mark.parametrize(
    ("game", "kept"),
    [
        ("morpion", 0),
        ("morpion", 15),
        ("morpion:variant=5D", 0),
        ("morpion:variant=4T", 0),
        (f"morpion:variant=6T,start={SIXES}", 0),
    ],
)
def test_the_walk_always_holds_a_legal_finished_game(game, kept):
    root, sheet, rng, seen = random_game(game, 1, kept), new_sheet(4), new_rng(1), set()
    advance, state = bind(wander, root.game.rules), root.state()
    for steps in [1] * 100 + [300] * 60:
        advance(sheet, state, rng, new_walk(hasty=steps > 1), steps)
        position = root.after(sheet.moves[1 : sheet.length + 1] & 0xFFFF)
        assert position.over
        seen.add(position.history)
    assert len(seen) > 40


@pytest.mark.parametrize(("variant", "score"), [("4D", 35), ("5T", 148)])
def test_it_soon_finds_good_games(variant, score):
    found = sb.search(
        f"morpion:variant={variant}", "best:nodes=300000000", target=score, seed=1, threads=1
    )
    assert found.best >= score


def test_it_goes_on_when_its_archive_is_full():
    assert sb.search("morpion", "rebuild:memory=2MB,nodes=6000000", seed=1, threads=1).best > 135


def test_it_makes_room_for_a_longer_game(monkeypatch):
    monkeypatch.setattr(method, "_USUAL_WORDS", 1)
    assert sb.search("morpion", "rebuild:nodes=2000000", seed=1, threads=1).best > 100


def test_it_improves_a_given_game():
    given = random_game("morpion", 1)
    result = sb.search("morpion", "rebuild:nodes=1000000", start_from=given, keep=3, seed=1)
    assert result.best > result.started_from + 20
    assert result.position.history[:3] == given.history[:3]
