"""A plain host of files, and a fresh browser for it. The benchmark of a site uses these too."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from tests.web.tabs import DESKTOP, ChromiumTab, firefox_tab, installed, js

BROWSERS = "chromium", "firefox"
_IN_PYODIDE = """(async () => {
    const { resumePython } = await import("./python.js");
    self.pyodide ??= await resumePython(() => {});
    return pyodide.runPythonAsync(%s);
})()"""
_MEASURE = """
import json
from spielbaum import catalog
from spielbaum.tools import bench
game, search = %r
is_puzzle = catalog.game(game).traits.side_count == 1
json.dumps(vars((bench.measure_search if is_puzzle else bench.measure_player)(game, search)))
"""


@contextlib.contextmanager
def hosting(folder):
    """Yield the address of a site under a sub-path, and the process that serves it."""
    command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder.parent, text=True, **pipes) as host:
        try:
            root = re.search(r"\((http.*)\)", host.stdout.readline())[1]
            yield f"{root}{quote(folder.name)}/", host
        finally:
            host.terminate()


@contextlib.contextmanager
def new_browser(name, url):
    site = SimpleNamespace(url=url)
    if name == "firefox":
        program = installed("firefox", "firefox-esr")
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
            firefox_tab(program, Path(profile), site) as tab,
        ):
            yield tab
        return
    program = installed("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        plain = ["--disable-gpu", "--disable-software-rasterizer"]
        browser = playwright.chromium.launch(executable_path=program, args=plain)
        page = browser.new_page(locale="en", viewport=DESKTOP, reduced_motion="reduce")
        page.errors = []
        page.on("pageerror", page.errors.append)
        page.on("console", lambda entry: entry.type == "error" and page.errors.append(entry.text))
        yield ChromiumTab(site, page)
        browser.close()


def ask(tab, method, path, body=None):
    """Put a request to the site's API, as its page does."""
    how = {"method": method} | ({} if body is None else {"body": json.dumps(body)})
    return tab.evaluate(js("fetch(%s, %s).then(answer => answer.json())", f"api/v1{path}", how))


def in_pyodide(tab, source):
    """Run Python with a site's files and kernels, and return the value of its last line."""
    if not tab.evaluate("location.href").endswith("/site/"):
        tab.load(f"{tab.api.url}site/")  # The host's list of that folder has no policy on scripts.
    return tab.evaluate(js(_IN_PYODIDE, source))


def measure_in_pyodide(tab, game, search):
    """Return what `bench` measures of fixed work."""
    return json.loads(in_pyodide(tab, _MEASURE % ((game, search),)))
