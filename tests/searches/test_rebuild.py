import numpy as np
import pytest

import spielbaum as sb
from spielbaum.core.protocol import MOVE
from spielbaum.native import bind, kernel, new_rng
from spielbaum.searches.morpion.rebuild import elite_pool, method
from spielbaum.searches.morpion.rebuild.reline import cut_back
from spielbaum.searches.morpion.rebuild.trial_board import (
    begin_loading,
    finish_loading,
    new_trial_board,
)
from spielbaum.searches.morpion.rebuild.walk import forget_failures, new_walk, step
from tests.games.test_morpion import SIXES
from tests.helpers import random_game


@kernel
def wander(game, board, root, rng, walk, steps):
    if board.length == 0:
        begin_loading(board, root, board.aside, int(walk.kept))
        finish_loading(game, board, rng, int(walk.kept))
    walk.temperature = 2.0
    forget_failures(walk)
    for _ in range(steps):
        step(game, board, rng, walk)


@pytest.mark.parametrize(
    ("game", "kept"),
    [
        ("morpion", 0),
        ("morpion", 15),
        ("morpion:variant=5D", 0),
        (f"morpion:variant=6T,start={SIXES}", 0),
    ],
)
def test_the_walk_always_holds_a_legal_finished_game(game, kept):
    root, board, rng, seen = random_game(game, 1, kept), new_trial_board(4), new_rng(1), set()
    advance, state = bind(wander, root.game.rules), root.state()
    board.fixed = state.blocked
    for steps in [1] * 40 + [300] * 40:
        advance(board, state, rng, new_walk(shortcuts=steps > 1), steps)
        position = root.after(board.moves[1 : board.length + 1] & 0xFFFF)
        assert position.over
        seen.add(position.history)
    assert len(seen) > 25


@pytest.mark.parametrize(("variant", "score"), [("4D", 35), ("5T", 148)])
def test_it_soon_finds_good_games(variant, score):
    found = sb.search(
        f"morpion:variant={variant}", "best:nodes=300000000", target=score, seed=1, threads=1
    )
    assert found.best >= score


def test_it_goes_on_when_its_archive_is_full():
    assert sb.search("morpion", "rebuild:memory=1MB,nodes=6000000", seed=1, threads=1).best > 135


@pytest.mark.parametrize("variant", ["5T", "4D"])
def test_many_short_restarts_and_turns_report_only_finished_games(variant):
    method = "rebuild:patience=3000,burst=500,nodes=2000000"
    found = sb.search(f"morpion:variant={variant}", method, seed=1, threads=1)
    assert [game.over for game in found.games] == [True] * 10


def test_a_dead_end_is_no_trap():
    games = (random_game("morpion:variant=5D", seed) for seed in range(3000))
    dead_end = next(game for game in games if game.score == 20)
    method = "rebuild:patience=20000,nodes=500000"
    found = sb.search(dead_end.game, method, start_from=dead_end, seed=1, threads=1)
    assert found.best > 60


def test_relining_keeps_the_first_moves_and_stays_on_the_grid():
    old = sb.search("morpion", "rebuild:nodes=500000", seed=1, threads=1).position
    root, board, rng, lines = (
        old.rewound(0),
        new_trial_board(4),
        new_rng(1),
        np.array(old.numbers, MOVE),
    )
    playable = bind(cut_back, old.game.rules)(board, root.state(), rng, lines)
    assert old.score / 2 < playable < old.score
    assert root.after(lines[:playable]).score == playable
    walk, advance = new_walk(shortcuts=True), bind(wander, old.game.rules)
    walk.kept, board.aside[:20], board.length = 20, lines[:20], 0
    grid = board.dots.copy()
    advance(board, root.state(), rng, walk, 50_000)
    new = root.after(board.moves[1 : board.length + 1] & 0xFFFF)
    assert new.numbers[:20] == tuple(lines[:20])
    assert not (board.dots & ~grid).any()
    assert set(new.numbers) - set(old.numbers)


def test_the_elite_pool_shares_out_work_by_rank():
    elite = elite_pool.new_elite_pool(8)
    for length in (3, 6, 2, 4):
        elite_pool.admit(elite, np.arange(length))
    while (member := elite_pool.next_member(elite, focus=3)) is not None:
        elite.spent[member] += 1
    assert elite.spent[:4].tolist() == [4, 12, 3, 6]
    assert elite_pool.improve(elite, 2, np.arange(5))
    assert elite_pool.next_member(elite, focus=3) == 2


def test_it_makes_room_for_a_longer_game(monkeypatch):
    monkeypatch.setattr(method, "_USUAL_WORDS", 1)
    assert sb.search("morpion", "rebuild:nodes=2000000", seed=1, threads=1).best > 100


def test_it_makes_room_for_a_longer_given_game(monkeypatch):
    given = sb.search("morpion", "rebuild:nodes=500000", seed=1, threads=1).position
    monkeypatch.setattr(method, "_USUAL_WORDS", 1)
    found = sb.search("morpion", "rebuild:nodes=3000", start_from=given, seed=1, threads=1)
    assert found.games[1].score > given.score - 10


def test_it_improves_a_given_game():
    given = random_game("morpion", 1)
    result = sb.search("morpion", "rebuild:nodes=1000000", start_from=given, keep=3, seed=1)
    assert result.best > result.started_from + 20
    assert result.position.history[:3] == given.history[:3]
