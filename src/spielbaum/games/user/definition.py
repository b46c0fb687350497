"""A user's class as a game, player or method, whose options are the class's fields."""

import dataclasses
import functools
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any, ClassVar, Self, TypeVar, cast

from spielbaum.games.user.class_options import (
    NO_DEFAULT,
    default_of,
    in_form_of_default,
    parameters_of,
)
from spielbaum.games.user.digests import digests_of
from spielbaum.games.user.loading import Program, program_in
from spielbaum.games.user.option_kinds import FilePath, Numbers, Table, kind_of
from spielbaum.native import mistake_at
from spielbaum.native.marks import is_ours
from spielbaum.support.digests import Digests
from spielbaum.support.errors import GameError, InputError, quote
from spielbaum.support.options import Configurable, Kind, option

U = TypeVar("U", bound="UserDefined")
_deriving = threading.Lock()
_classes: dict[tuple[type, type], type] = {}


@dataclass(frozen=True)
class UserDefined(Configurable):
    """The base of the dataclasses that stand for users' classes and have the same fields."""

    _marks: ClassVar[tuple[str, ...]]
    """A class that has one of these methods is meant to be of this kind."""
    _definition: ClassVar[Any]
    _option_names: ClassVar[tuple[str, ...]]
    _program: ClassVar[Program | None]
    """This is the file of the class, or None if a caller of the library has given the class."""
    _has_travelled = False

    @classmethod
    def from_file(cls, file: str) -> Self:
        """Wrap the one class of this kind that a file defines."""
        program = program_in(file)
        found = program.classes_with(*cls._marks)
        if len(found) != 1:
            wanted = " and ".join(f"`{name}`" for name in cls._marks)
            names = " and ".join(each.__name__ for each in found) or "none"
            raise GameError(f"{file} must define one class with {wanted}, and has {names}.")
        return _derived(cls, found[0], program)()

    @classmethod
    def _needs_every_option(cls, definition: Any) -> bool:
        """Tell whether it is a mistake if one of the class's arguments cannot be an option."""
        return True

    @classmethod
    def is_defined_in(cls, file: str) -> bool:
        """Return whether a file defines a class of this kind."""
        return bool(program_in(file).classes_with(*cls._marks))

    @classmethod
    def from_class(cls, given: Any) -> Self | None:
        """Wrap a class, or an object with its options. Return None if it is of another kind."""
        definition = given if isinstance(given, type) else type(given)
        is_meant = any(callable(getattr(definition, name, None)) for name in cls._marks)
        if not is_meant or is_ours(definition):
            return None
        derived = _derived(cls, definition, None)()
        if given is definition:
            return derived
        if missing := [name for name in parameters_of(definition) if not hasattr(given, name)]:
            raise InputError(
                f"{derived.name} must keep its option as self.{missing[0]}, or be given as a class."
            )
        return derived._with_values(
            {name: getattr(given, name) for name in parameters_of(definition)}
        )

    def __reduce__(self) -> tuple[Any, ...]:
        values = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
        source = self._program or self._definition
        # Another machine may lack the source and the files from which to work digests out.
        sent = {"_digests": self._digests, "_has_travelled": True}
        return _rebuilt, (type(self).__base__, source, values), sent

    def __str__(self) -> str:
        text = super().__str__()
        for table in self._values().values():
            if isinstance(table, Table):
                text = text.replace(f"={table.text}", f"={table}")
        return self._program.file + text.removeprefix(self.name) if self._program else text

    def configured(self, settings: Mapping[str, str], *, typed: bool = True) -> Self:
        """Apply settings. Unless they are `typed`, they may name only a file that is in use."""
        present = {} if typed else self.settings()
        changed = {key: text for key, text in settings.items() if text != present.get(key)}
        return super().configured(changed, typed=typed)

    @functools.cached_property
    def _digests(self) -> dict[tuple[str, ...] | None, Digests]:
        return {}

    def _digests_of(self, members: tuple[str, ...] | None, instance: object = None) -> Digests:
        # The globals of a class that was given in the library may change between two calls.
        is_settled = self._program or self._has_travelled
        if not (is_settled and members in self._digests):
            options = self._arguments()
            instance = self._definition(**options) if instance is None else instance
            self._digests[members] = digests_of(instance, options, members)
        return self._digests[members]

    @property
    def _files(self) -> list[str]:
        """Return the files in which to look for the line of a mistake."""
        if self._program:
            return list(self._program.sources)
        members = (each for base in self._definition.__mro__ for each in vars(base).values())
        functions = (each for each in members if isinstance(each, FunctionType))
        return sorted({each.__code__.co_filename for each in functions if each.__name__[0] != "_"})

    def _require_method(self, name: str, arguments: str) -> None:
        code = getattr(self._definition, name).__code__
        if code.co_argcount != 1 + len(arguments.split()):
            wanted = f"`{name}` must be a method {name}(self, {arguments})."
            raise mistake_at(code.co_filename, code.co_firstlineno, wanted)

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._option_names}

    def _arguments(self) -> dict[str, Any]:
        """Return the options as the user's class takes them."""
        arguments = self._values()
        for name, value in arguments.items():
            if value is None and parameters_of(self._definition)[name].default is NO_DEFAULT:
                raise GameError(f"{self}: the option {name} needs a value, or a default.")
            if isinstance(value, Table):
                arguments[name] = in_form_of_default(self._definition, name, value.array)
        return arguments

    def _with_values(self, values: dict[str, Any]) -> Self:
        declared = self.declared()
        changed = {}
        for name, value in values.items():
            default = default_of(self._definition, name)
            try:
                if name not in declared and value != default:
                    raise InputError("it can only have its default.")
                if name in declared and value is not default:
                    changed[name] = _stored(declared[name].kind, value)
            except InputError as error:
                raise InputError(f"Option {name} of {self.name}: {error}") from None
        return dataclasses.replace(self, **changed)


def _stored(kind: Kind, value: Any) -> Any:
    """Check a value from Python, and return it as the option holds it."""
    if isinstance(kind, Numbers):
        return kind.table(value)
    if isinstance(kind, FilePath) and not isinstance(value, str | os.PathLike):
        raise InputError(f"{quote(repr(value))} is not a file's name.")
    return kind.parse_typed(str(value))


def _rebuilt(base: type[U], source: Any, values: dict[str, Any]) -> U:
    if isinstance(source, Program):
        return _derived(base, source.classes_with(*base._marks)[0], source)(**values)
    return _derived(base, source, None)(**values)


def _derived(base: type[U], definition: Any, program: Program | None) -> type[U]:
    with _deriving:  # Two threads must not make two classes of one.
        if (key := (base, definition)) not in _classes:
            _classes[key] = _new_class(base, definition, program)
        return cast(type[U], _classes[key])


def _new_class(base: type[UserDefined], definition: Any, program: Program | None) -> type:
    where = program.file if program else definition.__name__
    fields = []
    for name, parameter in parameters_of(definition).items():
        try:
            fields.append(_field(base, definition, name, where))
        except GameError:
            # A game may have arguments that cannot be typed, which then keep their defaults.
            if parameter.default is NO_DEFAULT or base._needs_every_option(definition):
                raise
    members = {
        "name": Path(where).name,
        "_definition": definition,
        "_option_names": tuple(name for name, _, _ in fields),
        "_program": program,
    }
    derived = dataclasses.make_dataclass(
        definition.__name__, fields, bases=(base,), namespace=members, frozen=True
    )
    derived.__doc__ = definition.__doc__  # For want of one, a dataclass would show its signature.
    return derived


def _field(base: type, definition: Any, name: str, where: str) -> tuple[str, type, Any]:
    if hasattr(base, name) or name == "name" or not name.islower():
        raise GameError(f"{where}: an option cannot be called {name}. Use another lower-case name.")
    default = default_of(definition, name)
    try:
        kind = kind_of(default, parameters_of(definition)[name].annotation)
        if kind is None:
            raise InputError("it must be an int, float, bool, str, Path or array of numbers.")
        if isinstance(kind, FilePath) and kind.default:  # A relative one lies beside the file.
            beside = Path(where).absolute().parent / kind.default
            default = beside if beside.exists() else kind.default
            kind = FilePath(default)
        default = None if default is None else _stored(kind, default)
    except InputError as error:
        raise GameError(f"{where}: the default of the option {name}: {error}") from None
    return name, object, option(default, kind, "")
