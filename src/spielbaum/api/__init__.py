"""What `import spielbaum` offers. These functions check their arguments and call the layers."""

from spielbaum.api.analysis import analyse, review
from spielbaum.api.argument_types import checked
from spielbaum.api.beginning_again import beginning_again
from spielbaum.api.learning import train
from spielbaum.api.listing import list_games
from spielbaum.api.matches import book, match
from spielbaum.api.positions import check, convert, load, perft, save, start, verify
from spielbaum.api.puzzle_families import families
from spielbaum.api.puzzles import bench, compare, search
from spielbaum.api.solving import solve
from spielbaum.api.starting import new
from spielbaum.api.tournaments import tournament, tune
from spielbaum.core.game import Position
from spielbaum.core.protocol import State
from spielbaum.games.user.picture import Graph, Hexagons
from spielbaum.native import lowest_bit, popcount, random_below, random_fraction
from spielbaum.native import mix_any as mix
from spielbaum.native import new_state as record
from spielbaum.parallel.threads import Interrupted
from spielbaum.searches.user.interface import Run, SearchGame, SearchState
from spielbaum.support.errors import IllegalMoveError, InputError, SpielbaumError


def public(name: str) -> object:
    """Return a public name's value. This layer's functions check their arguments' types."""
    found = globals()[name]
    return checked(beginning_again(found)) if found.__module__.startswith(__name__) else found
