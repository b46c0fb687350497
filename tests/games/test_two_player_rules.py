"""The compiled rules against published counts, plain reference rules and OpenSpiel."""

import functools
import random

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.core.protocol import MOVE, NO_MOVE
from spielbaum.native import bind, kernel, new_rng
from tests.games import reference

MIDDLE_GAME = "5 2 2 1 1 / 2 4 5 2 0 / 1 5 1 -5 -5 / 0 0 -5 -5 -3 / 0 0 -2 -5 -4"
PERFT = {
    "tictactoe": [9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872],
    "meta": [81, 720, 6336, 55080, 473256, 4020960, 33782544],
    "titan": [729, 6552, 58824],
    "nested:levels=4": [6561, 59040],
    "nested:levels=2,dims=3": [729, 19656],
    "foxhens": [5, 26, 202, 764, 6548, 32492, 317310],
    "foxhens:foxes=back": [7, 42, 452, 2308, 25974, 132808, 1577116],
    "foxhens:diagonals=yes": [7, 44, 500, 2058, 26260, 123850, 1742226],
    "foxhens:foxes=back,diagonals=yes": [13, 78, 1252, 6164, 101960, 504960, 8543732],
    "foxhens:capture=penalty": [5, 42, 366, 2158, 20578, 103270, 947676],
    "explode": [4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576, 4198400],
}


@pytest.mark.parametrize("game", PERFT)
def test_perft(game):
    assert sb.perft(game, len(PERFT[game])) == PERFT[game]


def test_perft_of_an_explode_middle_game():
    assert sb.perft(sb.start("explode", MIDDLE_GAME), 6) == [12, 96, 1035, 10415, 109291, 1180105]


def test_distinct_positions():
    assert 1 + sum(sb.perft("tictactoe", 9, distinct=True)) == 5478
    assert 1 + sum(sb.perft("tictactoe", 9, symmetry=True)) == 765
    counts = sb.perft("explode", 20, distinct=True)
    assert counts[:9] == [4, 16, 40, 100, 200, 400, 700, 1225, 1960]
    assert counts[9:16] == [3136, 4928, 7744, 12408, 19881, 32571, 53361]
    assert counts[19] == 396_900


@pytest.mark.parametrize(("game", "count"), [("meta", 15), ("foxhens", 3), ("explode", 3)])
def test_first_moves_up_to_symmetry(game, count):
    assert sb.perft(game, 1, symmetry=True) == [count]


@kernel
def step(game, state, move, out, rng):
    if move != NO_MOVE:
        game.play(state, move)
    count = game.moves(state, out)
    chosen = game.random_move(state, rng), game.playout_move(state, rng)
    return count, *chosen, game.to_move(state), game.is_over(state), game.result(state)


def compiled_games(game, count):
    """Random games, each as a list of (legal moves, side, move), and its winner."""
    game = sb.start(game).game
    out, rng, state = np.zeros(game.rules.max_moves, MOVE), new_rng(1), game.rules.start()
    advance = bind(step, game.rules).compiled(state, 0, out, rng)
    spell = functools.cache(functools.partial(game.move_text, state))
    for _ in range(count):
        state, move, turns = game.rules.start(), NO_MOVE, []
        while not turns or move != NO_MOVE:
            listed, move, tuned, side, over, result = advance(state, move, out, rng)
            legal = out[:listed].tolist()
            assert over == (not legal)
            assert {move, tuned} <= set(legal or [NO_MOVE])
            turns.append((sorted(map(spell, legal)), side, legal and spell(move)))
        yield turns, {1: 0, 0: None, -1: 1}[result]


@pytest.mark.parametrize(
    ("game", "plain", "count"),
    [
        ("tictactoe", lambda: reference.Nested(1), 500),
        ("meta", lambda: reference.Nested(2), 300),
        ("meta:tiebreak=boards", lambda: reference.Nested(2, tiebreak=True), 200),
        ("titan", lambda: reference.Nested(3), 8),
        ("nested:levels=4", lambda: reference.Nested(4), 1),
        ("nested:levels=1,dims=3", lambda: reference.Nested(1, 3), 100),
        ("nested:levels=2,dims=3", lambda: reference.Nested(2, 3), 20),
        ("explode", reference.Explode, 100),
        ("foxhens", reference.FoxAndHens, 250),
        ("foxhens:capture=penalty", lambda: reference.FoxAndHens(penalty=True), 250),
        (
            "foxhens:foxes=back,diagonals=yes,stall=13",
            lambda: reference.FoxAndHens(back=True, diagonals=True, stall=13),
            100,
        ),
    ],
)
def test_random_games_agree_with_the_plain_rules_at_every_move(game, plain, count):
    for turns, winner in compiled_games(game, count):
        rules = plain()
        for legal, side, move in turns:
            assert (legal, side) == (sorted(rules.moves()), rules.side)
            if legal:
                rules.play(move)
        assert winner == rules.winner()


def test_meta_agrees_with_openspiel_and_the_published_odds():
    def name(part):
        return f"{'CBA'[part // 3]}{part % 3 + 1}"

    parts = {name(part): part for part in range(9)}
    pyspiel = pytest.importorskip("pyspiel")
    game, winners, lengths = pyspiel.load_game("ultimate_tic_tac_toe"), [], []
    for turns, winner in compiled_games("meta", 2000):
        state = game.new_initial_state()
        for legal, _, move in turns[:-1]:
            board, actions = parts[move[:2]], state.legal_actions()
            said = state.action_to_string(actions[0])
            if said.startswith("Choose"):  # OpenSpiel chooses a free board as an action.
                theirs = [(b, cell) for b in actions for cell in state.child(b).legal_actions()]
                state.apply_action(board)
            else:
                theirs = [(int(said.removeprefix("Local board ")[0]), cell) for cell in actions]
            assert legal == sorted(name(b) + name(cell) for b, cell in theirs)
            state.apply_action(parts[move[2:]])
        assert state.is_terminal()
        assert state.returns()[0] == {0: 1, None: 0, 1: -1}[winner]
        winners.append(winner)
        lengths.append(len(turns) - 1)
    shares = [winners.count(each) / len(winners) for each in (0, 1, None)]
    assert shares == pytest.approx([0.410, 0.367, 0.223], abs=0.035)
    assert np.mean(lengths) == pytest.approx(58.9, abs=0.5)


def test_a_free_choice_is_uniform():
    position = sb.start("meta", "XXX6/9/O8/9/4O4/9/9/9/XO7 o -")
    rules, rng, state = position.game.rules, new_rng(1), position.state()
    drawn = [rules.random_move(state, rng) for _ in range(69 * 60)]
    assert all(30 < drawn.count(move) < 95 for move in position.numbered_moves())


def test_a_drawn_board_counts_for_nobody_and_frees_the_choice():
    position = sb.start("meta", "XOX6/XOO6/OX7/9/9/9/9/9/9 x C1").play("C1A3 A3C1")
    assert "Drawn: γ1" in str(position)
    assert len(position.moves) == 71


def test_the_last_free_cell_ends_the_game():
    for turns, winner in compiled_games("meta", 40):
        if winner is None and len(turns[-2][0]) == 1:
            moves = [move for _, _, move in turns[:-1]]
            assert sb.start("meta", moves=moves).summary() == f"drawn after {len(moves)} moves"
            return
    pytest.fail("no such game")


def test_a_chain_of_explosions_wins():
    position = sb.start("explode", "5,-5,-5,-1,0/0,0,0,0,0/0,0,0,0,0/0,0,0,0,0/0,0,0,0,0 r")
    assert position.play("1").text.startswith("2,2,1,2,0/1,1,1,0,0/")
    assert position.play("1").winner == 0
    assert len(position.game.animate(position, "1")) == 3


@pytest.mark.parametrize(
    ("text", "moves", "winner"),
    [
        ("FFH/HHH/2HH3/3HH2/2HH3/3/3 h", "e4-e5", 0),  # The foxes are trapped.
        ("HHH/HHH/2HH3/4H2/7/3/FF1 h", "e4-e5", 0),  # The stall is full.
        ("3/3/2F4/2H4/HH3HH/HHF/1HH f", "c5xc3", 1),  # Eight hens are left.
        ("HHH/HHH/HHFHFHH/7/7/3/3 h", "", 1),  # The hens cannot move.
        ("3/3/2F1F2/7/7/HHH/HHH h - 0", "", 1),
        ("F1F/3/7/7/HHHHHHH/HHH/HH1 h - 99", "d1-e1", None),
    ],
)
def test_the_endings_of_fox_and_hens(text, moves, winner):
    position = sb.start("foxhens", text, moves)
    assert (position.over, position.winner) == (True, winner)


def test_a_fox_goes_on_jumping_and_a_chain_is_read_as_its_hops():
    position = sb.start("foxhens", "2F/3/2F4/2H4/3H1HH/HHH/HHH f").play("c5xc3")
    assert (position.moves, position.to_move) == (("c3xe3",), 1)
    assert position.rewound(0).play("C5 x C3 x E3").history == ("c5xc3", "c3xe3")


def test_two_players_take_turns_at_morpion_and_the_last_to_move_wins():
    position, chance = sb.start("morpion:players=2,variant=4D"), random.Random(1)
    while not position.over:
        assert position.to_move == len(position.history) % 2
        position = position.play(chance.choice(position.moves))
    assert position.winner == (len(position.history) - 1) % 2
    assert sb.solve(position.rewound(len(position.history) - 1)).result == "win"
