"""A game as a value in a user's code: its constants, its data and its methods."""

import inspect
from types import FunctionType
from typing import Any

from spielbaum.native.exact import attributes, types
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.calls import KernelMember
from spielbaum.native.exact.routine import type_of
from spielbaum.native.exact.types import Struct, UnsupportedError
from spielbaum.native.exact.values import Value, bound_method, struct_of
from spielbaum.native.fingerprint import Fingerprint
from spielbaum.native.marks import MISSING, is_exact


class _GameForm(attributes.HasAttributes):
    """The form of a game. Its struct holds the address of each datum."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self._game = fingerprint.game
        self._data_names = fingerprint.own_data_names
        self.type = Struct(self, [types.POINTER] * len(self._data_names))

    def _datum_or_constant(self, code: Builder, owner: Value, name: str, value: Any) -> Value:
        if value is MISSING or inspect.isbuiltin(value):
            raise UnsupportedError(f"The game has no member {name} that compiles.")
        if name in self._data_names:
            address = owner.parts[self._data_names.index(name)]
            return code.load(type_of(value, is_writable=False), address, "data")
        return code.constant(value.__func__ if isinstance(value, staticmethod) else value)


class OwnGame(_GameForm):
    """The user's object, which is `self` in the game's methods."""

    def attribute(self, code: Builder, owner: Value, name: str) -> Value:
        original = self._game.original
        declared = inspect.getattr_static(type(original), name, MISSING)
        is_assigned = name in getattr(original, "__dict__", ())
        if isinstance(declared, FunctionType) and not is_assigned:
            return bound_method(declared, owner)
        is_visible = (declared is not MISSING or is_assigned) and not name.startswith("__")
        value = getattr(original, name) if is_visible else MISSING
        return self._datum_or_constant(code, owner, name, value)


class BoundGame(_GameForm):
    """The game as `bind` hands it to a search, with its defaults and its guards."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        super().__init__(fingerprint)
        self._own = OwnGame(fingerprint)

    def attribute(self, code: Builder, owner: Value, name: str) -> Value:
        member = self._game.member(name)
        if not isinstance(member, FunctionType):
            return self._datum_or_constant(code, owner, name, member)
        if not is_exact(member) or self._game.signature(name):
            return bound_method(KernelMember.named(name), owner)
        is_own = hasattr(self._game.original, name)
        return bound_method(member, struct_of(self._own, owner.items) if is_own else owner)
