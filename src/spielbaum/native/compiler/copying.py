"""Private copies of functions, in which everything that they call is compiled too.

They are kept by their fingerprints. So kernels share the helpers that they have in common, and a
helper whose table has changed is never reused.
"""

from types import CellType, FunctionType, ModuleType
from typing import Any

from spielbaum.native.compiler import intrinsics
from spielbaum.native.compiler.game_type import MEMBERS
from spielbaum.native.compiler.pipeline import Helper
from spielbaum.native.compiler.users.builtins import BUILTINS
from spielbaum.native.compiler.users.classes import CLASSES
from spielbaum.native.compiler.users.constants import frozen
from spielbaum.native.compiler.users.rewriting import rewritten
from spielbaum.native.fingerprint import Fingerprint, names_in
from spielbaum.native.marks import class_members, is_compiled, is_ours
from spielbaum.native.plain import OWN

_helpers: dict[tuple[Any, ...], Helper] = {}


class Copier:
    """Making one sets up the members of the game and of the classes for the next compile."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self._fingerprint = fingerprint
        self._found: dict[FunctionType, Helper] = {}
        self._fellows: dict[FunctionType, dict[str, FunctionType]] = {}  # By method, its class's.
        classes = {
            kind: class_members(kind) for kind in (*fingerprint.classes, *fingerprint.passed)
        }
        for members in (fingerprint.members, *classes.values()):
            methods = {
                name.removeprefix(OWN): each
                for name, each in members.items()
                if is_compiled(each) and not is_ours(each)
            }
            self._fellows |= dict.fromkeys(methods.values(), methods)
        MEMBERS.clear()
        MEMBERS.update(self._members(fingerprint.members))
        CLASSES.clear()
        CLASSES.update({kind: self._members(members) for kind, members in classes.items()})

    def translate(self, value: Any, names: list[str], depth: int = 0) -> Any:
        """What compiled code sees in place of `value`, of whose attributes it may use `names`."""
        value = getattr(value, "py_func", value) if callable(value) else value
        if isinstance(value, FunctionType) and value in intrinsics.TWINS:
            return intrinsics.TWINS[value]
        if is_compiled(value):
            return self._helper(value)
        if isinstance(value, ModuleType) and depth < 3:
            found = {name: getattr(value, name) for name in names if name in dir(value)}
            seen = {name: self.translate(each, names, depth + 1) for name, each in found.items()}
            if any(seen[name] is not found[name] for name in found):
                value = ModuleType(value.__name__)
                vars(value).update(seen)
        return frozen(value)

    def _members(self, members: dict[str, Any]) -> dict[str, Any]:
        return {name: self._member(value) for name, value in members.items()}

    def _member(self, value: Any) -> Any:
        if isinstance(value, staticmethod):
            return staticmethod(self.translate(value.__func__, []))
        if isinstance(value, property):
            return property(self.translate(value.fget, []))
        return self._helper(value) if isinstance(value, FunctionType) else frozen(value)

    def _helper(self, function: FunctionType) -> Helper:
        if function in self._found:
            return self._found[function]
        part = self._fingerprint.of_part(function)
        key = part.digest, part.users_files, *part.classes  # Messages name the files.
        if key in _helpers:
            return self._found.setdefault(function, _helpers[key])
        is_users = not is_ours(function)
        source = rewritten(function, self._fellows.get(function, {})) if is_users else function
        cells = tuple(CellType() for _ in source.__closure__ or ())
        copy = FunctionType(
            source.__code__, {"__name__": __name__}, None, source.__defaults__, cells
        )
        copy.__kwdefaults__ = source.__kwdefaults__
        copy.__qualname__ = f"{function.__name__}_{len(_helpers)}"
        helper = Helper(
            copy,
            _nrt=is_users or hasattr(function, "allocates"),
            boundscheck=is_users,
            error_model="python" if is_users else "numpy",  # The latter divides by 0 in silence.
            forceinline=True,
        )
        self._found[function] = _helpers[key] = helper  # First, since it may refer to itself.
        self._link(source, copy)
        return helper

    def _link(self, function: FunctionType, copy: FunctionType) -> None:
        names, builtins = names_in(function.__code__), {} if is_ours(function) else BUILTINS
        scope = {"int": intrinsics.to_int64} | builtins | function.__globals__
        for name in filter(scope.__contains__, names):
            copy.__globals__[name] = self.translate(scope[name], names)
        for old, new in zip(function.__closure__ or (), copy.__closure__ or (), strict=True):
            new.cell_contents = self.translate(old.cell_contents, names)
