"""A game with `repetitions`, in which a position's value depends on the moves before it."""

import itertools
import random

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.searches.player import Limits
from spielbaum.tools.solution import Settings
from spielbaum.tools.tree_proof import TreeProof
from tests.graphs.games import Board, for_the_mover, plain_analysis, random_graphs


def board(repetitions, *rows):
    return Board(np.array([[*row, *[-1] * (6 - len(row))] for row in rows]), repetitions)


# Side 0 may end the game with a loss, or else the token goes to and fro.
SHUTTLE = (0, 0, 1, 2), (1, 0, 0), (0, -1)


def exact(position):
    """Search the whole tree, which repetitions keep finite. Return the result and the plies."""
    if position.over:
        return position.payoffs[0], 0 if position.payoffs[0] else None
    sign = 1 - 2 * position.to_move
    later = [exact(position.play_legal(move)) for move in position.moves]
    result, plies = max(later, key=lambda e: (sign * e[0], -sign * e[0] * (e[1] or 0)))
    return result, None if plies is None else plies + 1


def positions_with_a_past(repetitions):
    """Yield positions whose past changes their value, and as many in which it does not."""
    game, firsts = random_graphs(400, 7, repetitions)
    chance = random.Random(0)
    balance = 0
    for first in firsts:
        start = game.begin(str(first))
        values = {state.tobytes(): value for state, value in plain_analysis(start)}
        for position in [start] * 3 * any(result for result, _ in values.values()):
            while going_on := [
                each for each in map(position.play, position.moves) if not each.over
            ]:
                position = chance.choice(going_on)
                value = values[position.state().tobytes()]
                is_changed = value[0] != 0 and exact(position) != value
                if is_changed or balance > 0:
                    balance += 1 if is_changed else -1
                    yield position, is_changed


def test_the_game_is_drawn_when_a_position_occurs_so_often():
    start = sb.start(board(3, *SHUTTLE))
    before = start.play("0 0 0")
    end = before.play("0")
    assert (before.over, end.over, end.winner, end.payoffs) == (False, True, None, (0, 0))
    assert end.summary() == "drawn by repetition after 4 moves"
    assert not before.rewound(2).over
    with pytest.raises(sb.IllegalMoveError, match=r"Move 5.* the game is over"):
        start.play("0 0 0 0 0")
    assert sb.solve(end).result == "draw"
    sb.save(end, "a.spiel")
    assert sb.verify("a.spiel", start.game).position.over


def test_a_position_cannot_be_drawn_by_its_first_occurrence():
    with pytest.raises(sb.SpielbaumError, match="`repetitions` cannot be 1"):
        sb.start(board(1, *SHUTTLE))


def test_perft_ends_a_line_at_the_repetition():
    start = sb.start(board(3, *SHUTTLE))
    assert sb.perft(start, 6) == [2, 1, 2, 1, 0, 0]
    assert sb.perft(start.play("0 0"), 3) == [2, 1, 0]


@pytest.mark.parametrize("player", ["best", "alphabeta:depth=8", "mcts:nodes=200"])
def test_matches_and_reviews_end_at_the_repetition(player):
    game = board(3, *SHUTTLE)
    played = sb.match(game, player, player, games=2, opening_moves=0, threads=1)
    end = sb.load(played.games[0].file, game)
    assert end.history == ("0",) * 4
    assert [each.mark for each in sb.review(end, player).moves] == [""] * 4
    assert len(sb.analyse(end.rewound(2), player).line) <= 2


def test_solve_and_perfect_are_exact_and_no_search_claims_a_false_proof():
    changed = 0
    engines = {}
    for position, is_changed in itertools.islice(positions_with_a_past(2), 80):
        changed += is_changed
        game = position.game
        result, plies = exact(position)
        right = {}
        for move in position.moves:
            after, length = exact(position.play(move))
            right[move] = for_the_mover(position, after), None if length is None else length + 1
        found = sb.solve(position, memory="1MB")
        assert (found.result, found.plies) == (for_the_mover(position, result), plies)
        assert right[found.best] == (found.result, found.plies)
        by_tree = TreeProof(position, Settings(1, 2**20, 0, 1)).run(0.02)
        assert by_tree.result in ("unknown", found.result)
        for name in ("perfect", "alphabeta:memory=1MB", "mcts:memory=1MB"):
            if name not in engines:
                engines[name] = catalog.player(name, game).engine(game, 0)
            limits = Limits(60) if name == "perfect" else Limits(nodes=300)
            for each in engines[name].think(position, limits, thorough=True).moves:
                assert each.result in (None, right[each.move][0])
                assert name != "perfect" or (each.result, each.plies) == right[each.move]
        assert right[engines["perfect"].think(position, Limits(60)).best] == right[found.best]
    assert changed >= 30


@pytest.mark.parametrize("player", ["best", "alphabeta:depth=8", "mcts:nodes=200"])
def test_a_player_seeks_the_repetition_if_it_is_losing_and_avoids_it_if_it_is_winning(player):
    # From node 1 side 1 can go back to node 0, or on to an end that is two moves away.
    for ending, move in ((1, "0"), (-1, "1")):
        rows = (0, 0, 1, 4), (1, 0, 0, 2), (0, 0, 3), (0, ending), (0, ending)
        assert sb.analyse(sb.start(board(2, *rows), moves="0"), player).best == move
