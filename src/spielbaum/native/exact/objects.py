"""Objects on the heap: making them, and reading and writing their fields."""

from spielbaum.native.exact.builder import CONTEXT_REGION, MOST_BYTES, Builder
from spielbaum.native.exact.library import primitives
from spielbaum.native.exact.types import INT, NEVER, ChangedConstantError, Object
from spielbaum.native.exact.values import NONE, UNBOUND, Value
from spielbaum.native.faults import Cause


class Box:
    """An object with the one field `value`, which several closures or generators share."""


def new_object(code: Builder, kind: Object) -> Value:
    """Return an object whose fields are unbound, or hold anything if they are sure to be set."""
    has_pointers = any("ptr" in each.parts for each in kind.fields.values())
    made = Value(kind, (code.allocate(kind.offset_of(None), has_pointers),))
    for name, field in kind.fields.items():
        if UNBOUND.type in field.members:
            write_field(code, made, name, UNBOUND)
    return made


def new_box(code: Builder, site: object, value: Value) -> Value:
    box = new_object(code, code.program.object_type((code.frame.path, site), Box))
    write_field(code, box, "value", value)
    return box


def read_field(code: Builder, owner: Value, name: str) -> Value:
    kind = owner.type
    assert isinstance(kind, Object)
    if kind.fields.get(name, NEVER) is NEVER:
        return code.give_up()
    if (size := kind.size_in(name)) is not None:  # LLVM can then unroll a loop over any of them.
        return Value(INT, (code.emit(f"add i64 {size}, 0"),))
    address = code.offset(owner.part, kind.offset_of(name))
    return code.load(kind.fields[name], address, _region(kind, name))


def write_field(code: Builder, owner: Value, name: str, value: Value) -> None:
    kind = owner.type
    assert isinstance(kind, Object)
    kind.allow_writing(name)
    value = code.cast(value, kind.widen(name, value.type))
    code.store(value, code.offset(owner.part, kind.offset_of(name)), _region(kind, name))


def require_changeable(code: Builder, owner: Value) -> Value:
    """Guard that an object is no constant. A constant has 0 in its header, and not its size."""
    assert isinstance(owner.type, Object)
    if not owner.part.startswith("%"):
        raise ChangedConstantError
    if owner.type.may_be_constant:
        header = code.load(INT, code.offset(owner.part, -8), CONTEXT_REGION)
        code.require_that(f"ne i64 {header.part}, 0", Cause.CHANGED_CONSTANT)
    return NONE


def _region(kind: Object, name: str) -> str:
    """Return a field's region. Objects of two types never overlap, or the types would be one."""
    return f"{kind.key}.{list(kind.fields).index(name)}"


# Buffers, on which our lists and tables are built. Their indexes are not checked.


def new_buffer(code: Builder, kind: Object, count: Value) -> Value:
    item = kind.fields.get("item", NEVER)
    code.require_that(f"ult i64 {count.part}, {MOST_BYTES}")
    size = code.emit(f"mul i64 {count.part}, {item.size}")
    return Value(kind, (code.allocate(size, "ptr" in item.parts),))


def buffer_from(code: Builder, buffer: Value, index: Value) -> Value:
    """Return the part of a buffer that begins at the index."""
    assert isinstance(buffer.type, Object)
    size = buffer.type.fields.get("item", NEVER).size
    skipped = code.emit(f"mul i64 {index.part}, {size}")
    return Value(buffer.type, (code.offset(buffer.part, skipped),))


def copy_items(code: Builder, target: Value, source: Value, count: Value) -> Value:
    """Copy the first items of one buffer to another."""
    assert isinstance(target.type, Object)
    assert isinstance(source.type, Object)
    item = source.type.fields.get("item", NEVER)
    if item is NEVER:
        return NONE
    if target.type.widen("item", item).key != item.key:
        return code.call(primitives.copy_one_by_one, target, source, count)
    region = _region(source.type, "item") if source.type.key == target.type.key else None
    size = code.emit(f"mul i64 {count.part}, {item.size}")
    code.copy_bytes(target.part, source.part, size, region)
    return NONE
