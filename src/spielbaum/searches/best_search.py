"""The strongest search that a game names for itself."""

from spielbaum.core.game import Game
from spielbaum.nnue.files import shipped
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.minimax.alphabeta_player import AlphaBeta
from spielbaum.searches.player import Player
from spielbaum.support.options import parse_settings


def best_search(game: Game) -> Player:
    """Return the search that `best` stands for, unless there is a table or a training."""
    name, _, settings = (game.network_player if shipped(game) else game.best_player).partition(":")
    search = AlphaBeta() if name == AlphaBeta.name else Mcts()
    return search.configured(parse_settings(settings))
