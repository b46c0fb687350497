"""One function in LLVM's assembly language, written a line at a time.

Every function takes the context first. It returns a fault, or 0, and then its result.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from spielbaum.native.exact.types import NEVER, Int, Struct, Type, Union, size_of_part
from spielbaum.native.exact.values import Value, parts_of, zeros

LIKELY = '!prof !{!"branch_weights", i32 2000, i32 1}'


@dataclass(eq=False)
class Block:
    """A basic block: its instructions, and the branch or return that ends it."""

    name: str
    lines: list[str] = field(default_factory=list)
    end: str = "unreachable"
    fault: str | None = None
    result: tuple[str, ...] = ()
    """These two are what the function returns if this block leaves it."""
    notes: list[Any] = field(default_factory=list)
    """What the block's code needs or has met, which no longer counts once it is dropped."""
    is_dropped: bool = False


def result_type(kind: Type) -> str:
    return "{" + ", ".join(["i64", *kind.parts]) + "}"


class Assembly:
    """The blocks of a function. New instructions go to the end of `block`."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self.blocks: list[Block] = []
        self.block = self.new_block()
        self._stack_lines: list[str] = []
        self._bits: dict[str, str] = {}  # For a bool's word, the one bit that it was made of.

    def new_block(self) -> Block:
        self.blocks.append(Block(f"b{next(self._numbers)}"))
        return self.blocks[-1]

    def new_name(self) -> str:
        return f"%v{next(self._numbers)}"

    def new_value(self, kind: Type) -> Value:
        return Value(kind, tuple(self.new_name() for _ in kind.parts))

    def emit(self, instruction: str) -> str:
        """Add an instruction, and return the name of its result."""
        name = self.new_name()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        """Add an instruction that has no result."""
        self.block.lines.append(instruction)

    def on_stack(self, size: int) -> str:
        """Return the address of so many bytes in the function's stack frame."""
        name = self.new_name()
        self._stack_lines.append(f"{name} = alloca [{size} x i8], align 8")
        return name

    def intrinsic(self, name: str, result: str, *typed_parts: str) -> str:
        """Call one of LLVM's own functions, or one of the C library's."""
        parameters = ", ".join(each.rpartition(" ")[0] for each in typed_parts)
        # LLVM would otherwise replace `pow(x, 0.5)` and its like by what is nearly the same.
        attributes = "" if name.startswith("llvm.") else " nobuiltin nounwind memory(none)"
        self.block.notes.append(f"declare {result} @{name}({parameters}){attributes}")
        call = f"call {result} @{name}({', '.join(typed_parts)})"
        if result != "void":
            return self.emit(call)
        self.do(call)
        return ""

    def word_of(self, bit: str) -> str:
        """Return one bit as a word of 0 or 1."""
        name = self.emit(f"zext i1 {bit} to i64")
        self._bits[name] = bit
        return name

    def bit_of(self, word: str) -> str:
        """Return the bit that tells whether a word is not 0."""
        return self._bits.get(word) or self.emit(f"icmp ne i64 {word}, 0")

    def select(self, bit: str, kind: str, if_set: str, otherwise: str) -> str:
        if if_set == otherwise:
            return if_set
        return self.emit(f"select i1 {bit}, {kind} {if_set}, {kind} {otherwise}")

    def offset(self, address: str, count: int | str) -> str:
        """Return the address that lies so many bytes further."""
        return self.emit(f"getelementptr i8, ptr {address}, i64 {count}") if count else address

    def load(self, kind: Type, address: str, region: str | None = None) -> Value:
        """Read a value. Memory of different regions never overlaps, which LLVM makes use of."""
        places = zip(kind.parts, self._places(kind, address), strict=True)
        loads = [f"load {part}, ptr {place}, align 1{in_region(region)}" for part, place in places]
        return Value(kind, tuple(map(self.emit, loads)))

    def store(self, value: Value, address: str, region: str | None = None) -> None:
        places = self._places(value.type, address)
        for part, place in zip(value.typed_parts, places, strict=True):
            self.do(f"store {part}, ptr {place}, align 1{in_region(region)}")

    def _places(self, kind: Type, address: str) -> list[str]:
        """Return the address of each part of a value."""
        *offsets, _ = itertools.accumulate(map(size_of_part, kind.parts), initial=0)
        return [self.offset(address, offset) for offset in offsets]

    def stack_pointer(self) -> str:
        """Return the end of the stack, as a word."""
        pointer = self.intrinsic("llvm.stacksave.p0", "ptr")
        return self.emit(f"ptrtoint ptr {pointer} to i64")

    def copy_bytes(
        self, target: str, source: str, size: int | str, region: str | None = None
    ) -> None:
        arguments = f"ptr {target}", f"ptr {source}", f"i64 {size}", "i1 false"
        self.intrinsic("llvm.memmove.p0.p0.i64", "void", *arguments)
        self.block.lines[-1] += in_region(region)

    def cast(self, value: Value, wider: Type) -> Value:
        """Return the same value in a type that holds it. This never begins a block."""
        kind = value.type
        if kind is wider:
            return value
        if kind is NEVER:
            return Value(wider, zeros(wider))
        if isinstance(wider, Union):
            return self._into_union(value, wider)
        if isinstance(kind, Struct) and isinstance(wider, Struct):
            items = map(self.cast, value.items, wider.items)
            return Value(wider, parts_of(items))
        if isinstance(kind, Int) and kind.parts != wider.parts and value.part.startswith("%"):
            return Value(wider, (self.emit(f"sext {value.typed_parts[0]} to {wider.parts[0]}"),))
        return Value(wider, value.parts)

    def _into_union(self, value: Value, union: Union) -> Value:
        if value.type.key == union.key:
            return Value(union, value.parts)
        parts: Sequence[str] = ()
        for tag, member in enumerate(value.type.members):
            new_tag = union.tag_of(member)
            widened = self.cast(value.as_member(member), union.members[new_tag])
            placed = [str(new_tag), *(parts or zeros(union))[1:]]
            for place, part in zip(union.places_of(widened.type), widened.parts, strict=True):
                placed[place] = part
            if parts:
                is_member = self.emit(f"icmp eq i64 {value.part}, {tag}")
                choices = zip(union.parts, placed, parts, strict=True)
                placed = [self.select(is_member, *choice) for choice in choices]
            parts = placed
        return Value(union, tuple(parts))

    def call_assembly(
        self, name: str, result: Type, arguments: Sequence[Value]
    ) -> tuple[str, Value]:
        """Call a function like this one, and return its fault and its result."""
        typed = ["ptr %context", *(part for each in arguments for part in each.typed_parts)]
        shape = result_type(result)
        returned = self.emit(f"call {shape} {name}({', '.join(typed)})")
        places = range(1 + len(result.parts))
        fault, *parts = [self.emit(f"extractvalue {shape} {returned}, {at}") for at in places]
        return fault, Value(result, tuple(parts))

    def give_back(self, result: Value, fault: str = "0") -> None:
        """End the block by returning from the function."""
        self.block.end = "br label %exit"
        self.block.fault = fault
        self.block.result = result.parts

    def _exit(self, result: Type) -> None:
        """Add the one block that returns. With several, LLVM would not see through a call."""
        ways = [each for each in self.blocks if each.fault]
        if not ways:
            return
        self.block = Block("exit")
        self.blocks.append(self.block)
        columns = zip(
            *((each.fault, *(each.result or zeros(result))) for each in ways), strict=True
        )
        parts = []
        for kind, column in zip(("i64", *result.parts), columns, strict=True):
            pairs = (f"[{part}, %{way.name}]" for part, way in zip(column, ways, strict=True))
            parts.append(f"{kind} {self.emit(f'phi {kind} ' + ', '.join(pairs))}")
        packed = "poison"
        for place, part in enumerate(parts):
            packed = self.emit(f"insertvalue {result_type(result)} {packed}, {part}, {place}")
        self.block.end = f"ret {result_type(result)} {packed}"

    def text(self, name: str, parameters: Sequence[Value], result: Type, attributes: str) -> str:
        """Finish the function, and return its definition."""
        self._exit(result)
        typed = ["ptr %context", *(part for each in parameters for part in each.typed_parts)]
        head = f"{result_type(result)} {name}({', '.join(typed)})"
        lines = [f"define internal {head} nounwind {attributes} {{"]
        self.blocks[0].lines[:0] = self._stack_lines
        for block in self.blocks:
            lines += [f"{block.name}:", *block.lines, block.end]
        return "\n".join([*lines, "}"])


def in_region(region: str | None) -> str:
    """Return the note that lets LLVM tell loads and stores in different regions apart."""
    if region is None:
        return ""
    kind = f'!{{!"{region}", !{{!"regions"}}, i64 0}}'
    return f", !tbaa !{{{kind}, {kind}, i64 0}}"
