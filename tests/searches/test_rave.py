"""RAVE and move averages in `mcts`, and the trial by which `best` chooses among them."""

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.core.move_notes import slot_of
from spielbaum.native import new_rng
from spielbaum.players import trial
from spielbaum.searches.player import Limits
from tests.helpers import ROOT

HEX = f"{ROOT / 'examples' / 'hex.py'}:size=5"


def test_rave_beats_plain_uct_at_hex():
    assert (
        sb.match(HEX, "mcts:nodes=100,rave=300", "mcts:nodes=100", games=100, seed=1).score > 0.65
    )


def test_playouts_learn_which_moves_are_good_and_play_them_sooner():
    start = sb.start(HEX)
    rules = start.game.rules
    engine = catalog.player("mcts:policy=mast", start.game).engine(start.game, 1)
    engine.think(start, Limits(nodes=3000))
    notes = engine._trees[0]._evaluators[0].notes
    slots = {text: slot_of(move, 0) for move, text in start.numbered_moves().items()}
    assert notes.averages[slots["c3"]] > notes.averages[slots["a1"]] + 0.05
    ranked = sorted(slots.values(), key=lambda slot: notes.averages[slot])
    rng = new_rng(1)
    notes.length = 0
    for _ in range(200):
        rules.play_by_averages(start.state(), rng, 1, notes)
    # The best of four draws lies in the worse half once in 16 times.
    assert sum(slot in ranked[:12] for slot in notes.played[: notes.length]) < 25
    assert notes.length == 200


@pytest.mark.parametrize("options", ["rave=300", "policy=mast", "rave=50,policy=tuned"])
def test_proofs_stay_right(options):
    for moves, result in {"a1 b1": "win", "a1 b2": "draw", "a1 b1 b2": "loss"}.items():
        position = sb.start("tictactoe", moves=moves)
        assert sb.analyse(position, f"mcts:nodes=200000,{options}", threads=1).result == result


def test_a_new_game_forgets_the_averages():
    start = sb.start(HEX)
    engine = catalog.player("mcts:rave=300,policy=mast", start.game).engine(start.game, 1)
    first = engine.think(start, Limits(nodes=300)).moves
    engine.new_game(1)
    assert engine.think(start, Limits(nodes=300)).moves == first


def test_they_are_refused_where_they_would_do_nothing():
    with pytest.raises(sb.InputError, match="has chance, so `mcts` plays it without"):
        sb.analyse(str(ROOT / "examples" / "pig.py"), "mcts:rave=300")
    with pytest.raises(sb.InputError, match="plays no playouts"):
        sb.analyse("meta", "mcts:net=shipped,policy=mast")


def test_best_holds_one_trial_which_has_no_say_in_fixed_work(monkeypatch, tmp_path):
    leads = iter([2.0, 0.5])  # A third match would fail.
    monkeypatch.setenv("SPIELBAUM_TRIAL", "1")
    monkeypatch.setattr(trial, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(trial, "_lead", lambda *_: next(leads))
    monkeypatch.setattr(catalog, "small_table", lambda game: None)
    start = sb.start(HEX)
    for _ in range(2):
        trial._remembered.cache_clear()
        assert trial.helpful_settings(start.game) == {"rave": "300"}

    def moves_of(spec):
        engine = catalog.player(spec, start.game).engine(start.game, 1)
        return engine.think(start, Limits(nodes=200)).moves

    next((tmp_path / "trials").iterdir()).write_text("")  # A damaged file is no verdict.
    trial._remembered.cache_clear()
    leads = iter([2.0, 2.0])
    assert trial.helpful_settings(start.game) == {"rave": "300", "policy": "mast"}
    assert moves_of("best") == moves_of("best:nodes=200") == moves_of("mcts")


def test_a_trial_sees_a_clear_lead():
    game = catalog.game(HEX)
    strong = catalog.player("mcts:nodes=500", game)
    blind = catalog.player("mcts:cutoff=0,nodes=1", game)
    assert trial._lead(game, strong, blind, seconds=1000) >= 3
    assert trial._lead(game, blind, strong, seconds=1000) <= -3
    assert trial._lead(game, strong, blind, seconds=-1) == 0
