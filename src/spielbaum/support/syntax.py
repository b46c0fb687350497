"""What Python code says, whatever its comments, docstrings, layout and version of Python."""

import ast
import dis
import functools
import linecache
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from spielbaum.support.digests import digest_of, file_digest
from spielbaum.support.files import read_bytes

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda
_FIELDS_WITHOUT_EFFECT = "ctx", "kind", "type_comment", "type_ignores"


class Definition(NamedTuple):
    """The syntax trees of a function and of its module."""

    function: ast.AST
    module: ast.Module


def outline(node: Any) -> object:
    """Return a syntax tree as nested lists. Unlike `ast.dump`, they are alike in every Python."""
    if isinstance(node, list):
        return [outline(each) for each in node if not _has_no_effect(each)]
    if isinstance(node, ast.JoinedStr):  # Some versions pad an f-string with empty texts.
        return ["f", *(outline(each) for each in node.values if getattr(each, "value", 0) != "")]
    if not isinstance(node, ast.AST):
        return node
    fields = [
        (name, outline(value))
        for name, value in sorted(ast.iter_fields(node))
        if name not in _FIELDS_WITHOUT_EFFECT and value is not None and value != []
    ]
    return [type(node).__name__, *fields]


def _has_no_effect(node: object) -> bool:
    is_a_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_a_docstring or isinstance(node, ast.Pass)


def source_digest(path: Path) -> str:
    """Return the digest of a Python file's syntax, or of its bytes if it cannot be parsed."""
    source = read_bytes(path)
    try:
        return digest_of([ascii(outline(_parsed(source)[0])).encode()])
    except (SyntaxError, ValueError):
        return file_digest(path)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object and all those within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def bytecode_of(code: CodeType) -> list[object]:
    """Return the instructions without their lines. They hold for one version of Python."""
    steps = [each for each in dis.get_instructions(code) if each.opname != "NOP"]
    listing: list[object] = [code.co_argcount, code.co_varnames]
    for step in steps:
        argument = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        if isinstance(argument, CodeType):
            argument = bytecode_of(argument)
        elif step.opcode in dis.hasjrel:
            argument = sum(each.offset < step.argval for each in steps)
        listing.append((step.opname, argument))
    return listing


def definition_of(function: FunctionType) -> Definition | None:
    """Find a function's source, unless there is none or it was edited after it had been run."""
    code = function.__code__
    source = function.__globals__.get("__source__")
    if source is None:
        linecache.checkcache(code.co_filename)
        source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    try:
        module, codes, nodes = _parsed(source)
    except (SyntaxError, ValueError):
        return None
    on_its_line = (each for each in codes if each.co_firstlineno == code.co_firstlineno)
    if bytecode_of(code) not in map(bytecode_of, on_its_line):
        return None
    node = next((each for each in nodes if _defines(each, code)), None)
    return Definition(node, module) if node else None


@functools.lru_cache(maxsize=16)
def _parsed(source: str | bytes) -> tuple[ast.Module, list[CodeType], list[ast.AST]]:
    """Return a module's tree, its code objects, and the trees of its functions."""
    with warnings.catch_warnings(action="ignore"):  # They were shown when it was run.
        module = ast.parse(source)
        code = compile(module, "", "exec", dont_inherit=True)
    functions: list[ast.AST] = [each for each in ast.walk(module) if isinstance(each, _FUNCTIONS)]
    return module, list(codes_in(code)), functions


def _defines(node: Any, code: CodeType) -> bool:
    if not isinstance(node, ast.Lambda):
        first = (node.decorator_list or [node])[0]
        return (node.name, first.lineno) == (code.co_name, code.co_firstlineno)
    body = node.body  # Several lambdas may share a line.
    begin = body.lineno, body.col_offset
    end = body.end_lineno, body.end_col_offset
    places = [(line, column) for line, _, column, _ in code.co_positions() if line and column]
    return code.co_name == "<lambda>" and any(begin <= place < end for place in places)
