"""What Python code says, whatever its comments, docstrings, layout and version of Python."""

import ast
import contextlib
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
_MUTATORS = {"add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}
_ON_GLOBALS = "LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL"
_FIELDS_WITHOUT_EFFECT = "ctx", "kind", "type_comment", "type_ignores"


class Definition(NamedTuple):
    """The syntax trees of a function and of its module."""

    function: ast.AST
    module: ast.Module

    def changed_names(self) -> set[str]:
        """Return the names that the function declares global or fills, as it would a cache."""
        names = set()
        for node in ast.walk(self.function):
            match node:
                case ast.Global(names=declared):
                    names.update(declared)
                case ast.Subscript(value=ast.Name(name)) | ast.Attribute(value=ast.Name(name)):
                    is_written = not isinstance(node.ctx, ast.Load)
                    if is_written or getattr(node, "attr", "") in _MUTATORS:
                        names.add(name)
        return names

    def assignments_of(self, name: str) -> object:
        """Return the outline of the module's own assignments that mention a name."""
        statements = [
            statement
            for statement in self.module.body
            if isinstance(statement, ast.Assign | ast.AnnAssign)
            and any(getattr(node, "id", "") == name for node in ast.walk(statement))
        ]
        return outline(statements)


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


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object and all those within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _instructions(function: FunctionType) -> list[dis.Instruction]:
    steps = (step for code in _codes_in(function.__code__) for step in dis.get_instructions(code))
    return [step for step in steps if step.opname != "EXTENDED_ARG"]


def globals_of(function: FunctionType) -> set[str]:
    """Return the names of its module that a function uses, except those such as `__file__`."""
    names = {step.argval for step in _instructions(function) if step.opname in _ON_GLOBALS}
    return {name for name in names if name in function.__globals__ and not name.startswith("__")}


def attributes_of(function: FunctionType) -> set[str]:
    """Return the names of the attributes that a function mentions, of whatever object."""
    named = (step for step in _instructions(function) if step.opcode in dis.hasname)
    return {step.argval for step in named if step.opname not in (*_ON_GLOBALS, "IMPORT_NAME")}


def uses_getattr(function: FunctionType) -> bool:
    return any("getattr" in code.co_names for code in _codes_in(function.__code__))


def imports_of(function: Any) -> list[object]:
    """Import the modules that a function imports as it runs, and return them."""
    modules = {}
    steps = _instructions(function)
    run_import = function.__builtins__["__import__"]
    for at, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            level, names = (each.argval for each in steps[at - 2 : at])
            with contextlib.suppress(
                Exception
            ):  # A mistake is reported where the function is used.
                modules[step.argval] = run_import(
                    step.argval, function.__globals__, {}, names, level
                )
    return [modules[name] for name in sorted(modules)]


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
    return module, list(_codes_in(code)), functions


def _defines(node: Any, code: CodeType) -> bool:
    if not isinstance(node, ast.Lambda):
        first = (node.decorator_list or [node])[0]
        return (node.name, first.lineno) == (code.co_name, code.co_firstlineno)
    body = node.body  # Several lambdas may share a line.
    begin = body.lineno, body.col_offset
    end = body.end_lineno, body.end_col_offset
    places = [(line, column) for line, _, column, _ in code.co_positions() if line and column]
    return code.co_name == "<lambda>" and any(begin <= place < end for place in places)
