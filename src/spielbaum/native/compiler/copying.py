"""Private copies of kernels, in which everything that they call is compiled too.

They are kept by their fingerprints. So kernels share the helpers that they have in common, and a
helper whose table has changed is never reused.
"""

from collections.abc import Mapping, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

from spielbaum.native.compiler import twins
from spielbaum.native.compiler.game_type import MEMBERS
from spielbaum.native.compiler.named_tuples import CLASSES
from spielbaum.native.compiler.pipeline import Helper
from spielbaum.native.fingerprint import Fingerprint, names_in
from spielbaum.native.marks import class_members, is_compiled, is_exact

_helpers: dict[tuple[Any, ...], Helper] = {}


class Copier:
    """It copies kernels. Making one sets up the members of the game and the classes for Numba."""

    def __init__(self, fingerprint: Fingerprint, users_methods: Mapping[str, Helper]) -> None:
        """`users_methods` are the kernels that stand for a user's game's methods."""
        self._fingerprint = fingerprint
        self._users_methods = users_methods
        self._found: dict[FunctionType, Helper] = {}
        MEMBERS.clear()
        MEMBERS.update(self._members(fingerprint.members), **users_methods)
        CLASSES.clear()
        for kind in (*fingerprint.classes, *fingerprint.passed):
            CLASSES[kind] = self._members(class_members(kind))

    def translate(self, value: Any, names: Sequence[str] = (), depth: int = 0) -> Any:
        """Return what a kernel sees in place of `value`, of whose attributes it may use `names`."""
        if isinstance(value, FunctionType) and value in twins.TWINS:
            return twins.TWINS[value]
        if is_compiled(value):
            return self._helper(value)
        if isinstance(value, ModuleType) and depth < 3:
            found = {name: getattr(value, name) for name in names if name in dir(value)}
            seen = {name: self.translate(each, names, depth + 1) for name, each in found.items()}
            if any(seen[name] is not found[name] for name in found):
                value = ModuleType(value.__name__)
                vars(value).update(seen)
        return value

    def _members(self, members: dict[str, Any]) -> dict[str, Any]:
        return {name: self._member(each) for name, each in members.items() if not is_exact(each)}

    def _member(self, value: Any) -> Any:
        if isinstance(value, staticmethod):
            return staticmethod(self.translate(value.__func__))
        if isinstance(value, property):
            return property(self.translate(value.fget))
        return self._helper(value) if isinstance(value, FunctionType) else value

    def _helper(self, function: FunctionType) -> Helper:
        if function in self._found:
            return self._found[function]
        part = self._fingerprint.of_part(function, *self._fingerprint.classes)
        called = [each for name, each in self._users_methods.items() if name in part.members]
        key = part.digest, *part.classes, *called
        if key in _helpers:
            return self._found.setdefault(function, _helpers[key])
        cells = tuple(CellType() for _ in function.__closure__ or ())
        scope = {"__name__": __name__}
        copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        copy.__qualname__ = f"{function.__name__}_{len(_helpers)}"
        helper = Helper(copy, _nrt=False, error_model="numpy", forceinline=True)
        self._found[function] = _helpers[key] = helper  # First, since it may refer to itself.
        self._link(function, copy)
        return helper

    def _link(self, function: FunctionType, copy: FunctionType) -> None:
        """Give the copy what it sees in the place of the function's globals and closure."""
        names = names_in(function.__code__)
        scope = twins.BUILT_INS | function.__globals__
        for name in filter(scope.__contains__, names):
            copy.__globals__[name] = self.translate(scope[name], names)
        for old, new in zip(function.__closure__ or (), copy.__closure__ or (), strict=True):
            new.cell_contents = self.translate(old.cell_contents, names)
