"""Puzzles with data among their options, fractions for scores, and costs."""

import itertools
import json
import re
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from tests.helpers import call

TOWNS = np.random.default_rng(1).integers(0, 50, (2, 7, 2))


def shortest(towns):
    trips = (towns[[0, *order, 0]] for order in itertools.permutations(range(1, len(towns))))
    return min(np.linalg.norm(np.diff(trip, axis=0), axis=1).sum() for trip in trips)


@pytest.fixture(autouse=True)
def _trip(_private_folders):
    sb.new("puzzle", "trip.py")
    for name, towns in zip("ab", TOWNS, strict=True):
        np.savetxt(f"{name}.csv", towns, "%d", ",")


def test_solve_proves_the_lowest_cost_and_other_data_compile_nothing(monkeypatch):
    solution = json.loads(call("solve", "trip.py:towns=a.csv", "--json"))
    assert (solution["result"], solution["score"]) == ("optimal", pytest.approx(shortest(TOWNS[0])))
    monkeypatch.setattr("spielbaum.native.loading.load", None)
    assert sb.solve("trip.py:towns=b.csv").score == pytest.approx(shortest(TOWNS[1]))


def test_a_search_minimises_and_its_file_holds_the_data():
    best = shortest(TOWNS[0])
    found = sb.search("trip.py:towns=a.csv", "random", target=best + 0.01, seed=1, out="t.spiel")
    assert found.best == pytest.approx(best)
    Path("a.csv").unlink()
    assert sb.verify("t.spiel", "trip.py").score == pytest.approx(best)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("0 0\n3 4\n1 1\n", "utf-8"),
        ("# x, y\r\n0,0\r\n3,4\r\n1,1\r\n\r\n", "utf-8-sig"),
        ("0\t0\r\n3\t4\r\n1\t1", "utf-16"),
        ("########\n#x,y\n0\t\t0\t# home!\n#7\t7\n3\t4\n\t\n1\t1 #Wow!\n", "utf-8"),
        ("0,0,\n3,4,\n1,1,\n,,\n", "utf-8"),
        ('"0";"0"\n"3";"4"\n"1";"1"\n', "cp1252"),
    ],
)
def test_a_table_is_read_however_it_was_saved(text, encoding):
    Path("towns.txt").write_text(text, encoding, newline="")
    assert sb.start("trip.py:towns=towns.txt").play("1").score == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,5;2\n", "decimal point"),
        ('"1,5","2,5"\n', "decimal point"),
        ("1 2\n3\n", "differ in length: line 1 has 2 numbers, and line 2 has 1"),
        ("1 x\n", "not a number"),
        *(
            (f"0,0\n{failed},4\n1,1\n", f"line 2 has '{re.escape(failed)}'")
            for failed in ("#N/A", "#DIV/0!", "#NAME?", "#NV", "#WERT!", "#¡VALOR!", "#Н/Д", "####")
        ),
        ('0,0\n"#REF!","#REF!"\n', "line 2 has '#REF!'"),
        ("0\t#N/A\n3\t#N/A\n", "line 1 has '#N/A'"),
        ("# x y\n0 0\n\n3 NaN\n", "line 4 has NaN"),
        ("0,\n3,\n", "line 1 has an empty cell in column 2"),
        ('0,"",0\n3,"",4\n', "line 1 has an empty cell in column 2"),
        ("\t0\n\t4\n", "line 1 has an empty cell in column 1"),
        ("0\t0\t\n3\t\t4\n", "line 2 has an empty cell in column 2"),
    ],
)
def test_a_doubtful_table_is_refused(text, message):
    Path("towns.txt").write_text(text, "utf-8")
    with pytest.raises(sb.InputError, match=message):
        sb.start("trip.py:towns=towns.txt")


def test_a_missing_number_in_a_binary_file_is_refused_with_its_row():
    np.save("towns.npy", [[0, 0], [3, np.nan]])
    with pytest.raises(sb.InputError, match="row 2 has NaN"):
        sb.start("trip.py:towns=towns.npy")
