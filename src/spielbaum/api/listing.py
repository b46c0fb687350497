"""The list of built-in games, methods and players."""

from typing import Any

from spielbaum import catalog
from spielbaum.support.options import describe
from spielbaum.training.recipe import NetRecipe


def list_games() -> dict[str, list[dict[str, Any]]]:
    """List the built-in games, methods, players and training with their options, as plain data."""
    return {
        "games": [describe(game) for game in catalog.GAMES.values()],
        "methods": [describe(method) for method in catalog.METHODS.values()],
        "players": [describe(player) for player in catalog.PLAYERS.values()],
        "training": [describe(NetRecipe())],
    }
