"""The workbench keeps what was drawn and what was found. In Chromium and in Firefox."""

import shutil
from pathlib import Path

from tests.helpers import own_api, random_game, wait_until
from tests.web.helpers import new_api

SEARCH = "/searches/background"


def test_a_search_from_here_on_two_threads_keeps_its_result_and_settings(tab):
    game = tab.set_up("morpion", moves=random_game("morpion", 1, most=12).text)
    tab.press("Search from here")
    for name, value in (("method", "random"), ("seconds", "600"), ("threads", "2")):
        tab.enter(f"[name={name}]", value)
    tab.press("Search")
    tab.sees(".status", "Best score")
    assert tab.api.get(SEARCH).json()["threads"] == 2
    tab.press("Stop")
    result = tab.sees(".status", "Verified and saved")
    for address in ("#/workbench", f"#/workbench/{game}/12"):
        tab.leave()  # The settings must come from the search, and not from the browser.
        tab.go(address)
        assert tab.sees(".status", "Verified and saved") == result
        tab.sees("h1", "Morpion Solitaire")
        tab.sees(".results", "This search starts after move 12.")
        tab.until("all('[name=method]')[0].length > 3")
        assert [tab.value(f"[name={name}]") for name in ("method", "threads")] == ["random", "2"]
    tab.press("New search")
    tab.sees("[name=start]")
    tab.sees(".status", "Search for a record")


def test_a_search_from_here_waits_for_another_and_shows_its_own_position(tab):
    tab.api.post(SEARCH, json={"start": {"game": "morpion"}, "method": "random", "time": "10m"})
    wait_until(lambda: tab.api.get(SEARCH).json()["id"])
    tab.set_up("morpion", moves=random_game("morpion", 1, most=3).text)
    tab.press("Search from here")
    tab.sees(".status", "Another search is running")
    assert tab.sees(".board .legend").endswith(" 3 moves")
    tab.press("Stop the other search")
    tab.sees(".actions .primary", "Search")


def test_a_restarted_server_says_that_its_search_was_cut_off(tab):
    tab.api.post(SEARCH, json={"start": {"game": "morpion"}, "method": "random", "time": "10m"})
    stored = tab.api.data / "last-search.json"
    wait_until(lambda: (found := tab.api.get(SEARCH).json()["id"]) and found in stored.read_text())
    cut_off = stored.read_bytes()  # As a killed server would leave it.
    tab.api.delete(SEARCH)
    wait_until(lambda: not tab.api.get(SEARCH).json()["running"])
    shutil.copytree(tab.api.data, "data")
    with new_api() as restarted:
        assert restarted.get(SEARCH).json()["cut_off"] is False
    (Path("data") / stored.name).write_bytes(cut_off)
    with new_api() as restarted:
        tab.load(f"{restarted.base_url.copy_with(path='/')}#/workbench")
        tab.sees(".results", "The search was cut off")
        tab.sees(".board .legend")
        tab.load("about:blank")


def test_a_second_server_on_one_folder_has_a_search_of_its_own(api, monkeypatch):
    api.post(SEARCH, json={"start": {"game": "morpion"}, "method": "random", "time": "10m"})
    stored = api.data / "last-search.json"
    wait_until(lambda: stored.exists() and '"running": true' in stored.read_text())
    monkeypatch.setenv("SPIELBAUM_DATA", str(api.data))
    with own_api() as second:
        assert second.get(SEARCH).json()["request"] is None
        api.delete(SEARCH)
        wait_until(lambda: not api.get(SEARCH).json()["running"])
        second.post(SEARCH, json={"start": {"game": "morpion"}, "method": "random:nodes=1"})
        wait_until(lambda: second.get(SEARCH).json()["id"])
    assert "nodes=1" not in stored.read_text()


def test_a_pattern_is_counted_cleared_restored_and_shared_with_another_tab(tab):
    tab.go("#/workbench")
    tab.enter("[name=start]", "pattern")
    tab.evaluate("void (window.other = open('#/workbench'))")
    tab.until("other.document.querySelector('.pattern')")
    for x in range(3):
        tab.press(f"{x},5")
        tab.sees(".options", f"a pattern of {x + 1} dots")
    tab.press("Clear")
    tab.sees(".options", "a pattern of 0 dots")
    tab.press("Undo")
    tab.until("other.document.querySelectorAll('[aria-pressed=true]').length === 3")
    tab.evaluate(
        "other.document.querySelector('[name=seconds]').dispatchEvent(new Event('change'))"
    )
    tab.evaluate("other.document.querySelector('.pattern button').click()")
    tab.sees(".options", "a pattern of 4 dots")
    tab.evaluate("other.close()")
    tab.reload()
    tab.sees(".options", "a pattern of 4 dots")
