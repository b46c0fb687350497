"""Options, declared once as dataclass fields. Parsing, validation and listings derive from them."""

import dataclasses
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from spielbaum.support import units
from spielbaum.support.errors import InputError, quote, unknown


class Kind(ABC):
    """The values that an option takes. `str(kind)` describes them."""

    @abstractmethod
    def parse(self, text: str) -> Any:
        """Return the value that `text` spells. This never touches a file."""

    def parse_typed(self, text: str) -> Any:
        """Parse text that the user has typed, which may name a file to read."""
        return self.parse(text)

    def show(self, value: Any) -> str:
        """Return the text that `parse` reads back."""
        return str(value)

    def choices(self) -> list[str] | None:
        """Return all values, if they are few."""
        return None

    def digest(self, value: Any) -> str | None:
        """Return the digest of a value that its text does not settle, such as a file's content."""
        return None


@dataclass(frozen=True)
class Number(Kind):
    """A number in a closed range; a whole one unless the bounds are floats."""

    low: float
    high: float

    def parse(self, text: str) -> float:
        try:
            value = type(self.low)(text.replace("\N{MINUS SIGN}", "-"))
            if self.low <= value <= self.high:
                return value
        except ValueError:
            pass
        whole = "whole " if isinstance(self.low, int) else ""
        raise InputError(f"{quote(text)} is not a {whole}number from {self}.")

    def __str__(self) -> str:
        return f"{self.low:,} to {self.high:,}"


class Choice(Kind):
    """One of a few words or numbers, in either case."""

    def __init__(self, *values: object) -> None:
        self.values = {str(value).lower(): value for value in values}

    def parse(self, text: str) -> object:
        if text.lower() not in self.values:
            raise InputError(f"{quote(text)} is not one of {self}.")
        return self.values[text.lower()]

    def choices(self) -> list[str]:
        return list(map(str, self.values.values()))

    def __str__(self) -> str:
        return ", ".join(self.choices())


class Switch(Kind):
    def parse(self, text: str) -> bool:
        if text.lower() not in ("yes", "true", "on", "1", "no", "false", "off", "0"):
            raise InputError(f"{quote(text)} is not yes or no.")
        return text.lower() in ("yes", "true", "on", "1")

    def show(self, value: bool) -> str:
        return "yes" if value else "no"

    def choices(self) -> list[str]:
        return ["yes", "no"]

    def __str__(self) -> str:
        return ", ".join(self.choices())


class File(Kind):
    def parse(self, text: str) -> str:
        raise InputError("a file cannot be named here.")

    def parse_typed(self, text: str) -> str:
        return text

    def __str__(self) -> str:
        return "a file"


class Duration(Kind):
    def parse(self, text: str) -> float:
        return units.parse_duration(text)

    def show(self, value: float) -> str:
        return units.show_duration(value)

    def __str__(self) -> str:
        return "20ms, 30s, 2h, …"


class Size(Kind):
    def parse(self, text: str) -> int:
        size = units.parse_size(text)
        if not 2**20 <= size <= 2**35:
            raise InputError(f"{quote(text)} is not a size from {self}.")
        return size

    def show(self, value: int) -> str:
        return units.show_size(value)

    def __str__(self) -> str:
        return "1MB to 32GB"


COUNT = Number(1, 10**15)


def option(default: Any, kind: Kind, about: str) -> Any:
    """Declare a field of a `Configurable` as an option. A default of None means "not set"."""
    return dataclasses.field(default=default, metadata={"kind": kind, "about": about})


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    kind: Kind
    about: str


@dataclass(frozen=True)
class Configurable:
    """A game, method or player that is written `name:key=value,key=value`."""

    name: ClassVar[str]

    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {
            field.name: Option(field.name, field.default, **field.metadata)
            for field in dataclasses.fields(cls)
            if field.metadata
        }

    def configured(self, settings: Mapping[str, str], *, typed: bool = True) -> Self:
        """Return a copy with these settings. Only those that the user has `typed` read files."""
        declared = self.declared()
        values = {}
        for key, text in settings.items():
            if key not in declared:
                raise unknown(f"{self.name} option", key, declared)
            kind = declared[key].kind
            try:
                values[key] = kind.parse_typed(text) if typed else kind.parse(text)
            except InputError as error:
                raise InputError(f"Option {key} of {self.name}: {error}") from None
        return dataclasses.replace(self, **values)

    def settings(self) -> dict[str, str]:
        """Spell out every option that has a value."""
        return {
            key: declared.kind.show(getattr(self, key))
            for key, declared in self.declared().items()
            if getattr(self, key) is not None
        }

    def is_spelt(self, key: str) -> bool:
        """Tell whether `str(self)` mentions this option."""
        return bool(getattr(self, key) != self.declared()[key].default)

    def spelt_settings(self) -> dict[str, str]:
        return {key: text for key, text in self.settings().items() if self.is_spelt(key)}

    def __str__(self) -> str:
        pairs = [
            f'{key}="{text}"' if "," in text else f"{key}={text}"
            for key, text in self.spelt_settings().items()
        ]
        return f"{self.name}:{','.join(pairs)}" if pairs else self.name


_SETTING = re.compile(r'\s*(\w+)\s*=\s*+(?:"([^"]*)"\s*|([^,"]*))(?:,|\Z)')


def parse_settings(text: str) -> dict[str, str]:
    """Read `key=value,key="value, with a comma"`."""
    settings: dict[str, str] = {}
    text = text.strip()
    at = 0
    while at < len(text):
        match = _SETTING.match(text, at)
        if not match:
            raise InputError(
                f"Cannot read the option {quote(text[at:])}. Write key=value,key=value, "
                "and put a value that has a comma in double quotes."
            )
        key = match[1].lower()
        if key in settings:
            raise InputError(f"The option {quote(key)} is given twice.")
        settings[key] = match[2] if match[3] is None else match[3].strip()
        at = match.end()
    return settings


def require(name: str, value: Any, kind: Kind) -> Any:
    """Validate an argument of a command or library call as an option would be. None passes."""
    try:
        return None if value is None else kind.parse(str(value))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def describe(entry: Configurable) -> dict[str, Any]:
    """Return a game, method or player with its options, as plain data."""
    options = [
        {
            "name": name,
            "default": Configurable.settings(entry).get(name),  # A game may store fewer.
            "values": str(declared.kind),
            "choices": declared.kind.choices(),
            "about": declared.about,
        }
        for name, declared in entry.declared().items()
    ]
    return {
        "name": entry.name,
        "about": (entry.__doc__ or "").partition("\n")[0],
        "options": options,
    }
