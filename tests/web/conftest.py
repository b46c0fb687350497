from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import ROOT, client_for, serving, wait_until
from tests.web.tabs import DESKTOP, PATIENCE, ChromiumTab, firefox_tab, installed

OWN_GAMES = [
    *(ROOT / "examples" / f"{name}.py" for name in ("connect4", "pegs", "mastermind")),
    Path(__file__).with_name("counter.py"),
]


@pytest.fixture(scope="session")
def _shared_server(tmp_path_factory):
    data = tmp_path_factory.mktemp("server")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPIELBAUM_DATA", str(data))
        patch.chdir(tmp_path_factory.mktemp("folder"))
        running = serving(*OWN_GAMES)
        url, _ = running.__enter__()
    with client_for(url) as client:
        client.url, client.data = url, data
        yield client
    running.__exit__(None, None, None)


@pytest.fixture
def api(_shared_server):
    """A server that many tests share, with no work and no saved games."""
    client = _shared_server
    client.delete("/searches/background")
    wait_until(lambda: not client.get("/searches/background").json()["running"])
    wait_until(lambda: not client.get("/status").json()["analyses"])
    while games := client.get("/games").json():
        for game in games:
            client.delete(f"/games/{game['id']}")
    return client


@pytest.fixture(scope="package")
def _chromium(_shared_server):
    program = installed("chromium", "chromium-browser")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        plain = ["--disable-gpu", "--disable-software-rasterizer"]
        browser = playwright.chromium.launch(executable_path=program, args=plain)
        url = _shared_server.url
        page = browser.new_page(
            base_url=url, locale="en", viewport=DESKTOP, reduced_motion="reduce"
        )
        page.context.set_default_timeout(PATIENCE)
        page.errors = []
        page.on("pageerror", page.errors.append)
        page.on("console", lambda entry: entry.type == "error" and page.errors.append(entry.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        browser.close()


@pytest.fixture
def page(_chromium, api):
    """Chromium, with all that Playwright can do. An error in its console fails the test."""
    page = _chromium
    page.errors.clear()
    yield page
    errors = list(page.errors)
    ChromiumTab(api, page).leave()
    page.unroute_all()
    page.emulate_media(reduced_motion="reduce")
    assert errors == []


@pytest.fixture
def spent_page(page):
    """For a test that changes what the page keeps until it is loaded again."""
    yield page
    page.evaluate("localStorage.clear()")
    page.goto("about:blank")


@pytest.fixture(scope="package")
def _firefox(_shared_server, tmp_path_factory):
    program = installed("firefox", "firefox-esr")
    with firefox_tab(program, tmp_path_factory.mktemp("profile"), _shared_server) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, api):
    """Each browser in turn. An error in its console fails the test, unless it is a refusal."""
    if request.param == "firefox":
        tab = request.getfixturevalue("_firefox")
    else:
        tab = ChromiumTab(api, request.getfixturevalue("_chromium"))
    tab.errors.clear()
    yield tab
    errors = [each for each in tab.errors if "a status of 4" not in str(each)]
    tab.release()
    tab.leave()
    assert errors == []
