"""Every store refuses rules and players that have changed, and opens in each of its versions."""

import shlex
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.nnue import files
from spielbaum.training.replay_buffer import ReplayBuffer

SAMPLES = Path(__file__).with_name("samples")
NETWORKS = Path(__file__).parents[1] / "nnue" / "samples"


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def contents():
    stored = (each for each in Path("stored").rglob("[!.]*") if each.is_file())
    return {each: each.read_bytes() for each in stored}


def tournament():
    players = ["greedy.py", "random"]
    result = sb.tournament("nim.py", players, games=4, checkpoint="stored/tournament", threads=1)
    return result.standings[0].games


def search():
    found = sb.search("walk.py", "random:nodes=1", checkpoint="stored/search", threads=1)
    return found.runs[0].playouts


def learner():
    trained = sb.train("nim.py", "matchbox", games=1, vs="self", store="stored/matchbox.sqlite")
    return trained.facts["games"]


def network():
    return catalog.player("mcts:net=stored/nim.net", catalog.game("nim.py")).net.weights.width


def self_play():
    return len(ReplayBuffer(Path("stored/nim.net.games"), catalog.game("nim.py"), 8).games().moves)


STORES = {tournament: 4, search: 50, learner: 6, network: 128, self_play: 3}


@pytest.fixture
def stored(request):
    """Unpack one store of each kind, by default in the versions that have digests."""
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    with tarfile.open(f"{getattr(request, 'param', 'with-digests')}.tar.xz") as archive:
        archive.extractall("stored", filter="data")


def change_the_rules():
    edit("nim.py", "state.side == 1", "state.side == 0")
    edit("walk.py", "return state.total", "return -state.total")


@pytest.mark.parametrize("stored", ["without-digests", "with-digests"], indirect=True)
@pytest.mark.parametrize("use", STORES)
def test_each_version_opens_whole(stored, use, caplog):
    assert use() == STORES[use]
    assert "damaged" not in caplog.text
    assert ("Resuming after 2 games" in caplog.text) == (use is tournament)


@pytest.mark.parametrize("use", STORES)
def test_changed_rules_are_refused_by_name_and_nothing_is_touched(stored, use):
    before = contents()
    change_the_rules()
    with pytest.raises(sb.InputError, match=r"\.py has changed since stored.*`(result|score)`\."):
        use()
    assert contents() == before
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    assert use() == STORES[use]


@pytest.mark.parametrize("stored", ["without-digests"], indirect=True)
@pytest.mark.parametrize("use", [tournament, search, learner])
def test_a_released_store_is_tied_once_it_is_written_again(stored, use):
    use()
    change_the_rules()
    with pytest.raises(sb.InputError, match="has changed since"):
        use()


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("takes.py", "3", "4", "nim.py has changed .* in `TAKES`"),
        ("heap.txt", "9", "8", "nim.py has changed .* in `heap`"),
        ("greedy.py", "[self.rank]", "[0]", "greedy.py has changed .* in `choose`"),
        ("greedy.py", "-1", "0", "greedy.py has changed .* in `rank`"),
    ],
)
def test_a_tournament_sees_imports_data_and_players(stored, file, old, new, cause):
    edit(file, old, new)
    with pytest.raises(sb.InputError, match=cause):
        tournament()


def test_a_changed_player_goes_on_once_its_pairings_are_moved_away(stored):
    edit("greedy.py", "-1", "0")
    Path("stored/tournament/1-2").rename("old")
    assert tournament() == 4


def test_knowledge_outlives_a_change_to_what_it_does_not_depend_on(stored):
    edit("nim.py", "def diagram", "def evaluate(self, state):\n        return 0\n\n    def diagram")
    assert (network(), self_play(), learner()) == (128, 3, 6)
    with pytest.raises(sb.InputError, match="in `evaluate`"):
        tournament()
    edit("nim.py", "1 << state.left", "2 << state.left")
    assert self_play() == 3
    with pytest.raises(sb.InputError, match=r"in `features`.*net:start=stored.nim.net"):
        network()


def test_training_refuses_a_store_and_the_games_beside_it(stored):
    change_the_rules()
    with pytest.raises(sb.InputError, match=r"nim\.net was written"):
        sb.train("nim.py", "net", games=1, store="stored/nim.net", threads=1)
    Path("stored/nim.net").unlink()
    before = contents()
    with pytest.raises(sb.InputError, match=r"000001\.games was written"):
        sb.train("nim.py", "net", games=1, store="stored/nim.net", threads=1)
    assert contents() == before


def test_a_search_sees_a_changed_method(stored):
    sb.new("method", "mine.py")
    options = {"checkpoint": "mine", "threads": 1}
    sb.search("walk.py", "mine.py:nodes=1", **options)
    edit("mine.py", ">= best_score", "> best_score")
    with pytest.raises(sb.InputError, match=r"mine\.py.* has changed .* in `search`"):
        sb.search("walk.py", "mine.py:nodes=2", **options)


def test_a_player_is_tied_to_its_network_and_not_to_the_notes_in_that():
    def digests():
        game = catalog.game("meta")
        return catalog.player("mcts:net=mine.net", game).digests(game)

    shutil.copy(NETWORKS / "meta-v1.net", "mine.net")
    first = digests()
    files.write(Path("mine.net"), files.read(Path("mine.net")))
    assert digests() == first
    shutil.copy(NETWORKS / "meta-v2.net", "mine.net")
    assert digests() != first


def test_a_tournament_sees_that_a_learner_has_learnt_more():
    def play():
        sb.tournament("tictactoe", ["matchbox", "random"], games=2, checkpoint="t", threads=1)

    sb.train("tictactoe", "matchbox", games=1, vs="self")
    play()
    play()
    sb.train("tictactoe", "matchbox", games=1, vs="self")
    with pytest.raises(sb.InputError, match=r"matchbox has changed .* in `store`"):
        play()


ENGINE = """
import sys
for line in sys.stdin:
    word, *rest = line.split()
    if word == "position":
        free = [a + b for a in "ABC" for b in "123" if a + b not in rest]
    elif word == "go":
        print("bestmove", free[0], flush=True)
    elif word in ("ugi", "isready"):
        print("ugiok" if word == "ugi" else "readyok", flush=True)
"""


def test_an_outside_engine_may_be_mended_until_it_has_played():
    def play():
        players = ["random", f"ugi:{shlex.quote(sys.executable)} -S engine.py"]
        return sb.tournament("tictactoe", players, games=2, checkpoint="t", threads=1)

    Path("engine.py").write_text("pass")
    assert play().standings[0].games == 0
    Path("engine.py").write_text(ENGINE)
    assert play().standings[0].games == 2
    edit("engine.py", "import sys", "import sys  # A comment.")
    assert play().standings[0].games == 2
    edit("engine.py", "free[0]", "free[-1]")
    with pytest.raises(sb.InputError, match=r"in `engine\.py`"):
        play()
