import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import spielbaum as sb
from spielbaum import catalog
from spielbaum.native import StopFlag
from spielbaum.play.referee import Outcome
from spielbaum.reporting import budget, leads
from spielbaum.reporting.levels import levels_of
from spielbaum.reporting.playing import RANDOM, GameLog, GameWorker, Pairing, Setup, ends_quickly
from spielbaum.reporting.ranges import games_in
from spielbaum.reporting.report import Report
from spielbaum.reporting.schedule import Schedule
from tests.helpers import ROOT, call
from tests.kinds.helpers import KUHN, RACE, URN
from tests.reporting.games import NIM, RING

HEX = str(ROOT / "examples" / "hex.py")


@pytest.fixture(autouse=True)
def _limited_by_games(monkeypatch):
    """A report here ends after a few games of each level, and never because its time is up."""
    monkeypatch.setattr("spielbaum.reporting.schedule._ENOUGH_GAMES", 12 / 10)
    monkeypatch.setattr("spielbaum.reporting.schedule._ENOUGH_TOP_GAMES", 30 / 10)
    monkeypatch.setattr("spielbaum.reporting.schedule._HIGHEST_LEVEL", 1000)
    monkeypatch.setattr("spielbaum.reporting.survey._FIRST_MOVES", 1e-4)


def report_on(game, **options):
    return sb.report(game, **{"time": "10m", "seed": 1, "threads": 1} | options)


def page_in(file):
    return BeautifulSoup(Path(file).read_text("utf-8"), "html.parser")


def test_tic_tac_toe_is_drawn_and_thinking_wins_only_at_first():
    found = json.loads(call("report", "tictactoe", "--time", "10m", "--seed", 1, "--json"))
    assert (found["draws"] > 0.9, found["unfinished"], found["cycle"]) == (True, 0, None)
    assert (found["exact"]["values"], found["exact"]["winner"]) == ([0, 0], None)
    assert [each["result"] for each in found["first_moves"]] == ["draw"] * 9
    assert (found["length"], found["branching"]) == pytest.approx((9, 5), abs=0.2)
    assert all(side["score_low"] <= 0.5 <= side["score_high"] for side in found["sides"])
    assert [level["nodes"] for level in found["levels"]] == [0, 10, 100, 1000]
    assert found["findings"]["Draws"].startswith("Most games are drawn.")
    page = page_in(found["saved"][0])
    assert page.select(".sample figure")
    assert page.select("[src], [href]") == []


def test_the_first_player_wins_a_small_hex_and_the_heat_map_shows_where():
    found = report_on(f"{HEX}:size=3", out="hex.html")
    assert (found.exact.winner, found.sides[0].score_low > 0.5) == ("Red", True)
    assert found.findings["Balance"].startswith("The advantage lies with Red.")
    wins = {each.move for each in found.first_moves if each.result == "win"}
    assert wins == {"c1", "a2", "b2", "c2", "a3"}
    labels = [each.text for each in page_in("hex.html").select(".halves .board svg")[0]("text")]
    assert sorted(labels) == ["loss"] * 4 + ["win"] * 5


def test_a_range_compares_the_settings_of_nim():
    Path("nim.py").write_text(NIM)
    printed = call("report", "nim.py:stones=8..9", "--time", "20m", "--out", "a.html", "--json")
    settings = json.loads(printed)["settings"]
    found = {
        name: (each["exact"]["winner"], each["sides"][0]["score"])
        for name, each in settings.items()
    }
    assert found == {"stones=8": ("Second", 0), "stones=9": ("First", 1)}
    assert [each.text for each in page_in("a.html")("summary")] == list(settings)


def test_a_game_that_never_ends_in_plain_python_and_with_markup_in_its_texts(monkeypatch, caplog):
    monkeypatch.setattr("spielbaum.reporting.schedule._HIGHEST_LEVEL", 10)
    Path("<script>.py").write_text(RING)
    found = report_on("<script>.py", max_moves=7, out="a.html")
    assert "plain Python" in caplog.text
    assert (found.unfinished, found.draws, found.length) == (1, 0, 7)
    assert found.findings["Ending"].startswith("The game may never end")
    assert (found.cycle, ends_quickly(found.setup)) == ((0, 6), False)
    page = page_in("a.html")
    assert len(page("script")) == 1
    for text in ("<script>about</script>", '"><script>two', "</svg><script>", "<script>.py"):
        assert text in page.main.text


def test_if_no_game_ends_in_the_time_a_long_one_is_reported(monkeypatch):
    Path("ring.py").write_text(RING)
    monkeypatch.setattr("spielbaum.reporting.survey._LEAST_SECONDS", 0.2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spielbaum.reporting.survey._SUSPICIOUS_LENGTH", 10**6)
        with pytest.raises(sb.InputError, match=r"No game of ring\.py has ended in the time"):
            report_on("ring.py", time="1ms", max_moves=10**5)
    monkeypatch.setattr("spielbaum.reporting.survey._SUSPICIOUS_LENGTH", 1)
    found = report_on("ring.py", time="1ms", max_moves=10**5, out="a.html")
    assert (found.games, found.unfinished) == (1, 1)
    assert f"no game was over after {found.length:,.0f} move" in found.findings["Ending"]


@pytest.mark.parametrize("game", [RACE, KUHN, URN])
def test_each_kind_of_game_gets_its_values(game, monkeypatch):
    monkeypatch.setattr("spielbaum.reporting.schedule._HIGHEST_LEVEL", 100)
    found = report_on(game, out="a.html")
    assert found.exact.values == pytest.approx(sb.solve(game).values, abs=0.01)
    assert [side.name for side in found.sides] == list(sb.start(game).game.sides)
    assert all(side.payoff.low < side.payoff.mean < side.payoff.high for side in found.sides)
    assert (found.lead_changes is not None) == (game == RACE)
    if game != URN:
        assert sum(side.score for side in found.sides) == pytest.approx(1)


def test_random_games_give_the_known_figures_of_tic_tac_toe():
    root = sb.start("tictactoe")
    worker = GameWorker(Setup(root, catalog.player("random", root.game), 9, 1), StopFlag())
    assert ends_quickly(Setup(root, None, 9, 1))
    pairing = Pairing(RANDOM, RANDOM)
    [level] = levels_of(root.game, {pairing: [worker.play(pairing, n, None) for n in range(600)]})
    assert level.sides[0].score_low < 0.648 < level.sides[0].score_high < 0.7
    assert (level.draws, level.length) == pytest.approx((0.127, 7.63), abs=0.1, rel=0.01)


@pytest.mark.parametrize(
    ("wins", "draws", "losses", "verdict"),
    [
        (23, 0, 3, "The advantage lies with X."),
        (16, 0, 10, "The advantage seems to lie with X."),
        (12, 0, 14, "The strongest play has shown no advantage."),
        (1, 200, 0, "The strongest play has shown no advantage."),
    ],
)
def test_weak_levels_count_only_where_the_strongest_agrees(wins, draws, losses, verdict):
    ends = "B2 A2 A1 B1 C3", "B2 A1 A2 C2 B1 B3 C1 A3 C3", "A2 B2 B1 A1 C1 C3"
    logs = [GameLog(0, Outcome(sb.start("tictactoe", moves=moves))) for moves in ends]

    def games(*counts):
        return [log for log, count in zip(logs, counts, strict=True) for _ in range(count)]

    root = sb.start("tictactoe")
    played = {Pairing(0, 0): games(200, 0, 100), Pairing(10, 10): games(wins, draws, losses)}
    setup = Setup(root, catalog.player("mcts", root.game), 9, 1)
    found = Report(setup, levels_of(root.game, played), None, None, 0)
    assert found.findings["Balance"].startswith(verdict)


def test_a_lead_counts_only_when_it_is_clear():
    end = sb.start("tictactoe", moves="B2 A2 A1 B1 C3")
    values = [-0.5, -0.5, 0.4, -0.2, 0.9]  # Their means are -0.5, -0.05, 0.1 and 0.35.
    log = GameLog(0, Outcome(end), estimates={at: (v, -v) for at, v in enumerate(values)})
    assert leads.leaders_of(log) == [(1, 1), (4, 0)]
    assert leads.drama_of([log]) == (1, 1, 4 / 5)


def test_a_level_that_is_too_slow_gives_way_to_a_lower_one():
    schedule = Schedule(budget.Budget(600), threads=1, has_rivals=True)
    ended = Outcome(sb.start("tictactoe"))
    trials = []
    for pairing, number, seconds in schedule.tasks():
        trials += [pairing.a] if seconds else []
        game = GameLog(number, ended, pairing.a >= 100, most_nodes=pairing.a, seconds=0.01)
        schedule.note(pairing, game)
    assert trials == [10, 100, 100, 30]
    assert {pairing: len(games) for pairing, games in schedule.games.items()} == {
        (0, 0): 12,
        (10, 10): 12,
        (10, 0): 12,
        (30, 30): 30,
        (30, 10): 12,
    }


def test_compiling_takes_at_most_half_of_the_time(monkeypatch):
    clocks = {"wall": 0, "work": 0}
    monkeypatch.setattr(budget, "time", type("", (), {"perf_counter": lambda: clocks["wall"]}))
    monkeypatch.setattr(budget, "WORK_CLOCK", type("", (), {"now": lambda: clocks["work"]}))
    minute = budget.Budget(60)
    for wall, work, left in [(20, 5, 40), (70, 5, 25), (95, 30, 0)]:
        clocks |= {"wall": wall, "work": work}
        assert minute.left == left
    assert minute.share(3, 4).left == 7.5


def test_ctrl_c_saves_the_games_so_far():
    def press_ctrl_c(now):
        if now.doing.endswith(("game", "games")) and not now.doing.startswith("0"):
            raise KeyboardInterrupt

    with pytest.raises(sb.Interrupted) as caught:
        report_on("tictactoe", time="10h", out="a.html", progress=press_ctrl_c)
    assert (caught.value.result.games > 0, page_in("a.html").h1.text) == (True, "tictactoe")


def test_a_wide_range_gets_five_values():
    Path("nim.py").write_text(NIM)
    assert list(games_in("nim.py:stones=10..50")) == [f"stones={n}" for n in range(10, 51, 10)]
    assert len(games_in("explode:size=4..6,players=2..3")) == 6
    assert games_in("explode:size=4") == {}


@pytest.mark.parametrize(
    ("game", "options", "why"),
    [
        ("morpion", {}, "for one player. Try `search` or `compare`"),
        ("explode:size=6..4", {}, "lower end first"),
        ("nim.py:stones=0..2", {}, "With stones=0, the game is over"),
        ("explode:size=3..5", {}, "from 4 to 9"),
        ("explode:size=4..9,players=2..4", {}, "limit is 16"),
        ("tictactoe", {"out": "a.txt"}, "must end in .html"),
        ("tictactoe", {"player": "mcts:nodes=5"}, "no limit of its own"),
        ("tictactoe", {"player": "random"}, "one that searches"),
    ],
)
def test_a_refusal_names_the_cause(game, options, why):
    Path("nim.py").write_text(NIM)
    with pytest.raises(sb.InputError, match=why):
        sb.report(game, **options)
