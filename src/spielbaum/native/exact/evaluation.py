"""What all expressions share: obstacles, conditions, and the variables that they read."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from typing import Any

from spielbaum.native.exact import attributes, objects, operators
from spielbaum.native.exact.builder import Label
from spielbaum.native.exact.calls import Calls
from spielbaum.native.exact.scopes import Closure, Definition
from spielbaum.native.exact.types import ArrayType, Object, Union, UnsupportedError
from spielbaum.native.exact.values import NO_VALUE, UNBOUND, Value, has_no_value, struct_of
from spielbaum.native.faults import IN_THE_STATE
from spielbaum.native.marks import MISSING
from spielbaum.native.mistakes import Obstacle

_ADVICE: dict[type[ast.AST], str] = {
    ast.Yield: "Compiled code takes `yield` only as a statement of its own.",
    ast.Import: "Import at the top of the file.",
    ast.ImportFrom: "Import at the top of the file.",
    ast.Global: f"A variable at module level is a constant. {IN_THE_STATE}",
    ast.FunctionDef: "Compiled code has no decorators on inner functions.",
    ast.ClassDef: "Define the class at the top of the file.",
    ast.With: "Compiled code has no `with`.",
}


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


class Evaluation(Calls):
    """It compiles each node by the method `_evaluate_<kind>`, most of which subclasses add."""

    @property
    def definition(self) -> Definition:
        assert self.frame.definition is not None
        return self.frame.definition

    def note_obstacle(self, error: UnsupportedError, node: ast.expr | ast.stmt) -> Value:
        """Blame a user's line. Our own functions pass the error up to the line that calls them."""
        if self.frame.is_users:
            file = self.definition.function.__code__.co_filename
            self.block.notes.append(Obstacle(file, node.lineno, str(error)))
        elif not self.is_surveying:
            raise error
        self.is_reachable = True
        return self.give_up()

    def evaluate(self, node: ast.expr) -> Value:
        """Compile an expression, and return its value."""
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
                    if isinstance(kind, ast.And):
                        self.branch(each, undecided, no)
                    else:
                        self.branch(each, yes, undecided)
                    self.arrive(undecided)
                self.branch(last, yes, no)
            case _:
                for _ in self._narrowing(test):
                    self.jump_on(self._truth_of(self.evaluate(test), test), yes, no)

    def _narrowing(self, test: ast.expr) -> Iterator[None]:
        """Yield once for each type of a variable whose type the test asks for, and else once.

        So in each branch the variable has only the types with which that is taken.
        """
        name = _variable_tested_by(test)
        value = self._variable(name) if name and self.is_reachable else UNBOUND
        has_an_array = any(isinstance(each, ArrayType) for each in value.type.members)
        if not (name and self.frame.is_users and isinstance(value.type, Union)) or has_an_array:
            yield
            return
        for case in self.cases(self.require_set(value)):
            self.variables[self.frame.number, name] = case
            yield

    def _truth_of(self, value: Value, node: ast.expr) -> Value:
        try:
            self.at(node)
            return operators.truth(self, value)
        except UnsupportedError as error:
            return self.note_obstacle(error, node)

    # Variables

    def _variable(self, name: str) -> Value:
        """Return a variable's value, or its box if it has one."""
        return self.variables.get((self.frame.number, name), UNBOUND)

    def _evaluate_name(self, node: ast.Name) -> Value:
        definition = self.definition
        name = node.id
        if name in definition.locals or name in definition.free or name == definition.own_name:
            value = self._variable(name)
            if _is_box(value):
                value = objects.read_field(self, value, "value")
            return self.require_set(value)
        if (found := global_value(definition, name)) is MISSING:
            raise UnsupportedError(f"{name} is not defined.")
        try:
            return self.constant(found)
        except UnsupportedError as error:
            raise UnsupportedError(f"{name}: {error}" if self.frame.is_users else error) from None

    def set_variable(self, name: str, value: Value) -> None:
        if name not in self.definition.locals and name not in self.definition.free:
            raise UnsupportedError(f"{name} is a constant here. {IN_THE_STATE}")
        if _is_box(box := self._variable(name)):
            attributes.set_field(self, box, "value", value)
        else:
            self.variables[self.frame.number, name] = value

    def _evaluate_namedexpr(self, node: ast.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.set_variable(node.target.id, value)
        return value

    def _evaluate_closure(self, node: Closure) -> Value:
        defaults = [self.evaluate(each) for each in node.defaults]
        captured = list(map(self._variable, node.definition.free))
        make = struct_of if self.is_surveying else self._struct
        return make(node.definition, [*captured, *defaults])

    def _struct(self, form: object, items: Sequence[Value]) -> Value:
        return self.give_up() if has_no_value(*items) else struct_of(form, items)


def _variable_tested_by(test: ast.expr) -> str | None:
    match test:
        case (
            ast.Name(name)
            | ast.Call(ast.Name("isinstance"), [ast.Name(name), _])
            | ast.Compare(
                ast.Name(name) | ast.Call(ast.Name("type"), [ast.Name(name)]),
                [ast.Is() | ast.IsNot()],
                [ast.Name() | ast.Constant()],
            )
        ):
            return name
    return None


def _is_box(value: Value) -> bool:
    return isinstance(value.type, Object) and value.type.cls is objects.Box
