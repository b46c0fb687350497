"""Time the way from a click to its move on the screen, during analysis. This needs Chromium."""

import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import Page, sync_playwright

CLICK = """() => new Promise(done => {
    const table = document.querySelector(".table"), before = table.dataset.length;
    const click = spot => spot?.dispatchEvent(new PointerEvent("click"));
    click(document.querySelector(".spot.source"));
    const began = performance.now();
    click(document.querySelector(".spot:not(.source)"));
    click(document.querySelector(".choices [data-move]"));
    const look = () => table.dataset.length === before
        ? setTimeout(look, 1)
        : requestAnimationFrame(() => done(performance.now() - began));
    look();
})"""


def delays(page: Page, game: str) -> list[float]:
    page.goto(f"#/game/{page.request.post('api/v1/games', data={'game': game}).json()['id']}")
    page.wait_for_selector('.table[data-length="0"]')
    page.get_by_role("switch").check()
    taken = []
    for _ in range(8):  # Too few for an explosion, whose animation takes its own time.
        page.wait_for_selector(".badge")
        page.wait_for_timeout(200)
        taken.append(page.evaluate(CLICK))
    return taken


if __name__ == "__main__":
    command = [sys.executable, "-m", "spielbaum", "serve", "--no-browser", "--port", "0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as tool,
    ):
        try:
            browser = tool.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=server.stdout.readline().split()[-1])
            for game in ("meta", "titan", "foxhens", "explode"):
                taken = delays(page, game)
                print(
                    f"{game:<8} median {statistics.median(taken):.0f} ms, most {max(taken):.0f} ms"
                )
        finally:
            server.terminate()
