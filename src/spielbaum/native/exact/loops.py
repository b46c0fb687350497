"""Loops, and the generators that are compiled into the loops that run over them."""

import ast
import enum
import operator
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from spielbaum.native.exact import attributes, classes, objects, operators, types
from spielbaum.native.exact.builder import (
    ALLOCATES,
    CALLS_A_KERNEL,
    RECURSES,
    Edge,
    Frame,
    Label,
    Loop,
    phi,
)
from spielbaum.native.exact.library import primitives
from spielbaum.native.exact.scopes import Definition, is_generator
from spielbaum.native.exact.statements import Statements
from spielbaum.native.exact.types import NEVER, Static, Struct, Type, UnsupportedError, join
from spielbaum.native.exact.values import NO_VALUE, NONE, UNBOUND, UNKNOWN, Value, word
from spielbaum.native.faults import Cause
from spielbaum.native.marks import MISSING

Consumer = Callable[[Value], None]
"""It compiles what a loop does with one item."""

MOST_TURNS = 50_000_000  # Of the `while` loops in one call of a user's function.
_MOST_FRAMES = 24
_MAY_COLLECT = ALLOCATES, CALLS_A_KERNEL, RECURSES
_NEW, _RUNNING, _SPENT = range(3)  # What a generator's flag holds.


class Loops(Statements):
    def _run_break(self, node: ast.Break) -> None:
        self.jump(self.frame.loops[-1].end)

    def _run_continue(self, node: ast.Continue) -> None:
        self.jump(self.frame.loops[-1].next_turn)

    def _loop_body(self, body: Sequence[ast.stmt], end: Label) -> None:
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
            self._loop_body(node.body, end)

        self._repeat(node, turn)
        self.arrive(done)
        self.run(node.orelse)
        self.jump(end)
        self.arrive(end)

    def _repeat(self, node: ast.While, turn: Callable[[], None]) -> None:
        """Compile a loop again and again, until its head holds all that a turn brings back."""
        carried = self.program.carried_by((self.open_frames[-1].path, node))
        while True:
            begin = self.savepoint()
            edges = Label()
            for key, kind in carried.items():
                carried[key] = join(kind, self.variables.get(key, UNBOUND).type)
            self.jump(edges)
            head = self.new_block()
            at_head = self.variables | {key: self.new_value(kind) for key, kind in carried.items()}
            self.resume(head, at_head)
            turn()
            notes = (note for block in self.blocks[begin.block_count :] for note in block.notes)
            if self.is_reachable and any(note in _MAY_COLLECT for note in notes):
                self.keep_variables_alive()
            self.jump(edges)
            if not _widen(carried, at_head, edges[1:]):
                break
            self.go_back(begin)
        for key, kind in carried.items():
            values = [edge.variables.get(key, UNBOUND) for edge in edges]
            columns = zip(*self.cast_on_edges(edges, values, kind), strict=True)
            parts = zip(at_head[key].parts, kind.parts, columns, strict=True)
            head.lines[:0] = [phi(name, part, edges, column) for name, part, column in parts]
        for edge in edges:
            edge.block.end = f"br label %{head.name}"

    def _run_for(self, node: ast.For) -> None:
        end = Label()

        def turn(item: Value) -> None:
            try:
                self.assign(node.target, item)
            except UnsupportedError as error:
                self.note_obstacle(error, node)
            self._loop_body(node.body, end)

        match node.iter:
            case ast.Call(ast.Name("unrolled"), [count]) if not self.frame.is_users:
                self._unroll(self.evaluate(count), node, turn)
            case items:
                self.iterate(self.evaluate_for_reading(items), node, turn)
        self.run(node.orelse)
        self.jump(end)
        self.arrive(end)

    def _unroll(self, count: Value, node: ast.For, turn: Consumer) -> None:
        """Compile the turn once for each index, or as a loop if their count is no constant."""
        if count.known is UNKNOWN:
            self.iterate(self.call(range, count), node, turn)
            return
        for index in range(count.known):
            if self.is_reachable:
                turn(word(index))

    # Generators

    def _run_expr(self, node: ast.Expr) -> None:
        match node.value:
            case ast.Yield(item):
                self._yield(self.evaluate(item) if item else NONE)
            case ast.YieldFrom(items):
                self.iterate(self.evaluate_fresh(items), node, self._yield)
            case _:
                super()._run_expr(node)

    def iterate(self, items: Value, node: ast.stmt, consumer: Consumer) -> None:
        """Compile the generator's body right here, with the consumer's in the place of `yield`."""
        end = Label()
        for case in self.cases(items) if self.is_reachable else ():
            self.at(node)
            if is_generator(case.type):
                self._drain(case, node, consumer)
            elif isinstance(case.type, Static) and isinstance(case.known, enum.EnumType):
                self.iterate(self.members_of(case.known), node, consumer)
            elif (method := classes.find_member(case.type, "__iter__")) is not MISSING:
                generator = self.dispatch(self._as_generator, self.call(method, case))
                self.iterate(generator, node, consumer)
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

    def _as_generator(self, value: Value) -> Value:
        return value if is_generator(value.type) else self.refuse("run over", value)

    def _drain(self, generator: Value, node: ast.stmt, consumer: Consumer) -> None:
        """Run over a generator. One that is spent gives nothing, and one that has begun a fault."""
        assert isinstance(generator.type, Struct)
        flag, *values = generator.items
        if flag.type is types.NONE:
            self._inline(generator.type, values, node, consumer)
            return
        spent, new = Label(), Label()
        for case in self.cases(flag):
            if case.type is not types.NONE:
                self._begin(case, spent)
            self.jump(new)
        self.arrive(new)
        if self.is_reachable:
            key = (
                self.frame.number,
                f"flag {id(node)}",
            )  # Only variables outlast a coroutine's pause.
            self.variables[key] = flag
            self._inline(generator.type, values, node, consumer)
            self.dispatch(self._note_spent, self.variables.pop(key, NO_VALUE))
        self.jump(spent)
        self.arrive(spent)

    def _begin(self, flag: Value, spent: Label) -> None:
        """Jump to the label if the flag's generator is spent, and else note that it runs."""
        progress = objects.read_field(self, flag, "value")
        unspent = Label()
        self.jump_on(operators.binary(self, operator.eq, progress, word(_SPENT)), spent, unspent)
        self.arrive(unspent)
        self.call(primitives.guard, operators.binary(self, operator.eq, progress, word(_NEW)))
        objects.write_field(self, flag, "value", word(_RUNNING))

    def _note_spent(self, flag: Value) -> Value:
        if flag.type is types.NONE:
            return NONE
        return attributes.set_field(self, flag, "value", word(_SPENT))

    def _inline(
        self, kind: Struct, values: Sequence[Value], node: ast.stmt, consumer: Consumer
    ) -> None:
        """Compile a generator's body in a frame of its own, within that of the loop."""
        outer = self.frame
        definition = kind.form.definition
        callers = outer.callers()
        if len(callers) > _MOST_FRAMES:
            raise UnsupportedError("These generators nest too deeply. Put list(...) round one.")
        if not definition.is_ours and definition in callers:
            self.iterate(self.as_coroutine(definition, values), node, consumer)
            return

        def consume(item: Value) -> None:
            self.frame = outer
            consumer(item)
            self.frame = inner

        path = f"{self.open_frames[-1].path}/{id(node)}:{kind.key}"
        inner = Frame(
            definition,
            path,
            number=len(self.open_frames),
            place=outer.place,
            widening=outer.widening,
            handler=outer.handler,
            consumer=consume,
            caller=outer,
        )
        self.frame = inner
        self.open_frames.append(inner)
        self.run_function(values)
        self.frame = outer

    @abstractmethod
    def as_coroutine(self, definition: Definition, values: Sequence[Value]) -> Value:
        """Return a generator of ours that runs a user's, which calls itself, as a function."""

    def _yield(self, item: Value) -> None:
        assert self.frame.consumer is not None
        if self.is_reachable:
            self.frame.consumer(self.kept(item))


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
