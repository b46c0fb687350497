"""The ground on which operations are compiled: branches, variables, faults and the heap."""

import ast
import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from spielbaum.native.context_fields import HAS_POINTERS, OFFSETS
from spielbaum.native.exact import types
from spielbaum.native.exact.allocation import ALLOCATE, ALLOCATE_DECLARED
from spielbaum.native.exact.assembly import LIKELY, Assembly, Block, in_region
from spielbaum.native.exact.scopes import Definition
from spielbaum.native.exact.types import NEVER, Object, Type, Union, UnsupportedError, join_all
from spielbaum.native.exact.values import NO_VALUE, UNBOUND, UNKNOWN, Value, flag, word
from spielbaum.native.faults import CAUSE_BITS, Cause, place_of

Variables = dict[tuple[int, str], Value]
"""The values of the variables, by the number of their frame and their name."""
_EXACT = __name__.rpartition(".")[0]
CONTEXT_REGION = "context"  # The headers of the heap's chunks lie in it too.
MOST_BYTES = 2**40  # Of one buffer or array.
# A block's notes say with these what its code does.
ALLOCATES = "allocates"
CALLS_A_KERNEL = "calls a kernel"
ANY_ORDER = "runs over a set in any order"
KEEPS = "keeps an object"
RECURSES = "recurses"
WRITES_NUMBERS = "writes numbers"


class Edge(NamedTuple):
    """A jump from the end of a block, with the variables there and a value that it carries."""

    block: Block
    variables: Variables
    value: Value


class Label(list[Edge]):
    """A place that has not been reached yet, with the edges that lead to it."""


class Loop(NamedTuple):
    """The places to which `continue` and `break` jump."""

    next_turn: Label
    end: Label


class Widening(NamedTuple):
    """How often each of the faults that a wider type avoids has been met at one place."""

    overflows: int
    negative_powers: int


NOT_WIDENED = Widening(0, 0)


class Savepoint(NamedTuple):
    """All that is needed in order to undo what is compiled after it."""

    block: Block
    line_count: int
    note_count: int
    block_count: int
    variables: Variables
    frame: "Frame"


@dataclass
class Frame:
    """A function at work. A generator's frame lies within that of the loop that runs over it."""

    definition: Definition | None
    path: str
    """It names the frame alike each time that the program is compiled."""
    number: int = 0
    """How many frames were open when it began."""
    place: int = 0
    """The place of its faults. In one of our functions it is that of the user's call."""
    widening: Widening = NOT_WIDENED
    """How often the integers of that call have been widened."""
    handler: Label | None = None
    """Where faults go within a `try` statement."""
    site: object = None
    """What is being compiled, usually a node. The objects made there have a type of their own."""
    returns: Label = field(default_factory=Label)
    loops: list[Loop] = field(default_factory=list)
    consumer: Callable[[Value], None] | None = None
    """In a generator, it compiles the body of the loop that takes each item."""
    caller: "Frame | None" = None

    def __post_init__(self) -> None:
        self.is_users = self.definition is not None and not self.definition.is_ours

    def callers(self) -> list[Definition | None]:
        """Return its own function, and those of the frames that run over it."""
        return [self.definition, *(self.caller.callers() if self.caller else ())]


class Manner(NamedTuple):
    """The ways in which a program may be compiled otherwise than usual."""

    takes_any_order: bool = False
    """Whether it may run over a set whose order differs from run to run in Python too."""
    is_a_survey: bool = False
    """Whether it only looks for obstacles, also behind those that leave a value with no type."""


class SharedData(Protocol):
    """What all the functions of a program share."""

    levels: Mapping[int, int]
    """How often each fault has made us widen a type."""
    inference: types.Inference
    manner: Manner

    def object_type(self, site: object, cls: type) -> Object: ...
    def constant(self, value: object) -> Value: ...
    def c_string(self, text: str) -> str: ...
    def table(self, items: Sequence[Value], kind: Type) -> str: ...


class Builder(Assembly, ABC):
    """A function that is being compiled, with its variables at the point that has been reached."""

    def __init__(self, program: SharedData, frame: Frame) -> None:
        super().__init__()
        self.program = program
        self.frame = frame
        self.open_frames = [frame]
        self.variables: Variables = {}
        self.is_reachable = True
        self._guards_only = False

    @abstractmethod
    def call_value(
        self, callee: Value, arguments: Sequence[Value], named: Mapping[str, Value]
    ) -> Value:
        """Compile a call of whatever the value stands for."""

    def call(self, function: object, *arguments: Value) -> Value:
        """Compile a call of one of Python's functions, or one of the library's."""
        return self.call_value(self.constant(function), arguments, {})

    def constant(self, value: object) -> Value:
        return self.program.constant(value)

    def boolean(self, bit: str) -> Value:
        """Return one bit as a bool."""
        return Value(types.BOOL, (self.word_of(bit),))

    def at(self, node: ast.expr | ast.stmt) -> None:
        """Note that what follows is this node's work."""
        frame = self.frame
        frame.site = node
        if frame.definition and frame.is_users:
            frame.place = place_of(frame.definition.function, node)
            levels = self.program.levels
            frame.widening = Widening(
                overflows=levels.get(frame.place | Cause.OVERFLOW, 0),
                negative_powers=levels.get(frame.place | Cause.NEGATIVE_POWER, 0),
            )

    # Branches

    def fork(self, bit: str, weights: str = "") -> tuple[Block, Block]:
        """End the block with a branch, and return the blocks for a set and for a clear bit."""
        yes, no = self.new_block(), self.new_block()
        branch = f"br i1 {bit}, label %{yes.name}, label %{no.name}"
        self.block.end = f"{branch}, {weights}" if weights else branch
        return yes, no

    def jump(self, label: Label, value: Value = NO_VALUE) -> None:
        """End the block with an edge to the label."""
        if self.is_reachable:
            label.append(Edge(self.block, dict(self.variables), value))
        self.is_reachable = False

    def jump_on(self, truth: Value, yes: Label, no: Label) -> None:
        """End the block with an edge to each label that the bool may choose."""
        if not self.is_reachable:
            return
        if truth.known is not UNKNOWN:
            self.jump(yes if truth.known else no)
            return
        bit = "poison" if truth.type is NEVER else self.bit_of(truth.part)
        for label, block in zip((yes, no), self.fork(bit), strict=True):
            label.append(Edge(block, dict(self.variables), NO_VALUE))
        self.is_reachable = False

    def arrive(self, label: Label) -> Value:
        """Go on at the label, and return the value that its edges carry."""
        edges = [self._within_open_frames(edge) for edge in label if not edge.block.is_dropped]
        self.is_reachable = bool(edges)
        if len(edges) == 1:
            self.block, self.variables, value = edges[0]
            return value
        merged = self.new_block()
        if not edges:
            self.block = merged
            return NO_VALUE
        self.variables = {}
        for name in dict.fromkeys(name for edge in edges for name in edge.variables):
            values = [edge.variables.get(name, UNBOUND) for edge in edges]
            self.variables[name] = self._merge(merged, edges, values)
        value = self._merge(merged, edges, [edge.value for edge in edges])
        for edge in edges:
            edge.block.end = f"br label %{merged.name}"
        self.block = merged
        return value

    def _within_open_frames(self, edge: Edge) -> Edge:
        """Return the edge without the variables of the generators that have ended."""
        count = len(self.open_frames)
        if not edge.variables or max(edge.variables)[0] < count:
            return edge
        kept = {key: value for key, value in edge.variables.items() if key[0] < count}
        return Edge(edge.block, kept, edge.value)

    def _merge(self, merged: Block, edges: Sequence[Edge], values: Sequence[Value]) -> Value:
        """Return the one value that stands for those which the edges bring to a block."""
        if all(value is values[0] for value in values):
            return values[0]
        kind = join_all(value.type for value in values)
        columns = zip(*self.cast_on_edges(edges, values, kind), strict=True)
        parts = []
        for part_type, column in zip(kind.parts, columns, strict=True):
            if len(set(column)) == 1:
                parts.append(column[0])
            else:
                parts.append(self.new_name())
                merged.lines.append(phi(parts[-1], part_type, edges, column))
        return Value(kind, tuple(parts))

    def cast_on_edges(
        self, edges: Sequence[Edge], values: Sequence[Value], kind: Type
    ) -> list[tuple[str, ...]]:
        """Cast each value at the end of its edge's block, and return the parts of each."""
        found = []
        for edge, value in zip(edges, values, strict=True):
            self.block = edge.block
            found.append(self.cast(value, kind).parts)
        return found

    def either(
        self, truth: Value, if_true: Callable[[], Value], if_false: Callable[[], Value]
    ) -> Value:
        """Compile the two branches of a choice, and return the value of the one that is taken."""
        yes, no, end = Label(), Label(), Label()
        self.jump_on(truth, yes, no)
        for label, compile_branch in ((yes, if_true), (no, if_false)):
            self.arrive(label)
            if self.is_reachable:
                self.jump(end, compile_branch())
        return self.arrive(end)

    def resume(self, block: Block, variables: Variables) -> None:
        """Go on in this block, with a copy of these variables."""
        self.block = block
        self.variables = dict(variables)
        self.is_reachable = True

    def cases(self, value: Value) -> Iterator[Value]:
        """Yield the value as each member of its union in turn, each in a branch of its own."""
        if not isinstance(value.type, Union):
            yield value
            return
        variables = self.variables
        blocks = [self.new_block() for _ in value.type.members]
        choices = [f"i64 {tag}, label %{each.name}" for tag, each in enumerate(blocks) if tag]
        self.block.end = f"switch i64 {value.part}, label %{blocks[0].name} [{' '.join(choices)}]"
        for member, block in zip(value.type.members, blocks, strict=True):
            self.resume(block, variables)
            yield value.as_member(member)

    def dispatch(self, operation: Callable[..., Value], *operands: Value) -> Value:
        """Compile an operation for each combination of types that its operands may have.

        A combination that it does not support is left to plain Python, as it may never occur.
        """
        kinds = [each.type for each in operands]
        if not self.is_reachable or NEVER in kinds:
            return self.give_up()
        classes = list(map(type, kinds))
        if Union not in classes:
            return operation(*operands)
        at = classes.index(Union)
        end = Label()
        errors: list[UnsupportedError] = []
        for case in self.cases(operands[at]):
            begin = self.savepoint()
            try:
                self.jump(end, self.dispatch(operation, *operands[:at], case, *operands[at + 1 :]))
            except UnsupportedError as error:
                errors.append(error)
                self.go_back(begin)
                self.fail(error.cause)
        if errors and all(edge.value.type is NEVER for edge in end):
            raise errors[0]
        return self.arrive(end) if end else self.give_up()

    def savepoint(self) -> Savepoint:
        block = self.block
        counts = len(block.lines), len(block.notes), len(self.blocks)
        return Savepoint(block, *counts, dict(self.variables), self.frame)

    def go_back(self, saved: Savepoint) -> None:
        """Undo all that has been compiled since the savepoint."""
        for block in self.blocks[saved.block_count :]:
            block.is_dropped = True
        del self.blocks[saved.block_count :]
        # An edge may have left the old block since, so a new one of its name takes its place.
        old = saved.block
        old.is_dropped = True
        new = Block(old.name, old.lines[: saved.line_count], notes=old.notes[: saved.note_count])
        self.blocks = [new if each.name == old.name else each for each in self.blocks]
        self.frame = saved.frame
        self.resume(new, saved.variables)

    # Faults

    def require(self, bit: str, cause: Cause = Cause.GUARD) -> None:
        """End with a fault unless the bit is set."""
        if self._guards_only:
            cause = Cause.GUARD
        self._leave_unless(bit, str(self.frame.place | cause))

    def require_that(self, comparison: str, cause: Cause = Cause.GUARD) -> None:
        """End with a fault unless this comparison of integers holds."""
        self.require(self.emit(f"icmp {comparison}"), cause)

    def pass_on(self, fault: str) -> None:
        """End with a callee's fault, if it has one. Our own functions leave its place to us."""
        is_fine = self.emit(f"icmp eq i64 {fault}, 0")
        if self._guards_only:
            return self.require(is_fine)
        if self.frame.place:
            has_place = self.emit(f"icmp uge i64 {fault}, {2**CAUSE_BITS}")
            placed_here = self.emit(f"or i64 {fault}, {self.frame.place}")
            fault = self.select(has_place, "i64", fault, placed_here)
        return self._leave_unless(is_fine, fault)

    def _leave_unless(self, bit: str, fault: str) -> None:
        if self.frame.handler is None:
            fine = self.new_block()
            self.block.end = f"br i1 {bit}, label %{fine.name}, label %exit, {LIKELY}"
            self.block.fault = fault
        else:
            fine, failed = self.fork(bit, LIKELY)
            self.frame.handler.append(Edge(failed, dict(self.variables), word(fault)))
        self.block = fine

    def fail(self, cause: Cause) -> None:
        """End with a fault at the place that is being compiled."""
        self.leave(str(self.frame.place | cause))

    def leave(self, fault: str) -> None:
        """Hand a fault to the nearest `try` statement, or else to the caller."""
        if self.is_reachable and self.frame.handler is not None:
            self.jump(self.frame.handler, word(fault))
        elif self.is_reachable:
            self.block.end = "br label %exit"
            self.block.fault = fault
        self.block = self.new_block()
        self.is_reachable = False

    def give_up(self) -> Value:
        """End with a fault here. A user's function is compiled on, to find its other obstacles."""
        was_reachable = self.is_reachable
        self.fail(Cause.GUARD)
        self.is_reachable = was_reachable and (self.frame.is_users or self.is_surveying)
        return NO_VALUE

    @property
    def is_surveying(self) -> bool:
        """Whether a survey is in a user's function, or in one of ours on the way to it."""
        definition = self.frame.definition
        is_in_library = definition is not None and definition.function.__module__.startswith(_EXACT)
        return self.program.manner.is_a_survey and not is_in_library

    def refuse(self, what: str, *operands: Value) -> Value:
        """Turn down an operation on these types."""
        if any(each.type is types.NONE for each in operands):
            return self.give_up()  # Python raises an error here, so it is seldom reached.
        kinds = " and ".join(str(each.type) for each in operands)
        raise UnsupportedError(f"Compiled code cannot {what} {kinds}. Write it in another way.")

    @contextlib.contextmanager
    def guards_only(self) -> Iterator[None]:
        """Leave every fault in this block to plain Python, as NumPy's errors are not Python's."""
        before = self._guards_only
        self._guards_only = True
        try:
            yield
        finally:
            self._guards_only = before

    # The context and the heap

    def read_context(self, name: str, kind: Type = types.INT) -> str:
        return self.load(kind, self.offset("%context", OFFSETS[name]), CONTEXT_REGION).part

    def write_context(self, name: str, part: str, kind: Type = types.INT) -> None:
        self.store(Value(kind, (part,)), self.offset("%context", OFFSETS[name]), CONTEXT_REGION)

    def allocate(self, size: int | str, has_pointers: bool) -> str:
        """Return the address of so many new bytes, a multiple of 8. They hold anything."""
        self.block.notes.append(ALLOCATES)
        self.block.notes.append(ALLOCATE_DECLARED)
        # The collector changes no live object. If a pointer's store is put off until after the
        # call, it finds that pointer in a register.
        call = f"call ptr @{ALLOCATE}(ptr %context, i64 {size}, i64 {HAS_POINTERS * has_pointers})"
        address = self.emit(call + in_region(CONTEXT_REGION))
        self.require_that(f"ne ptr {address}, null", Cause.NO_MEMORY)
        return address

    def keep_variables_alive(self) -> None:
        """Make LLVM hold each variable's pointers until here, so that the collector finds them.

        In a loop it might else keep only an address that is worked out from one, and lies outside.
        """
        parts = (part for value in self.variables.values() for part in value.typed_parts)
        self.block.notes.append("declare void @llvm.fake.use(...)")
        for part in dict.fromkeys(each for each in parts if each.startswith("ptr %")):
            self.do(f"call void (...) @llvm.fake.use({part})")

    def new_type(self, cls: type) -> Object:
        """Return the type of the objects of this class that are made at this place."""
        return self.program.object_type((self.frame.path, self.frame.site), cls)

    def truth_of_tags(self, value: Value, holds: Callable[[Type], bool]) -> Value:
        """Return whether the value is of a type for which `holds` is true."""
        if value.type is NEVER:
            return self.give_up()
        tags = [tag for tag, member in enumerate(value.type.members) if holds(member)]
        if len(tags) in (0, len(value.type.members)):
            return flag(bool(tags))
        bit = "false"
        for tag in tags:
            has_tag = self.emit(f"icmp eq i64 {value.part}, {tag}")
            bit = self.emit(f"or i1 {bit}, {has_tag}")
        return self.boolean(bit)

    def require_set(self, value: Value) -> Value:
        """Return the value of a variable or a field, which must have been set."""
        if types.UNBOUND not in value.type.members:
            return value
        end = Label()
        for case in self.cases(value):
            if case.type is types.UNBOUND:
                self.fail(Cause.GUARD)
            self.jump(end, case)
        if end:
            return self.arrive(end)
        self.is_reachable = self.frame.is_users
        return NO_VALUE


def phi(name: str, kind: str, edges: Sequence[Edge], parts: Sequence[str]) -> str:
    """Return the instruction that takes each part if control has come by its edge."""
    pairs = (f"[{part}, %{edge.block.name}]" for edge, part in zip(edges, parts, strict=True))
    return f"{name} = phi {kind} {', '.join(pairs)}"
