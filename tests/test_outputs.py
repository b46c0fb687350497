"""No output replaces a user's file without a copy, and Ctrl-C saves what there is."""

import inspect
import math
import signal
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.cli import app
from spielbaum.formats import game_files
from spielbaum.formats.openings import read_openings
from spielbaum.support.cancelling import CANCELLED
from tests.helpers import call, random_game

SEARCH = "search morpion --method nrpa:level=1 --seed 1"
TOURNAMENT = "tournament tictactoe random mcts:nodes=5 --games 2"
QUICK = {"player": "mcts:nodes=20", "threads": 1}
# Every argument that names a file is in one of these three.
ONLY_READ = {
    *("search start_from", "families files", "play resume", "review file", "solve net"),
    *("check table", "serve tables", "publish net"),
    *("match openings", "tournament openings", "tune openings"),
    *("verify file", "convert file", "load file"),
}
# A command, and the file in its way. It keeps a copy of that.
REPLACING = {
    "search out": (f"{SEARCH} --out a.spiel", "a.spiel"),
    "search checkpoint": (f"{SEARCH} --checkpoint a", "a/best.spiel"),
    "compare out": ("compare morpion nrpa:nodes=1 --runs 2 --out a.svg", "a.svg"),
    "analyse out": ("analyse tictactoe --player mcts:nodes=20 --out a.svg", "a.svg"),
    "analyse tree": ("analyse tictactoe --player mcts:nodes=20 --tree a.svg", "a.svg"),
    "report out": ("report tictactoe --time 1s --out a.html", "a.html"),
    "selfplay out": ("selfplay tictactoe a.npz --player random --games 1", "a.npz"),
    "review out": ("review given.spiel --player mcts:nodes=20 --out a.spiel", "a.spiel"),
    "tournament out": (f"{TOURNAMENT} --out a.csv", "a.csv"),
    "book out": ("book tictactoe a.spiel --size 1 --player mcts:nodes=20", "a.spiel"),
    "train out": ("train tictactoe matchbox --games 1 --out a.svg", "a.svg"),
    "convert out": ("convert given.spiel a.spiel", "a.spiel"),
}
# These carry on from what they find, or want a new place, and so refuse the file.
REFUSING = {
    "solve checkpoint": ("solve meta --memory 1MB --checkpoint a.spiel", "a.spiel"),
    "solve table": ("solve tictactoe --table a", "a/positions.table"),
    "match out": ("match tictactoe random random --out a", "a/1.spiel"),
    "tune out": ("tune tictactoe mcts:nodes=5,exploration=0.1..2 --out a", "a/1.spiel"),
    "tournament checkpoint": (f"{TOURNAMENT} --checkpoint a", "a/1-2/1.spiel"),
    "train store": ("train tictactoe matchbox --games 1 --store a.spiel", "a.spiel"),
    "publish out": ("publish meta --out a", "a/index.html"),
    "new file": ("new game a.py", "a.py"),
}
# The ways to write that are no argument of a command.
SAVING = {
    "save": lambda file: sb.save(sb.start("meta"), file),
    "a search's result": lambda file: sb.search("morpion", "nrpa:level=1").save(file),
    "a game in the terminal": lambda file: call("play", "morpion", typed=f"save {file}\ny\n"),
}


def file_arguments():
    """Yield each argument of a command or library call that names a file or a folder."""
    commands = [command.callback for command in app.registered_commands]
    calls = filter(inspect.isfunction, (getattr(sb, name) for name in sb.__all__))
    for function in (*commands, *calls):
        for each in inspect.signature(function).parameters.values():
            if "Path" in str(each.annotation) or each.name in ("out", "file"):
                yield f"{function.__name__} {each.name}"


def put_a_game_at(name):
    """Return the content of a short, legal game, which even a search may replace."""
    sb.save(sb.start("tictactoe", moves="B2 A2"), "given.spiel")
    sb.save(random_game("morpion", 1, most=3), "mine.spiel")
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path("mine.spiel").rename(name).read_bytes()


def copies_of(name):
    path = Path(name)
    return [copy.read_bytes() for copy in sorted(path.parent.glob(f"{path.stem}.*{path.suffix}"))]


def test_every_argument_that_names_a_file_is_tested_here():
    assert set(file_arguments()) == {*ONLY_READ, *REPLACING, *REFUSING, "save file"}


@pytest.mark.parametrize("argument", REPLACING)
def test_a_command_keeps_the_file_that_it_replaces(argument, caplog):
    command, name = REPLACING[argument]
    mine = put_a_game_at(name)
    call(*command.split())
    assert Path(name).read_bytes() != mine
    assert (copies_of(name), "is kept as" in caplog.text) == ([mine], True)


@pytest.mark.parametrize("argument", REFUSING)
def test_a_command_that_cannot_use_a_file_leaves_it_alone(argument):
    command, name = REFUSING[argument]
    mine = put_a_game_at(name)
    with pytest.raises(sb.InputError, match=Path(name).parts[0]):
        call(*command.split())
    assert Path(name).read_bytes() == mine


@pytest.mark.parametrize("way", SAVING)
def test_saving_keeps_the_file_that_it_replaces(way):
    mine = put_a_game_at("a.spiel")
    SAVING[way]("a.spiel")
    assert copies_of("a.spiel") == [mine]


def test_no_copy_is_made_of_an_empty_file_or_of_the_same_content():
    Path("a.spiel").touch()
    for _ in range(2):
        sb.save(sb.start("meta"), "a.spiel")
    assert copies_of("a.spiel") == []


def test_a_search_makes_no_copies_of_its_own_games():
    options = {"checkpoint": "hunt", "seed": 1, "threads": 1}
    first = sb.search("morpion", "nrpa:nodes=1", **options)
    second = sb.search("morpion", "nrpa:nodes=5000", out="a.spiel", **options)
    assert second.best > first.best
    assert copies_of("a.spiel") == copies_of("hunt/best.spiel") == []


def ctrl_c_after(count):
    """Return a `progress` function, which runs on the main thread, as Ctrl-C's handler does."""

    def progress(work):
        if work.done >= count:
            raise KeyboardInterrupt

    return progress


def test_ctrl_c_saves_the_most_even_third_of_the_openings_judged():
    with pytest.raises(sb.Interrupted) as caught:
        sb.book("meta", "a.txt", time=0.01, player="mcts", progress=ctrl_c_after(4))
    book = caught.value.result
    assert tuple(read_openings(Path("a.txt"), sb.start("meta").game)) == book.openings
    assert 2 <= len(book.openings) == math.ceil(book.candidates / 3)


def test_ctrl_c_saves_the_table_of_a_tournament():
    players = ["random", "mcts:nodes=5"]
    with pytest.raises(sb.Interrupted):
        sb.tournament("tictactoe", players, games=10**5, out="a.csv", progress=ctrl_c_after(2))
    assert "mcts:nodes=5" in Path("a.csv").read_text()


@pytest.fixture
def takes_ctrl_c():
    """A process that a shell has started in the background ignores it."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.mark.usefixtures("takes_ctrl_c")
def test_ctrl_c_saves_the_review_of_the_last_moves_beside_the_earlier_one():
    def press_ctrl_c(move):
        if move.number == 4:
            signal.raise_signal(signal.SIGINT)
            CANCELLED.get().wait(60)

    sb.review(sb.start("tictactoe", moves="B2 A2 A1 B1 C3"), out="a.spiel", **QUICK)
    for given, reviewed in ((sb.load("a.spiel"), [4, 5]), ("a.spiel", [1, 2, 3, 4, 5])):
        with pytest.raises(sb.Interrupted):
            sb.review(given, out="b.spiel", progress=press_ctrl_c, **QUICK)
        assert list(game_files.read(Path("b.spiel")).annotations.review) == reviewed
