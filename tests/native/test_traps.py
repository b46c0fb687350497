"""A test for each way in which compiling a game has gone wrong."""

import os
import subprocess
import sys
import textwrap
import threading
from collections import defaultdict, deque
from fractions import Fraction
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

from spielbaum import catalog
from spielbaum.native import PlainGame, StopFlag, bind, default_member, kernel, record, stopped
from spielbaum.native.fingerprint import fingerprint_of
from spielbaum.searches.mcts import loop, uct
from spielbaum.support.errors import GameError

SCRIPT = """
    from typing import NamedTuple
    import numpy as np
    from spielbaum.native import bind

    TABLE = np.array([{table}])

    def helper():
        return {helper}

    class Base(NamedTuple):
        option: int = {option}

        def inherited(self):
            return {inherited}

    class Game(Base):
        def total(self):
            return self.inherited() + helper() + TABLE[0] + self.option

    def search(game):
        return game.total()

    print(bind(search, Game())())
"""
ZEROS = {"table": 0, "helper": 0, "option": 0, "inherited": 0}


@pytest.fixture
def python(tmp_path):
    """Start a script in a process of its own, with a cache that is empty at first."""

    def start(source, **environment):
        Path("script.py").write_text(textwrap.dedent(source))
        environment = {**os.environ, "SPIELBAUM_CACHE": str(tmp_path / "cache"), **environment}
        environment = {name: value for name, value in environment.items() if value}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "script.py"], env=environment, text=True, **pipes)

    return start


def test_a_first_compile_says_so_and_a_second_start_does_not_compile(python):
    assert "Compiling Game. This happens once." in python(SCRIPT.format(**ZEROS)).communicate()[1]
    assert python(SCRIPT.format(**ZEROS)).communicate() == ("0\n", "")


def test_no_edit_runs_stale_code(python):
    assert python(SCRIPT.format(**ZEROS)).communicate()[0] == "0\n"
    for edited in ZEROS:
        assert python(SCRIPT.format(**ZEROS | {edited: 7})).communicate()[0] == "7\n", edited


@pytest.mark.parametrize(
    "pair",
    [
        (slice(3, 6), slice(0, 2)),
        ({8} | {0}, {0} | {8}),  # They are equal, but their members come in another order.
        (defaultdict(int), defaultdict(list)),
        (deque([1]), deque([2])),
        (Fraction(1, 2), Fraction(1, 3)),
        (SimpleNamespace(size=1), SimpleNamespace(size=2)),
        (partial(max, 1), partial(max, 2)),
        ([1].index, [2].index),
        (1, 1.0),
        (threading.Lock(),) * 2,  # It cannot be hashed whole, so it never counts as the same.
    ],
)
def test_values_that_differ_in_any_way_have_other_fingerprints(pair):
    def using(value):
        return fingerprint_of(lambda game: value, PlainGame(())).digest

    assert using(pair[0]) != using(pair[1])


def first_in_row(tables):
    return tables.ROW[0]


def test_a_module_that_is_only_passed_to_a_helper_counts():
    tables = ModuleType("tables")

    def search(game):
        return first_in_row(tables)

    for number in (1, 2):
        tables.ROW = [number]
        assert bind(search, ())() == number


def test_only_a_fingerprint_of_nothing_but_our_own_code_is_remembered():
    meta, boards = (catalog.game(name).rules for name in ("meta", "meta:tiebreak=boards"))
    ours = fingerprint_of(uct.mcts, meta)
    assert fingerprint_of(uct.mcts, catalog.game("meta").rules) is ours
    assert fingerprint_of(uct.mcts, boards).digest != ours.digest
    table = np.zeros(1)
    mixed = loop.mcts_with(lambda *_: table[0])
    before, table[0] = fingerprint_of(mixed, meta).digest, 7
    assert fingerprint_of(mixed, meta).digest != before


def test_the_methods_of_an_argument_are_compiled_and_never_stale():
    def judge_with(factor):
        class Judge(NamedTuple):
            bonus: int

            @kernel
            def verdict(self, game):
                return factor * game.max_moves + self.bonus

        Judge.__module__ = "spielbaum"
        return Judge

    rules = catalog.game("tictactoe").rules
    ask = bind(lambda game, judges: judges[0].verdict(game), rules)
    assert [ask((judge_with(factor)(5),)) for factor in (1, 2)] == [14, 23]
    assert ask.obstacles == []


def test_processes_may_fill_the_cache_at_once(python, tmp_path):
    racers = [python(SCRIPT.format(**ZEROS | {"table": 3})) for _ in range(3)]
    assert [racer.communicate()[0] for racer in racers] == ["3\n"] * 3
    assert len(list((tmp_path / "cache" / "kernels").iterdir())) == 1


def test_a_damaged_cache_file_is_compiled_again(python, tmp_path):
    python(SCRIPT.format(**ZEROS)).communicate()
    (cached,) = (tmp_path / "cache" / "kernels").iterdir()
    cached.write_bytes(cached.read_bytes()[:-100])
    out, err = python(SCRIPT.format(**ZEROS)).communicate()
    assert (out, "Compiling" in err) == ("0\n", True)


def test_code_cached_without_bounds_checks_is_not_used_with_them(python):
    source = """
        import numpy as np
        from spielbaum.games.morpion.rules import Morpion
        from spielbaum.native import bind
        from spielbaum.games.morpion.heuristics import dominant
        bind(dominant, Morpion())(Morpion(first_dots=((30, 30),)).start(), 16384)
    """
    assert "IndexError" not in python(source, NUMBA_BOUNDSCHECK=None).communicate()[1]
    assert "IndexError" in python(source, NUMBA_BOUNDSCHECK="1").communicate()[1]


def test_a_users_buffer_never_overflows_silently(python):
    source = """
        import numpy as np
        from spielbaum.native import bind

        def search(game, out):
            out[len(out)] = 1

        bind(search, ())(np.zeros(8)[:4])
    """
    assert "IndexError" in python(source, NUMBA_BOUNDSCHECK=None).communicate()[1]


def ask(game):
    return game.answer()


def test_games_of_one_name_with_helpers_of_one_name_stay_apart():
    def make(number):
        class Game(NamedTuple):
            def helper(self):
                return number

            def answer(self):
                return self.helper()

        return Game()

    assert [bind(ask, make(number))() for number in (1, 2, 1)] == [1, 2, 1]


def test_an_optional_method_has_a_default_that_a_game_can_replace():
    class Lean(NamedTuple):
        pass

    class Full(Lean):
        def optional_for_this_test(self):
            return 2

    def search(game):
        return game.optional_for_this_test()

    default_member("optional_for_this_test", lambda game: 1)
    assert (bind(search, Lean())(), bind(search, Full())()) == (1, 2)


@kernel
def spin(game, stop, started):
    started[0] = 1
    while not stopped(stop):
        pass
    started[0] = 2


def test_an_empty_loop_sees_the_stop_flag_and_holds_no_lock():
    stop, started = StopFlag(), np.zeros(1, np.int64)
    thread = threading.Thread(target=bind(spin, ()), args=(stop.cell, started), daemon=True)
    thread.start()
    while not started[0]:
        thread.join(0.01)
    thread.join(0.05)
    assert started[0] == 1  # Only the flag ends that loop.
    stop.set()
    thread.join(30)
    assert started[0] == 2


def test_int_keeps_an_unsigned_field_from_turning_a_sum_into_a_float():
    @kernel
    def add(game, state, other):
        return int(state.word) + other

    assert bind(add, ())(record(word=np.uint64(2**62 + 1)), -2) == 2**62 - 1


def test_a_mistake_is_explained_by_file_line_and_cause(caplog):
    class Game(NamedTuple):
        def answer(self):
            return len([1, 2, self.missing])

    with pytest.raises(GameError) as caught:
        bind(ask, Game())()
    line = Game.answer.__code__.co_firstlineno + 1
    assert f"test_traps.py, line {line}: The game has no member missing" in caplog.text
    assert f"test_traps.py, line {line}: AttributeError" in str(caught.value)
    assert len(str(caught.value).splitlines()) == 2


def test_with_a_warm_cache_a_search_imports_no_compiler_and_no_library_it_does_not_use():
    source = """if True:
        import sys, spielbaum
        spielbaum.search("morpion", "random:nodes=1")
        print(*{name.partition(".")[0] for name in sys.modules})
    """
    command = [sys.executable, "-c", source]
    subprocess.run(command, check=True, capture_output=True)
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"numba", "scipy", "pydantic", "matplotlib", "bs4", "clingo", "fastapi"}
