"""The list of saved games: its filters, its search and its pages."""

import itertools
from dataclasses import dataclass
from typing import Literal

from spielbaum import catalog
from spielbaum.support.errors import InputError, quote
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.store import GameStore, Place
from spielbaum.web.saved.views import View, summary

PAGE = 50
Status = Literal["running", "finished"]


@dataclass(frozen=True)
class Filter:
    search: str = ""
    game: str | None = None
    status: Status | None = None

    def admits(self, saved: SavedGame | None) -> bool:
        if saved is None:
            return self == Filter()
        status = "finished" if saved.standing.over else "running"
        if self.game not in (None, saved.game) or self.status not in (None, status):
            return False
        words = self.search.casefold().split()
        text = _searchable(saved).casefold() if words else ""
        return all(word in text for word in words)


def page(store: GameStore, wanted: Filter, skip: int, before: str | None) -> list[View]:
    rows = (row for row in store.newest(_read_place(before)) if wanted.admits(row[1]))
    return [_entry(place, saved) for place, saved in itertools.islice(rows, skip, skip + PAGE)]


def _entry(place: Place, saved: SavedGame | None) -> View:
    """A damaged game is listed too, so that it can be seen and deleted."""
    about = summary(saved or SavedGame("", {}, None, [])) | {"damaged": saved is None}
    return about | {
        "id": place.id,
        "changed": place.changed,
        "place": f"{place.changed}_{place.id}",
    }


def _read_place(text: str | None) -> Place | None:
    if text is None:
        return None
    changed, _, game_id = text.partition("_")
    try:
        return Place(float(changed), game_id)
    except ValueError:
        raise InputError(f"{quote(text)} is not the `place` of a game in the list.") from None


def _searchable(saved: SavedGame) -> str:
    built_in = catalog.GAMES.get(saved.game)
    title = (built_in.__doc__ or "").partition(":")[0] if built_in else ""
    notes = saved.notes_for(saved.tip)
    authors = [notes.get("author", ""), notes.get("given_author", "")]
    people = [*saved.seats, *notes.get("players", ()), *authors]
    comments = [node.comment for node in saved.moves.nodes.values()]
    about = [saved.name, saved.game, title, *saved.options.values(), notes.get("description", "")]
    return " ".join([*about, *people, *comments])
