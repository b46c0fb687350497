import ast
import re
import shutil
from pathlib import Path

import pytest

import spielbaum as sb
from tests.helpers import ROOT, check_briefly, random_game, run, run_json

CONNECT4, PEGS, MASTERMIND = (
    str(ROOT / "examples" / f"{name}.py") for name in ("connect4", "pegs", "mastermind")
)


@pytest.mark.parametrize("game", [CONNECT4, PEGS, MASTERMIND, "tictactoe", "foxhens"])
def test_check_passes_the_examples_and_our_own_games(game):
    assert sb.check(game).reason is None


@pytest.mark.parametrize("file", [CONNECT4, PEGS, MASTERMIND])
def test_an_example_imports_only_spielbaum_and_numpy(file):
    nodes = list(ast.walk(ast.parse(Path(file).read_text())))
    names = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert names == {"numpy", "spielbaum", "typing"}


def test_connect_four_has_the_known_counts_and_takes_options():
    assert sb.perft(CONNECT4, 8, distinct=True) == [7, 49, 238, 1120, 4263, 16422, 54859, 184275]
    assert sb.solve(f"{CONNECT4}:width=4,height=4").result == "draw"
    with pytest.raises(sb.SpielbaumError, match="must fit 63 bits"):
        sb.start(f"{CONNECT4}:width=20")


@pytest.mark.parametrize("player", ["best:nodes=3000", "alphabeta:depth=4", "breadth:depth=4"])
def test_every_player_blocks_a_threat_in_a_users_game(player):
    assert sb.analyse(sb.start(CONNECT4, moves="1 2 1 2 1"), player).best == "1"


def test_four_guesses_suffice_at_mastermind_and_three_do_not():
    assert sb.solve(MASTERMIND, time="5m", threads=1).result == "win"
    assert sb.solve(f"{MASTERMIND}:guesses=3", time="5m", threads=1).result == "loss"


@pytest.mark.parametrize("method", ["nmcs", "nrpa", "evolve"])
def test_a_users_puzzle_is_searched(method):
    assert sb.search(PEGS, method, target=29, time="1m", seed=1, out="best.svg").best >= 29


def test_a_users_game_is_not_compiled_again_at_the_next_start():
    arguments = "analyse", CONNECT4, "--player", "mcts:nodes=10"
    run(*arguments)
    assert run(*arguments).stderr == ""


def test_a_saved_game_of_a_users_keeps_its_options_and_never_runs_its_file():
    shutil.copy(CONNECT4, "mine.py")
    position = random_game("mine.py:width=8", 1)
    sb.save(position, "game.spiel")
    assert "never runs code" in run("verify", "game.spiel", code=2).stderr
    verdict = run_json("verify", "game.spiel", "--game", "mine.py")
    assert (verdict["valid"], verdict["game"]) == (True, "mine.py:width=8")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("state.side = 1 - state.side", "state.side = 1 - state.sdie", r"line \d+: Attr.*sdie"),
        ("def moves(self, state: sb.State,", "def moves(self, state sb.State,", "SyntaxError"),
        ("def result(", "def reslut(", r"needs a method result\(self, state\)"),
        ("def result(self, state: sb.State)", "def result(self)", r"result\(self, state\)"),
        ("        return count\n", "", "`moves` must return a whole number"),
        ("out[count] = column", "out[count] = 0", "lists a move twice"),
        ("return state.side", "return state.side + 1", "`to_move` must return .* 0 to 1, not 2"),
        ("return state.winner", "return 2 * state.winner", "`result` must return"),
        ("sb.mix(state.discs[0]) ^ state.discs[1]", "7", "`key` is the same"),
        ("sb.mix(state.discs[0])", "state.discs[0] * 2**62", "overflow"),
        ("return sb.record(", "return dict(", "spielbaum.record"),
        ("str(move + 1)", "'a b'", "no space"),
        ("state.side = 1 - state.side", "state.side += 0.5", "side holds whole numbers"),
        (
            "        return state.side\n",
            "        state.side ^= 1\n        return 0\n",
            "`to_move` must not",
        ),
        ("return 2\n", "return 3\n", "`features` must fill each plane"),
        ("self.width * (self.height + 1)\n", "9\n", "no more than 9 bits"),
        ("def feature_planes", "def planes", "`feature_planes` must be a @property"),
    ],
)
def test_check_explains_a_mistake_in_a_few_lines(right, wrong, message):
    source = Path(CONNECT4).read_text()
    assert right in source
    Path("mine.py").write_text(source.replace(right, wrong, 1))
    reason = sb.check("mine.py").reason
    assert re.search(message, reason)
    assert (reason.startswith("mine.py"), len(reason.splitlines()) <= 3) == (True, True)


def test_check_notices_a_side_that_never_wins():
    source = Path(CONNECT4).read_text().replace("return state.winner", "return -1", 1)
    Path("mine.py").write_text(source + "\n    def evaluation(self, state):\n        return 0\n")
    remarks = " ".join(check_briefly("mine.py").remarks)
    assert all(each in remarks for each in ("side 0 won 0,", "never won", "be `evaluate`?"))


def test_check_remarks_on_what_may_not_be_meant():
    source = Path(CONNECT4).read_text().replace("def diagram", "def daigram")
    source = source.replace("1 - state.side", "0").replace("height: int =", "height =")
    Path("mine.py").write_text(source)
    remarks = " ".join(check_briefly("mine.py").remarks)
    assert all(
        each in remarks for each in ("be `diagram`?", "Only side 0", "`height` is no option")
    )


def test_every_command_reports_a_mistake_without_a_traceback():
    Path("mine.py").write_text(Path(CONNECT4).read_text().replace("state.winner:", "state.won:"))
    assert "mine.py, line" in run("check", "mine.py", code=1).stdout
    assert "mine.py, line" in run("match", "mine.py", "mcts", "random", code=2).stderr


def test_a_users_game_gets_a_network():
    game = f"{ROOT / 'examples' / 'connect4.py'}:width=5,height=4"
    sb.train(game, "net:width=128,nodes=8,gate=20", games=1500, store="four.net", seed=1)
    won = sb.match(game, "mcts:net=four.net,nodes=1", "mcts:nodes=1", games=400, seed=1)
    assert won.score > 0.69  # Untrained it scores 0.62, since it sees a win in one.


def test_a_position_of_another_layout_never_reaches_a_kernel():
    source = (ROOT / "docs" / "own-game.md").read_text().split("```python")[2].split("```")[0]
    source += """
    def position_text(self, state):
        return f"{state.left} {state.side}"

    def read_position(self, text):  # Füße
        left, side = map(eval, text.split())
        return sb.record(left=left, side=side)
"""
    Path("nim.py").write_text(source, "utf-8-sig")  # As Notepad may save it.
    assert sb.start("nim.py", "2 0").moves == ("1", "2")
    with pytest.raises(sb.InputError, match="fields and types"):
        sb.start("nim.py", "2.5 0")
    with pytest.raises(sb.InputError, match="`to_move` must return"):
        sb.start("nim.py", "2 7")
