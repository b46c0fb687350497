"""What a user's search keeps from one call to the next, such as its tree."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator
from typing import Any

from spielbaum.native.context import Context
from spielbaum.native.marks import MISSING


class Keeper:
    """It holds one search's object: in Python, or on a heap of its own for machine code."""

    def __init__(self) -> None:
        self.value = MISSING
        self._code: object = None
        self._context: Context | None = None

    def forget(self) -> None:
        """Let the next call make a new object."""
        self.value = MISSING
        if self._context:
            self._context.memory.clear()  # Or it would stay until Python's own collector runs.
        self._context = None

    def context_for(self, code: object) -> Context:
        """Return the heap for this machine code. Other code may lay the object out otherwise."""
        if self._context is None or code is not self._code:
            self.forget()
            self._code = code
            self._context = Context()
        return self._context

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Serve the search that this thread calls. An error may leave its object half changed."""
        token = KEEPER.set(self)
        try:
            yield
        except BaseException:
            self.forget()
            raise
        finally:
            KEEPER.reset(token)

    @staticmethod
    def value_in_use(make: Callable[[], Any]) -> Any:
        keeper = KEEPER.get()
        assert keeper is not None
        if keeper.value is MISSING:
            keeper.value = make()
        return keeper.value


KEEPER = contextvars.ContextVar[Keeper | None]("keeper", default=None)


def kept(make: Callable[[], Any]) -> Any:
    """Return the object of the `Keeper` that is in use, which `make` gives if there is none yet."""
    return Keeper.value_in_use(make)  # A fingerprint does not look into our classes.
