"""A user's game means what CPython makes of it, wherever machine code would make another."""

import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.native.exact import integers
from tests.helpers import COMMAND

REPORTED = Path(__file__).with_name("reported")
# Random games never find the one line of moves that sets off `rare`.
LOCK = """
from typing import NamedTuple
import numpy as np
import spielbaum as sb
{head}

class Lock(NamedTuple):
    def start(self):
        return sb.record(typed=0, count=0, worth=0, row=np.zeros(2, np.int8), small=np.int8(0))

    def moves(self, state, out):
        out[:3] = 0, 1, 2
        return 3 * (state.count < 9)

    def play(self, state, move):
        state.typed = 3 * state.typed + move
        state.count += 1
        if state.count == 9 and state.typed == 12345:
            {rare}

    def score(self, state):
        return state.worth % 1009
"""


def lock(rare, head=""):
    Path("lock.py").write_text(LOCK.format(rare=rare, head=head))
    return "lock.py"


def solved(game):
    return sb.solve(str(game) if isinstance(game, Path) else game, threads=1, memory="4MB")


@pytest.mark.parametrize(
    ("file", "result", "best"),
    [
        ("list_float", "win", "0"),
        ("overlap", "loss", None),
        ("power", "win", "0"),
        ("shift", "win", "4"),
    ],
)
def test_a_reported_game_compiles_and_gets_pythons_verdict(file, result, best, caplog):
    solution = solved(REPORTED / f"{file}.py")
    assert (solution.result, best and solution.best) == (result, best)
    assert "plain Python" not in caplog.text


@pytest.mark.parametrize("size", [9, 11])
def test_a_bitboard_of_more_than_64_bits_compiles_and_is_right(size, caplog):
    game, cells = f"{REPORTED / 'bitboard.py'}:size={size}", size**2
    # After two moves in the middle, each of the first stone's four neighbours ends the game.
    root = sb.start(game, moves=f"{cells - size - 2} 0")
    assert sb.perft(root, 2, distinct=True) == [cells - 2, (cells - 6) * (cells - 3)]
    assert "plain Python" not in caplog.text


def test_an_overflow_that_no_trial_has_met_is_left_to_python_with_the_state_as_it_was(caplog):
    game = lock("state.worth = state.typed ** state.count % 1000003 + state.count")
    assert solved(game).score == (12345**9 % 1000003 + 9) % 1009
    assert re.search(r"left to plain Python.*\nlock.py, line 19: An integer", caplog.text)


def test_a_field_that_outgrows_its_bits_in_a_search_is_widened():
    assert solved(lock("state.worth = 3**50 + state.count")).score == (3**50 + 9) % 1009


@pytest.mark.parametrize(
    ("rare", "message"),
    [
        ("state.worth = state.typed / 2", "worth holds whole numbers, not 6172.5"),
        ("state.small = state.typed", "small is a int8, which cannot hold 12345"),
        ("state.row = [state.typed, 0]", "row is an array of int8"),
        ("state.worth = (state.row[0] + 100) * 2", r"overflow.*Put int\(...\) round"),
    ],
)
def test_nothing_is_narrowed_or_wrapped_in_silence(rare, message):
    with pytest.raises(sb.SpielbaumError, match=f"lock.py, line 19: .*{message}"):
        solved(lock(rare))


@pytest.mark.parametrize("table", ["ROWS[0]", "ROWS[state.count % 2 - 1]"])
def test_a_game_that_changes_a_table_at_module_level_runs_as_plain_python(table, caplog):
    game = lock(f"{table}[0] = 21; state.worth = ROWS[0][0]", "ROWS = [[0], [0]]")
    assert solved(sb.start(game, moves="1 2 1 2 2")).score == 21
    assert re.search(r"plain Python.*\n.*line 19: What stands outside the methods", caplog.text)


def test_the_first_compile_notices_machine_code_that_differs_from_python(
    monkeypatch, caplog, tmp_path
):
    monkeypatch.setenv("SPIELBAUM_CACHE", str(tmp_path))
    monkeypatch.setitem(integers.BITWISE, integers.operator.xor, "or")
    Path("lock.py").write_text(
        Path(lock("pass")).read_text().replace("% 1009", "^ state.typed ^ 1")
    )
    assert solved(sb.start("lock.py", moves="2 2 2 2 2 2")).score == 3**9 - 1 ^ 1
    assert re.search(r"plain Python.*\n.*line 21: Compiled, `score` differs", caplog.text)


def test_an_edited_slice_is_compiled_afresh():
    game = Path(shutil.copy(REPORTED / "edited_slice.py", "edited.py"))
    assert solved(game).score == 15
    game.write_text(game.read_text().replace("slice(3, 6)", "slice(0, 2)"))
    assert solved(game).score == 3


def test_an_endless_recursion_ends_in_a_message_however_large_the_stack_may_grow():
    def unlimited_stack():
        most = resource.getrlimit(resource.RLIMIT_STACK)[1]
        resource.setrlimit(resource.RLIMIT_STACK, (most, most))

    command = [*COMMAND, "search", REPORTED / "recursion.py", "--time", "60s", "--threads", "1"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=unlimited_stack)
    assert done.returncode == 2
    assert re.search(r"recursion.py, line \d: RecursionError", done.stderr)


def test_a_search_with_a_tree_of_objects_compiles_and_agrees_with_plain_python(caplog, monkeypatch):
    """It makes several times as much garbage as the first heap holds."""
    player = f"{REPORTED / 'rave.py'}:nodes=4000"
    compiled = sb.analyse("tictactoe", player, seed=1, threads=1).moves
    assert "plain Python" not in caplog.text
    monkeypatch.setattr("spielbaum.native.loading.load", lambda *_: None)
    monkeypatch.setattr("spielbaum.native.binding._loaded", {})
    assert sb.analyse("tictactoe", player, seed=1, threads=1).moves == compiled
