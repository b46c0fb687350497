"""F-strings, and `format` and `%` on a constant text. Each joins words and whole numbers."""

import functools
import itertools
import operator
import re
import string
from collections.abc import Iterable, Sequence

from spielbaum.native.exact import operators
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.library import text
from spielbaum.native.exact.types import UnsupportedError
from spielbaum.native.exact.values import Value, is_tuple, word

_SPECIFICATION = re.compile(r"(?:(.)?([<>])|(0))?([1-9][0-9]?)?([ds]?)")
_PERCENT = re.compile(r"%(s|(?:0?[1-9])?d)")
TOO_ELABORATE = "Compiled code formats words and whole numbers only by a width. Use str(...)."


def joined(code: Builder, texts: Iterable[Value]) -> Value:
    pieces = [each for each in texts if each.known != ""] or [code.constant("")]
    return functools.reduce(functools.partial(operators.binary, code, operator.add), pieces)


def formatted(code: Builder, value: Value, specification: str) -> Value:
    """Compile `format(value, specification)`."""
    if not specification:
        return code.call(str, value)
    if not (found := _SPECIFICATION.fullmatch(specification)):
        raise UnsupportedError(TOO_ELABORATE)
    fill, side, zeros, width, kind = found.groups()
    words = fill or " ", "=" if zeros else side or "", kind
    return code.call(text.formatted, value, word(width or 0), *map(code.constant, words))


def with_braces(code: Builder, template: str, arguments: Sequence[Value]) -> Value:
    """Compile `template.format(*arguments)`, whose fields must be empty."""
    waiting = iter(arguments)
    pieces = []
    try:
        for literal, name, specification, conversion in string.Formatter().parse(template):
            if name or conversion:
                raise UnsupportedError("Compiled code takes only {} in `format`. Use an f-string.")
            pieces.append(code.constant(literal))
            if name is not None:
                pieces.append(formatted(code, next(waiting), specification or ""))
    except (ValueError, StopIteration):
        raise UnsupportedError("This text does not fit its arguments.") from None
    return joined(code, pieces)


def with_percents(code: Builder, template: str, operand: Value) -> Value:
    """Compile `template % operand`."""
    arguments = operand.items if is_tuple(operand.type) else [operand]
    parts = _PERCENT.split(template)
    literals, kinds = parts[::2], parts[1::2]
    if "%" in "".join(literals) or len(kinds) != len(arguments):
        raise UnsupportedError("Compiled code takes only %s and %d, with a value for each.")
    texts = map(functools.partial(formatted, code), arguments, (each.strip("s") for each in kinds))
    pairs = zip(map(code.constant, literals), [*texts, code.constant("")], strict=True)
    return joined(code, itertools.chain.from_iterable(pairs))
