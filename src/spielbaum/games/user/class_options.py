"""The options of a user's class, which are the arguments that it is made with."""

import dataclasses
import functools
import inspect
from typing import Any

import numpy as np

from spielbaum.native import is_named_tuple

NO_DEFAULT = inspect.Parameter.empty


@functools.cache
def parameters_of(definition: Any) -> dict[str, inspect.Parameter]:
    """Return what the class can be given by name. A factory's default is worked out."""
    fields = dataclasses.fields(definition) if dataclasses.is_dataclass(definition) else ()
    factories = {
        each.name: each.default_factory for each in fields if callable(each.default_factory)
    }
    return {
        name: each.replace(default=factories[name]()) if name in factories else each
        for name, each in inspect.signature(definition).parameters.items()
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }


def default_of(definition: Any, name: str) -> Any:
    """Return an option's default, or None if it has none."""
    default = parameters_of(definition)[name].default
    return None if default is NO_DEFAULT else default


def is_plain_form(definition: Any) -> bool:
    """Tell whether a game's `moves` takes only a state, and so returns or yields the moves."""
    moves = getattr(definition, "moves", None)
    return inspect.isfunction(moves) and len(inspect.signature(moves).parameters) == 2


def in_form_of_default(definition: Any, name: str, array: Any) -> Any:
    """Return an option's numbers as lists or tuples, if its default is written so.

    A NamedTuple of the fast form always gets an array, which is what compiles quickest.
    """
    keeps_arrays = is_named_tuple(definition) and not is_plain_form(definition)
    return array if keeps_arrays else _like(default_of(definition, name), array)


def _like(model: Any, array: Any) -> Any:
    if not isinstance(model, list | tuple) or not isinstance(array, np.ndarray):
        return array.item() if isinstance(array, np.generic) else array
    return type(model)(_like(model[0] if model else None, each) for each in array)
