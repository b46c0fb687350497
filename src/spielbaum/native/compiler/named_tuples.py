"""The methods, properties and constants of NamedTuples, of which Numba knows only the fields."""

# mypy: allow-subclassing-any, allow-untyped-decorators

from typing import Any

from numba import types
from numba.core.typing.templates import AttributeTemplate

from spielbaum.native.compiler.game_type import BoundHelper, constant_type, unwrapped
from spielbaum.native.compiler.pipeline import Helper, extensions

CLASSES: dict[type, dict[str, Any]] = {}
"""The members of those that the kernel being compiled may meet."""


def _getter(context: Any, owner: Any, value: property) -> tuple[Any, Any]:
    """Return the type of a property's function, and its signature for this owner."""
    function = types.Dispatcher(value.fget)
    return function, function.get_call_type(context, (owner,), {})


class _Members(AttributeTemplate):
    key = types.BaseNamedTuple

    def generic_resolve(self, owner: Any, name: str) -> Any:
        if name not in CLASSES.get(owner.instance_class, ()):
            return None
        value = CLASSES[owner.instance_class][name]
        if isinstance(value, Helper):
            return BoundHelper(owner, value)
        if isinstance(value, property):
            return _getter(self.context, owner, value)[1].return_type
        return constant_type(self.context, unwrapped(value))


def _member(context: Any, builder: Any, owner: Any, fields: Any, name: str) -> Any:
    if name in owner.fields:
        return builder.extract_value(fields, owner.fields.index(name))
    member = CLASSES[owner.instance_class][name]
    if isinstance(member, property):
        getter = context.get_function(*_getter(context.typing_context, owner, member))
        return getter(builder, [fields])
    found = context.typing_context.resolve_getattr(owner, name)
    return context.get_constant_generic(builder, found, unwrapped(member))


with extensions() as (_typing, _lowering):
    _typing.register_attr(_Members)
    for _kind in (types.NamedTuple, types.NamedUniTuple):
        _lowering.lower_getattr_generic(_kind)(_member)
