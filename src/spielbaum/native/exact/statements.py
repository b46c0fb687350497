"""Statements, and a function's body as a whole."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from spielbaum.native.exact import attributes, classes, objects, operators
from spielbaum.native.exact.builder import Label
from spielbaum.native.exact.evaluation import advice_on
from spielbaum.native.exact.expressions import Expressions
from spielbaum.native.exact.library import primitives
from spielbaum.native.exact.library.ranges import Slice
from spielbaum.native.exact.types import NEVER, UnsupportedError
from spielbaum.native.exact.values import (
    NO_VALUE,
    NONE,
    UNBOUND,
    Value,
    is_a,
    is_tuple,
    struct_of,
    word,
)


class _Target(NamedTuple):
    """The ways to read and to set what stands on the left of an assignment."""

    read: Callable[[], Value]
    write: Callable[[Value], object]


class Statements(Expressions):
    """It compiles each statement by the method `_run_<kind>`. Subclasses add more of those."""

    def run_function(self, values: Sequence[Value]) -> Value:
        """Compile the frame's function with these arguments, and return its result."""
        definition = self.definition
        frame = self.frame
        own = [definition.own_name] if definition.own_name in definition.used else []
        names = [*definition.free, *own, *definition.signature.parameters]
        given = dict(zip(names, values, strict=True))
        for name in sorted(definition.boxed):
            given[name] = objects.new_box(self, name, given.get(name, UNBOUND))
        self.variables |= {(frame.number, str(name)): value for name, value in given.items()}
        try:
            self.run(definition.body)
            self.jump(frame.returns, NONE)
        finally:
            del self.open_frames[frame.number :]
        return self.arrive(frame.returns)

    def run(self, statements: Sequence[ast.stmt]) -> None:
        """Compile the statements, as far as they can be reached."""
        frame = self.frame
        for node in statements:
            if not self.is_reachable:
                return
            handler = frame.handler
            loop_count = len(frame.loops)
            try:
                self.at(node)
                compile_node = getattr(self, f"_run_{type(node).__name__.lower()}", None)
                if compile_node is None:
                    raise UnsupportedError(advice_on(node))
                compile_node(node)
            except UnsupportedError as error:
                self.frame = frame
                frame.handler = handler
                del frame.loops[loop_count:]
                self.note_obstacle(error, node)

    def _run_pass(self, node: ast.stmt) -> None:
        pass

    _run_nonlocal = _run_pass

    def _run_expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.evaluate(node.value)

    def _run_return(self, node: ast.Return) -> None:
        self.jump(self.frame.returns, self.evaluate(node.value) if node.value else NONE)

    # Assignments

    def _run_assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def assign(self, target: ast.expr, value: Value) -> None:
        """Compile `target = value`."""
        if isinstance(target, ast.Tuple | ast.List):
            self.at(target)
            count = len(target.elts)
            stars = [at for at, each in enumerate(target.elts) if isinstance(each, ast.Starred)]
            unpacked = self.dispatch(lambda each: self.unpacked(count, stars, each), value)
            for each, item in zip(target.elts, self.items_of(unpacked, count), strict=True):
                self.assign(each.value if isinstance(each, ast.Starred) else each, item)
        else:
            self._target_of(target).write(value)

    def _target_of(self, node: ast.expr) -> _Target:
        """Evaluate the parts of a target, which `+=` and its like must do only once."""
        match node:
            case ast.Name(name):
                return _Target(partial(self.evaluate, node), partial(self.set_variable, name))
            case ast.Attribute():
                owner = self.evaluate(node.value)
                self.at(node)
                return _Target(
                    partial(attributes.read, self, owner, node.attr),
                    partial(attributes.write, self, owner, node.attr),
                )
            case ast.Subscript():
                container, index = self.evaluate(node.value), self.evaluate(node.slice)
                self.at(node)
                return _Target(
                    partial(operators.read_item, self, container, index),
                    partial(operators.write_item, self, container, index),
                )
        raise UnsupportedError(advice_on(node))

    @staticmethod
    def items_of(unpacked: Value, count: int) -> list[Value]:
        return [NO_VALUE] * count if unpacked.type is NEVER else unpacked.items

    def unpacked(self, count: int, stars: Sequence[int], value: Value) -> Value:
        """Return a tuple with an item for each of so many targets. `stars` is where one has a *."""
        is_sequence = is_a(value.type, list | tuple | str | range)
        is_indexed = is_sequence and classes.iterates_as_usual(value.type)
        if is_indexed and is_tuple(value.type) and not stars and len(value.items) == count:
            return struct_of(tuple, value.items)
        row = value if is_indexed and not stars else self.call(list, value)
        relation = operator.ge if stars else operator.eq
        least = word(count - len(stars))
        fits = operators.binary(self, relation, self.call(len, row), least)
        if self.call(primitives.guard, fits).type is NEVER:
            return NO_VALUE
        indexes = list(map(word, range(count)))
        if stars:  # Python allows only one. The targets after it count from the end.
            star = stars[0]
            after = count - star - 1
            indexes[star] = struct_of(Slice, [word(star), word(-after) if after else NONE, NONE])
            indexes[star + 1 :] = map(word, range(-after, 0))
        return self._struct(tuple, [operators.read_item(self, row, index) for index in indexes])

    def _run_augassign(self, node: ast.AugAssign) -> None:
        target = self._target_of(node.target)
        target.write(self.operate(node, target.read(), self.evaluate(node.value)))

    def _run_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript):
                raise UnsupportedError(
                    "Compiled code deletes only items of lists and dictionaries."
                )
            container, index = self.evaluate(target.value), self.evaluate(target.slice)
            self.at(target)
            operators.delete_item(self, container, index)

    # Branches

    def _run_if(self, node: ast.If) -> None:
        yes, no, end = Label(), Label(), Label()
        self.branch(node.test, yes, no)
        for label, body in ((yes, node.body), (no, node.orelse)):
            self.arrive(label)
            self.run(body)
            self.jump(end)
        self.arrive(end)
