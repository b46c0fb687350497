"""One way to use a tab of Chromium or of Firefox, so that a test can run in both.

Playwright drives only its own build of Firefox, so Debian's is driven by WebDriver BiDi.
"""

import contextlib
import json
import os
import shutil
from abc import ABC, abstractmethod
from subprocess import DEVNULL, Popen

import pytest

from tests.helpers import wait_until

PATIENCE = 90_000  # Milliseconds: a first move may have to be compiled.
DESKTOP = {"width": 1280, "height": 800}
# `all` lists the visible elements that match a selector and contain a text.
_UNTIL = """(async () => {
    const all = (selector, text = "") => [...document.querySelectorAll(selector)]
        .filter(each => each.checkVisibility() && each.textContent.includes(text));
    for (const deadline = Date.now() + %d; Date.now() < deadline; ) {
        const found = %s;
        if (found) return found;
        await new Promise(done => setTimeout(done, 15));
    }
    throw new Error("waited in vain, while the page says: " + document.body.innerText);
})()"""
_LEAVE_THE_SCREEN = """(async () => {
    location.hash = `#/saved/${Math.random()}`;
    await new Promise(done => addEventListener("hashchange", done, { once: true }));
    for (const box of document.querySelectorAll("dialog")) box.remove();
    for (const part of document.querySelectorAll("main, #notices")) part.replaceChildren();
    localStorage.clear();
})()"""


def installed(*names):
    """Return the path of a program. Without it a test is skipped, but in CI it fails."""
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        required = os.environ.get("SPIELBAUM_REQUIRE_BROWSER")
        (pytest.fail if required else pytest.skip)(f"this needs {names[0]} on the PATH")
    return program


def js(template, *values):
    """Return a script with a value in the place of each %s."""
    return template % tuple(map(json.dumps, values))


class Tab(ABC):
    """It waits for whatever it is to find or to use."""

    errors: list

    def __init__(self, api):
        self.api = api

    @abstractmethod
    def evaluate(self, script): ...

    @abstractmethod
    def load(self, url): ...

    @abstractmethod
    def reload(self): ...

    @abstractmethod
    def resize(self, width, height): ...

    @abstractmethod
    def stroke(self, *points):
        """Press the mouse's button at the first point, and release it at the last."""

    @abstractmethod
    def type(self, *keys): ...

    def until(self, condition, *values):
        """Wait for a script's value to be true, and return it."""
        return self.evaluate(_UNTIL % (PATIENCE, js(condition, *values)))

    def go(self, address):
        if not self.evaluate("location.href").startswith(self.api.url):
            return self.load(self.api.url + address)
        return self.evaluate(js("location.hash = %s", address))

    def leave(self):
        """Loading the page costs more than most tests do, so it is only cleared between them."""
        if self.evaluate("location.href").startswith(self.api.url):
            self.sees("header nav")
            self.evaluate(_LEAVE_THE_SCREEN)
            if self.evaluate("document.documentElement.lang") != "en":
                self.load("about:blank")
        self.resize(**DESKTOP)

    def set_up(self, game, position=None, seats=("human", "human"), **more):
        new = {"game": game, "position": position, "seats": seats, **more}
        return self.open(self.api.post("/games", json=new).raise_for_status().json()["id"])

    def open(self, game_id):
        self.go(f"#/game/{game_id}")
        self.sees(f'.table .downloads a[href*="{game_id}"]')
        return game_id

    def sees(self, selector, text=""):
        """Wait for an element with a text, and return all its text."""
        return self.until("all(%s, %s).map(each => [each.textContent])[0]", selector, text)[0]

    def texts(self, selector):
        return self.until("all(%s).map(each => each.textContent)", selector)

    def box(self, selector):
        return self.until("all(%s)[0]?.getBoundingClientRect().toJSON()", selector)

    def middle(self, selector):
        box = self.box(selector)
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def press(self, name, among="button, a"):
        """Find and press a button in one step, since the layout may shift in between."""
        found = """all(%s).filter(each => each.ariaDisabled !== "true")
            .find(each => [each.textContent, each.ariaLabel].includes(%s))"""
        self.until(f"(each => each && (each.click(), true))({found})", among, name)
        self.rests()

    def enter(self, selector, value):
        """Fill a field, or choose from a list."""
        script = """all(%s).some(field => {
            field.value = %s;
            for (const name of ["input", "change"])
                field.dispatchEvent(new Event(name, { bubbles: true }));
            return field.value === %s;
        })"""
        self.until(script, selector, value, value)

    def value(self, selector):
        return self.until("all(%s).map(each => [each.value])[0]", selector)[0]

    def rests(self):
        """Wait until no request of the open game is under way."""
        self.until("!document.querySelector('[aria-busy=true]')")

    def play(self, moves):
        """Click the cells of some moves, and wait for each to be taken."""
        for move in moves.split():
            spot = f'.spot[data-moves~="{move}"]'
            self.until("all(%s)[0]?.dispatchEvent(new PointerEvent('click'))", spot)
            self.rests()

    def hold(self, ending):
        """Keep the page's requests to such a path waiting until `release`."""
        script = """(() => {
            const send = fetch, { promise, resolve } = Promise.withResolvers();
            window.fetch = async (url, how) => (url.endsWith(%s) && await promise, send(url, how));
            window.release = () => (window.fetch = send, resolve());
        })()"""
        self.evaluate(js(script, ending))

    def release(self):
        self.evaluate("window.release?.()")


class ChromiumTab(Tab):
    def __init__(self, api, page):
        super().__init__(api)
        self._page = page
        self.errors = page.errors

    def evaluate(self, script):
        return self._page.evaluate(script)

    def load(self, url):
        self._page.goto(url)

    def reload(self):
        self._page.reload()

    def resize(self, width, height):
        self._page.set_viewport_size({"width": width, "height": height})

    def stroke(self, first, *others):
        self._page.mouse.move(*first)
        self._page.mouse.down()
        for point in others:
            self._page.mouse.move(*point)
        self._page.mouse.up()

    def type(self, *keys):
        for key in keys:
            self._page.keyboard.press(key)


class FirefoxTab(Tab):
    def __init__(self, api, socket):
        super().__init__(api)
        self._socket = socket
        self.errors = []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        # The first tab would leave the focus in the address bar.
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self.resize(**DESKTOP)

    def evaluate(self, script):
        target = {"context": self._context}
        wrapped = f"Promise.resolve({script}).then(value => JSON.stringify(value ?? null))"
        answer = self._send("script.evaluate", expression=wrapped, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def load(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", context=self._context, wait="complete")

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def stroke(self, *points):
        first, *others = ({"type": "pointerMove", "x": x, "y": y} for x, y in points)
        down, up = ({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))
        self._act("pointer", [first, down, *others, up])

    def type(self, *keys):
        codes = [_KEYS.get(key, key) for key in keys]
        ways = "keyDown", "keyUp"
        self._act("key", [{"type": way, "value": code} for code in codes for way in ways])

    def _act(self, device, actions):
        sources = [{"type": device, "id": device, "actions": actions}]
        self._send("input.performActions", context=self._context, actions=sources)

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv()))["type"] == "event":
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]


_KEYS = {
    "Enter": "\ue007",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
_PREFERENCES = {
    # Stay offline.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    # Each further process takes a second to start.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "browser.tabs.remote.separatePrivilegedContentProcess": False,
    "extensions.webextensions.remote": False,
    "network.process.enabled": False,
    "media.rdd-process.enabled": False,
    "ui.prefersReducedMotion": 1,
    "intl.accept_languages": "en",
    "dom.navigation.navigationRateLimit.count": 0,  # A walk is quicker than any person.
}


@contextlib.contextmanager
def firefox_tab(program, profile, api):
    import websocket

    rows = (js("user_pref(%s, %s);", *each) for each in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(rows))
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with Popen([program, *options], stdout=DEVNULL, stderr=DEVNULL) as firefox:
        try:
            note = profile / "WebDriverBiDiServer.json"
            wait_until(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
            url = "ws://127.0.0.1:{ws_port}/session".format(**json.loads(note.read_text()))
            local = {"suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
            yield FirefoxTab(api, websocket.create_connection(url, timeout=300, **local))
        finally:
            firefox.terminate()
