"""The kernels that the page may need for a game, as WebAssembly."""

import contextlib
from collections import Counter

from spielbaum.analysis.move_proofs import MoveProofs
from spielbaum.core.game import Game
from spielbaum.native import working_on
from spielbaum.native.binding import recording_pairs
from spielbaum.native.cache import object_code
from spielbaum.native.entry import WEBASSEMBLY, Pair
from spielbaum.native.mistakes import CannotCompileError
from spielbaum.native.notice import running_plain
from spielbaum.native.wasm.names import name_of
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.players.trial import without_trials
from spielbaum.runner.run import SearchRun
from spielbaum.runner.settings import DEFAULT_SECONDS, SearchSettings
from spielbaum.searches.graph.solver import SMALL_MEMORY, GraphSolver
from spielbaum.searches.graph.value_solver import ValueSolver
from spielbaum.support.errors import InputError
from spielbaum.web.catalog import WebCatalog, levels

_HASH_OF_BYTES = b"PyHash_GetFuncDef"  # It gives only 32 bits in a browser.


def kernels_for(game: Game) -> dict[str, bytes]:
    """Return a game's kernels by their names. Those that must stay plain Python are left out."""
    with recording_pairs() as pairs, without_trials():
        prepare_searches(game)
    kernels = {}
    for name, pair in {name_of(pair): pair for pair in pairs}.items():
        with working_on(f"{game} as WebAssembly"):
            if content := _compiled(pair):
                kernels[name] = content
    return kernels


def prepare_searches(game: Game) -> None:
    """Set up each search that the page offers for a game."""
    offers = WebCatalog([game])
    root = game.begin()
    if not game.traits.has_players:
        for name in ("best", *offers.methods_for(game)):
            settings = SearchSettings(root, offers.method(name, game), DEFAULT_SECONDS)
            SearchRun(settings, 0, ThreadExecutor()).compile()
        return
    for spec in (*levels(game), *offers.players_for(game)):
        with contextlib.suppress(InputError):  # A game may turn out too large for matchboxes.
            offers.player(spec, game).engine(game, 0).close()
    if game.traits.is_combinatorial:
        MoveProofs(game, 0, timed=True)
        if game.may_be_small:
            GraphSolver(root, 0, 1).compile()
    elif game.may_be_small:
        ValueSolver(root, SMALL_MEMORY, 1)


def _compiled(pair: Pair) -> bytes | None:
    if obstacle := pair.fingerprint.game.obstacle:
        running_plain([obstacle])
        return None
    try:
        code = object_code(pair, WEBASSEMBLY, Counter())
    except CannotCompileError as error:
        running_plain(error.obstacles)
        return None
    if _HASH_OF_BYTES in code.content:
        running_plain(["In a browser, `hash` of bytes does not compile. Use `sb.mix` for a key."])
        return None
    return code.as_file()
