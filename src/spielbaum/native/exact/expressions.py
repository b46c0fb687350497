"""Expressions, and the variables that they read."""

import ast
import builtins
import operator
from collections.abc import Sequence
from typing import Any

from spielbaum.native.exact import attributes, integers, memory, operators, types
from spielbaum.native.exact.builder import Label
from spielbaum.native.exact.calls import Box, Calls, is_library_function
from spielbaum.native.exact.library import functions
from spielbaum.native.exact.library.ranges import Slice
from spielbaum.native.exact.scopes import Closure, Definition
from spielbaum.native.exact.source import codes_in
from spielbaum.native.exact.types import Object, UnsupportedError
from spielbaum.native.exact.values import (
    NO_VALUE,
    NONE,
    SUPER,
    UNBOUND,
    Value,
    is_tuple,
    static,
    struct_of,
)
from spielbaum.native.faults import IN_THE_STATE, Cause
from spielbaum.native.marks import MISSING
from spielbaum.native.mistakes import Obstacle

OPERATORS: dict[type[ast.AST], integers.Operator] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ADVICE: dict[type[ast.AST], str] = {
    ast.JoinedStr: "Compiled code cannot format text. Leave it to `move_text` or `diagram`.",
    ast.Yield: "Compiled code takes `yield` only as a statement of its own.",
    ast.Import: "Import at the top of the file.",
    ast.ImportFrom: "Import at the top of the file.",
    ast.Global: f"A variable at module level is a constant. {IN_THE_STATE}",
    ast.FunctionDef: "Compiled code has no decorators on inner functions.",
    ast.ClassDef: "Define the class at the top of the file.",
    ast.With: "Compiled code has no `with`.",
}


class NotMaskableError(Exception):
    """Arithmetic under a mask has met something other than Python's ints, so it must not wrap."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition


def advice_on(node: ast.AST) -> str:
    return _ADVICE.get(type(node), "This kind of statement or expression does not compile.")


def global_value(definition: Definition, name: str) -> Any:
    """Return what a name stands for that is no variable of the function, or MISSING."""
    function = definition.function
    if name in function.__code__.co_freevars and function.__closure__:
        try:
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        except ValueError:
            return MISSING
    return function.__globals__.get(name, getattr(builtins, name, MISSING))


class Expressions(Calls):
    @property
    def definition(self) -> Definition:
        assert self.frame.definition is not None
        return self.frame.definition

    def note_obstacle(self, error: UnsupportedError, node: ast.expr | ast.stmt) -> Value:
        """Blame a user's line. Our own functions pass the error up to the line that calls them."""
        if not self.frame.is_users:
            raise error
        self.block.notes.append(
            Obstacle(self.definition.function.__code__.co_filename, node.lineno, str(error))
        )
        self.is_reachable = True
        return self.give_up()

    def evaluate(self, node: ast.expr) -> Value:
        value = self.evaluate_fresh(node)
        return self.kept(value) if self.frame.is_users and isinstance(node, ast.Call) else value

    def evaluate_fresh(self, node: ast.expr) -> Value:
        """Return the value for a single use, for which a generator needs no flag."""
        if not self.is_reachable:
            return NO_VALUE
        frame = self.frame
        try:
            self.at(node)
            compile_node = getattr(self, f"_evaluate_{type(node).__name__.lower()}", None)
            if compile_node is None:
                raise UnsupportedError(advice_on(node))
            value: Value = compile_node(node)
        except UnsupportedError as error:
            self.frame = frame
            return self.note_obstacle(error, node)
        return value

    def branch(self, test: ast.expr, yes: Label, no: Label) -> None:
        """Jump to one of the labels, by the truth of the expression."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self.branch(operand, no, yes)
            case ast.BoolOp(kind, [*earlier, last]):
                for each in earlier:
                    undecided = Label()
                    self.branch(
                        each, *((undecided, no) if isinstance(kind, ast.And) else (yes, undecided))
                    )
                    self.arrive(undecided)
                self.branch(last, yes, no)
            case _:
                self.jump_on(self._truth_of(self.evaluate(test), test), yes, no)

    def _truth_of(self, value: Value, node: ast.expr) -> Value:
        try:
            self.at(node)
            return operators.truth(self, value)
        except UnsupportedError as error:
            return self.note_obstacle(error, node)

    # Variables

    def _evaluate_name(self, node: ast.Name) -> Value:
        definition, name = self.definition, node.id
        if name in definition.locals or name in definition.free or name == definition.own_name:
            value = self.variables.get((self.frame.number, name), UNBOUND)
            return self.bound(memory.read_field(self, value, "value") if _is_box(value) else value)
        if (found := global_value(definition, name)) is MISSING:
            raise UnsupportedError(f"{name} is not defined.")
        try:
            return self.constant(found)
        except UnsupportedError as error:
            raise UnsupportedError(f"{name}: {error}") from None

    def set_variable(self, name: str, value: Value) -> None:
        key = self.frame.number, name
        if name not in self.definition.locals and name not in self.definition.free:
            raise UnsupportedError(f"{name} is a constant here. {IN_THE_STATE}")
        if key in self.variables and _is_box(self.variables[key]):
            attributes.set_field(self, self.variables[key], "value", value)
        else:
            self.variables[key] = value

    def _evaluate_namedexpr(self, node: ast.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.set_variable(node.target.id, value)
        return value

    def _evaluate_closure(self, node: Closure) -> Value:
        defaults = [self.evaluate(each) for each in node.defaults]
        captured = [
            self.variables.get((self.frame.number, name), UNBOUND) for name in node.definition.free
        ]
        return self._struct(node.definition, [*captured, *defaults])

    def _struct(self, form: object, items: Sequence[Value]) -> Value:
        return (
            self.give_up()
            if any(each.type is types.NEVER for each in items)
            else struct_of(form, items)
        )

    # Operators

    def _evaluate_constant(self, node: ast.Constant) -> Value:
        return self.constant(node.value)

    def _evaluate_unaryop(self, node: ast.UnaryOp) -> Value:
        operand = self.evaluate(node.operand)
        self.at(node)
        if isinstance(node.op, ast.Not):
            return operators.negation(self, operand)
        return operators.unary(self, OPERATORS[type(node.op)], operand, self._own_level())

    def _evaluate_binop(self, node: ast.BinOp) -> Value:
        return self.operate(node, self.evaluate(node.left), self.evaluate(node.right))

    def operate(self, node: ast.BinOp | ast.AugAssign, left: Value, right: Value) -> Value:
        self.at(node)
        operation = OPERATORS[type(node.op)]
        if node in self.program.masked_in(self.definition):
            return self._operate_under_mask(operation, left, right)
        compile_operation = operators.binary if isinstance(node, ast.BinOp) else operators.in_place
        level = self._own_level()
        if operation is operator.lshift and self.frame.is_users:
            level = max(level, self.program.shift_level)
        return compile_operation(self, operation, left, right, level)

    def _own_level(self) -> int:
        return self.level(Cause.OVERFLOW) if self.frame.is_users else 0

    def _operate_under_mask(self, operation: integers.Operator, left: Value, right: Value) -> Value:
        kinds = (*left.type.members, *right.type.members)
        if not all(each is types.NEVER or isinstance(each, types.Int) for each in kinds):
            raise NotMaskableError(self.definition)
        return operators.folded(self, operation, left, right) or self.dispatch(
            lambda *both: integers.wrapping(self, operation, *both), left, right
        )

    def _evaluate_boolop(self, node: ast.BoolOp) -> Value:
        end = Label()
        for each in node.values[:-1]:
            value, decided, undecided = self.evaluate(each), Label(), Label()
            labels = (undecided, decided) if isinstance(node.op, ast.And) else (decided, undecided)
            self.jump_on(self._truth_of(value, each), *labels)
            self.arrive(decided)
            self.jump(end, value)
            self.arrive(undecided)
        self.jump(end, self.evaluate(node.values[-1]))
        return self.arrive(end)

    def _evaluate_ifexp(self, node: ast.IfExp) -> Value:
        yes, no, end = Label(), Label(), Label()
        self.branch(node.test, yes, no)
        for label, outcome in ((yes, node.body), (no, node.orelse)):
            self.arrive(label)
            self.jump(end, self.evaluate(outcome))
        return self.arrive(end)

    def _evaluate_compare(self, node: ast.Compare) -> Value:
        return self._compare_on(node, self.evaluate(node.left), 0)

    def _compare_on(self, node: ast.Compare, left: Value, index: int) -> Value:
        kind, other = node.ops[index], node.comparators[index]
        is_last = index == len(node.ops) - 1
        is_search = isinstance(kind, ast.In | ast.NotIn)
        right = self.evaluate_for_reading(other) if is_search and is_last else self.evaluate(other)
        self.at(node)
        if is_search:
            result = operators.contains(self, right, left)
        elif isinstance(kind, ast.Is | ast.IsNot):
            result = operators.identical(self, left, right)
        else:
            result = operators.binary(self, OPERATORS[type(kind)], left, right)
        if isinstance(kind, ast.NotIn | ast.IsNot):
            result = operators.negation(self, result)
        if is_last:
            return result
        return self.either(
            operators.truth(self, result),
            lambda: self._compare_on(node, right, index + 1),
            lambda: result,
        )

    # Containers

    def _evaluate_attribute(self, node: ast.Attribute) -> Value:
        owner = self.evaluate(node.value)
        self.at(node)
        return attributes.read(self, owner, node.attr)

    def _evaluate_subscript(self, node: ast.Subscript) -> Value:
        container, index = self.evaluate(node.value), self.evaluate(node.slice)
        self.at(node)
        return operators.read_item(self, container, index)

    def _evaluate_slice(self, node: ast.Slice) -> Value:
        return self._struct(
            Slice,
            [self.evaluate(each) if each else NONE for each in (node.lower, node.upper, node.step)],
        )

    def evaluate_for_reading(self, node: ast.expr) -> Value:
        """Return what a loop runs over or `in` looks into, which need not be a new container."""
        if (
            isinstance(node, ast.List)
            and self.is_reachable
            and not any(isinstance(each, ast.Starred) for each in node.elts)
        ):
            return self.evaluate(ast.copy_location(_as_tuple(node), node))
        if isinstance(node, ast.Set) and (constant := self._constant_set(node)) is not None:
            return self.evaluate(ast.copy_location(ast.Constant(constant), node))  # type: ignore[arg-type]
        return self.evaluate_fresh(node)

    def _evaluate_tuple(self, node: ast.Tuple | ast.List) -> Value:
        fixed: list[Value] = []
        listed: Value | None = None  # From the first starred item of an unknown length on.
        for each in node.elts:
            is_starred = isinstance(each, ast.Starred)
            value = (
                self.evaluate_fresh(each.value)
                if isinstance(each, ast.Starred)
                else self.evaluate(each)
            )
            self.at(node)
            if listed is None and (is_tuple(value.type) or not is_starred):
                fixed += value.items if is_starred else [value]
                continue
            listed = listed or self.call(list, self._struct(tuple, fixed))
            self.call_value(
                attributes.read(self, listed, "extend" if is_starred else "append"), [value], {}
            )
        if isinstance(node, ast.List):
            return listed or self.call(list, self._struct(tuple, fixed))
        return self.call(tuple, listed) if listed else self._struct(tuple, fixed)

    _evaluate_list = _evaluate_tuple

    def _evaluate_set(self, node: ast.Set) -> Value:
        constant = self._constant_set(node)
        if constant is not None and len(node.elts) > 2:  # Python copies such a set from a constant.
            return self.call(set, self.constant(constant))
        if any(isinstance(each, ast.Starred) for each in node.elts):
            raise UnsupportedError("Compiled code has no * in a set. Use | or `update`.")
        items = self._struct(tuple, [self.evaluate(each) for each in node.elts])
        self.at(node)
        return self.call(set, items)

    def _constant_set(self, node: ast.Set) -> frozenset[Any] | None:
        """Return the very frozenset that Python has made of the literal, for its order."""
        literal = (
            ast.Constant
            | ast.UnaryOp
            | ast.BinOp
            | ast.Tuple
            | ast.Subscript
            | ast.operator
            | ast.unaryop
            | ast.Load
        )
        if not all(isinstance(each, literal) for item in node.elts for each in ast.walk(item)):
            return None
        try:
            wanted = set(map(repr, eval(compile(ast.Expression(node), "", "eval"))))
        except (ArithmeticError, TypeError, ValueError, LookupError):
            return None
        constants = (
            each for code in codes_in(self.definition.function.__code__) for each in code.co_consts
        )
        found = [
            each for each in constants if type(each) is frozenset and set(map(repr, each)) == wanted
        ]
        if len({tuple(each) for each in found}) > 1:
            raise UnsupportedError("The order of this set is not known. Define it at module level.")
        return found[0] if found else None

    def _evaluate_dict(self, node: ast.Dict) -> Value:
        if None in node.keys:
            raise UnsupportedError("Compiled code has no ** in a dictionary. Use `update`.")
        pairs = [
            self._struct(tuple, [self.evaluate(key), self.evaluate(value)])
            for key, value in zip(node.keys, node.values, strict=True)
            if key
        ]
        self.at(node)
        return self.call(dict, self._struct(tuple, pairs))

    # Calls

    def _evaluate_call(self, node: ast.Call) -> Value:
        callee = self.evaluate(node.func)
        if callee.known is super and not node.args:
            this = self.evaluate(
                ast.copy_location(
                    ast.Name(next(iter(self.definition.signature.parameters)), ast.Load()), node
                )
            )
            return self._struct(SUPER, [static(global_value(self.definition, "__class__")), this])
        arguments: list[Value] = []
        for each in node.args:
            value = self.evaluate_fresh(each.value if isinstance(each, ast.Starred) else each)
            if not isinstance(each, ast.Starred) or value.type is types.NEVER:
                arguments.append(value)
            elif is_tuple(value.type):
                arguments += value.items
            elif callee.known is zip and len(node.args) == 1 and not node.keywords:
                self.at(node)
                return self.call(functions.zip_rows, value)
            else:
                raise UnsupportedError(
                    "Compiled code takes * in a call only before a tuple of a fixed length."
                )
        if any(each.arg is None for each in node.keywords):
            raise UnsupportedError("Compiled code has no ** in a call. Name each argument.")
        named = {str(each.arg): self.evaluate(each.value) for each in node.keywords}
        self.at(node)
        self._require_used_at_once(node, callee)
        return self.call_value(callee, arguments, named)

    def _require_used_at_once(self, node: ast.Call, callee: Value) -> None:
        """A closure holds plain values if it goes to a function with a name such as `sum`."""
        given = [*node.args, *(each.value for each in node.keywords)]
        has_such = any(
            getattr(getattr(each, "func", each), "is_used_at_once", False)
            for each in given
            if not _is_collection(each)
        )
        if (
            has_such
            and callee.type is not types.NEVER
            and len(callee.type.members) == 1
            and not is_library_function(callee)
        ):
            raise UnsupportedError("This has the name of one of Python's own functions. Rename it.")


def _is_collection(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Constant)


def _is_box(value: Value) -> bool:
    return isinstance(value.type, Object) and value.type.cls is Box


def _as_tuple(node: ast.List) -> ast.Tuple:
    return ast.Tuple(node.elts, ast.Load())
