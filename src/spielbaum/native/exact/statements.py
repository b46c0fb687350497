"""Statements, and a function's body as a whole."""

import ast
import enum
import operator
from collections.abc import Callable, Sequence
from typing import Any

from spielbaum.native.exact import attributes, classes, memory, operators, types
from spielbaum.native.exact.builder import Edge, Frame, Label, Loop, phi
from spielbaum.native.exact.calls import is_generator
from spielbaum.native.exact.expressions import Expressions, advice_on
from spielbaum.native.exact.library import primitives
from spielbaum.native.exact.library.ranges import Slice
from spielbaum.native.exact.types import NEVER, Static, Struct, Type, UnsupportedError, join
from spielbaum.native.exact.values import (
    NO_VALUE,
    NONE,
    UNBOUND,
    UNKNOWN,
    Value,
    is_a,
    is_tuple,
    struct_of,
    word,
)
from spielbaum.native.faults import CAUSE_BITS, EXCEPTIONS, Cause
from spielbaum.native.marks import MISSING

MOST_TURNS = 50_000_000  # Of the `while` loops in one call of a user's function.
_MOST_FRAMES = 24
_NEW, _RUNNING, _SPENT = range(3)  # What a generator's flag holds.
_CAUSES = {exception: cause for cause, exception in EXCEPTIONS.items()}


class Statements(Expressions):
    def run_function(self, values: Sequence[Value]) -> Value:
        """Compile the frame's function with these arguments, and return its result."""
        definition, frame = self.definition, self.frame
        own = [definition.own_name] if definition.own_name in definition.used else []
        names = [*definition.free, *own, *definition.signature.parameters]
        given = dict(zip(names, values, strict=True))
        for name in sorted(definition.boxed):
            given[name] = self.new_box(name, given.get(name, UNBOUND))
        self.variables |= {(frame.number, str(name)): value for name, value in given.items()}
        try:
            self.run(definition.body)
            self.jump(frame.returns, NONE)
        finally:
            del self.open_frames[frame.number :]
        return self.arrive(frame.returns)

    def run(self, statements: Sequence[ast.stmt]) -> None:
        frame = self.frame
        for node in statements:
            if not self.is_reachable:
                return
            handler, loops = frame.handler, len(frame.loops)
            try:
                self.at(node)
                compile_node = getattr(self, f"_run_{type(node).__name__.lower()}", None)
                if compile_node is None:
                    raise UnsupportedError(advice_on(node))
                compile_node(node)
            except UnsupportedError as error:
                self.frame, frame.handler = frame, handler
                del frame.loops[loops:]
                self.note_obstacle(error, node)

    def _run_pass(self, node: ast.stmt) -> None:
        pass

    _run_nonlocal = _run_pass

    def _run_expr(self, node: ast.Expr) -> None:
        match node.value:
            case ast.Constant():
                pass
            case ast.Yield(item):
                self._yield(self.evaluate(item) if item else NONE)
            case ast.YieldFrom(items):
                self.iterate(self.evaluate_fresh(items), node, self._yield)
            case other:
                self.evaluate(other)

    def _run_return(self, node: ast.Return) -> None:
        self.jump(self.frame.returns, self.evaluate(node.value) if node.value else NONE)

    # Assignments

    def _run_assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            self.at(target)
            unpacked = self.dispatch(lambda each: self._unpacked(target.elts, each), value)
            items = [NO_VALUE] * len(target.elts) if unpacked.type is NEVER else unpacked.items
            for each, item in zip(target.elts, items, strict=True):
                self.assign(each.value if isinstance(each, ast.Starred) else each, item)
        else:
            self._place(target)[1](value)

    def _place(self, target: ast.expr) -> tuple[Callable[[], Value], Callable[[Value], object]]:
        """Evaluate the parts of a target once, and return the ways to read and to set it."""
        match target:
            case ast.Name(name):
                return lambda: self.evaluate(target), lambda value: self.set_variable(name, value)
            case ast.Attribute(owner_node, name):
                owner = self.evaluate(owner_node)
                self.at(target)
                return lambda: attributes.read(self, owner, name), lambda value: attributes.write(
                    self, owner, name, value
                )
            case ast.Subscript(container_node, index_node):
                container, index = self.evaluate(container_node), self.evaluate(index_node)
                self.at(target)
                return lambda: operators.read_item(
                    self, container, index
                ), lambda value: operators.write_item(self, container, index, value)
        raise UnsupportedError(advice_on(target))

    def _unpacked(self, targets: Sequence[ast.expr], value: Value) -> Value:
        """Return a tuple with an item for each target."""
        stars = [at for at, each in enumerate(targets) if isinstance(each, ast.Starred)]
        is_indexed = is_a(value.type, list | tuple | str | range) and classes.is_in_library(
            classes.find_member(value.type, "__iter__")
        )
        if is_indexed and is_tuple(value.type) and not stars and len(value.items) == len(targets):
            return struct_of(tuple, value.items)
        row = value if is_indexed and not stars else self.call(list, value)
        fits = operators.binary(
            self,
            operator.ge if stars else operator.eq,
            self.call(len, row),
            word(len(targets) - len(stars)),
        )
        if self.call(primitives.guard, fits).type is NEVER:
            return NO_VALUE
        indexes = [
            word(at - len(targets) if stars and at > stars[0] else at) for at in range(len(targets))
        ]
        for at in stars:
            after = len(targets) - at - 1
            indexes[at] = struct_of(Slice, [word(at), word(-after) if after else NONE, NONE])
        return self._struct(tuple, [operators.read_item(self, row, index) for index in indexes])

    def _run_augassign(self, node: ast.AugAssign) -> None:
        read, write = self._place(node.target)
        write(self.operate(node, read(), self.evaluate(node.value)))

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

    def _run_match(self, node: ast.Match) -> None:
        subject, end = self.evaluate(node.subject), Label()
        for case in node.cases:
            failed, chosen = Label(), Label()
            self._match(case.pattern, subject, failed)
            if case.guard:
                self.branch(case.guard, chosen, failed)
                self.arrive(chosen)
            self.run(case.body)
            self.jump(end)
            self.arrive(failed)
        self.jump(end)
        self.arrive(end)

    def _match(self, pattern: ast.pattern, subject: Value, failed: Label) -> None:
        """Go on if the subject fits the pattern. As in Python, only then are its names bound."""
        bindings = list(
            dict.fromkeys(
                each.name
                for each in ast.walk(pattern)
                if isinstance(each, ast.MatchAs) and each.name
            )
        )
        found = self._captures(pattern, subject, failed)
        for name in bindings if self.is_reachable else ():
            self.set_variable(name, found[name])

    def _captures(self, pattern: ast.pattern, subject: Value, failed: Label) -> dict[str, Value]:
        def require(truth: Value) -> None:
            fits = Label()
            self.jump_on(operators.truth(self, truth), fits, failed)
            self.arrive(fits)

        match pattern:
            case ast.MatchValue(value):
                require(operators.binary(self, operator.eq, subject, self.evaluate(value)))
            case ast.MatchSingleton(value):
                require(operators.identical(self, subject, self.constant(value)))
            case ast.MatchAs(inner, name):
                return (self._captures(inner, subject, failed) if inner else {}) | (
                    {name: subject} if name else {}
                )
            case ast.MatchOr(choices) if not any(
                getattr(each, "name", None) for each in ast.walk(pattern)
            ):
                matched = Label()
                for choice in choices:
                    other = Label()
                    self._captures(choice, subject, other)
                    self.jump(matched)
                    self.arrive(other)
                self.jump(failed)
                self.arrive(matched)
            case ast.MatchSequence(inner):
                if any(
                    is_a(each, range)
                    or (classes.is_users_class(each.python) and not is_tuple(each))
                    for each in subject.type.members
                ):
                    self.refuse("match a sequence with", subject)
                require(self.truth_of_tags(subject, lambda each: classes.is_sequence(each)))
                row = self._those(subject, classes.is_sequence)
                require(operators.binary(self, operator.eq, self.call(len, row), word(len(inner))))
                found: dict[str, Value] = {}
                for at, each in enumerate(inner):
                    found |= self._captures(each, operators.read_item(self, row, word(at)), failed)
                return found
            case _:
                raise UnsupportedError(
                    "Compiled code matches values, and sequences of a fixed length. Use `if`."
                )
        return {}

    def _those(self, value: Value, is_wanted: Callable[[Type], bool]) -> Value:
        """Return the value without the members of its union that have just been ruled out."""
        return self.dispatch(lambda each: each if is_wanted(each.type) else self.give_up(), value)

    # Exceptions

    def _run_raise(self, node: ast.Raise) -> None:
        call = node.exc if isinstance(node.exc, ast.Call) else None
        cls = self.evaluate(call.func if call else node.exc).known if node.exc else Exception
        self.at(node)
        is_plain = not node.cause and not (call and call.keywords)
        self._raise(
            cls if isinstance(cls, type) else Exception, call.args if call else [], is_plain
        )

    def _run_assert(self, node: ast.Assert) -> None:
        if __debug__:
            holds, fails = Label(), Label()
            self.branch(node.test, holds, fails)
            self.arrive(fails)
            self.at(node)
            self._raise(AssertionError, [node.msg] if node.msg else [], True)
            self.arrive(holds)

    def _raise(self, cls: type, arguments: Sequence[ast.expr], is_plain: bool) -> None:
        """The arguments are left to plain Python, so a message may be formatted in any way."""
        texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
        if self.is_reachable and self.frame.is_users:
            message = self.program.c_string(": ".join([cls.__name__, *texts]))
            self.write_context("message", message, types.POINTER)
        is_exact = is_plain and len(texts) == len(arguments)
        self.fail(
            _CAUSES[cls]
            if is_exact and cls in _CAUSES
            else Cause.RAISED
            if self.frame.is_users
            else Cause.GUARD
        )

    def _run_try(self, node: ast.Try) -> None:
        if node.finalbody or any(each.name for each in node.handlers):
            raise UnsupportedError(
                "Compiled code has `try` only with `except` and `else`, and no `as`."
            )
        outer, caught, end = self.frame.handler, Label(), Label()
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
            self.leave(fault.part)
        self.arrive(end)

    def _catches(self, handler: ast.ExceptHandler, fault: Value) -> Value:
        caught = self.evaluate(handler.type).known if handler.type else BaseException
        try:
            causes = sum(
                1 << cause for cause, each in EXCEPTIONS.items() if issubclass(each, caught)
            )
        except TypeError:
            raise UnsupportedError("Compiled code needs constant classes after `except`.") from None
        cause = self.emit(f"and i64 {fault.part}, {2**CAUSE_BITS - 1}")
        return self.boolean(
            self.emit(f"trunc i64 {self.emit(f'lshr i64 {causes}, {cause}')} to i1")
        )

    # Loops

    def _run_break(self, node: ast.Break) -> None:
        self.jump(self.frame.loops[-1].end)

    def _run_continue(self, node: ast.Continue) -> None:
        self.jump(self.frame.loops[-1].next_turn)

    def _run_body(self, body: Sequence[ast.stmt], end: Label) -> None:
        next_turn = Label()
        self.frame.loops.append(Loop(next_turn, end))
        self.run(body)
        self.frame.loops.pop()
        self.jump(next_turn)
        self.arrive(next_turn)

    def _run_while(self, node: ast.While) -> None:
        done, end = Label(), Label()

        def turn() -> None:
            goes_on = Label()
            self.branch(node.test, goes_on, done)
            self.arrive(goes_on)
            if self.frame.is_users and self.is_reachable:
                self.at(node)
                turns = self.emit(f"add i64 {self.load(types.INT, self.turns).part}, 1")
                self.store(word(turns), self.turns)
                self.require_that(f"ult i64 {turns}, {MOST_TURNS}", Cause.ENDLESS_LOOP)
            self._run_body(node.body, end)

        self._repeat(node, turn)
        self.arrive(done)
        self.run(node.orelse)
        self.jump(end)
        self.arrive(end)

    def _repeat(self, node: ast.While, turn: Callable[[], None]) -> None:
        """Compile a loop again and again, until its head holds all that a turn brings back."""
        carried: dict[Any, Type] = self.program.carried_by((self.open_frames[-1].path, node))
        while True:
            begin, edges = self.mark(), Label()
            for key, kind in carried.items():
                carried[key] = join(kind, self.variables.get(key, UNBOUND).type)
            self.jump(edges)
            head = self.block = self.new_block()
            at_head = self.variables | {key: self.new_value(kind) for key, kind in carried.items()}
            self.variables, self.is_reachable = dict(at_head), True
            turn()
            self.jump(edges)
            if not _widen(carried, at_head, edges[1:]):
                break
            self.go_back(begin)
        for key, kind in carried.items():
            columns = zip(
                *self.cast_on_edges(
                    edges, [each.variables.get(key, UNBOUND) for each in edges], kind
                ),
                strict=True,
            )
            head.lines[:0] = [
                phi(name, part_type, edges, column)
                for name, part_type, column in zip(
                    at_head[key].parts, kind.parts, columns, strict=True
                )
            ]
        for edge in edges:
            edge.block.end = f"br label %{head.name}"

    def _run_for(self, node: ast.For) -> None:
        end = Label()

        def turn(item: Value) -> None:
            try:
                self.assign(node.target, item)
            except UnsupportedError as error:
                self.note_obstacle(error, node)
            self._run_body(node.body, end)

        if (
            isinstance(node.iter, ast.Call)
            and getattr(node.iter.func, "id", "") == "unrolled"
            and not self.frame.is_users
        ):
            count = self.evaluate(node.iter.args[0])
            if count.known is UNKNOWN:
                self.iterate(self.call(range, count), node, turn)
            for index in () if count.known is UNKNOWN else range(count.known):
                if self.is_reachable:
                    turn(word(index))
        else:
            self.iterate(self.evaluate_for_reading(node.iter), node, turn)
        self.run(node.orelse)
        self.jump(end)
        self.arrive(end)

    def iterate(self, items: Value, node: ast.stmt, consumer: Callable[[Value], None]) -> None:
        """Compile the generator's body right here, with the consumer's in the place of `yield`."""
        end, was_reachable = Label(), self.is_reachable
        for case in self.cases(items) if was_reachable else ():
            self.at(node)
            if is_generator(case.type):
                self._run_generator(case, node, consumer)
            elif isinstance(case.type, Static) and isinstance(case.known, enum.EnumType):
                self.iterate(self.members_of(case.known), node, consumer)
            elif (method := classes.find_member(case.type, "__iter__")) is not MISSING:
                self.iterate(
                    self.dispatch(
                        lambda each: (
                            each if is_generator(each.type) else self.refuse("run over", each)
                        ),
                        self.call(method, case),
                    ),
                    node,
                    consumer,
                )
            elif case.type is NEVER:
                self.give_up()
                if self.is_reachable:
                    consumer(NO_VALUE)  # Only to find the obstacles in the loop.
            elif len(items.type.members) > 1:
                self.fail(Cause.GUARD)
            else:
                self.refuse("run over", case)
            self.jump(end)
        self.arrive(end)

    def _run_generator(
        self, generator: Value, node: ast.stmt, consumer: Callable[[Value], None]
    ) -> None:
        assert isinstance(generator.type, Struct)
        flag, *values = generator.items
        if flag.type is types.NONE:
            return self._inline(generator.type, values, node, consumer)
        spent, new = Label(), Label()
        for case in self.cases(flag):
            if case.type is not types.NONE:
                progress, unspent = memory.read_field(self, case, "value"), Label()
                self.jump_on(
                    operators.binary(self, operator.eq, progress, word(_SPENT)), spent, unspent
                )
                self.arrive(unspent)
                self.call(
                    primitives.guard, operators.binary(self, operator.eq, progress, word(_NEW))
                )
                memory.write_field(self, case, "value", word(_RUNNING))
            self.jump(new)
        self.arrive(new)
        if self.is_reachable:
            self._inline(generator.type, values, node, consumer)
            self.dispatch(
                lambda each: (
                    NONE
                    if each.type is types.NONE
                    else attributes.set_field(self, each, "value", word(_SPENT))
                ),
                flag,
            )
        self.jump(spent)
        self.arrive(spent)
        return None

    def _inline(
        self,
        kind: Struct,
        values: Sequence[Value],
        node: ast.stmt,
        consumer: Callable[[Value], None],
    ) -> None:
        outer, definition = self.frame, kind.form.definition
        callers = outer.callers()
        if len(callers) > _MOST_FRAMES or (not definition.is_ours and definition in callers):
            raise UnsupportedError(
                "Compiled code has no generator that calls itself. Return a list."
            )

        def consume(item: Value) -> None:
            self.frame = outer
            consumer(item)
            self.frame = inner

        path = f"{self.open_frames[-1].path}/{id(node)}:{kind.key}"
        inner = Frame(
            definition,
            path,
            len(self.open_frames),
            outer.place,
            outer.level,
            outer.handler,
            consumer=consume,
            caller=outer,
        )
        self.frame = inner
        self.open_frames.append(inner)
        self.run_function(values)
        self.frame = outer

    def _yield(self, item: Value) -> None:
        assert self.frame.consumer is not None
        if self.is_reachable:
            self.frame.consumer(item)


def _widen(carried: dict[Any, Type], at_head: dict[Any, Value], edges: Sequence[Edge]) -> bool:
    """Let a loop's head hold what these edges bring, and tell whether it did not already."""
    has_widened = False
    for edge in edges:
        for key, value in edge.variables.items():
            if value is not at_head.get(key):
                joined = join(carried.get(key, NEVER), value.type)
                has_widened |= key not in carried or joined.key != carried[key].key
                carried[key] = joined
    return has_widened
