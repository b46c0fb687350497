"""The list of saved games: its filters, its search and its pages."""

import contextlib
import itertools
from dataclasses import dataclass
from typing import Literal

from spielbaum import catalog
from spielbaum.support.errors import InputError, quote
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.service import GameService
from spielbaum.web.saved.store import Place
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
        text = f"{saved.name} {_searchable(saved)}".casefold() if words else ""
        return all(word in text for word in words)


def page(service: GameService, wanted: Filter, before: str | None) -> list[View]:
    rows = (
        (place, _with_true_standing(service, saved))
        for place, saved in service.store.newest(_read_place(before))
    )
    admitted = (_entry(place, saved) for place, saved in rows if wanted.admits(saved))
    return list(itertools.islice(admitted, PAGE))


def _with_true_standing(service: GameService, saved: SavedGame | None) -> SavedGame | None:
    """Correct a standing of version 2 that was taken short of the end of the main line."""
    if saved and saved.standing.length != len(saved.moves.path_to(saved.moves.main_end)):
        with contextlib.suppress(InputError):  # A user's game may not be served just now.
            service.update_standing(saved)
    return saved


def _entry(place: Place, saved: SavedGame | None) -> View:
    """Return a row of the list. A damaged game has one too, so that it can be deleted."""
    return summary(saved or SavedGame("", {}, None, [])) | {
        "damaged": saved is None,
        "searchable": _searchable(saved) if saved else "",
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
    """Return the words, beside its name, by which a game is found."""
    built_in = catalog.GAMES.get(saved.game)
    title = (built_in.__doc__ or "").partition(":")[0] if built_in else ""
    notes = saved.notes_for(saved.moves.main_end)
    authors = [notes.get("author", ""), notes.get("given_author", "")]
    people = [*saved.seats, *notes.get("players", ()), *authors]
    comments = [node.comment for node in saved.moves.nodes.values()]
    about = [saved.game, title, *saved.options.values(), notes.get("description", "")]
    return " ".join(filter(None, [*about, *people, *comments]))
