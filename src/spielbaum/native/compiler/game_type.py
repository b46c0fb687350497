"""The game as compiled code sees it: constants and methods that are known in advance, and data."""

# mypy: allow-subclassing-any, allow-untyped-decorators

from typing import Any

from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_model,
)

from spielbaum.native.compiler.pipeline import Helper

MEMBERS: dict[str, Any] = {}
"""Those of the game that is being compiled. Numba's lock allows one at a time."""


class GameType(types.Type):
    """The type of a game with this data. It names no game, so that games can share helpers."""

    def __init__(self, names: tuple[str, ...], data: Any) -> None:
        self.names = names
        self.data = data
        super().__init__("Game")

    @property
    def key(self) -> Any:
        return self.names, self.data


class BoundHelper(types.BoundFunction):
    """A function with the object that becomes its first argument."""

    def __init__(self, this: Any, helper: Helper) -> None:
        self.this = this
        self.typing_key = helper
        types.Type.__init__(self, f"method {helper.py_func.__name__}")

    @property
    def key(self) -> Any:
        return self.this, self.typing_key

    def unify(self, context: Any, other: Any) -> None:
        return None

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        function = types.Dispatcher(self.typing_key)
        found = function.get_call_type(context, (self.this, *arguments), keywords)
        return found and found.as_method()

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, called: Any) -> Any:
        return self.typing_key.get_overload(called)


@register_model(GameType)
def _game_model(manager: Any, game: GameType) -> Any:
    return models.TupleModel(manager, game.data)


@register_model(BoundHelper)
def _method_model(manager: Any, method: BoundHelper) -> Any:
    return manager.lookup(method.this)


def game_maker(names: tuple[str, ...]) -> Any:
    """Return a compiled function that makes the game of a tuple of its data, with these names."""

    def make(_: Any, data: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            items = [builder.extract_value(arguments[0], at) for at in range(len(data))]
            return context.make_tuple(builder, game, items)

        game = GameType(names, tuple(data))
        return game(data), emit

    return intrinsic(make)


def unwrapped(member: Any) -> Any:
    """Return the function of a static method, and any other member as it is."""
    return getattr(member, "__func__", member)


def constant_type(context: Any, value: Any) -> Any:
    if type(value) is int:
        return types.literal(value)  # So that it can size a `scratch` buffer.
    found = context.resolve_value_type(value)
    return found.copy(readonly=True) if isinstance(found, types.Array) else found


@infer_getattr
class _Members(AttributeTemplate):
    key = GameType

    def generic_resolve(self, game: GameType, name: str) -> Any:
        if name in game.names:
            return game.data[game.names.index(name)]
        if name not in MEMBERS:
            return None
        value = MEMBERS[name]
        if isinstance(value, Helper):
            return BoundHelper(game, value)
        return constant_type(self.context, unwrapped(value))


@lower_getattr_generic(GameType)
def _member(context: Any, builder: Any, game: GameType, data: Any, name: str) -> Any:
    if name in game.names:
        return builder.extract_value(data, game.names.index(name))
    found = context.typing_context.resolve_getattr(game, name)
    return context.get_constant_generic(builder, found, unwrapped(MEMBERS[name]))
