"""A position as a row of numbers."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.core.observation import observer_of
from spielbaum.native import bind, kernel


def observed(position, is_compiled):
    rules = position.game.rules
    observer = observer_of(rules)
    out = np.full(observer.length, np.nan, np.float32)
    if is_compiled:
        bind(write, rules)(observer, position.state(), out)
    else:
        observer.write(rules, position.state(), out)
    return out.tolist()


@kernel
def write(game, observer, state, out):
    observer.write(game, state, out)


class Counting(NamedTuple):
    def start(self):
        return sb.record(bits=5, small=np.array([-2, 3], np.int8), share=0.25, flag=True)

    def moves(self, state, out):
        return 0

    def play(self, state, move):
        pass

    def score(self, state):
        return 0


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_records_fields_are_observed_as_they_are_or_as_bits(is_compiled):
    bits = [1, 0, 1] + [0] * 61
    assert observed(sb.start(Counting), is_compiled) == [*bits, -2, 3, 0.25, 1]


class Mark(enum.Enum):
    NONE = 0
    CROSS = 1


@dataclass
class Row:
    cells: list
    debt: int = 0


class Marking:
    def start(self):
        return Row([Mark.NONE] * 3)

    def moves(self, state):
        return [index for index, cell in enumerate(state.cells) if cell is Mark.NONE]

    def play(self, state, move):
        state.cells[move] = Mark.CROSS
        state.debt -= 7

    def score(self, state):
        return state.debt


def test_a_plain_state_has_a_one_for_each_choice_and_its_numbers():
    start = sb.start(Marking)
    rows = np.array([observed(start.play(each), False) for each in ("", "0", "1", "0 1", "1 0")])
    assert rows[3].tolist() == rows[4].tolist()
    assert sorted(set((rows[1] - rows[0]).tolist())) == [-7, -1, 0, 1]
    assert np.count_nonzero(rows[1] - rows[2]) == 4
    assert (rows[1] + rows[2] - rows[0]).tolist() == rows[3].tolist()


def test_features_take_the_place_of_the_layout():
    position = sb.start("meta", moves="e5 d4")
    rules = position.game.rules
    planes = np.zeros(rules.feature_planes, np.int64)
    rules.features(position.state(), planes)
    bits = [int(plane) >> bit & 1 for plane in planes for bit in range(rules.feature_bits)]
    assert observed(position, False)[: len(bits)] == bits
