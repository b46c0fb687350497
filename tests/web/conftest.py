import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import ROOT, serving

PATIENCE = 90_000  # Milliseconds: a first move may have to be compiled.


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        required = os.environ.get("SPIELBAUM_REQUIRE_BROWSER")
        (pytest.fail if required else pytest.skip)("the browser tests need Chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A page on a fresh server. The test fails if its console shows an error."""
    with serving(ROOT / "examples" / "connect4.py") as (url, _):
        size = {"width": 1280, "height": 800}
        page = browser.new_page(base_url=url, locale="en", viewport=size, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE)
        page.errors = []
        page.on("pageerror", page.errors.append)
        page.on("console", lambda entry: entry.type == "error" and page.errors.append(entry.text))
        page.on("request", lambda sent: sent.url.startswith(url) or page.errors.append(sent.url))
        yield page
        page.close()
        assert page.errors == []
