"""Reading and writing the fields of records, such as a game's state."""

from typing import Any

import numpy as np

from spielbaum.native.exact import integers, numeric
from spielbaum.native.exact.array_items import NUMBERS_REGION, load_item, store_item
from spielbaum.native.exact.builder import WRITES_NUMBERS, Builder
from spielbaum.native.exact.library import arrays as library
from spielbaum.native.exact.types import (
    BOOL,
    FLOAT,
    INT,
    ArrayType,
    Int,
    RecordType,
    Scalar,
    Type,
    UnsupportedError,
)
from spielbaum.native.exact.values import NONE, Value, is_a

_PYTHON_FIELDS = {np.dtype(np.int64): INT, np.dtype(np.float64): FLOAT, np.dtype(bool): BOOL}


def field_type(dtype: np.dtype[Any]) -> Type:
    """Return how a field reads. A wide integer is kept as bytes, with the lowest first."""
    if dtype.subdtype:
        return ArrayType(dtype.base, dtype.ndim)
    if dtype.names:
        return RecordType(dtype)
    if dtype.kind == "S":
        return Int(8 * dtype.itemsize)
    return _PYTHON_FIELDS.get(dtype) or Scalar(dtype)


def read_record(code: Builder, record: Value, name: str) -> Value:
    dtype, address = _field(code, record, name)
    kind = field_type(dtype)
    if isinstance(kind, ArrayType):
        strides = np.empty(dtype.shape, dtype.base).strides
        return Value(kind, (address, *map(str, (*dtype.shape, *strides))))
    if dtype.kind == "S":
        return code.load(kind, address, NUMBERS_REGION)
    return Value(kind, load_item(code, dtype, address).parts)


def write_record(code: Builder, record: Value, name: str, value: Value) -> Value:
    """Set a record's field. A guard fails if the field would change the value."""
    dtype, address = _field(code, record, name)
    kind = field_type(dtype)
    if isinstance(kind, ArrayType):
        return code.call(library.assign_unchanged, read_record(code, record, name), value)
    if not numeric.is_number(value.type) or isinstance(kind, RecordType):
        return code.refuse("keep in a state", value)
    if isinstance(kind, Int):
        stored = integers.narrowed(code, numeric.cut_off(code, value), kind)
    else:
        stored = numeric.converted(code, value, dtype)
    if is_a(kind, np.float32) and numeric.is_float(value.type):
        pass  # Whoever chooses that type asks for rounding.
    elif numeric.is_float(value.type) != numeric.is_float(kind) or dtype.kind == "b":
        is_same = code.call(library.is_same_number, stored, value)
        code.require(code.bit_of(is_same.part))
    if dtype.kind == "S":
        code.block.notes.append(WRITES_NUMBERS)
        code.store(stored, address, NUMBERS_REGION)
    else:
        store_item(code, dtype, address, stored)
    return NONE


def _field(code: Builder, record: Value, name: str) -> tuple[np.dtype[Any], str]:
    """Return the type and the address of a record's field."""
    assert isinstance(record.type, RecordType)
    fields: Any = record.type.dtype.fields or {}
    if name not in fields:
        raise UnsupportedError(f"The state has no field {name}.")
    return fields[name][0], code.offset(record.part, fields[name][1])
