"""Find the syntax tree of a function."""

import ast
import functools
import linecache
import os
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from spielbaum.native.exact.types import UnsupportedError
from spielbaum.native.marks import is_ours


def syntax_of(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """Return a new tree, which the caller may change."""
    code = function.__code__
    source = _source_of(function)
    found = _functions_in(source).get((code.co_name, code.co_firstlineno), [])
    if len(found) != 1:
        raise UnsupportedError(
            f"The source of {code.co_name} cannot be found. Define it with `def`, in a file."
        )
    copy: ast.FunctionDef | ast.Lambda = _copied(found[0])
    return copy


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield the code, and that of all the functions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _source_of(function: FunctionType) -> str | bytes:
    """Return the text of the function's file, or "" if it is lost or was edited since it ran."""
    code, module = function.__code__, function.__globals__
    if "__source__" in module and code.co_filename == module.get("__file__"):
        return bytes(module["__source__"])
    source = "".join(linecache.getlines(code.co_filename, module))
    is_file = os.path.exists(code.co_filename)  # noqa: PTH110 (Path's raises for a bad name)
    is_edited = is_file and not is_ours(function) and code not in _compiled(source)
    return "" if is_edited else source


def _parsed(source: str | bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


@functools.lru_cache(8)
def _compiled(source: str) -> list[CodeType]:
    return list(codes_in(compile(_parsed(source), "", "exec", dont_inherit=True)))


@functools.lru_cache(32)
def _functions_in(source: str | bytes) -> dict[tuple[str, int], list[ast.AST]]:
    """Return the functions by their names and first lines, as their code objects give them."""
    found: dict[tuple[str, int], list[ast.AST]] = {}
    for node in ast.walk(_parsed(source)):
        if isinstance(node, ast.FunctionDef):
            first_line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found.setdefault((node.name, first_line), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found


def _copied(node: object) -> Any:
    """Do what `copy.deepcopy` does, in a fifth of its time."""
    if isinstance(node, list):
        return list(map(_copied, node))
    if not isinstance(node, ast.AST):
        return node
    return type(node)(**{name: _copied(value) for name, value in vars(node).items()})
