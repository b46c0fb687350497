import contextlib
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest

import spielbaum as sb
from tests.helpers import launch, run, run_json, wait_until

SAMPLES = Path(__file__).parent / "samples"
TRAIN = "train", "foxhens", "fh2002", "--store", "a.db"


def query(statement):
    with contextlib.closing(sqlite3.connect("a.db", timeout=60)) as db, db:
        return db.execute(statement).fetchall()


def games_stored():
    with contextlib.suppress(sqlite3.OperationalError):
        return Path("a.db").exists() and query("SELECT count(*) FROM games")[0][0]
    return 0


def first_moves_booked():
    return sum(each.details["played"] for each in sb.analyse("foxhens", "fh2002:store=a.db").moves)


def test_killing_train_loses_no_finished_game_and_books_no_half_one():
    for _ in range(2):
        before = games_stored()
        with launch(*TRAIN) as training:
            wait_until(lambda before=before: games_stored() >= before + 3)
            seen = games_stored()
            training.kill()
        assert first_moves_booked() == games_stored() >= seen


def test_two_trainings_at_once_both_count():
    both = [launch(*TRAIN, "--games", 12) for _ in range(2)]
    assert [(each.communicate(), each.returncode)[1] for each in both] == [0, 0]
    assert first_moves_booked() == games_stored() == 24


def test_ctrl_c_ends_an_endless_training_with_its_curve():
    with launch(*TRAIN, "--out", "curve.svg") as training:
        wait_until(lambda: games_stored() >= 2)
        training.send_signal(signal.SIGINT)
        out = training.communicate(timeout=60)[0]
    assert (training.returncode, f"holds {games_stored()} games" in out) == (130, True)
    assert "won by Hens" in Path("curve.svg").read_text()


def test_ctrl_c_ends_the_wait_for_a_locked_store():
    with launch(*TRAIN) as training, contextlib.closing(sqlite3.connect("a.db", timeout=60)) as db:
        wait_until(lambda: games_stored() >= 1)
        db.execute("BEGIN IMMEDIATE")
        assert any("Another program has locked" in line for line in training.stderr)
        training.send_signal(signal.SIGINT)
        training.communicate(timeout=30)  # It would wait for a minute.
    assert training.returncode == 130


def test_a_store_is_a_single_file_again_after_training():
    sb.train("foxhens", "fh2002", games=2, store="a.db")
    assert (list(Path().glob("a.db*")), query("PRAGMA journal_mode")) == (
        [Path("a.db")],
        [("delete",)],
    )


def test_a_match_changes_a_store_only_when_asked():
    assert run_json(*TRAIN, "--games", 2)["facts"] == {"games": 2}
    before = Path("a.db").read_bytes()
    sb.match("foxhens", "fh2002:store=a.db", "random", games=2)
    assert Path("a.db").read_bytes() == before
    sb.match("foxhens", "fh2002:store=a.db", "fh2002:store=./a.db", games=2, learn=True)
    assert games_stored() == 4


def test_it_learns_from_a_person_in_the_terminal():
    position = "HHH/HHH/2HH3/4H2/7/3/FF1 h"
    run("play", "foxhens", "--vs", "fh2002", "--position", position, typed="e4-e5\n")
    assert sb.analyse(sb.start("foxhens", position), "fh2002").moves[0].details["learned"] == 2


def cut_short():
    Path("a.db").write_bytes(Path("a.db").read_bytes()[:-5000])


def scramble():
    content = Path("a.db").read_bytes()
    Path("a.db").write_bytes(content[:-4096] + b"\xff" * 4096)


@pytest.mark.parametrize(
    ("spoil", "game", "learner", "why"),
    [
        (cut_short, "foxhens", "fh2002", "damaged"),
        (scramble, "foxhens", "fh2002", "damaged"),
        (lambda: Path("a.db").write_text("my notes"), "foxhens", "fh2002", "something else"),
        (lambda: Path("a.db").write_text("x"), "foxhens", "fh2002", "not a store"),
        (lambda: query("PRAGMA application_id = 7"), "foxhens", "fh2002", "not a store"),
        (lambda: query("PRAGMA user_version = 3"), "foxhens", "fh2002", "version 3"),
        (lambda: None, "foxhens:stall=13", "fh2002", "has learnt of 'foxhens .*stall=9"),
        (lambda: None, "tictactoe", "matchbox", "what 'fh2002' has learnt"),
    ],
)
def test_an_unfit_store_is_refused_by_name_and_left_untouched(spoil, game, learner, why):
    sb.train("foxhens", "fh2002", games=3, store="a.db")
    spoil()
    before = Path("a.db").read_bytes()
    with pytest.raises(sb.InputError, match=f"a.db.*{why}"):
        sb.train(game, learner, games=1, store="a.db")
    assert Path("a.db").read_bytes() == before


def test_a_missing_store_is_not_mistaken_for_an_empty_one():
    with pytest.raises(sb.InputError, match="does not exist"):
        sb.analyse("foxhens", "fh2002:store=~typo.db")
    Path("a.db").touch()
    assert (
        "a.db is empty"
        in run(
            "engine", "foxhens", "--player", "fh2002:store=a.db", typed="isready\n", code=2
        ).stderr
    )
    assert Path("a.db").read_bytes() == b""


def test_stores_of_version_1_open_whole():
    shutil.copy(SAMPLES / "fh2002-v1.sqlite", "a.db")
    assert first_moves_booked() == 2
    by_pattern = sb.analyse("foxhens", "fh2002:store=a.db,recall=patterns")
    assert any(each.details["played"] for each in by_pattern.moves)
    shutil.copy(SAMPLES / "matchbox-v1.sqlite", "b.db")
    position = sb.start("tictactoe", moves="B2 A2")
    assert sb.analyse(position, "matchbox:store=b.db").heat["A1"] == 6
    with pytest.raises(sb.InputError, match="follows the scheme menace"):
        sb.analyse(position, "matchbox:store=b.db,scheme=punish")
