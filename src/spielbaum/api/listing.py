"""The list of built-in games, methods and players."""

from typing import Any

from spielbaum import catalog
from spielbaum.support.options import Configurable
from spielbaum.training.network_trainer import NetRecipe


def list_games() -> dict[str, list[dict[str, Any]]]:
    """List the built-in games, methods, players and training with their options, as plain data."""
    return {
        "games": [describe(game) for game in catalog.GAMES.values()],
        "methods": [describe(method) for method in catalog.METHODS.values()],
        "players": [describe(player) for player in catalog.PLAYERS.values()],
        "training": [describe(NetRecipe())],
    }


def describe(entry: Configurable) -> dict[str, Any]:
    options = [
        {
            "name": name,
            "default": entry.settings().get(name),
            "values": str(declared.kind),
            "choices": declared.kind.choices(),
            "about": declared.about,
        }
        for name, declared in entry.declared().items()
    ]
    return {
        "name": entry.name,
        "about": (entry.__doc__ or "").partition("\n")[0],
        "options": options,
    }
