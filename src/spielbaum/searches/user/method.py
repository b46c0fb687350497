"""A user's puzzle method.

The runner works in slices, and our own methods return after each. A user's method is an ordinary
function, so it runs as a coroutine: on a thread of its own, which waits between the slices.
"""

import functools
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from spielbaum.core.game import Game
from spielbaum.core.observation import Reader
from spielbaum.core.protocol import Rules
from spielbaum.games.user.definition import UserDefined
from spielbaum.native import Array, Record, StopFlag, exact_kernel
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame
from spielbaum.searches.puzzle.method import Method, Searcher
from spielbaum.searches.user.compiled import (
    GRACE,
    Control,
    MethodRun,
    SearchGame,
    SearchState,
    as_arguments,
    new_root,
    reader_for,
)
from spielbaum.support.digests import Digests


@dataclass(frozen=True)
class UserMethod(UserDefined, Method):
    """A user's class with a `search` method."""

    _marks = ("search",)

    @property
    def ends(self) -> bool:
        return False

    def require_fit(self, game: Game) -> None:
        self._require_method("search", "game, state, run")

    def digests(self, game: Game) -> Digests:
        return self._digests_of(self._marks)

    def searcher(self, game: Rules, context: Context) -> Searcher:
        options = as_arguments(self._arguments().values())
        return _UserSearcher(self._definition, game, context, options)


def _kernel_of(definition: Any) -> Callable[..., bool]:
    @exact_kernel
    def search(
        rules: Any, context: Context, control: Record, reader: Reader, root: Array, options: Any
    ) -> bool:
        game = SearchGame(rules, control, reader)
        run = MethodRun(context.rng, game, context)
        while run.running():
            state = game.copy(SearchState(root))
            if game.is_over(state):
                run.report(state)
            else:
                definition(*options).search(game, state, run)
        return False

    return search


class _Coroutine:
    """A function on another thread. Either that thread runs or its caller does, never both."""

    def __init__(self) -> None:
        self._its_turn = threading.Semaphore(0)
        self._our_turn = threading.Semaphore(0)
        self._thread: threading.Thread | None = None
        self._error: BaseException | None = None
        self._is_closed = False

    def resume(self, function: Callable[[], object]) -> None:
        """Begin the function or go on with it, until it pauses."""
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, args=(function,), daemon=True)
            self._thread.start()
        else:
            self._its_turn.release()
        self._our_turn.acquire()
        if self._error:
            error = self._error
            self._error = None
            self._thread = None
            raise error

    def pause(self) -> bool:
        """Let the caller go on, from within the function. Return whether to carry on after it."""
        self._our_turn.release()
        self._its_turn.acquire()
        return not self._is_closed

    def close(self) -> None:
        self._is_closed = True
        self._its_turn.release()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()

    def _run(self, function: Callable[[], object]) -> None:
        try:
            function()
        except BaseException as error:
            self._error = error
        self._our_turn.release()


class _UserSearcher(Searcher):
    def __init__(self, definition: Any, game: Rules, context: Context, options: Any) -> None:
        self._coroutine = _Coroutine()
        self._is_new = True
        self._control = Control(game, self._coroutine.pause)
        root = new_root(game, context.root, keeps_line=True)
        search = _kernel_of(definition)
        reader = reader_for(definition, game)
        super().__init__(search, game, context, self._control.record, reader, root, options)
        self.close = weakref.finalize(self, _close, self._coroutine, self._control)

    def advance(self, stop: StopFlag) -> bool:
        if self._is_new:  # However short the time, it gets a chance to report a first game.
            self._is_new = False
            stop = StopFlag()
            stop.set_after(GRACE)
        self._attention = stop.child(self._control.record.attention)
        self._coroutine.resume(functools.partial(self._kernel, self.context, *self._work))
        return False

    def state(self) -> tuple[Any, ...]:
        """Return its games and random numbers, from which it begins again after a checkpoint."""
        return (self.context,)

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        """Do nothing, since a user's method begins again by itself and takes no guide."""


def _close(coroutine: _Coroutine, control: Control) -> None:
    """End the search. The control is passed only so that it lives as long as the search does."""
    coroutine.close()
