"""Arrays in a plain state, which are packed and observed many items at a time."""

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.native import bind, exact_kernel
from spielbaum.native.packing import converter

CONVERT = converter(70)  # That is four blocks, and rests of two sizes.


@exact_kernel
def converts(game, target, source):
    return CONVERT(target, source)


@pytest.mark.parametrize(("wide", "narrow"), [(np.int64, np.int8), (np.uint32, np.uint16)])
def test_whole_numbers_are_narrowed_and_a_loss_is_noticed(wide, narrow, caplog):
    limits = np.iinfo(narrow)
    items = np.linspace(limits.min, limits.max, 70).astype(wide)
    packed = np.zeros(70, narrow)
    for convert in (CONVERT, bind(converts, ())):
        packed[:] = 0
        assert convert(packed, items)
        assert packed.tolist() == items.tolist()
        for place in (0, 63, 69):
            changed = items.copy()
            for beyond in (limits.max + 1, limits.min - 1 if limits.min else np.iinfo(wide).max):
                changed[place] = beyond
                assert not convert(packed, changed)
    assert "plain Python" not in caplog.text


class Table:
    def __init__(self):
        self.grid = np.arange(-35, 35).reshape(7, 10)
        self.counts = np.array([0, 300], np.uint32)
        self.shares = np.zeros(2, np.float32)
        self.flags = np.zeros(3, bool)


class Dials:
    def start(self):
        return Table()

    def moves(self, table):
        return [] if table.shares[1] == 1 else [0, 1, 2]

    def play(self, table, move):
        table.grid[6, 9 - move] -= 1
        table.counts[1] += move
        table.shares[1] += 0.25
        table.flags[move] = True

    def score(self, table):
        return int(table.grid[6, 9])


def test_a_batch_observes_the_arrays_that_python_has(caplog):
    batch = sb.batch(Dials, 1)
    table = Table()
    for move in (2, 0, 2):
        batch.step([move])
        Dials().play(table, move)
    expected = np.concatenate([each.ravel() for each in vars(table).values()])
    assert batch.observations[0].tolist() == expected.tolist()
    assert "plain Python" not in caplog.text
