"""Refuse a library call's argument of the wrong type, by the function's annotations."""

import functools
import inspect
import numbers
import types
import typing
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from spielbaum.support.errors import InputError, quote

F = TypeVar("F", bound=Callable[..., Any])


def checked(function: F) -> F:
    """Check the arguments, and pass them on as they are.

    Pydantic would pass on copies, and would take a quarter of a command's time to start.
    """
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for name, given in signature.bind(*arguments, **keywords).arguments.items():
            parameter = signature.parameters[name]
            for value in given if parameter.kind is parameter.VAR_POSITIONAL else [given]:
                if not _fits(value, parameter.annotation):
                    raise InputError(
                        f"{function.__name__}: {name} cannot be {quote(repr(value))}, "
                        f"which is of type {type(value).__name__}."
                    )
        return function(*arguments, **keywords)

    return cast(F, call)


def _fits(value: object, annotation: Any) -> bool:
    if annotation is bool:
        return isinstance(value, numbers.Integral | np.bool_ | None)
    # A number may be NumPy's, or be spelt out, since the function checks it as it would an option.
    may_be_a_number = isinstance(value, numbers.Number | str | None)
    return _is_valid(value, annotation) or (may_be_a_number and _is_valid(1, annotation))


def _is_valid(value: object, annotation: Any) -> bool:
    kind = typing.get_origin(annotation) or annotation
    parts = typing.get_args(annotation)
    if kind in (typing.Union, types.UnionType):
        return any(_is_valid(value, each) for each in parts)
    if kind is Sequence and isinstance(value, str):
        return False
    if kind is float:
        return isinstance(value, int | float)
    # An iterator's items are not looked at, since that would spend it.
    if kind in (Iterable, Sequence) and isinstance(value, Collection):
        return isinstance(value, kind) and all(_is_valid(each, parts[0]) for each in value)
    return kind is Any or isinstance(value, kind)
