"""The intrinsics for `native.packing`, and for copying objects."""

import dataclasses
from typing import Any

import numpy as np

from spielbaum.native import packing
from spielbaum.native.exact import attributes, classes, integers, objects, types
from spielbaum.native.exact.array_items import NUMBERS_REGION, stored_as
from spielbaum.native.exact.assembly import in_region
from spielbaum.native.exact.builder import WRITES_NUMBERS, Builder
from spielbaum.native.exact.intrinsics.registry import TAKING_UNIONS, compiles
from spielbaum.native.exact.library import primitives
from spielbaum.native.exact.types import ArrayType, Int, Object, Struct, UnsupportedError
from spielbaum.native.exact.values import NONE, Value, flag, has_no_value, static, struct_of, word

_WAYS_TO_COPY = {
    *("__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__"),
    *("__getstate__", "__setstate__", "__getnewargs__", "__getnewargs_ex__"),
}


@compiles(packing.leave_to_python)
def _leave_to_python(code: Builder) -> Value:
    return code.give_up()


@compiles(packing.bytes_of)
def _bytes_of(code: Builder, array: Value) -> Value:
    return Value(types.POINTER, (array.part,))


@compiles(packing.read_integer)
def _read_integer(code: Builder, cells: Value, at: Value, size: Value) -> Value:
    bits = 8 * size.known
    address = code.offset(cells.part, integers.truncated(code, at).part)
    number = code.emit(f"load i{bits}, ptr {address}, align 1{in_region(NUMBERS_REGION)}")
    kind = Int.holding(-(2 ** (bits - 1)))
    return Value(kind, (_resized(code, number, bits, kind.bits),))


@compiles(packing.write_integer)
def _write_integer(code: Builder, cells: Value, at: Value, size: Value, number: Value) -> Value:
    bits = 8 * size.known
    address = code.offset(cells.part, integers.truncated(code, at).part)
    stored = _resized(code, number.part, integers.bits_of(number), bits)
    code.block.notes.append(WRITES_NUMBERS)
    code.do(f"store i{bits} {stored}, ptr {address}, align 1{in_region(NUMBERS_REGION)}")
    return NONE


def _resized(code: Builder, number: str, bits: int, new_bits: int) -> str:
    if bits == new_bits:
        return number
    return code.emit(f"{'sext' if bits < new_bits else 'trunc'} i{bits} {number} to i{new_bits}")


@compiles(packing.read_float)
def _read_float(code: Builder, cells: Value, at: Value) -> Value:
    bits = _read_integer(code, cells, at, word(8))
    return Value(types.FLOAT, (code.emit(f"bitcast i64 {bits.part} to double"),))


@compiles(packing.write_float)
def _write_float(code: Builder, cells: Value, at: Value, number: Value) -> Value:
    return _write_integer(code, cells, at, word(8), code.call(primitives.bits_of_float, number))


@compiles(packing.array_at)
def _array_at(code: Builder, cells: Value, at: Value, count: Value, dtype: Value) -> Value:
    address = code.offset(cells.part, integers.truncated(code, at).part)
    return Value(ArrayType(dtype.known, 1), (address, count.part, str(dtype.known.itemsize)))


@compiles(packing.convert_block)
def _convert_block(code: Builder, target: Value, source: Value, count: Value) -> Value:
    """Use vectors. LLVM would unroll a loop of a constant length, and then leave it scalar."""
    assert isinstance(target.type, ArrayType)
    assert isinstance(source.type, ArrayType)
    new, old = target.type.dtype, source.type.dtype
    for row, dtype in ((target, new), (source, old)):
        code.require_that(f"eq i64 {row.shape[0]}, {count.known}")
        code.require_that(f"eq i64 {row.strides[0]}, {dtype.itemsize}")
    wanted, given = (f"<{count.known} x {stored_as(each).parts[0]}>" for each in (new, old))
    where = f"align 1{in_region(NUMBERS_REGION)}"
    items = converted = code.emit(f"load {given}, ptr {source.part}, {where}")
    to_float, extend = ("sitofp", "sext") if old.kind == "i" else ("uitofp", "zext")
    fits = flag(True)
    if new.kind == "f" and old.kind != "f":
        converted = code.emit(f"{to_float} {given} {items} to {wanted}")
    elif new.itemsize > old.itemsize:
        converted = code.emit(f"{extend} {given} {items} to {wanted}")
    elif new.itemsize < old.itemsize:
        converted = code.emit(f"trunc {given} {items} to {wanted}")
        fits = _all_fit(code, items, count.known, old, new)
    code.block.notes.append(WRITES_NUMBERS)
    code.do(f"store {wanted} {converted}, ptr {target.part}, {where}")
    return fits


def _all_fit(
    code: Builder, items: str, count: int, old: np.dtype[Any], new: np.dtype[Any]
) -> Value:
    """Return whether all whole numbers in a vector fit a narrower type."""
    item = f"i{8 * old.itemsize}"
    vector = f"<{count} x {item}>"
    from_zero = code.emit(f"add {vector} {items}, splat ({item} {-np.iinfo(new).min})")
    name = f"llvm.vector.reduce.or.v{count}{item}"
    bits = code.intrinsic(name, item, f"{vector} {from_zero}")
    return code.boolean(code.emit(f"icmp ult {item} {bits}, {2 ** (8 * new.itemsize)}"))


@compiles(packing.identity)
def _identity(code: Builder, mutable: Value) -> Value:
    return word(code.emit(f"ptrtoint ptr {mutable.part} to i64"))


@compiles(packing.fields_named)
def _fields_named(code: Builder, owner: Value, names: Value) -> Value:
    """A guard leaves it to plain Python if the object has other fields."""
    assert isinstance(owner.type, Object)
    for name in [each for each in owner.type.fields if each not in names.known]:
        field = objects.read_field(code, owner, name)
        code.call(primitives.guard, code.truth_of_tags(field, lambda kind: kind is types.UNBOUND))
    fields = [code.require_set(objects.read_field(code, owner, name)) for name in names.known]
    return code.give_up() if has_no_value(*fields) else struct_of(tuple, fields)


@compiles(packing.object_with)
def _object_with(code: Builder, cls: Value, names: Value, values: Value) -> Value:
    if not classes.fields_always_set(cls.known) <= set(names.known):
        raise UnsupportedError(f"A {cls.known.__name__} lacks one of its fields.")
    made = objects.new_object(code, code.program.object_type(None, cls.known))
    for name, value in zip(names.known, values.items, strict=True):
        attributes.set_field(code, made, name, value)
    return made


@compiles(primitives.with_fields_mapped)
def _with_fields_mapped(code: Builder, function: Value, owner: Value, *more: Value) -> Value:
    def mapped(field: Value) -> Value:
        return code.call_value(function, [field, *more], {})

    kind = owner.type
    is_users = classes.is_users_class(kind.python)
    if is_users and classes.written_members(kind.python) & _WAYS_TO_COPY:
        return code.refuse("copy", owner)
    if isinstance(kind, Struct) and (is_users or kind.form is tuple):
        items = list(map(mapped, owner.items))
        return code.give_up() if has_no_value(*items) else struct_of(kind.form, items)
    if not (isinstance(kind, Object) and is_users):
        return code.refuse("copy", owner)
    made = objects.new_object(code, kind)
    for name in list(kind.fields):
        field = objects.read_field(code, owner, name)
        copied = code.dispatch(
            lambda each: each if each.type is types.UNBOUND else mapped(each), field
        )
        attributes.set_field(code, made, name, copied)
    return made


@compiles(dataclasses.replace)
def _replace(code: Builder, owner: Value, /, **changes: Value) -> Value:
    def replaced(owner: Value) -> Value:
        cls = owner.type.python
        if not isinstance(owner.type, Object) or not dataclasses.is_dataclass(cls):
            return code.refuse("replace fields of", owner)
        names = [each.name for each in dataclasses.fields(cls) if each.init]
        kept = {name: attributes.read(code, owner, name) for name in names if name not in changes}
        return code.call_value(static(cls), [], kept | changes)

    return code.dispatch(replaced, owner)


TAKING_UNIONS.add(dataclasses.replace)
