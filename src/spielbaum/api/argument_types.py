"""Refuse a library call's argument of the wrong type, by the function's annotations."""

import functools
import inspect
import numbers
from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from spielbaum.support.errors import InputError, quote

F = TypeVar("F", bound=Callable[..., Any])


def checked(function: F) -> F:
    """Check the arguments, and pass them on as they are.

    Pydantic's `validate_call` would pass on copies, and so turn a user's NamedTuple into a tuple.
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
    try:
        valid = _adapter(annotation).validate_python(value)
        if isinstance(valid, Iterator) and isinstance(value, Collection):
            list(valid)  # An iterable's items are checked only as they are drawn.
    except ValidationError:
        return False
    return True


@functools.cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation, config=ConfigDict(strict=True, arbitrary_types_allowed=True))
