"""The statements `raise`, `assert` and `try`. An exception is a fault with one of a few causes."""

import ast
from collections.abc import Sequence

from spielbaum.native.exact import types
from spielbaum.native.exact.builder import Label
from spielbaum.native.exact.statements import Statements
from spielbaum.native.exact.types import UnsupportedError
from spielbaum.native.exact.values import Value
from spielbaum.native.faults import CAUSE_BITS, EXCEPTIONS, Cause

_CAUSES = {exception: cause for cause, exception in EXCEPTIONS.items()}


class Exceptions(Statements):
    def _run_raise(self, node: ast.Raise) -> None:
        call = node.exc if isinstance(node.exc, ast.Call) else None
        named = call.func if call else node.exc
        known = self.evaluate(named).known if named else None
        self.at(node)
        cls = known if isinstance(known, type) else Exception
        is_plain = not node.cause and not (call and call.keywords)
        self._raise(cls, call.args if call else [], is_plain)

    def _run_assert(self, node: ast.Assert) -> None:
        if __debug__:
            holds, fails = Label(), Label()
            self.branch(node.test, holds, fails)
            self.arrive(fails)
            self.at(node)
            self._raise(AssertionError, [node.msg] if node.msg else [], is_plain=True)
            self.arrive(holds)

    def _raise(self, cls: type, arguments: Sequence[ast.expr], is_plain: bool) -> None:
        """End with a fault. No argument is evaluated, so a message may be formatted in any way."""
        texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
        if self.is_reachable and self.frame.is_users:
            message = self.program.c_string(": ".join([cls.__name__, *texts]))
            self.write_context("message", message, types.POINTER)
        is_exact = is_plain and len(texts) == len(arguments)
        if is_exact and cls in _CAUSES:
            self.fail(_CAUSES[cls])
        else:
            self.fail(Cause.RAISED if self.frame.is_users else Cause.GUARD)

    def _run_try(self, node: ast.Try) -> None:
        if node.finalbody:
            raise UnsupportedError("Compiled code has no `finally`. Put its work after the `try`.")
        if any(map(self._uses_the_exception, node.handlers)):
            raise UnsupportedError("Compiled code cannot look at an exception. Leave out the `as`.")
        if self.frame.consumer and not all(map(self._lets_generators_end, node.handlers)):
            raise UnsupportedError("In a generator, name the exceptions after `except`.")
        outer = self.frame.handler
        caught, end = Label(), Label()
        self.frame.handler = caught
        self.run(node.body)
        self.frame.handler = outer
        self.run(node.orelse)
        self.jump(end)
        fault = self.arrive(caught)
        for handler in node.handlers if self.is_reachable else ():
            fits, other = Label(), Label()
            self.jump_on(self._catches(handler, fault), fits, other)
            self.arrive(fits)
            self.write_context("message", "0")
            self.run(handler.body)
            self.jump(end)
            self.arrive(other)
        if self.is_reachable:
            self.leave(self._uncaught(fault))
        self.arrive(end)

    def _uses_the_exception(self, handler: ast.ExceptHandler) -> bool:
        """Tell whether the name after `as` stands anywhere else than in `as` and `raise`."""
        definition = self.definition
        nodes = [node for statement in definition.body for node in ast.walk(statement)]
        raised = {each for node in nodes if isinstance(node, ast.Raise) for each in ast.walk(node)}
        names = {each.id for each in nodes if isinstance(each, ast.Name) and each not in raised}
        inner = (closure.definition.used for closure in definition.closures)
        return handler.name in names.union(definition.free, *inner)

    def _lets_generators_end(self, handler: ast.ExceptHandler) -> bool:
        """Tell whether the clause leaves alone the exception with which Python closes one."""
        return not issubclass(GeneratorExit, self._named_by(handler))

    def _named_by(self, handler: ast.ExceptHandler) -> tuple[type, ...]:
        named = self.evaluate(handler.type).known if handler.type else BaseException
        classes = named if isinstance(named, tuple) else (named,)
        if not all(isinstance(each, type) for each in classes):
            raise UnsupportedError("Compiled code needs constant classes after `except`.")
        return classes

    def _uncaught(self, fault: Value) -> str:
        """Return the fault to pass on. Only Python can tell who takes an unknown exception."""
        is_unknown = self._has_cause(fault, [Cause.RAISED, Cause.RAISED_IN_KERNEL])
        place = self.emit(f"and i64 {fault.part}, {-(2**CAUSE_BITS)}")
        as_guard = self.emit(f"or i64 {place}, {Cause.GUARD}")
        return self.select(is_unknown, "i64", as_guard, fault.part)

    def _catches(self, handler: ast.ExceptHandler, fault: Value) -> Value:
        """Return whether the fault stands for an exception that this clause names."""
        caught = self._named_by(handler)
        causes = [cause for cause, each in EXCEPTIONS.items() if issubclass(each, caught)]
        return self.boolean(self._has_cause(fault, causes))

    def _has_cause(self, fault: Value, causes: Sequence[Cause]) -> str:
        cause = self.emit(f"and i64 {fault.part}, {2**CAUSE_BITS - 1}")
        bit_for_each = sum(1 << each for each in causes)
        shifted = self.emit(f"lshr i64 {bit_for_each}, {cause}")
        return self.emit(f"trunc i64 {shifted} to i1")
