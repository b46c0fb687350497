"""A position as a row of numbers, its symmetries, and its moves as actions."""

import enum
import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.core.actions import Actions, actions_of
from spielbaum.core.observation import MOVER, names_of, observer_of
from spielbaum.core.symmetries import board_of
from spielbaum.native import bind, kernel
from tests.helpers import ROOT

ATTEMPTS = ROOT / "tests" / "games" / "first_attempts"
LEDUC = str(ROOT / "examples" / "leduc.py")


def observed(position, is_compiled=False, side=MOVER):
    """Return the entries that are not 0, by name."""
    rules = position.game.rules
    observer = observer_of(rules)
    out = np.full(observer.length, np.nan)
    if is_compiled:
        bound = bind(write, rules)
        bound(observer, position.state(), side, out)
        assert not bound.obstacles
    else:
        observer.fill(rules, position.state(), side, out)
    return {name: each for name, each in zip(names_of(rules), out.tolist(), strict=True) if each}


@kernel
def write(game, observer, state, side, out):
    observer.fill(game, state, side, out)


class Counting(NamedTuple):
    def start(self):
        small = np.array([-2, 3], np.int8)
        return sb.record(bits=np.array([5, 1 << 40]), small=small, share=0.25, flag=True, count=6)

    def moves(self, state, out):
        return 0

    def play(self, state, move):
        pass

    def score(self, state):
        return 0


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_records_fields_are_observed_as_they_are_or_as_bits(is_compiled):
    bits = dict.fromkeys(["bits[0].bit[0]", "bits[0].bit[2]", "bits[1].bit[40]"], 1)
    numbers = {"small[0]": -2, "small[1]": 3, "share": 0.25, "flag": 1, "count": 6}
    assert observed(sb.start(Counting), is_compiled) == bits | numbers


class Mark(enum.Enum):
    NONE = 0
    CROSS = 1


@dataclass
class Row:
    cells: list
    taken: set
    owners: dict
    line: list
    debt: int = 0


class Marking:
    def start(self):
        return Row([Mark.NONE] * 3, set(), {}, [])

    def moves(self, state):
        return [index for index, cell in enumerate(state.cells) if cell is Mark.NONE]

    def play(self, state, move):
        state.cells[move] = Mark.CROSS
        state.taken.add((move, 1))
        state.owners["abc"[move]] = len(state.line)
        state.line.append(move)
        state.debt -= 7

    def score(self, state):
        return state.debt


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_plain_state_has_a_one_for_each_choice_and_member_and_its_numbers(is_compiled):
    assert observed(sb.start(Marking, moves="2 1"), is_compiled) == {
        **dict.fromkeys(["cells[0]=NONE", "cells[1]=CROSS", "cells[2]=CROSS"], 1),
        **dict.fromkeys(["taken[1][1]", "taken[2][1]"], 1),
        **dict.fromkeys(["owners['b'].present", "owners['b']", "owners['c'].present"], 1),
        "line.length": 2,
        "line[0]": 2,
        "line[1]": 1,
        "debt": -14,
    }


@pytest.mark.parametrize("file", sorted(ATTEMPTS.glob("*.py")), ids=lambda file: file.stem)
def test_positions_that_differ_are_observed_differently(file):
    position = sb.start(str(file))
    chance = random.Random(1)
    for _ in range(3):
        position = position.play_legal(position.random_move(chance))
    children = [position, *map(position.play_legal, position.moves[:4])]
    states = {each.state().tobytes() for each in children}
    assert len({str(observed(each)) for each in children}) == len(states)


def test_features_take_the_place_of_the_state():
    position = sb.start("meta", moves="e5 d4")
    rules = position.game.rules
    planes = np.zeros(rules.feature_planes, np.int64)
    head = rules.features(position.state(), planes)
    bits = {
        f"features[{plane}][{bit}]"
        for plane, bit in np.ndindex(rules.feature_planes, rules.feature_bits)
        if planes[plane] >> bit & 1
    }
    assert observed(position).keys() == bits | {f"head={head}"}


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_side_observes_its_view_and_no_secret(is_compiled):
    one, other = (sb.start(LEDUC, moves=f"J♠ {card} raise") for card in ("Q♠", "K♥"))
    assert observed(one, is_compiled, side=0) == observed(other, is_compiled, side=0)
    assert observed(one, is_compiled) == observed(one, is_compiled, side=1)
    seen = observed(other, is_compiled, side=1)
    assert {"view.card='K♥'", "view.bets[0]='raise'", "side", "to_move"} <= seen.keys()
    assert not any("J♠" in name for name in seen)


class Dropping(NamedTuple):
    """Two in a row win. With a `trap`, the first column loses, and the mirror is no symmetry."""

    trap: bool = False

    def start(self):
        return {"cells": [0] * 12, "heights": [0] * 4}

    def moves(self, state):
        return (
            [] if sum(state["heights"]) == 7 else [x for x in range(4) if state["heights"][x] < 3]
        )

    def play(self, state, move):
        state["cells"][4 * state["heights"][move] + move] = 1 + self.to_move(state)
        state["heights"][move] += 1

    def to_move(self, state):
        return sum(state["heights"]) % 2

    def result(self, state):
        if self.trap and state["cells"][8] == 1:
            return -1
        return 1 if state["cells"][1] == state["cells"][2] else 0


@pytest.mark.parametrize(("trap", "count"), [(False, 2), (True, 1)])
def test_a_mirror_is_a_symmetry_only_if_the_rules_agree(trap, count):
    rules = sb.start(Dropping(trap)).game.rules
    board = board_of(rules)
    assert (board.shape, len(board.symmetries)) == ((3, 4), count)
    if not trap:
        names = names_of(rules)
        image = dict(zip(names, np.array(names)[board.symmetries[1]], strict=True))
        assert (image["cells[4]"], image["heights[1]"]) == ("cells[7]", "heights[2]")


def test_actions_have_no_gaps_and_a_move_without_one_borrows_one():
    position = sb.start(Dropping(), moves="1 1 1")
    rules = position.game.rules
    out = np.zeros(4, np.int32)
    actions = actions_of(rules)
    assert (actions.size, actions.legal(rules, position.state(), out)) == (4, 3)
    assert out.tolist() == [0, -1, 2, 3]
    Actions(4, np.array([3, 0, 1, -1], np.int32)).legal(rules, position.state(), out)
    assert out.tolist() == [3, 2, -1, 0]
