"""The states that have not fitted a game's first layout. Later runs allow for them at once.

So a table or a checkpoint that was written with the wider layout can be read again.
"""

import contextlib
import hashlib
import io
import pickle
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spielbaum.core.game import RULE_MEMBERS
from spielbaum.games.user.digests import digests_of
from spielbaum.games.user.loading import MODULE_PREFIX
from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
from spielbaum.support.folders import data_folder


class _Unpickler(pickle.Unpickler):
    """It finds the game's own classes though their module has another name after each edit."""

    def __init__(self, content: bytes, definition: type) -> None:
        super().__init__(io.BytesIO(content))
        self._module = definition.__module__

    def find_class(self, module: str, name: str) -> Any:
        is_own = hasattr(sys.modules.get(self._module), name.partition(".")[0])
        is_renamed = is_own and module.startswith(MODULE_PREFIX)
        return super().find_class(self._module if is_renamed else module, name)


def stored_misfits(definition: type, options: Mapping[str, Any]) -> list[Any]:
    # Without them, the game only meets its misfits again. So nothing here may stop it.
    with contextlib.suppress(Exception):
        if _folder_of(definition).exists():
            return list(_Unpickler(_file_of(definition, options).read_bytes(), definition).load())
    return []


def store_misfits(definition: type, options: Mapping[str, Any], misfits: list[Any]) -> None:
    with contextlib.suppress(OSError, InputError, pickle.PicklingError, TypeError, AttributeError):
        _folder_of(definition).mkdir(parents=True, exist_ok=True)
        write_atomically(_file_of(definition, options), pickle.dumps(misfits))


def _folder_of(definition: type) -> Path:
    return data_folder() / "layouts" / definition.__name__


def _file_of(definition: type, options: Mapping[str, Any]) -> Path:
    digests = digests_of(definition(**options), options, RULE_MEMBERS)
    name = hashlib.sha256(repr(digests).encode()).hexdigest()[:32]
    return _folder_of(definition) / f"{name}.pickle"
