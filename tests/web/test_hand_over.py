"""Two people play a game with hidden cards on one screen."""

from playwright.sync_api import expect

from tests.helpers import client_for, serving
from tests.kinds.helpers import KUHN, cards_in


def test_each_person_sees_only_their_own_card(spent_page):
    page = spent_page
    with serving(KUHN) as (url, _), client_for(url) as api:
        game = api.post("/games", json={"game": "kuhn.py", "moves": "queen king"}).json()
        page.goto(f"{url}#/game/{game['id']}")
        for side, card in (("First", "queen"), ("Second", "king")):
            expect(page.locator(".hand-over")).to_contain_text(f"Hand over to {side}")
            assert not cards_in(page.content().replace("thinking", "").replace("ranking", ""))
            page.click('[data-key="uncover"]')
            expect(page.locator(".board")).to_contain_text(card)
            assert cards_in(page.locator("main").inner_text()) == {card}
            page.click('.legal [data-key="bet"]')
        expect(page.locator(".status")).to_have_text("First −2, Second +2")
        page.goto("/")  # It leaves this server before that ends.
