"""The expressions that work out a value from others: operators, attributes, items and calls."""

import ast
import operator

from spielbaum.native.exact import attributes, classes, formatting, integers, operators, types
from spielbaum.native.exact.builder import Label
from spielbaum.native.exact.calls import is_library_function, require_late_beginning
from spielbaum.native.exact.displays import Displays
from spielbaum.native.exact.evaluation import global_value
from spielbaum.native.exact.library.ranges import Slice
from spielbaum.native.exact.scopes import Definition, closure_in, definition_of, is_generator
from spielbaum.native.exact.types import UnsupportedError
from spielbaum.native.exact.values import NONE, SUPER, UNKNOWN, Value, is_tuple, static, word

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


class NotMaskableError(Exception):
    """Arithmetic under a mask has met something other than Python's ints, so it must not wrap."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition


def _only_counts(node: ast.BinOp | ast.AugAssign, left: Value, right: Value) -> bool:
    """Tell whether it is a sum, a difference or a product of two words, not both constants."""
    are_words = all(each.type.key in (types.INT.key, types.BOOL.key) for each in (left, right))
    is_variable = left.known is UNKNOWN or right.known is UNKNOWN
    return isinstance(node.op, ast.Add | ast.Sub | ast.Mult) and are_words and is_variable


class Expressions(Displays):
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
        """Compile the operator of `a + b` or `a += b`, given its operands."""
        self.at(node)
        operation = OPERATORS[type(node.op)]
        if operation is operator.mod and type(left.known) is str:
            return self.dispatch(
                lambda each: formatting.with_percents(self, left.known, each), right
            )
        if node in self.program.masked_in(self.definition):
            return self._operate_under_mask(operation, left, right)
        if hasattr(self.definition.function, "has_small_integers") and _only_counts(
            node, left, right
        ):
            instruction = integers.WRAPPING[operation]
            return word(self.emit(f"{instruction} nsw i64 {left.part}, {right.part}"))
        compile_operation = operators.binary if isinstance(node, ast.BinOp) else operators.in_place
        level = self._own_level()
        if operation is operator.lshift and self.frame.is_users:
            level = max(level, self.program.shift_level)
        return compile_operation(self, operation, left, right, level)

    def _own_level(self) -> int:
        return self.frame.widening.overflows if self.frame.is_users else 0

    def _operate_under_mask(self, operation: integers.Operator, left: Value, right: Value) -> Value:
        kinds = (*left.type.members, *right.type.members)
        if not all(each is types.NEVER or isinstance(each, types.Int) for each in kinds):
            raise NotMaskableError(self.definition)
        if result := operators.folded(self, operation, left, right):
            return result
        return self.dispatch(lambda *both: integers.wrapping(self, operation, *both), left, right)

    def _evaluate_boolop(self, node: ast.BoolOp) -> Value:
        end = Label()
        for each in node.values[:-1]:
            value = self.evaluate(each)
            decided, undecided = Label(), Label()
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
        """Compile a chain of comparisons from the one at this index on."""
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

    def _evaluate_joinedstr(self, node: ast.JoinedStr) -> Value:
        texts = [self.evaluate(each) for each in node.values]
        self.at(node)
        return formatting.joined(self, texts)

    def _evaluate_formattedvalue(self, node: ast.FormattedValue) -> Value:
        value = self.evaluate(node.value)
        specification = self.evaluate(node.format_spec).known if node.format_spec else ""
        if type(specification) is not str or node.conversion != -1:
            raise UnsupportedError(formatting.TOO_ELABORATE)
        return formatting.formatted(self, value, specification)

    # Attributes and items

    def _evaluate_attribute(self, node: ast.Attribute) -> Value:
        owner = self.evaluate(node.value)
        self.at(node)
        if self.is_surveying and owner.type is types.NEVER:
            self._survey_members(node.attr)
        return attributes.read(self, owner, node.attr)

    def _survey_members(self, name: str) -> None:
        """Look for obstacles in the methods of this name, of all the classes in the file."""
        for cls in filter(classes.is_users_class, self.definition.function.__globals__.values()):
            member = vars(cls).get(name)
            is_a_game = hasattr(cls, "moves") and hasattr(cls, "start")
            if self.frame.is_users and not is_a_game:
                self.survey(static(member.fget if isinstance(member, property) else member))

    def _evaluate_subscript(self, node: ast.Subscript) -> Value:
        container, index = self.evaluate(node.value), self.evaluate(node.slice)
        self.at(node)
        return operators.read_item(self, container, index)

    def _evaluate_slice(self, node: ast.Slice) -> Value:
        limits = node.lower, node.upper, node.step
        return self._struct(Slice, [self.evaluate(each) if each else NONE for each in limits])

    # Calls

    def _evaluate_call(self, node: ast.Call) -> Value:
        match node:
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), given, []):
                values = list(map(self.evaluate, given))
                self.at(node)
                return formatting.with_braces(self, template, values)
        callee = self.evaluate(node.func)
        if callee.known is super and not node.args:
            return self._super_at(node)
        arguments: list[Value] = []
        made: list[tuple[Value, int]] = []
        for each in node.args:
            value = self.evaluate_fresh(each.value if isinstance(each, ast.Starred) else each)
            made.append((value, self.call_count))
            if not isinstance(each, ast.Starred) or value.type is types.NEVER:
                arguments.append(value)
            elif is_tuple(value.type):
                arguments += value.items
            elif each is node.args[-1] and not node.keywords:
                self.at(node)
                self._require_none_waits(made)
                return self.call_spread(callee, arguments, value)
            else:
                raise UnsupportedError("Compiled code takes this * only before the last argument.")
        if any(each.arg is None for each in node.keywords):
            raise UnsupportedError("Compiled code has no ** in a call. Name each argument.")
        named = {str(each.arg): self.evaluate(each.value) for each in node.keywords}
        self.at(node)
        self._require_used_at_once(node, callee)
        self._require_none_waits(made)
        try:
            return self.call_value(callee, arguments, named)
        except UnsupportedError:
            for value in [*arguments, *named.values()] if self.is_surveying else ():
                self.survey(value)
            raise

    def _require_none_waits(self, arguments: list[tuple[Value, int]]) -> None:
        """Refuse a generator if a later argument's call or an earlier generator may run first.

        Each argument comes with the count of calls at the time when it was made.
        """
        follows_a_generator = False
        for value, call_count in arguments if self.frame.is_users else ():
            if follows_a_generator or call_count < self.call_count:
                require_late_beginning(value)
            follows_a_generator |= any(map(is_generator, value.type.members))

    def _super_at(self, node: ast.Call) -> Value:
        """Return what `super()` gives: the class round the method, and its first argument."""
        if self.definition is not definition_of(self.definition.function):
            raise UnsupportedError("Compiled code has `super()` only directly in a method.")
        first = next(iter(self.definition.signature.parameters))
        this = self.evaluate(ast.copy_location(ast.Name(first, ast.Load()), node))
        return self._struct(SUPER, [static(global_value(self.definition, "__class__")), this])

    def _require_used_at_once(self, node: ast.Call, callee: Value) -> None:
        """Refuse a user's own `sum` or its like, which might keep a closure that has no boxes."""
        given = [*node.args, *(each.value for each in node.keywords)]
        closures = filter(None, map(closure_in, given))
        if not any(closure.is_used_at_once for closure in closures):
            return
        is_library = all(map(is_library_function, callee.type.members))
        if callee.type is not types.NEVER and not is_library:
            raise UnsupportedError("This has the name of one of Python's own functions. Rename it.")
