"""A function's variables, and those that its inner functions take from it.

A lambda, a generator expression and a comprehension each become an inner function. A closure holds
the values of the variables that it uses. If one of those can change afterwards, it lives in a box
on the heap, and the closure holds the box.
"""

import ast
import functools
import weakref
from collections.abc import Iterator, Sequence
from inspect import Parameter, Signature
from types import FunctionType
from typing import Any

from spielbaum.native.exact.library import sequences
from spielbaum.native.exact.source import syntax_of
from spielbaum.native.exact.types import NONE, Struct, Type
from spielbaum.native.marks import is_ours

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
_COLLECTIONS: dict[type, Any] = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}
KEEP_A_LIST = "Compiled code cannot keep this generator for later. Put list(...) round it."
_ITEMS = "items__"  # The parameter for what a comprehension's first loop runs over.
# These are done with a generator or a key when they return.
_CONSUMERS = {
    *("all", "any", "dict", "frozenset", "list", "max", "min", "next", "set", "sorted", "sum"),
    *("tuple", "Counter", "deque", "extend", "join", "sort", "update"),
}


class Closure(ast.expr):
    """The expression that makes an inner function."""

    _fields = ("defaults",)
    definition: "Definition"
    is_used_at_once = False
    """Whether it goes straight to a function that is done with it on returning."""

    def __init__(self, defaults: list[ast.expr]) -> None:
        self.defaults = defaults


class Definition:
    """A function's body, with closures in the place of its inner functions, and its names."""

    def __init__(
        self,
        function: FunctionType,
        arguments: ast.arguments,
        body: list[ast.stmt],
        own_name: str | None = None,
        is_comprehension: bool = False,
    ) -> None:
        self.function = function
        """The outermost function round it, in whose module it finds all other names."""
        self.is_ours = is_ours(function)
        self.signature = _signature_of(arguments)
        is_plain = not (arguments.vararg or arguments.kwarg or arguments.kwonlyargs)
        self.positional_count = len(self.signature.parameters) if is_plain else None
        """The number of its parameters, if they all can be given by position."""
        self.own_name = own_name
        """The name by which an inner function calls itself."""
        self.is_comprehension = is_comprehension
        scan = _Scan(function, is_comprehension)
        self.body: list[ast.stmt] = [scan.visit(statement) for statement in body]
        self.is_generator = scan.has_yield
        self.locals = {*self.signature.parameters, *scan.bindings} - scan.outer_names
        self.boxed = {name for name in self.locals if scan.needs_box(name)}
        self.closures = scan.closures
        for inner in (closure.definition for closure in scan.closures):
            if inner.own_name in self.boxed or inner.own_name not in self.locals:
                inner.own_name = None  # The name may stand for something else by then.
        self.free: list[str] = []
        """The variables that it takes from the functions round it."""
        inners = [closure.definition for closure in scan.closures]
        self.used: set[str] = scan.loads.union(scan.outer_names, *(each.used for each in inners))
        self.used -= self.locals
        self.assigned: set[str] = scan.outer_names.union(*(each.assigned for each in inners))
        self.assigned -= self.locals
        self.used_later = scan.used_later() - self.locals
        """The outer variables that a closure may use after this function has returned."""
        self.as_generator = Generator(self)

    def capture(self, visible: set[str]) -> None:
        """Settle which names are variables of the functions round it, in its inner ones too."""
        self.free = sorted(self.used & visible - {self.own_name})
        for closure in self.closures:
            closure.definition.capture(visible | self.locals)


class Generator:
    """The form of a generator that has not begun. It holds a flag, and the function's arguments."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition


def is_generator(kind: Type) -> bool:
    return isinstance(kind, Struct) and isinstance(kind.form, Generator)


def holds_fresh_generator(kind: Type) -> bool:
    """Tell whether it holds a generator that has no flag, since nothing has kept it yet."""
    structs = (each for each in kind.members if isinstance(each, Struct))
    return any(
        each.items[0] is NONE
        if is_generator(each)
        else each.form is tuple and any(map(holds_fresh_generator, each.items))
        for each in structs
    )


_definitions = weakref.WeakKeyDictionary[FunctionType, Definition]()


def definition_of(function: FunctionType) -> Definition:
    if function not in _definitions:
        node = syntax_of(function)
        body = node.body if isinstance(node, ast.FunctionDef) else [_returning(node.body)]
        _definitions[function] = Definition(function, node.args, body)
        _definitions[function].capture(set())
    return _definitions[function]


def closure_in(node: ast.expr) -> Closure | None:
    """Return the closure that has replaced a lambda or a generator expression, if this was one."""
    function = node.func if isinstance(node, ast.Call) else node
    return function if isinstance(function, Closure) else None


def constant_node(value: Any) -> ast.Constant:
    """Return a node for any object, even one that no literal can spell."""
    return ast.Constant(value)


def _called_name(call: ast.Call) -> str | None:
    match call.func:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return None


def _items_and_key(call: ast.Call) -> list[ast.expr]:
    """Return the arguments that one of the consumers would be done with."""
    has_items = len(call.args) == 1 or _called_name(call) in ("next", "sum")
    keys = (each.value for each in call.keywords if each.arg == "key")
    return [*call.args[:has_items], *keys]


def _may_choose_without_a_branch(node: Comprehension) -> bool:
    """Tell whether it makes a list of its loops' variables, by a comparison that narrows none.

    Such an item costs less to work out in vain than a mispredicted branch does.
    """
    if not isinstance(node, ast.ListComp) or not (tests := node.generators[-1].ifs):
        return False
    parts = node.elt.elts if isinstance(node.elt, ast.Tuple) else [node.elt]
    targets = (each for loop in node.generators for each in ast.walk(loop.target))
    variables = {each.id for each in targets if isinstance(each, ast.Name)}
    names = {each.id for each in parts if isinstance(each, ast.Name)}
    are_plain = all(isinstance(each, ast.Name | ast.Constant) for each in parts)
    match tests[-1]:
        case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot()]) if name in names:
            return False
        case ast.Compare():
            return are_plain and names <= variables
    return False


def _returning(value: ast.expr) -> ast.stmt:
    return ast.copy_location(ast.Return(value), value)


def _signature_of(arguments: ast.arguments) -> Signature:
    """Return a signature in which each default is its place among the function's defaults."""
    positional = [*arguments.posonlyargs, *arguments.args]
    places = iter(range(len(positional) + len(arguments.kwonlyargs)))
    parameters = []
    for index, each in enumerate(positional):
        is_unnamed = index < len(arguments.posonlyargs)
        has_default = index >= len(positional) - len(arguments.defaults)
        kind = Parameter.POSITIONAL_ONLY if is_unnamed else Parameter.POSITIONAL_OR_KEYWORD
        default = next(places) if has_default else Parameter.empty
        parameters.append(Parameter(each.arg, kind, default=default))
    if arguments.vararg:
        parameters.append(Parameter(arguments.vararg.arg, Parameter.VAR_POSITIONAL))
    for each, given in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        default = next(places) if given else Parameter.empty
        parameters.append(Parameter(each.arg, Parameter.KEYWORD_ONLY, default=default))
    if arguments.kwarg:
        parameters.append(Parameter(arguments.kwarg.arg, Parameter.VAR_KEYWORD))
    return Signature(parameters)


class _Scan(ast.NodeTransformer):
    """It notes the names in a function's body, and replaces its inner functions by closures."""

    def __init__(self, function: FunctionType, is_comprehension: bool) -> None:
        self._function = function
        self._is_comprehension = is_comprehension
        self.has_yield = False
        self.loads: set[str] = set()
        self.outer_names: set[str] = set()  # Those that it assigns to, but does not own.
        self.bindings: dict[str, list[ast.stmt]] = {}
        self.closures: list[Closure] = []
        self._walrus_targets: set[str] = set()
        self._statements: list[ast.stmt] = []  # Those round the node at hand, outermost first.
        self._horizons: dict[Closure, ast.stmt] = {}  # What may run again after a closure is made.

    def needs_box(self, name: str) -> bool:
        """Tell whether a variable may change after a closure has taken it."""
        for closure in self.closures:
            inner = closure.definition
            if name not in inner.used:
                continue
            if name in inner.assigned or name in self._walrus_targets:
                return True
            if name == inner.own_name and len(self.bindings[name]) == 1:
                continue
            if name in _used_later(closure) and self._may_change_after(name, closure):
                return True
        return False

    def used_later(self) -> set[str]:
        return set[str]().union(*map(_used_later, self.closures))

    def _may_change_after(self, name: str, closure: Closure) -> bool:
        horizon = self._horizons[closure]
        begin = horizon.lineno, horizon.col_offset
        return any(
            (each.end_lineno, each.end_col_offset) > begin for each in self.bindings.get(name, ())
        )

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        self._statements.append(node)
        replacement = super().visit(node)
        self._statements.pop()
        return replacement

    def _bind(self, name: str | None) -> None:
        if name:
            self.bindings.setdefault(name, []).append(self._statements[-1])

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Load):
            self.loads.add(node.id)
        else:
            self._bind(node.id)
        return node

    def visit_MatchAs(self, node: ast.MatchAs | ast.MatchStar | ast.ExceptHandler) -> ast.AST:
        self._bind(node.name)
        return self.generic_visit(node)

    visit_MatchStar = visit_ExceptHandler = visit_MatchAs  # noqa: N815

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        self.outer_names.update(node.names)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        target = self.visit(node.target)
        replacement = ast.Assign([target], self.visit(node.value)) if node.value else ast.Pass()
        return ast.copy_location(replacement, node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        self._note_walrus(node.target.id)
        return self.generic_visit(node)

    def _note_walrus(self, name: str) -> None:
        self._walrus_targets.add(name)
        self._bind(name)
        if self._is_comprehension:
            self.outer_names.add(name)

    def visit_Yield(self, node: ast.Yield | ast.YieldFrom) -> ast.AST:
        self.has_yield = True
        return self.generic_visit(node)

    def visit_YieldFrom(self, node: ast.YieldFrom) -> ast.AST:
        return self.visit_Yield(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        arguments = _items_and_key(node)
        self.generic_visit(node)
        if _called_name(node) in _CONSUMERS:
            for old, new in zip(arguments, _items_and_key(node), strict=True):
                if isinstance(old, ast.GeneratorExp | ast.Lambda) and (closure := closure_in(new)):
                    closure.is_used_at_once = True
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if node.decorator_list:
            self._bind(node.name)
            return node  # It is an obstacle.
        is_in_loop = any(isinstance(each, ast.For | ast.While) for each in self._statements)
        closure = self._closure(node, node.args, node.body, None if is_in_loop else node.name)
        target = ast.copy_location(ast.Name(node.name, ast.Store()), node)
        return ast.copy_location(ast.Assign([self.visit(target)], closure), node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return self._closure(node, node.args, [_returning(node.body)])

    def visit_GeneratorExp(self, node: Comprehension) -> ast.AST:
        located = functools.partial(ast.copy_location, old_node=node)
        first_items = self.visit(node.generators[0].iter)
        node.generators[0].iter = located(ast.Name(_ITEMS, ast.Load()))
        item: ast.expr
        if isinstance(node, ast.DictComp):
            item = located(ast.Tuple([node.key, node.value], ast.Load()))
        else:
            item = node.elt
        collect = _COLLECTIONS.get(type(node))
        if _may_choose_without_a_branch(node):
            verdicts = (located(constant_node(each)) for each in (True, False))
            is_chosen = located(ast.IfExp(node.generators[-1].ifs.pop(), *verdicts))
            item = located(ast.Tuple([is_chosen, item], ast.Load()))
            collect = sequences.chosen
        body: ast.stmt = located(ast.Expr(located(ast.Yield(item))))
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                body = located(ast.If(test, [body], []))
            body = located(ast.For(loop.target, loop.iter, [body], []))
        arguments = ast.arguments([], [ast.arg(_ITEMS)], None, [], [], None, [])
        closure = self._closure(node, arguments, [body], is_comprehension=True)
        for name in closure.definition.assigned:
            self._note_walrus(name)
        generator = located(ast.Call(closure, [first_items], []))
        if collect is None:
            return generator
        closure.is_used_at_once = True
        return located(ast.Call(located(constant_node(collect)), [generator], []))

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp  # noqa: N815

    def _closure(
        self,
        node: ast.AST,
        arguments: ast.arguments,
        body: list[ast.stmt],
        own_name: str | None = None,
        is_comprehension: bool = False,
    ) -> Closure:
        closure = ast.copy_location(Closure(list(self._defaults(arguments))), node)
        closure.definition = Definition(self._function, arguments, body, own_name, is_comprehension)
        loops = [each for each in self._statements if isinstance(each, ast.For | ast.While)]
        self._horizons[closure] = loops[0] if loops else self._statements[-1]
        self.closures.append(closure)
        return closure

    def _defaults(self, arguments: ast.arguments) -> Iterator[ast.expr]:
        given: Sequence[ast.expr | None] = [*arguments.defaults, *arguments.kw_defaults]
        return (self.visit(each) for each in given if each)


def _used_later(closure: Closure) -> set[str]:
    inner = closure.definition
    return inner.used_later if closure.is_used_at_once else inner.used
