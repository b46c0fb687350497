"""What a game with chance, more sides or hidden information may and may not do."""

import random
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.core.traits import Traits
from spielbaum.games.user.derived import key_of
from tests.helpers import ROOT
from tests.kinds.helpers import GAMES, KUHN, PIG, RACE, URN, played_out


@pytest.mark.parametrize(
    ("game", "facts"),
    [
        (PIG, (2, True, False, True)),
        (RACE, (3, True, False, False)),
        (KUHN, (2, True, True, False)),
        (URN, (1, True, True, False)),
        (str(GAMES / "roshambo.py"), (2, False, True, False)),
        ("explode:players=4", (4, False, False, False)),
    ],
)
def test_the_traits_need_no_declaration(game, facts):
    *others, is_zero_sum = facts
    assert sb.start(game).game.traits == Traits(*others, has_cycles=True, is_zero_sum=is_zero_sum)


@pytest.mark.parametrize(
    ("file", "right", "wrong", "message"),
    [
        (
            RACE,
            "[move]\n",
            "[move] + random.randrange(2)\n",
            "`play` must not use `random`.*CHANCE",
        ),
        (ROOT / "examples" / "pig.py", "sb.CHANCE", "-1", "sb.CHANCE, by that name"),
        (RACE, "else 3", "else 0", "`odds` must return a finite number above 0"),
        (RACE, 'for at in state["at"]]', 'for at in state["at"][1:]]', "for each of the 3 `sides`"),
        (RACE, "def payoffs", "def result", "`result` serves only two sides"),
        (KUHN, "return f", "return object(), f", "`view` must return text"),
        (
            KUHN,
            "    def view",
            "    def resample(self, state, side, rng):\n"
            "        return State(state.cards[::-1], state.bets)\n\n    def view",
            "`resample` must leave side 0 its view",
        ),
    ],
)
def test_a_mistake_is_named(file, right, wrong, message):
    source = Path(file).read_text()
    assert right in source
    Path("mine.py").write_text(f"import random\n{source.replace(right, wrong)}")
    with pytest.raises(sb.SpielbaumError, match=message):
        sb.start("mine.py")


def test_views_that_differ_have_different_keys():
    views = (
        -1,
        -2,
        0,
        "",
        "0",
        (),
        (0,),
        ((),),
        (0, 1),
        (1, 0),
        ((0,), 1),
        (0, (1,)),
        None,
        {0},
        0.5,
    )
    assert len(set(map(key_of, views))) == len(views)
    assert key_of({"a": 1, "b": {2, 3}}) == key_of({"b": {3, 2}, "a": 1})


def test_both_forms_of_einstein_are_one_game():
    for seed in range(5):
        end = played_out(str(ROOT / "examples" / "einstein.py"), seed)
        plain = sb.start(str(GAMES / "einstein_plain.py"))
        for fast, move in end.turns():
            assert (set(plain.moves), plain.to_move) == (set(fast.moves), fast.to_move)
            plain = plain.play_legal(move)
        assert (plain.over, plain.payoffs, str(plain)) == (True, end.payoffs, str(end))


def test_2048_merges_each_tile_once():
    position = sb.start(str(ROOT / "examples" / "2048.py"), moves="0,2 1,2 down 14,2 right 12,4")
    assert (str(position).split()[-4:], position.score) == (["4", ".", "2", "4"], 4)
    assert position.play("right").odds["0,2"] == pytest.approx(0.9 / 13)


def explode_by_the_rules(board, size, side, cell):
    waiting = [cell]
    while waiting:
        cell = waiting.pop()
        count = board.get(cell, (side, 0))[1] + 1
        board[cell] = side, count - 5 if count > 5 else count
        row, column = divmod(cell, size)
        around = (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)
        waiting += [size * r + c for r, c in around if count > 5 and 0 <= r < size > c >= 0]


@pytest.mark.parametrize(("size", "players"), [(4, 4), (5, 3), (8, 4)])
def test_explode_for_more_sides_follows_the_rules(size, players):
    position, chance = sb.start(f"explode:size={size},players={players}"), random.Random(1)
    corners = [0, size - 2, size * (size - 1) - 2, size * (size - 2)][:players]
    board = {
        at + step: (side, 1) for side, at in enumerate(corners) for step in (0, 1, size, size + 1)
    }
    side = 0
    while len(left := {owner for owner, _ in board.values()}) > 1 and len(position.history) < 400:
        assert position.to_move == side
        assert {int(move) - 1 for move in position.moves} == {
            c for c in board if board[c][0] == side
        }
        move = max(position.moves, key=lambda m: board[int(m) - 1][1] * chance.random())
        explode_by_the_rules(board, size, side, int(move) - 1)
        position = position.play_legal(move)
        owners = {owner for owner, _ in board.values()}
        side = min(owners, key=lambda each: (each - side - 1) % players)
    assert position.over == (len(left) == 1)
    assert not position.over or position.payoffs == tuple(
        1 if s in left else -1 for s in range(players)
    )
    assert sb.start(position.game, position.text) == position
