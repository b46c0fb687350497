"""The compiler for users' code, against CPython. `differential` has the long profile."""

import inspect
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from spielbaum.native import bind
from spielbaum.native.context import borrowed_context
from spielbaum.native.exact.routine import Routine, type_of
from spielbaum.native.results import as_it_is
from tests.native.differential.comparing import COMPILED, TOO_LONG, DifferenceError, compare
from tests.native.differential.corners import CORNERS, IMPORTS
from tests.native.differential.fuzzing import fuzz, module_of

IDIOMS = module_of((Path(__file__).parents[1] / "games/reported/idioms.py").read_text(), "idioms")
CALLS = [(n,) for n in range(8)]


def function_of(source):
    return module_of(f"import math\nimport numpy as np\n{source}", "snippet").run


@pytest.mark.parametrize(
    "name", [name for name, _ in inspect.getmembers(IDIOMS, inspect.isfunction)]
)
def test_a_reported_idiom_compiles_and_means_what_it_means_in_python(name):
    assert compare(getattr(IDIOMS, name), CALLS, optimisation=0) == COMPILED


@pytest.mark.parametrize("name", CORNERS)
def test_a_corner_of_python_means_the_same_or_is_left_to_python(name):
    assert compare(module_of(IMPORTS + CORNERS[name], "corner").run, CALLS, 0) != TOO_LONG


@pytest.mark.parametrize("first", range(0, 100, 25))
def test_random_programs_agree_with_python_and_most_run_compiled(first):
    assert Counter(map(fuzz, range(first, first + 25)))[COMPILED] >= 20


def test_the_comparison_notices_a_difference():
    run = function_of("TABLE = [1]\ndef run(n): return TABLE[0] + n")
    table = run.__globals__["TABLE"]
    run.__code__ = function_of("def run(n): return 2 + n").__code__.replace(co_firstlineno=4)
    with pytest.raises(DifferenceError, match=f"'2'.*\n.*'{table[0]}'"):
        compare(run, CALLS, optimisation=0)


def test_arithmetic_under_a_mask_needs_no_check_and_no_wider_type():
    run = function_of(
        """
def run(n):
    key = n
    for cell in range(40):
        key = key * 6364136223846793005 + cell ^ key << 13
    return key & 2**63 - 1
"""
    )
    text = Routine(run, [type_of(0)], as_it_is, Counter()).text
    assert ("smul.with.overflow" in text, "mul i128" in text) == (False, False)
    assert compare(run, CALLS) == COMPILED


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("return len([word for word in {'a', 'b' * n}])", "order of this set may differ"),
        ("return int([n] is not None and n * 1000 is 1000 * n)", "is an accident"),
        ("TABLE.append(n)", "is a constant"),
        ("return int(np.exp(n))", "Call math.exp"),
        ("for _ in range(3): n = (n, n) if n else 0", "might nest without end"),
        ("return len(f'{n:.2f}')", "only by a width"),
    ],
)
def test_what_is_not_known_to_be_exact_is_an_obstacle_at_its_line(body, advice):
    run = function_of(f"TABLE = []\ndef run(n):\n n += 1\n {body}")
    (obstacle,) = Routine(run, [type_of(0)], as_it_is, Counter()).obstacles
    assert (obstacle.line, advice in obstacle.advice) == (6, True)


def churn(game, rounds):
    """Keep a few old lists alive through much garbage, some of them only by a view."""
    kept, window = {}, [[0]]
    for number in range(rounds):
        row = [number] * (number % 300 + 1)
        window = [*window[-5:], row]
        if number % 97 == 0:
            kept[number % 1000] = row, str(number)[1:]
    return sum(sum(row) + len(text) for row, text in kept.values()) + sum(map(len, window))


def test_the_collector_frees_garbage_and_keeps_all_that_is_still_used():
    assert bind(churn, ())(100_000) == churn((), 100_000)
    with borrowed_context() as used:  # It has made more than 120 MB.
        assert used.record.refills > 10
        assert used.record.used_end - used.record.heap < 2**25


def loops_over_temporaries(game, rounds):
    total = 0
    for first in range(rounds):  # An array of which no item is read would never be made.
        for number in [first + each for each in range(300)]:
            total += int(np.arange(2000)[number])
        for number in (np.arange(300) + first)[::-1]:
            total += int(np.arange(2000)[number])
    return total


def test_the_collector_keeps_what_an_optimised_loop_runs_over():
    with borrowed_context() as used:
        refills = used.record.refills
    assert bind(loops_over_temporaries, ())(40) == loops_over_temporaries((), 40)
    assert used.record.refills > refills + 10


def makes_needless_objects(game, rounds):
    total = 0
    for number in range(rounds):
        total += [number, number + 1][1] + len(np.zeros(2000))
    return total


def test_objects_that_nothing_needs_take_no_room():
    with borrowed_context() as used:
        refills = used.record.refills
    assert bind(makes_needless_objects, ())(10_000) == makes_needless_objects((), 10_000)
    assert used.record.refills == refills


def cube(game, number):
    return number**3 % 1000003


def test_a_search_whose_integers_overflow_is_compiled_again_with_wider_ones(caplog):
    assert [bind(cube, ())(each) for each in (5, 2**40)] == [125, 2**120 % 1000003]
    assert "plain Python" not in caplog.text


class FoundError(Exception):
    pass


def catches_its_own_class(game, number):
    try:
        raise FoundError
    except FoundError:
        return number


def catches_a_formatted_message(game, number):
    try:
        raise ValueError(f"not {number}")
    except ValueError:
        return number


def catches_what_it_raises_again(game, number):
    try:
        try:
            return [0][number]
        except IndexError:
            raise
    except IndexError:
        return number


@pytest.mark.parametrize(
    "search", [catches_its_own_class, catches_a_formatted_message, catches_what_it_raises_again]
)
def test_an_exception_that_a_search_catches_is_no_mistake(search):
    assert bind(search, ())(5) == 5
