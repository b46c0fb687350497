"""Import a user's file, and find the one game that it defines."""

import dataclasses
import functools
import hashlib
import re
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from spielbaum.games.game import Game
from spielbaum.games.user.game import UserGame, explained
from spielbaum.support.errors import GameError
from spielbaum.support.files import decode, read_bytes, typed_path
from spielbaum.support.options import Kind, Number, Switch, option

_KINDS: dict[type, Kind] = {
    bool: Switch(),
    int: Number(-(10**18), 10**18),
    float: Number(-1e18, 1e18),
}
_loading = threading.RLock()  # Two threads must not make two classes of one file.


def split_file_name(spec: str) -> tuple[str, str] | None:
    """The file and the settings, if `spec` names a Python file."""
    match = re.fullmatch(r"((?:[A-Za-z]:)?[^:]*\.py)(?::(.*))?", spec.strip(), re.DOTALL)
    return (match[1], match[2] or "") if match else None


def load_game(file: str, settings: Mapping[str, str]) -> Game:
    path = typed_path(file)
    return game_in(str(path), read_bytes(path), settings)


def game_in(file: str, source: bytes, settings: Mapping[str, str]) -> Game:
    with _loading:
        return _defined_by(file, source).configured(settings)


@functools.cache
def _defined_by(file: str, source: bytes) -> Game:
    rules = _rules_class(_import(Path(file), source), file)
    members = {"name": Path(file).name, "file": file, "source": source, "rules_class": rules}
    members |= {"__doc__": rules.__doc__}
    fields = [_option_for(name, rules, file) for name in rules._fields]
    game: Game = dataclasses.make_dataclass(
        rules.__name__, fields, bases=(UserGame,), namespace=members, frozen=True
    )()
    return game


def _import(path: Path, source: bytes) -> ModuleType:
    """Under a name that is the same at every start, so that its machine code is found again."""
    module = ModuleType(f"spielbaum_game_{hashlib.sha256(source).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with explained(str(path)):
        exec(compile(decode(source), str(path), "exec", dont_inherit=True), vars(module))
    return module


def _rules_class(module: ModuleType, file: str) -> Any:
    own = [
        each
        for each in dict.fromkeys(v for v in vars(module).values() if isinstance(v, type))
        if each.__module__ == module.__name__ and (hasattr(each, "moves") or hasattr(each, "play"))
    ]
    games = [each for each in own if not any(each in other.__mro__[1:] for other in own)]
    if len(games) != 1:
        found = " and ".join(each.__name__ for each in games) or "none"
        raise GameError(f"{file} must define one class with `moves` and `play`, and has {found}.")
    if not hasattr(games[0], "_fields"):
        raise GameError(f"{file}: the class {games[0].__name__} must derive from NamedTuple.")
    return games[0]


def _option_for(name: str, rules: Any, file: str) -> tuple[str, type, Any]:
    default = rules._field_defaults.get(name)
    if type(default) not in _KINDS:
        raise GameError(f"{file}: the option {name} needs a default that is an int, float or bool.")
    if (
        hasattr(UserGame, name)
        or name in ("name", "file", "source", "rules_class")
        or not name.islower()
    ):
        raise GameError(f"{file}: an option cannot be called {name}. Use another lower-case name.")
    return name, type(default), option(default, _KINDS[type(default)], "")
